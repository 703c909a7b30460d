"""Objects are the same on both back ends, however Python looks at them or changes them."""

import sys
import tracemalloc

import pytest
from psigene import observable, observe
from psigene.compiled.engine import kernel_run
from psigene.runtime.overrides import override, release

TANK = """
import pydantic

class Tank:
    interval = 1.0
    def __init__(self):
        self.level, self.rate = 0.0, 1.0
    def step(self, dt):
        self.level += self.rate * dt

class Pump:
    interval = 1.0
    def step(self, dt):
        self.first.level += 1.0
        self.second.level *= 2.0

class Gauge:
    interval, total = 1.0, 0.0
    def step(self, dt):
        self.total += self.held["level"]

class Settings(pydantic.BaseModel):
    level: float = 0.0
    rate: float = 1.0
"""


def test_an_object_keeps_its_class(agree):
    def scenario(bench):
        tank, members = bench.start(bench.model.Tank()), dict(vars(bench.model.Tank))
        bench.sim.every(2, lambda: bench.note(type(tank) is bench.model.Tank))
        bench.run(6)
        assert tank.level == 6.0
        assert type(tank) is bench.model.Tank and vars(type(tank)) == members

    assert agree(TANK, scenario).compiled_calls == 6


def test_a_held_dict_shows_results_and_takes_changes(agree):
    def scenario(bench):
        held = vars(tank := bench.start(bench.model.Tank()))
        bench.sim.every(1, lambda: bench.note(held["level"], list(held)))
        bench.sim.at(2.5, lambda: held.update(rate=10.0))
        bench.run(4)
        assert held is vars(tank) and held["level"] == 22.0

    assert agree(TANK, scenario).compiled_calls == 4


def test_a_computation_may_read_a_dict_that_a_kernel_writes(agree):
    def scenario(bench):
        tank, gauge = bench.start(bench.model.Tank()), bench.model.Gauge()
        gauge.held = vars(tank)
        bench.start(gauge, order=1)
        bench.run(4)
        bench.note(gauge.total)
        assert gauge.total == 1 + 2 + 3 + 4

    agree(TANK, scenario)


def test_an_object_may_hold_its_own_dict(agree):
    source = TANK.replace("* dt", "* dt; self.spare = self.held")

    def scenario(bench):
        tank = bench.model.Tank()
        tank.spare, tank.held = None, vars(tank)
        bench.start(tank)
        bench.run(4)
        bench.note(tank.spare["level"])

    assert agree(source, scenario).compiled_calls == 4


@pytest.mark.parametrize("time", [0, 2.5])
def test_objects_that_share_a_dict_change_together(agree, time):
    def scenario(bench):
        pump = bench.model.Pump()
        pump.first, pump.second = bench.model.Tank(), bench.model.Tank()
        bench.start(pump)
        bench.run(time)
        pump.second.__dict__ = vars(pump.first)
        bench.run(5)
        bench.note(pump.first.level, pump.second.level)

    assert agree(TANK, scenario).compiled_calls == int(time)


def test_an_object_keeps_its_turn_when_it_gets_the_dict_of_another(agree):
    def scenario(bench):
        first, second = (bench.start(bench.model.Tank()) for _ in range(2))
        first.interval, second.interval = 1.0, 1.5
        bench.run(4)
        first.__dict__ = vars(second)
        bench.run(20)
        bench.note(first.level, second.level)

    (verdict,) = agree(TANK, scenario).verdicts()
    assert verdict.reason == "a Tank shares its `__dict__`"


def test_a_dict_may_be_replaced(agree):
    def scenario(bench):
        old = vars(tank := bench.start(bench.model.Tank()))
        bench.run(2)
        tank.__dict__ = old | {"rate": 10.0}
        bench.run(4)
        bench.note(old["level"], tank.level)

    assert agree(TANK, scenario).compiled_calls == 4


def test_the_methods_of_object_reach_the_true_values(agree):
    def scenario(bench):
        tank = bench.start(bench.model.Tank())
        bench.sim.every(1, lambda: bench.note(object.__getattribute__(tank, "level")))
        bench.sim.at(2.5, lambda: object.__setattr__(tank, "level", -5.0))
        bench.run(4)
        assert tank.level == -3.0

    assert agree(TANK, scenario).compiled_calls == 4


def test_pydantic_notes_the_fields_that_were_set(agree):
    def scenario(bench):
        pump, settings = bench.model.Pump(), bench.model.Settings()
        pump.first = pump.second = settings
        bench.start(pump)
        for until in (3, 6):
            bench.run(until)
            bench.note(settings.model_dump(exclude_unset=True))
            assert settings.model_fields_set == {"level"}
            settings.model_fields_set.clear()

    bench = agree(TANK, scenario)
    assert (bench.compiled_calls, bench.exits) == (4, 2)


