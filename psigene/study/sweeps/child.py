"""The inside of a worker process: it takes a job, and then one task after another."""

import os
import pickle
import re
import sys
import threading
from dataclasses import replace
from importlib.machinery import PathFinder
from queue import SimpleQueue
from typing import BinaryIO

from ...generator.binder.reflection.importing import ProjectImporter
from ...runtime import VERSION
from ...support.diagnostics import Mistake
from ...support.extras import MissingExtra
from ...support.processes import take_pipes
from ..recorder import drop_files, usual_interval
from ..summaries import Summary
from ..warm_up import warm_up_of
from .files import Reads
from .fresh import FreshCode
from .jobs import Job, Result, Task
from .mirror import Mirror
from .variants import overrides_of


def main(mirror: str) -> None:
    requests, answers = take_pipes()
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    bench = _Bench(pickle.loads(inbox.get()), mirror)
    while True:
        result = bench.run(inbox.get())
        sys.stdout.flush()
        pickle.dump(result, answers)
        answers.flush()


def _listen(requests: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        # The sweep has gone, for whatever reason, so this worker ends too.
        os._exit(0)


def _side_by_side(summary: Summary) -> dict[str, float]:
    figures, months = summary.figures, summary.months
    return figures | {f"{n}[{m}]": months[m][n] for n in figures for m in months}


class _Bench:
    def __init__(self, job: Job, mirror: str) -> None:
        self._homes = {job.scenario.project.root, job.folder}
        self._mirror = Mirror(mirror, job.files or {})
        self._job = job = self._mirror.unpack(job)
        importer = ProjectImporter(job.scenario.project.import_paths)
        importer.activate()
        sys.meta_path.insert(sys.meta_path.index(PathFinder), importer)
        self._reads = Reads(job.scenario.project.root)
        self._code = FreshCode(job.scenario.import_code, self._reads.is_users)

    def run(self, task: bytes) -> Result:
        if self._job.version != VERSION:
            error = f"a worker has psigene {VERSION}, not {self._job.version}"
            return Result(error=error, is_fatal=True)
        try:
            result = self._simulate(pickle.loads(task))
        except MissingExtra as missing:
            return Result(error=f"on a worker, {missing}", is_fatal=True)
        except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's code
            result = Result(error=self._told(error))
        reads = self._reads.so_far().items()
        return replace(result, reads={self._mirror.at_home(k): v for k, v in reads})

    def _simulate(self, task: Task) -> Result:
        scenario, until = self._job.scenario, self._job.until
        seed = task.variant.get("seed", scenario.settings.seed)
        os.chdir(self._job.folder)
        self._code.renew(seed)
        overrides = self._mirror.redirect(overrides_of(task.variant))
        sim = scenario.assemble(
            overrides, seed, task.backend, warm_up=0 if task.is_trial else None
        )
        drop_files(sim)  # All variants would write to the same ones.
        summary = Summary(scenario, sim, until=until)
        end = warm_up_of(sim) + until
        scenario.warm(sim, end)
        with scenario.blaming(sim):
            if task.is_trial:
                sim.run(min(until, 4 * usual_interval(sim)))
                return Result()
            sim.run(end)
        return Result(_side_by_side(summary))

    def _told(self, error: BaseException) -> str:
        """One line, which is the same in every process and on every host."""
        text = f"{type(error).__name__}: {error}".removesuffix(": ")
        if isinstance(error, Mistake):
            text = "; ".join(
                d.message.removeprefix("--set ") for d in error.diagnostics
            )
        text = self._mirror.at_home(text)
        for home in sorted((home for home in self._homes if home.name), reverse=True):
            text = text.replace(f"{home}{os.sep}", "")
        return " ".join(re.sub(r" at 0x[0-9a-fA-F]+", "", text).split())
