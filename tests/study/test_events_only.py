"""A model without periodic computations, whose objects come and go."""

import pickle
from pathlib import Path

import pandas
import pytest
from psigene import when
from psigene.compiled.report import explain
from psigene.study import Recorder, Recorders, Scenario, sweep

CLASSES = """
import enum
from dataclasses import dataclass
from typing import Annotated

import psigene

class Size(enum.Enum):
    SMALL = 1
    LARGE = 2

@dataclass(eq=False)
class Car:
    load: Annotated[float | None, "kg"] = 2.0
    size: Size = Size.SMALL
    dirty: bool = False

    def leave(self) -> None:
        psigene.simulation_of(self).remove(self)

class Van(Car):
    pass

@dataclass
class Gate:
    gap: float = 10.0

    def admit(self) -> None:
        psigene.simulation_of(self).create(Car)
"""
BINDING = """
Classes parking
Bind StateMachine
    target = Gate
    transitions =
        | from | to   | after    | action       |
        | shut | shut | self.gap | self.admit() |
End
Bind StateMachine
    target = Car
    transitions =
        | from   | to     | after  | action       |
        | moving | parked | 1 ms   |
        | parked | gone   | 2.5 s  | self.leave() |
End
Bind Population
    target = Gate
    members = Car
    count = cars
End
Bind Tally as use
    target = Gate
    level = self.cars
End
"""
SCENARIO = """
model = "generated.park"
until = "9995 s"
[record]
columns = ["count(Car)", "mean(Car.load)"]
every = "10 s"
[summary]
mean = { mean = "count(Car)" }
tallied = { final = "gate.use_mean" }
moving = { time = "count(Car where state == moving)", above = 0 }
most = { maximum = "count(Car where state == parked)" }
[Gate.gate]
"""


@pytest.fixture
def park(folder):
    folder.write("parking.py", CLASSES)
    folder.write("park.bind", BINDING)
    folder.write("park.toml", SCENARIO)
    assert folder.psigene("generate").status == 0
    return folder


@pytest.fixture
def lot(park, backend):
    """A simulation with no car yet, and the module of its classes."""
    sim = Scenario.load(park.root / "park.toml").build(backend=backend)
    return sim, __import__("generated.park").park


def rows(recorder):
    table = recorder.to_dataframe().astype(object)
    return table.where(table.notna(), None).to_numpy().tolist()


def test_the_commands_take_it(park):
    ran = park.psigene("run", "park.toml", "--out=x.csv", "--plot=x.svg")
    assert "1000 rows, 3 columns" in ran.out
    assert (
        pandas.read_csv(park.root / "x.csv")["count(Car)"].tolist() == [0] + [1] * 999
    )
    assert "load (kg)" in park.read("x.svg")
    assert park.psigene("explain", "park.toml").status == 0
    assert "timeout 'after 1 ms'" in park.psigene("explain", "park.bind").out


@pytest.mark.parametrize("is_mixed", [False, True])
def test_a_summary_is_exact(park, backend, is_mixed):
    if is_mixed:
        ticks = "Bind ContinuousComputation\ntarget = Gate\ncompute = tick\nEnd"
        park.write(
            "parking.py", CLASSES + "    def tick(self) -> None:\n        self.gap += 0"
        )
        park.write("park.bind", BINDING + ticks)
        park.write("park.toml", SCENARIO.replace("[Gate", 'every = "instant"\n[Gate'))
        assert park.psigene("generate").status == 0
    [row] = sweep(park.root / "park.toml", seeds=1, workers=1, backend=backend).rows
    mean = 999 * 2.501 / 9995
    found = [row[name] for name in ("mean", "tallied", "moving", "most")]
    assert found == pytest.approx([mean, mean, 0.999, 1])


def test_recorded_means_are_exact_across_runs_and_beside_another_recorder(lot):
    sim, app = lot
    Recorder(sim, "gate.gap", every=7)
    recorder = Recorder(sim, "count(Car)", every=20, mode="means")
    sim.run(until=25)
    sim.add(app.Van())
    sim.run(until=40)
    means = recorder.to_dataframe()["count(Car)"].tolist()
    assert means == pytest.approx([2.501 / 20, 3 * 2.501 / 20])


