"""A value from `--set`, `--vary` or `build` takes effect, or is refused."""

import pickle

import pytest
from psigene.study import Scenario, sweep
from psigene.support.diagnostics import Mistake

CLASSES = """
from __future__ import annotations
from dataclasses import dataclass

@dataclass
class Room:
    temperature: float = 15.0
    setpoint: float = 0.0
    power: float = 0.0
    load: float = 0.0
    is_lit: bool = False
    level: float = 1.0
    twin: Room | None = None
    first_twin: Room | None = None

    def meet(self) -> None:
        self.first_twin = self.twin

    def drain(self) -> None:
        self.level *= 0.5
"""
BINDINGS = """
Bind ThermalMass
    target = Room
    temperature = temperature
    getHeatCapacity = 1e6
    getHeatFlowFor = power
End
Bind Schedule
    target = Room
    attribute = setpoint
    timetable =
        | 6:00  | 21 |
        | 22:00 | 16 |
End
Bind Schedule
    target = Room
    attribute = is_lit
    timetable =
        | 6:00  | True  |
        | 22:00 | False |
End
Bind DisplayAttribute
    target = Room
    attribute = setpoint
End
Bind PIDControl
    target = Room
    sensor = temperature
    setpoint = setpoint
    actuator = power
    kp = 10
    ki = 0.01
    maximum = 1000
End
Bind TimeSeries
    target = Room
    attribute = load
    column = "load"
End
Bind StateMachine
    target = Room
    states =
        | name  | entry       |
        | empty | self.meet() |
        | busy  |             |
    transitions =
        | from  | event | to    |
        | empty | come  | busy  |
        | busy  | go    | empty |
End
Bind ContinuousComputation
    target = Room
    compute = drain
    first = 0 s
    priority = 1
End
"""
SCRIPT = """
from generated.app import Room

until = 60
summary = {"load": {"final": "a.load"}}

def build(sim):
    a = sim.add(Room(file="one.csv"), "a")
    a.level = 100
    sim.add(Room(file="one.csv"), "b")
"""
TABLES = 'model = "generated.app"\nRoom.a.file = "one.csv"\nRoom.b.file = "one.csv"'


@pytest.fixture
def rooms(folder, monkeypatch):
    monkeypatch.chdir(folder.root)
    folder.write("model.py", CLASSES)
    folder.write("app.bind", f"Classes model\n{BINDINGS}")
    assert folder.psigene("generate").err == ""
    folder.write("one.csv", "time,load\n0,1\n3600,1\n")
    folder.write("seven.csv", "time,load\n0,7\n3600,7\n")
    folder.write("s.py", SCRIPT)
    folder.write("s.toml", TABLES)
    return folder


@pytest.fixture(params=["s.py", "s.toml"])
def scenario(rooms, request):
    return Scenario.load(request.param)


def test_init_sees_the_value(scenario):
    sim = scenario.build({"Room.*.file": "seven.csv", "b.twin": "a"})
    assert (sim["a"].load, sim["b"].load, sim["b"].first_twin) == (7, 7, sim["a"])
    with pytest.raises(Mistake, match=r"absent\.csv"):
        scenario.build({"a.file": "absent.csv"})


def test_initial_values_that_the_model_evolves_are_taken(scenario, backend):
    values = {"a.level": 8, "a.temperature": 10, "a.integral": 100, "a.state": "busy"}
    sim = scenario.build(values, backend=backend)
    copies = sim.fork(), pickle.loads(pickle.dumps(sim))
    for each in sim, *copies:
        each.run(0)
        assert (each["a"].level, each["a"].temperature, each["a"].power) == (4, 10, 160)
    assert "__getattribute__" not in vars(type(sim["a"]))
    sim.run(600)
    assert sim.is_compiled == (backend == "compiled")


def test_a_value_that_is_overwritten_at_time_zero_is_refused(scenario):
    # The schedules happen to assign the very values that are given.
    for name, value in {"setpoint": 16, "is_lit": False, "load": 3, "power": 5}.items():
        with pytest.raises(Mistake, match=rf"a\.{name}: `Room\.\w+` overwrites it at"):
            scenario.build({f"a.{name}": value}).run(0)


def test_the_caller_may_look_at_a_value_and_change_it(scenario):
    sim = scenario.build({"a.level": 8, "b.setpoint": 3})
    sim.post(lambda: setattr(sim["a"], "level", sim["b"].setpoint))
    with pytest.raises(Mistake, match=r"b\.setpoint"):
        sim.run(0)
    assert sim["a"].level == 1.5


def test_copies_can_be_made_during_time_zero(scenario):
    sim, copies = scenario.build({"a.temperature": 10}), []
    sim.at(0, sim.stop, priority=4)
    sim.run(0)
    snapshot, copies = sim.snapshot(), [sim.fork(), pickle.loads(pickle.dumps(sim))]
    sim.restore(snapshot)
    for each in sim, *copies:
        each.run(60)
    assert len({each["a"].temperature for each in (sim, *copies)}) == 1


def test_a_link_that_comes_too_late_for_init_is_refused(rooms):
    with pytest.raises(Mistake, match="has read it before the object"):
        Scenario.load("s.py").build({"a.twin": "b"})


def test_a_sweep_varies_what_init_reads_and_refuses_what_is_driven(rooms):
    variants = [{"a.file": "one.csv"}, {"a.file": "seven.csv"}, {"a.setpoint": 18}]
    one, seven, driven = sweep("s.py", variants=variants, workers=1).rows
    assert (one["load"], seven["load"]) == (1, 7)
    assert "overwrites it at time 0" in driven["error"]


def test_a_value_that_a_constructor_has_used_up_is_refused(folder):
    script = """
    class Tank:
        def __init__(self, side=1.0, level=0.0):
            assert level >= 0
            self.side, self.level = side, level
            self.area = side * side

    def build(sim):
        sim.add(Tank(), "a")
    """
    scenario = Scenario.load(folder.write("s.py", script))
    assert scenario.build({"a.level": 3})["a"].level == 3
    with pytest.raises(Mistake, match=r"already worked out `self\.area`"):
        scenario.build({"a.side": 2})
