"""Comparing the back ends on random models: `python tests/compiled/random_models.py 0 500`.

The arguments are the first seed and the number of models. Ten models share a simulation,
and so a program, but each has its own random code, data and acts of Python.
"""

import gc
import logging
import math
import operator
import os
import pickle
import random
import re
import sys
import tempfile
import time
import warnings
from collections import Counter
from contextlib import contextmanager
from itertools import zip_longest
from logging.handlers import BufferingHandler
from pathlib import Path
from unittest import mock

from bench import Bench
from psigene.compiled.engine import insisting
from random_code import PLANTED, source_of

TOGETHER, SECONDS = 10, 16
CALM = 10.5
"""Until this time nothing is done to a model that may keep it out of machine code."""

PRELUDE = Path(__file__).with_name("random_prelude.py").read_text("utf-8")


class Trial:
    """Some models, played on one back end."""

    def __init__(self, backend, seeds, folder):
        path = Path(folder, backend, f"random_{seeds[0]}.py")
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join([PRELUDE, *map(source_of, seeds)]), "utf-8")
        self.bench = bench = Bench(backend, path)
        self.notes, self._rng = bench.model.NOTES, random.Random(seeds[0])
        self.models = {seed: bench.model.Model(bench.sim, seed) for seed in seeds}
        gc.collect()  # What other tests have left may warn as it goes.
        with warnings.catch_warnings(action="always"):
            warnings.showwarning = lambda *warning: self._note(warning[0], warning[3])
            self._play()
        del sys.modules[path.stem]

    def _play(self):
        rng, sim = self._rng, self.bench.sim
        drastic_time = rng.choice([None, None, CALM + 0.25])
        for model in self.models.values():
            sim.every(2, model.look, priority=rng.choice([1, 9]))
            sim.at(rng.randrange(4, 4 * SECONDS) / 4, model.act_mildly)
            if drastic_time:
                sim.at(drastic_time, model.act_drastically)
        self._run(sim, 3)
        for model in self.models.values():
            model.hold_dicts()
        self._run(sim, 6)
        rng.choice([self._fork, self._pickle, self._restore, lambda sim: None])(sim)
        self._run(sim, CALM)
        self.complaints = list(self._needless_python()) if sim.engine else []
        self._run(sim, SECONDS)

    def _fork(self, sim):
        self._run(sim.fork(), 8)

    def _pickle(self, sim):
        self._run(pickle.loads(pickle.dumps(sim)), 8)

    def _restore(self, sim):
        snapshot = sim.snapshot()
        self._run(sim, 8)
        sim.restore(snapshot)

    def _run(self, sim, until):
        """Run on after each error and each `stop`."""
        for _ in range(10_000):
            try:
                sim.run(until)
            except Exception as error:  # noqa: BLE001
                self._note(sim.now, error, getattr(error, "__notes__", None))
                continue
            self._note(sim.now)
            if sim.now >= until:
                return
        raise RuntimeError(f"the run is stuck at {self.notes[-1]}")

    def _note(self, *values):
        self.notes.append(re.sub(" at 0x[0-9a-f]+", "", repr(values)))

    def _needless_python(self):
        # Whatever ends a kernel run leaves the rest of that instant to Python.
        interrupted = 3 * self.bench.sim.engine.usage.linking.count
        for seed, own in self.counts().items():
            # Some random code raises at every call, or needs Python for its numbers.
            excused = max(own["side_exits"], own["errors"])
            is_rare = (
                2 * (own["compiled_calls"] + excused) <= own["calls"] - interrupted
            )
            if is_rare and not self._always_exits(seed):
                yield f"model {seed} mostly ran in Python: {dict(own)}"

    def _always_exits(self, seed):
        """Whether guards alone keep a model in Python, and no obstacle in its random code."""
        lines = self.bench.path.read_text("utf-8").splitlines()
        planted = {n for n, line in enumerate(lines, 1) if line.endswith(PLANTED)}
        planted.update(range(PRELUDE.count("\n")))
        return any(
            not verdict.compiles and {o.place[1] for o in verdict.obstacles} <= planted
            for verdict in self.bench.verdicts()
            if f"{seed}.step" in verdict.title
        )

    def counts(self):
        return {seed: self._counts_of(seed) for seed in self.models}

    def _counts_of(self, seed):
        objects, engine = self.models[seed].objects, self.bench.sim.engine
        exits = engine.usage.exits if engine else {}
        names = ("calls", "compiled_calls", "errors")
        counts = {name: sum(getattr(each, name) for each in objects) for name in names}
        own = (v.count for (title, _), v in exits.items() if f"{seed}.step" in title)
        return Counter(counts, models=1, side_exits=sum(own))


@contextmanager
def log_records():
    handler, log = BufferingHandler(math.inf), logging.getLogger("psigene")
    log.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        log.removeHandler(handler)


def difference(plain, compiled):
    at = max([*map(operator.eq, plain, compiled), False].index(False) - 80, 0)
    excerpts = (each[at : at + 160] for each in (plain, compiled))
    return "in {}\n  python:   {}\n  compiled: {}".format(plain[:20], *excerpts)


def compare(seeds, folder, totals):
    """Say what is wrong with the compiled run of some models, and add to the totals."""
    with log_records() as records, mock.patch.object(insisting, "ALLOWANCE", math.inf):
        plain, compiled = (Trial(b, seeds, folder) for b in ("python", "compiled"))
    faults = [logging.Formatter().format(each) for each in records]
    pairs = zip_longest(plain.notes, compiled.notes)
    faults += [difference(str(a), str(b)) for a, b in pairs if a != b][:1]
    totals["programs"] += compiled.bench.programs
    for own in compiled.counts().values():
        totals.update(own)
        totals["mostly_compiled_models"] += 2 * own["compiled_calls"] > own["calls"]
    return faults + compiled.complaints


def main(first, count):
    from psigene.compiled.llvm import machine_code, worker

    totals, started = Counter(), time.perf_counter()
    # A worker process for each program would take longer than compiling does.
    machine_code._run_worker = worker.object_file
    for start in range(first, first + count, TOGETHER):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["NUMBA_CACHE_DIR"] = folder
            if faults := compare(range(start, start + TOGETHER), folder, totals):
                totals["failed_simulations"] += 1
                print(f"FAILED: {start} {TOGETHER}", *faults, sep="\n", flush=True)
    print(dict(totals), f"in {time.perf_counter() - started:.0f} s")
    return bool(totals["failed_simulations"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