FIGURES = {
    "count(Car)": (0, 3),
    "count(Van)": (0, 1),
    "sum(Car.*.load)": (0, 7),
    "mean(Car.load)": (None, 3.5),
    "min(Car.load)": (None, 2),
    "max(Car.load where not dirty)": (None, 2),
    "count(Car where dirty == true)": (0, 1),
    "count(Car where size != LARGE)": (0, 2),
    "count(Car where state == 'parked')": (0, 3),
    "sum(Van.load where load >= 5)": (0, 5),
}


def test_figures_of_a_class_also_in_copies(lot):
    sim, app = lot
    recorder = Recorder(sim, FIGURES, every=1)
    sim.run(until=0)
    for car in app.Car(), app.Car(None), app.Van(5, app.Size.LARGE, dirty=True):
        sim.add(car)
    snapshot, copies = sim.snapshot(), [sim.fork(), pickle.loads(pickle.dumps(sim))]
    sim.run(until=9)
    sim.restore(snapshot)
    for each in *copies, sim:
        each.run(until=1)
        [recorder] = each.service(Recorders)
        assert list(zip(*rows(recorder), strict=True))[1:] == list(FIGURES.values())


def test_a_wildcard_ends_with_its_object_but_a_name_does_not(lot):
    sim, app = lot
    sim.add(app.Car(), "a")
    sim.add(app.Car(), "b")
    recorder = Recorder(sim, ["Car.*.load", "b*.state", "a.dirty"], every=1)
    sim.run(until=1)
    sim.remove(sim["b"])
    sim.run(until=2)
    assert rows(recorder)[1:] == [[1, 2, 2, "parked", 0], [2, 2, None, None, 0]]
    sim.run(until=3)
    assert rows(recorder)[3] == [3, None, None, None, 0]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("Car.*.load", "write count(Car)"),
        ("count(Carr)", "did you mean `Car`"),
        ("mean(Car.lode)", "did you mean `load`"),
        ("mean(Car.size)", "is not a number"),
        ("mean(Car)", "needs an attribute"),
        ("count(Car.dirty)", "takes no attribute"),
        ("median(Car.load)", "is not one of count"),
        ("count(Car where leave)", "no attribute `leave`"),
        ("count(Car where size == LAGRE)", "did you mean `LARGE`"),
        ("count(Car where load > heavy)", "never `heavy`"),
        ("count(Car where load = 1)", "is not a figure of a class"),
    ],
)
def test_a_wrong_column_is_refused_at_its_place(park, column, message):
    park.write("park.toml", SCENARIO.replace("mean(Car.load)", column))
    outcome = park.psigene("run", "park.toml")
    assert "park.toml:4" in outcome.err and message in outcome.err


def test_the_hive_thrives_or_dwindles_with_the_risk():
    hive = Path(__file__).parents[2] / "examples/hive/hive.toml"
    results = sweep(hive, {"hive.risk": [0.03, 0.2]}, workers=1, backend="python")
    safe, risky = (row["bees"] for row in results.rows)
    assert safe > 200 and risky < 50


def test_exact_means_are_taken_in_machine_code(park):
    sim = Scenario.load(park.root / "park.toml").build(backend="compiled")
    Recorder(sim, "count(Car)", every=1000, mode="means")
    sim.run(until=100_000)
    costs = explain(sim).costs
    assert sum(each.times for each in costs if "side exits" in each.what) < 10
    assert {each.what: each.times for each in costs}["calls in machine code"] > 30_000


def test_explain_tells_of_conditions_between_runs(lot):
    sim, _ = lot
    gate = sim["gate"]
    when(gate, lambda: str(gate.gap) == "0", sim.stop)
    reasons = [o.reason for each in explain(sim).verdicts for o in each.obstacles]
    assert reasons == ["this makes text"]
