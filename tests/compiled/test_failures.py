"""A failure inside the engine leaves the run in Python, with its state whole."""

import itertools

import pytest
from psigene.compiled.engine.analysis import Analysis
from psigene.compiled.engine.exchange import Exchange
from psigene.compiled.engine.kernel import Kernel
from psigene.compiled.engine.program import Program
from psigene.compiled.engine.timetable import Timetable
from psigene.compiled.llvm import machine_code
from psigene.compiled.state.image import Image

MODEL = """
class Cell:
    interval = 1.0
    def __init__(self, turns):
        self.turns, self.x, self.log = turns, 1.0, []
    def step(self, dt):
        self.turns += 1
        self.x = self.x * 1.25 + self.turns
        if self.turns % 4 == 0:
            self.log.append(repr(self.x))
"""

# Each names a function, and how many of its calls succeed before it fails.
FAILURES = {
    "analysis": (Analysis, "_translate", 0),
    "making the program": (Program, "__init__", 0),
    "the worker": (machine_code, "_run_worker", 0),
    "loading": (machine_code.MachineCode, "_load", 0),
    "making the image": (Image, "__init__", 0),
    "making the timetable": (Timetable, "__init__", 0),
    "linking again": (Timetable, "__init__", 1),
    "the first scan": (Exchange, "take_in", 0),
    "a scan in the middle of a batch": (Exchange, "take_in", 5),
    "taking in a value": (Image, "update", 1),
    "a stretch": (Kernel, "run", 3),
    "a write-back": (Exchange, "write_back", 2),
}


def scenario(bench):
    cells = [bench.start(bench.model.Cell(turns)) for turns in range(3)]
    bench.sim.every(2, lambda: bench.note([(c.turns, c.x, c.log) for c in cells]))
    bench.sim.at(6.5, lambda: cells.append(bench.start(bench.model.Cell(9))))
    bench.run(12)


@pytest.mark.parametrize("failure", FAILURES.values(), ids=list(FAILURES))
def test_python_takes_over(agree, failure, monkeypatch, tmp_path, caplog):
    owner, name, successes = failure
    real, calls = getattr(owner, name), itertools.count()

    def failing(*args, **kwargs):
        if next(calls) == successes:
            raise MemoryError("injected")
        return real(*args, **kwargs)

    monkeypatch.setattr(owner, name, failing)
    if name in ("_run_worker", "_load"):  # No cache may stand in for these.
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
        monkeypatch.setattr(machine_code, "_loaded", {})
    bench = agree(MODEL, scenario)
    (record,) = caplog.records
    assert record.getMessage().startswith("the compiled back end failed")
    assert "injected" in str(record.exc_info[1])
    assert not bench.sim.is_compiled
    assert bool(bench.compiled_calls) == bool(successes)
    caplog.clear()  # Every other test fails over this warning.
