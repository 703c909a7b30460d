"""Figures against values that are worked out by hand, and the warm-up before them."""

import math
import pickle
from datetime import datetime
from zoneinfo import ZoneInfo

import pandas
import pytest
from psigene.compiled.report import explain
from psigene.study import Recorder, Scenario, Summary, sweep
from psigene.testing import Mistake

CLASSES = """
from dataclasses import dataclass

@dataclass
class Room:
    temperature: float = 20.0
    setpoint: float = 20.0
    capacity: float = 1e6
    power: float = 0.0
    floor: float = 19.0
    people: int = 0
    lamp: float = 0.0
    clock: float = 0.0

    def tick(self, dt: float) -> None:
        self.clock += dt

    def end_warm_up(self) -> None:
        self.floor += 100
"""
BINDINGS = """
Bind ThermalMass
    target = Room
    getHeatCapacity = capacity
End
Bind IdealControl
    target = Room
    power = power
    maxHeating = 1e9
End
Bind ContinuousComputation
    target = Room
    compute = tick
End
Bind Schedule as occupancy
    target = Room
    attribute = people
    timetable =
        | 8:00 | 2 |
        | 18:00 | 0 |
End
Bind Schedule as lighting
    target = Room
    attribute = lamp
    timetable =
        | 0:00 | 10 |
        | 12:10 | 100 |
        | 12:20 | 10 |
End
"""
SCENARIO = """
model = "generated.app"
start = 2025-03-30
timezone = "Europe/Berlin"
until = 2025-04-02
default_step = "10 min"
{top}
[summary]
{figures}
[Room]
a = {{ temperature = 10, floor = 22 }}
b = {{ setpoint = 25, temperature = 25, floor = 26 }}
"""
# The clocks go forward on the first day, so the run has 71 hours.
FIGURES = {
    'heat = { integral = "a.power" }': 1e7,
    'light = { integral = "a.lamp", unit = "h" }': 710 + 3 * 15,
    'paid = { integral = "a.lamp", times = ["b.people", 0.5], unit = "h" }': 345,
    'hours = { time = "a.lamp", above = 50, unit = "min" }': 30,
    'cold = { integral = "*.temperature", below = "floor", while = "people", '
    'unit = "h", across = "sum" }': (2 + 1) * 30,
    'band = { integral = "a.lamp", below = 13, above = 90, by = 1, unit = "h" }': 145.5,
    'peak = { maximum = "a.lamp", over = "15 min" }': 40,
    'busy = { mean = "a.lamp", while = "people" }': 11.5,
    'least = { minimum = "Room.*.temperature", across = "mean" }': 17.5,
    'run = { increase = "*.clock", across = "maximum" }': 71 * 3600,
    'eldest = { maximum = "max(Room.floor where people > 0)" }': 26,
}


@pytest.fixture
def rooms(folder):
    folder.load(CLASSES, BINDINGS)

    def scenario(*figures, top=""):
        text = SCENARIO.format(top=top, figures="\n".join(figures))
        return Scenario.load(folder.write("s.toml", text))

    folder.scenario = scenario
    return folder


def summed_up(scenario, backend="python", **options):
    sim = scenario.build(backend=backend)
    summary = Summary(scenario, sim, **options)
    sim.run(datetime(2025, 4, 2))
    return summary, sim


def test_figures_are_exact_and_alike_in_machine_code(rooms):
    scenario = rooms.scenario(*FIGURES, "monthly = true")
    summary, _ = summed_up(scenario)
    assert list(summary.figures.values()) == pytest.approx(list(FIGURES.values()))
    compiled, sim = summed_up(scenario, "compiled")
    assert (compiled.figures, compiled.months) == (summary.figures, summary.months)
    found = explain(sim)
    assert all(each.compiles for each in found.verdicts)
    assert not [each for each in found.costs if "side exits" in each.what]


def test_energy_is_exact_beside_a_period_that_does_not_divide_the_step(rooms):
    scenario = rooms.scenario('heat = { integral = "a.power" }')
    sim = scenario.build({"b.interval": "7 min"}, backend="python")
    summary = Summary(scenario, sim)
    sim.run("1 h")
    assert summary.figures["heat"] == pytest.approx(1e7)


def test_months_follow_the_calendar(rooms):
    summary, _ = summed_up(rooms.scenario(*FIGURES), monthly=True)
    march, april = summary.months.values()
    assert list(summary.months) == ["2025-03", "2025-04"]
    assert [march["light"], april["light"]] == pytest.approx([500, 255])
    assert [march["run"], april["run"]] == [47 * 3600, 24 * 3600]
    assert [march["least"], april["least"]] == pytest.approx([17.5, 22.5])


