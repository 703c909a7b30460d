"""Comparing the back ends on lively models: `python tests/compiled/lively_models.py 0 100`.

The arguments are the first seed and the number of models. Each has a simulation of its own,
with little room, so that its objects are collected and its tables enlarged all the time.
"""

import logging
import math
import os
import pickle
import random
import re
import sys
import tempfile
import time
from collections import Counter
from itertools import zip_longest
from pathlib import Path
from unittest import mock

import psigene
from bench import Bench
from lively_code import source_of
from psigene.compiled.engine import insisting, kernel_run
from psigene.compiled.state import packing
from random_models import difference, log_records

PRELUDE = Path(__file__).with_name("lively_prelude.py").read_text("utf-8")


class Trial:
    """One model on one back end. Each of its `rounds` has other data and other acts of Python."""

    def __init__(self, backend, seed, folder, rounds):
        path = Path(folder, backend, f"lively_{seed}.py")
        path.parent.mkdir(exist_ok=True)
        path.write_text(PRELUDE + source_of(seed), "utf-8")
        self.model = Bench(backend, path).model
        self.notes, self.counts = self.model.NOTES, Counter()
        self._kind, self._rng = getattr(self.model, f"Kind{seed}"), random.Random(seed)
        for number in range(rounds):
            random.seed(number)
            self._play(psigene.Simulation(backend=backend, seed=number))
        del sys.modules[path.stem]

    def _play(self, sim):
        rng = self._rng
        self.sim = sim
        homes = [self._kind(sim, rng.randrange(100)) for _ in range(2)]
        for home in homes:
            for _ in range(2 * home.has_processes):
                home.process = psigene.start_process(home, home.live)
            sim.every(rng.choice([1.5, 7, 7]), home.look, rng.choice([1, 5, 10]))
        ways = [
            self._fork,
            self._pickle,
            self._restore,
            self._step,
            self._run_endlessly,
        ]
        # Without patience, a kernel leaves to Python whatever has side exits.
        room, patience = rng.choice([1, 4, 16, 512]), rng.choice([0, *[math.inf] * 5])
        with (
            mock.patch.multiple(packing, LEAST_ROOM=room, MOST_ROOM=4 * room),
            mock.patch.object(kernel_run, "_HOPELESS_SECONDS", patience),
        ):
            for _ in range(2):
                self._run(sim, sim.now + rng.randrange(1, 60) / 4)
                rng.choice(ways)(sim)
            self._run(sim, sim.now + 10)
        for home in homes if patience else ():
            names = ("calls", "compiled_calls", "errors")
            self.counts.update({name: getattr(home, name) for name in names})
        if sim.engine:
            usage = sim.engine.usage
            self.counts.update(programs=usage.compiling.count)
            self.counts.update(collections=usage.collecting.count)

    def _fork(self, sim):
        self._run(sim.fork(), sim.now + 3)

    def _pickle(self, sim):
        try:
            copy = pickle.loads(pickle.dumps(sim))
        except (pickle.PicklingError, AttributeError, TypeError):  # It has a lambda.
            copy = sim.fork()
        self._run(copy, sim.now + 3)

    def _restore(self, sim):
        snapshot = sim.snapshot()
        self._run(sim, sim.now + 3)
        sim.restore(snapshot)

    def _step(self, sim):
        for _ in range(6):
            self._attempt(sim, sim.step)

    def _run_endlessly(self, sim):
        sim.after(2.25, sim.stop, self._rng.choice([1, 5, 10]))
        self._attempt(sim, sim.run)

    def _run(self, sim, until):
        """Run on after each error and each `stop`."""
        while not self._attempt(sim, sim.run, until) or sim.now < until:
            pass
        for each in sim:
            if isinstance(each, self._kind):
                each.look()

    def _attempt(self, sim, action, *arguments):
        try:
            action(*arguments)
        except Exception as error:  # noqa: BLE001
            text = repr((sim.now, error, getattr(error, "__notes__", None)))
            self.notes.append(re.sub(" at 0x[0-9a-f]+", "", text))
            return False
        self.notes.append(repr((sim.now, random.random())))
        return True


def compare(seed, folder, totals, rounds=3):
    """Say what is wrong with the compiled runs of a model, and add to the totals."""
    with log_records() as records, mock.patch.object(insisting, "ALLOWANCE", math.inf):
        plain, compiled = (
            Trial(each, seed, folder, rounds) for each in ("python", "compiled")
        )
    faults = [logging.Formatter().format(each) for each in records][:1]
    pairs = zip_longest(plain.notes, compiled.notes)
    faults += [difference(str(a), str(b)) for a, b in pairs if a != b][:1]
    totals.update(compiled.counts, rounds=rounds)
    return faults


def main(first, count):
    from psigene.compiled.llvm import machine_code, worker

    totals, started = Counter(), time.perf_counter()
    # A worker process for each program would take longer than compiling does.
    machine_code._run_worker = worker.object_file
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        for seed in range(first, first + count):
            if faults := compare(seed, folder, totals, rounds=10):
                totals["failed_models"] += 1
                print(f"FAILED: {seed}", *faults, sep="\n", flush=True)
    print(dict(totals), f"in {time.perf_counter() - started:.0f} s")
    return bool(totals["failed_models"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