def test_sentinels_keep_their_identity(agree):
    source = """
        EMPTY, FULL = object(), object()

        class Slot:
            interval = 1.0
            def step(self, dt):
                self.item = FULL if self.item is EMPTY else EMPTY if self.item else 0.5
    """

    def scenario(bench):
        model = bench.model
        slots = [bench.start(model.Slot()) for _ in range(3)]
        slots[0].item, slots[1].item, slots[2].item = model.EMPTY, object(), None
        for until in range(1, 4):
            bench.run(until)
            bench.note([(s.item is model.EMPTY, s.item is model.FULL) for s in slots])

    assert agree(source, scenario).compiled_calls == 9


ENUMS = {
    "plain": "(enum.Enum): A, B = 1, 2",
    "int": "(enum.IntEnum): A, B = 0, -7",
    "str": "(enum.StrEnum): A, B = '', 'b'",
    "flag": "(enum.Flag): A, B = 0, 4",
    "int flag": "(enum.IntFlag): A, B = 1, 2",
    "float": "(float, enum.Enum): A, B = 0.0, 0.5",
    "aliases": "(enum.Enum): X = A = 1; Y = B = 2",
    "any values": "(enum.Enum): A, B = (1, 2), None",
    "huge values": "(enum.Enum): A, B = 2**70, 2**71",
}


def test_enums_of_every_make(agree):
    template = """
class Mode{0}{1}
class Switch{0}:
    interval = 1.0
    def __init__(self):
        self.mode, self.seen = Mode{0}.A, None
    def step(self, dt):
        self.mode = Mode{0}.B if self.mode is Mode{0}.A else Mode{0}.A
        self.seen = self.mode.value if self.mode == Mode{0}.B else not self.mode
"""
    classes = map(template.format, range(len(ENUMS)), ENUMS.values())

    def scenario(bench):
        kinds = (getattr(bench.model, f"Switch{at}") for at in range(len(ENUMS)))
        switches = [bench.start(kind(), order) for order, kind in enumerate(kinds)]
        bench.sim.every(1, lambda: bench.note([(s.mode, s.seen) for s in switches]))
        bench.run(4)

    bench = agree("".join(["import enum", *classes]), scenario)
    assert (bench.compiled_calls, bench.exits) == (4 * len(ENUMS), 0)


def test_a_fork_reads_each_member_of_an_enum_anew(agree):
    source = """
        import enum
        Gear = enum.Enum("Gear", "LOW MIDDLE HIGH")

        class Car:
            interval = 1.0
            def step(self, dt):
                box = self.box
                self.total += self.wish.value + 10 * box.gear.value

        class Box:
            pass
    """

    def scenario(bench):
        cars, (low, middle, high) = [], bench.model.Gear
        for gear in (low, middle):
            cars.append(car := bench.start(bench.model.Car()))
            car.total, car.wish, car.box = 0, low, bench.model.Box()
            car.box.gear = gear
        bench.run(2)
        cars[0].wish = cars[1].wish = high
        (fork := bench.sim.fork()).run(4)
        bench.note([car.total for car in fork])

    agree(source, scenario)


NAMES = ["FAILED", "DONE", "größe", "温度", "π", "ﬁn", "self", "state", "run", "x_0"]


def test_any_name_will_do(agree):
    template = """
class {0}(enum.Enum):
    {0}, other = 1, 2
class Named{1}:
    interval = 1.0
    def __init__(obj):
        obj.{0}, obj.mode = 1.0, {0}.other
    def {0}_{0}(obj, {0}):
        obj.{0} += {0}
    def step(obj, dt):
        obj.{0}_{0}({0}=dt)
        obj.mode = {0}.{0}
"""
    classes = map(template.format, NAMES, range(len(NAMES)))

    def scenario(bench):
        kinds = (getattr(bench.model, f"Named{at}") for at in range(len(NAMES)))
        objects = [bench.start(kind(), order) for order, kind in enumerate(kinds)]
        bench.run(3)
        bench.note([list(vars(each).items())[:2] for each in objects])

    bench = agree("".join(["import enum", *classes]), scenario)
    assert (bench.compiled_calls, bench.exits) == (3 * len(NAMES), 0)


VALVE = """
def linear(x, slope=2.0, *, offset=0.5):
    return x * slope + offset

def falling(x, slope=2.0, *, offset=0.5):
    return offset - x * slope

class Valve:
    interval = 1.0
    def __init__(self):
        self.curve, self.flow, self.changes = linear, 1.0, 0
    def step(self, dt):
        self.flow = self.curve(self.flow)
    def on_change(self, old, new):
        self.changes += 1
    def twice(self, old, new):
        self.changes += 2
"""
REBINDINGS = {
    "defaults": "valve.curve.__defaults__ = (3.0,)",
    "keyword defaults": "valve.curve.__kwdefaults__['offset'] = 3.0",
    "code": "valve.curve.__code__ = model.falling.__code__",
    "an observer of the class": "model.Valve.on_change = model.Valve.twice",
    "an observer of the object": "valve.on_change = valve.twice",
}