def test_looking_between_steps_and_copying_change_nothing(rooms):
    scenario = rooms.scenario(*FIGURES, "monthly = true")
    sim = scenario.build(backend="python")
    summary = Summary(scenario, sim)
    assert all(map(math.isnan, summary.figures.values()))
    sim.run(900)
    assert summary.figures["light"] == pytest.approx(2.5)
    assert math.isnan(summary.figures["busy"])
    snapshot = sim.snapshot()
    copy, copied = pickle.loads(pickle.dumps((sim, summary)))
    sim.advance("5 d")
    sim.restore(snapshot)
    for each in sim, copy:
        each.run(datetime(2025, 4, 2))
    assert summary.months == copied.months == summed_up(scenario)[0].months


def test_what_a_wildcard_has_matched_counts_until_it_is_removed(rooms):
    scenario = rooms.scenario('x = { integral = "*.floor", across = "each" }')
    sim = scenario.build(backend="python")
    summary = Summary(scenario, sim)
    sim.run(600)
    sim.remove(sim["b"])
    sim.run(1200)
    assert summary.figures == {"x[a]": 22 * 1200, "x[b]": 26 * 600}


def test_a_run_prints_and_a_sweep_reports_them(rooms):
    scenario = rooms.scenario('light = { integral = "a.lamp", unit = "h" }')
    assert rooms.psigene("run", "s.toml").out.endswith("\n\nlight  755.0\n")
    printed = rooms.psigene("run", "s.toml", "--monthly", "--until=2025-04-01").out
    assert printed.endswith("month    light\n2025-03  500.0\nall      500.0\n")
    results = sweep(scenario, seeds=1, workers=1, monthly=True, warm_up="1 d")
    assert results.figures == ["light", "light[2025-03]", "light[2025-04]"]
    found = [results.rows[0][name] for name in results.figures]
    assert found == pytest.approx([755, 500, 255])


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ('{ mean = "*.lamp" }', "add across"),
        ('{ mean = "*.lamp", across = "all" }', "`all` is not a choice"),
        ('{ mean = "a.lamp", while = "peeple" }', "did you mean `people`"),
        ('{ mean = "a.lamp", times = "*.lamp" }', "write the attribute alone"),
        ('{ mean = "a.lamp", over = "1 h" }', "does not go with `over`"),
        ('{ mean = "a.lamp", by = 1 }', "`by` needs a limit"),
        ('{ maximum = "a.lamp", over = "0 s" }', "at least 1 ms"),
    ],
)
def test_a_wrong_figure_is_refused_at_its_place(rooms, figure, message):
    rooms.write("s.toml", SCENARIO.format(top="", figures=f"x = {figure}"))
    refusal = rooms.psigene("run", "s.toml").err
    assert message in refusal and "s.toml:8" in refusal


def test_a_warm_up_is_run_before_the_start_and_leaves_no_results(rooms):
    figures = 'heat = { integral = "a.power" }', 'ran = { final = "a.clock" }'
    scenario = rooms.scenario(*figures, top='warm_up = "2 d"')
    sim = scenario.build(backend="python", speed=1)
    start = datetime(2025, 3, 30, tzinfo=ZoneInfo("Europe/Berlin"))
    assert (sim.date, sim.speed, sim["a"].floor) == (start, 1, 122)
    recorder, summary = Recorder(sim, "a.clock", "1 h"), Summary(scenario, sim)
    sim.advance("1 h")
    assert recorder.to_dataframe().to_numpy().tolist() == [[0, 172800], [3600, 176400]]
    assert recorder.to_dataframe(dates=True).index[0] == start
    assert summary.figures == pytest.approx({"heat": 0, "ran": 176400})
    options = "--warm-up=1h", "--until=2h", "--out=x.csv"
    printed = rooms.psigene("run", "s.toml", *options).out
    assert "simulated 2 h" in printed and "after a warm-up of 1 h" in printed
    table = pandas.read_csv(rooms.root / "x.csv")
    assert table[["time", "a.clock"]].iloc[-1].tolist() == [7200, 10800]
    assert (
        "before the start" in rooms.psigene("run", "s.toml", "--until=2025-03-29").err
    )


def test_a_script_s_recorder_waits_for_the_warm_up(rooms):
    script = """
        from generated.app import Room
        from psigene.study import Recorder

        warm_up, until = 60, 30

        def build(sim):
            sim.add(Room(), "a")
            sim.at(100, sim.stop)
            Recorder(sim, "a.clock", out="own.csv")
    """
    path = rooms.write("s.py", script)
    assert rooms.psigene("run", "s.py").status == 0
    table = pandas.read_csv(rooms.root / "own.csv")
    assert table.to_numpy().tolist() == [[0, 60], [30, 90]]
    rooms.write("s.py", script.replace(', out="own.csv"', ""))
    with pytest.raises(Mistake, match="stopped the run at 100 s"):
        Scenario.load(path).build(warm_up=120)
