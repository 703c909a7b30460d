"""Worker processes. Each runs one variant at a time, so a crash can be blamed on it."""

import pickle
import subprocess
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import LifoQueue
from typing import IO, cast

from ...support.processes import start_worker, stop_worker
from .jobs import Job, Result, Task

LOST = Result(error="its worker died at every try")

_TRIES = 3
_CHILD = f"{__package__}.child"


class Worker:
    """A process that starts when it is needed, and again when it has died."""

    def __init__(self, job: bytes, mirror: str = "") -> None:
        self._job, self._mirror = job, mirror
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    def run(self, task: bytes) -> Result:
        for _ in range(_TRIES):
            with self._lock:
                if self._is_closed:
                    break
                messages = [task] if self._process else [self._job, task]
                process = self._process = self._process or start_worker(
                    _CHILD, self._mirror
                )
            requests = cast(IO[bytes], process.stdin)
            try:
                requests.writelines(map(pickle.dumps, messages))
                requests.flush()
                return cast(Result, pickle.load(cast(IO[bytes], process.stdout)))
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                self._stop()
        return LOST

    def close(self) -> None:
        self._is_closed = True
        self._stop()

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            stop_worker(process)


class LocalPool:
    """Runs variants in worker processes on this machine."""

    def __init__(self, job: Job, size: int) -> None:
        packed = pickle.dumps(job)
        self._workers = [Worker(packed) for _ in range(size)]
        # The worker that was used last comes first, since it has already started.
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(size)

    def run(self, tasks: Mapping[int, Task]) -> Iterator[tuple[int, Result]]:
        numbers = {self._threads.submit(self._one, t): n for n, t in tasks.items()}
        for future in as_completed(numbers):
            yield numbers[future], future.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def _one(self, task: Task) -> Result:
        worker = self._idle.get()
        try:
            return worker.run(pickle.dumps(task))
        finally:
            self._idle.put(worker)