@pytest.mark.parametrize("change", REBINDINGS.values(), ids=list(REBINDINGS))
def test_a_function_that_is_held_as_data_may_change(agree, change):
    def scenario(bench):
        valve = bench.start(observable("flow")(bench.model.Valve)())
        observe(valve.on_change, "flow")
        bench.run(3)
        exec(change, {"model": bench.model, "valve": valve})  # noqa: S102
        bench.run(6)
        bench.note(valve.flow, valve.changes)

    assert agree(VALVE, scenario).compiled_calls >= 3


def test_a_value_that_never_lasts_still_gets_a_program(agree):
    source = """
        class Latch:
            interval, x = 1.0, 0.0
            def step(self, dt):
                self.x = 0.5
    """

    def scenario(bench):
        latch = bench.start(bench.model.Latch())
        latch.x = 0.0
        bench.sim.every(2, lambda: vars(latch).update(x=None), priority=1)
        bench.run(21)
        bench.note(latch.x)

    bench = agree(source, scenario)
    assert (bench.programs, bench.compiled_calls) == (2, 21 - 2)


def test_a_long_run_neither_leaks_nor_drops_references(make_bench, monkeypatch):
    monkeypatch.setattr(kernel_run, "_HOPELESS_SECONDS", float("inf"))
    source = """
        import enum
        import numpy as np

        Mode, TOKEN, TEXT = enum.Enum("Mode", "A B"), object(), "some " + str(5)

        class Churn:
            __slots__ = ("slot", "__dict__")
            interval = 1.0
            def __init__(self):
                self.turn, self.slot, self.any = 0, None, None
                self.options = [TOKEN, TEXT, Mode.A, 2**70, None, True, np.True_]
                self.sizes = {1.5, 2.5}
            def step(self, dt):
                self.turn += 1
                numbers = self.turn * 0.5, self.turn * 1000, np.float64(self.turn)
                self.slot = self.options[self.turn % 7]
                self.any = numbers[self.turn % 3] if self.turn % 4 else self.slot
                if self.turn % 5 == 0 and sum(self.sizes):
                    repr(self)
    """
    bench = make_bench(source)
    churn = bench.start(bench.model.Churn())
    watched = [*churn.options[:4], churn.options[-1], *churn.sizes, churn, vars(churn)]
    bench.sim.every(1, lambda: setattr(churn, "slot", next(iter(churn.options))))
    cycle, counts, sizes = 7 * 3 * 4 * 5, [], []
    bench.run(cycle)
    tracemalloc.start()
    try:
        for cycles in (2, 12):
            bench.run(cycles * cycle)
            counts.append(list(map(sys.getrefcount, watched)))
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert counts[0] == counts[1]
    assert sizes[1] - sizes[0] < 10 * cycle  # This is less than a byte for each call.
    assert bench.compiled_calls == 12 * cycle * 4 / 5


@pytest.mark.parametrize("is_overridden", [False, True])
def test_a_forced_assignment_meets_observers_and_overrides(agree, is_overridden):
    source = """
        class Dial:
            interval = 1.0
            def __init__(self):
                self.x, self.changes = 0.0, 0
            def step(self, dt):
                object.__setattr__(self, "x", self.x + dt)
            def on_change(self, old, new):
                self.changes += 1
    """

    def scenario(bench):
        cls = observable("x")(bench.model.Dial)
        watched, free = bench.start(cls()), bench.start(cls())
        if is_overridden:
            override(watched, "x", 0.5)
        else:
            observe(watched.on_change, "x")
        bench.run(10)
        bench.note(watched.x, watched.changes, free.x)

    assert agree(source, scenario).compiled_calls >= 10


def test_objects_that_come_and_go_may_share_a_dict(agree):
    source = """
        from psigene import simulation_of

        class Guest:
            interval, has_left = 1.0, False
            def step(self, dt):
                if self.has_left:
                    simulation_of(self).remove(self)
    """

    def scenario(bench):
        first, second = (bench.start(bench.model.Guest()) for _ in range(2))
        bench.run(3)
        second.__dict__ = vars(first)
        bench.run(6)
        bench.start(bench.model.Guest())
        bench.run(9)
        bench.note(len(list(bench.sim)))

    agree(source, scenario)


def test_a_restore_brings_an_override_back_for_a_kernel(agree):
    source = """
    class Valve:
        def __init__(self):
            self.interval, self.opening = 1.0, 0.0

        def step(self, dt):
            self.opening += dt
    """

    def scenario(bench):
        sim, valve = bench.sim, bench.start(bench.model.Valve())
        override(valve, "opening", 5.0)
        snapshot = sim.snapshot()
        for is_released in (False, True, False, True, False):
            sim.run(3)
            if is_released:
                release(valve, "opening")
            sim.run(6)
            bench.note(valve.opening)
            sim.restore(snapshot)

    assert agree(source, scenario).compiled_calls > 20
