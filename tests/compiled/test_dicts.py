"""Look-ups in dicts compile, and follow whatever happens to the dicts."""

import pytest

MODEL = """
import enum

class Mode(enum.Enum):
    IDLE = "idle"
    BUSY = "busy"

LOSS = {Mode.IDLE: 0, Mode.BUSY: 0.25}
SOOT = {"oil": 0.8, "gas": 0.5}
NOTHING = {}

class Engine:
    interval = 1.0

    def __init__(self, fuel, gears):
        self.fuel, self.gears = fuel, gears
        self.mode, self.turns, self.x = Mode.IDLE, 0, 0.0

    def step(self, dt):
        self.turns += 1
        self.mode = Mode.BUSY if self.turns % 2 else Mode.IDLE
        self.x += LOSS[self.mode] + self.gears.get(self.turns % 4, -1.5)
        if self.turns % 3 not in self.gears or self.gears.get(2.0) is None:
            self.x *= NOTHING.get(self.fuel, 0.5)
        self.x += SOOT[self.fuel]
"""

CHANGES = {
    "none": "",
    "value": "model.SOOT['gas'] = 7.0",
    "key alone": "engines[0].gears[0] = engines[0].gears.pop(2)",
    "new key": "model.NOTHING['oil'] = 3.0",
    "missing key": "engines[1].fuel = 'coal'",
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_look_up_gives_what_python_gives(agree, change):
    def scenario(bench):
        kinds = [("oil", {1: 2.0, 2: 3.0}), ("gas", {3: 5.0}), ("oil", {})]
        engines = [bench.start(bench.model.Engine(*each)) for each in kinds]
        bench.run(10)
        exec(change, {"model": bench.model, "engines": engines})  # noqa: S102
        bench.run(20)
        bench.note([each.x for each in engines])

    bench = agree(MODEL, scenario)
    assert bench.obstacles() == [[]]
    assert bench.compiled_calls
