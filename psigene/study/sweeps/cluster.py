"""Sweeps on Dask. Each of its threads drives a worker process, as a local sweep does.

So a model neither meets the modules of an earlier sweep, nor takes Dask's worker down.
"""

import os
import pickle
import threading
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...support.diagnostics import Mistake
from ...support.extras import require
from .jobs import Job, Result, Task
from .workers import LOST, Worker

_PATIENCE = 30  # seconds to wait for a first worker
_LINGER = 10  # seconds for which an idle worker process is kept


class ClusterPool:
    """Runs variants on a Dask cluster, and sends along the files that they need."""

    def __init__(self, job: Job, address: str) -> None:
        self._dask: Any = require("distributed", "--cluster", extra="cluster")
        self._job, self._address = job, address
        self._files: dict[str, bytes] = {}
        self._packed: Any = None
        try:
            self._client = self._dask.Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Mistake(f"cannot reach a scheduler at {address}: {error}") from None

    def bring(self, paths: Iterable[str]) -> bool:
        """Have the workers get these files. Says whether any of them is new."""
        new = {p for p in paths if p not in self._files and os.path.isfile(p)}
        for folder in {Path(p).parent for p in new if p.endswith(".py")}:
            new.update(map(str, _modules_in(folder)))  # they may be imported late
        if new:
            self._files |= {path: Path(path).read_bytes() for path in sorted(new)}
            self._packed = None
        return bool(new)

    def run(self, tasks: Mapping[int, Task]) -> Iterator[tuple[int, Result]]:
        """A task that missed a file which is here runs again, with that file."""
        waiting = dict(tasks)
        while waiting:
            had = set(self._files)
            for number, result in self._round(dict(waiting)):
                missed = {p for p, digest in result.reads.items() if digest is None}
                self.bring(missed)
                if not (missed - had) & self._files.keys():
                    del waiting[number]
                    yield number, result

    def close(self) -> None:
        self._client.close()

    def _round(self, tasks: Mapping[int, Task]) -> Iterator[tuple[int, Result]]:
        submit = self._client.submit
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE)
            # The job is stored as a task's result, which survives the loss of a worker.
            # Scattered data would not.
            if self._packed is None:
                job = pickle.dumps(replace(self._job, files=self._files))
                self._packed = submit(bytes, job, pure=False)
            shared = self._packed.key.encode(), self._packed
            numbers = {
                submit(_run, *shared, pickle.dumps(task), pure=False): number
                for number, task in tasks.items()
            }
            for future in self._dask.as_completed(numbers, loop=self._client.loop):
                try:
                    yield numbers[future], future.result()
                except self._dask.KilledWorker:
                    yield numbers[future], LOST
        except (OSError, CancelledError, ImportError) as error:
            help = "it needs workers with psigene; the same command resumes the sweep"
            message = f"the cluster at {self._address} failed: {error}"
            raise Mistake(message, help=help) from None


def _modules_in(folder: Path) -> Iterator[Path]:
    yield from (path for path in folder.glob("*.py") if path.is_file())
    for marker in folder.glob("*/__init__.py"):
        if marker.parent.name != "psigene":
            yield from _modules_in(marker.parent)


class _Lease:
    """A worker process and its files. Both go when idle, as a sweep may just vanish."""

    def __init__(self, job: bytes) -> None:
        from distributed import get_worker

        self._folder = TemporaryDirectory(dir=get_worker().local_directory)
        self.worker = Worker(job, os.path.realpath(self._folder.name))
        self._timer: threading.Timer | None = None

    def release(self, key: tuple[bytes, int]) -> None:
        _idle[key] = self
        self._timer = threading.Timer(_LINGER, self._expire, [key])
        self._timer.daemon = True
        self._timer.start()

    def renew(self) -> None:
        if self._timer:
            self._timer.cancel()

    @staticmethod
    def _expire(key: tuple[bytes, int]) -> None:
        if lease := _idle.pop(key, None):
            lease.worker.close()
            lease._folder.cleanup()


_idle: dict[tuple[bytes, int], _Lease] = {}  # by job and thread


def _run(name: bytes, job: bytes, task: bytes) -> Result:
    key = name, threading.get_ident()
    lease = _idle.pop(key, None) or _Lease(job)
    lease.renew()
    try:
        return lease.worker.run(task)
    finally:
        lease.release(key)
