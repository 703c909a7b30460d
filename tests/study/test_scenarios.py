import pickle
from itertools import pairwise

import numpy as np
import pytest
from psigene.study import Scenario
from psigene.support.diagnostics import Mistake
from scipy.optimize import minimize

SCRIPT = """
from generated.plant import Tank

until = 20
record = {"columns": ["a.level"], "every": "10 s"}

def build(sim):
    sim.add(Tank(), "a")
"""
GAUGE = """
import numpy as np

class Gauge:
    level: float = 0.0
    valves: int = 0
    is_lined: bool = False
    label: str = ""
    marks: list[float] = []
    gains: np.ndarray | None = None

def build(sim):
    sim.add(Gauge(), "a")
"""


def test_values_take_the_type_of_their_attribute(plant):
    text = '[Tank.a]\nlevel = 2\nmode = "hold"\ninterval = "5 min"\nlog = "x.txt"'
    tank = Scenario.load(plant.scenario(text)).build({"a.label": "12"})["a"]
    assert repr((tank.level, tank.interval, tank.label)) == "(2.0, 300.0, '12')"
    assert (tank.mode.name, tank.log) == ("HOLD", plant.root / "x.txt")


@pytest.mark.parametrize(
    ("attribute", "given", "expected"),
    [
        ("level", np.float64(2.5), 2.5),
        ("level", np.float32(2.5), 2.5),
        ("level", np.int64(2), 2.0),
        ("level", np.array(2.5), 2.5),
        ("valves", np.int64(2), 2),
        ("valves", np.array(2, dtype=np.uint8), 2),
        ("is_lined", np.bool_(True), True),
        ("label", np.str_("top"), "top"),
        ("gains", [3, 1], np.array([3.0, 1.0])),
        ("gains", "[3, 1.5]", np.array([3.0, 1.5])),
        ("marks", np.array([1, 2]), [1.0, 2.0]),
        ("marks", [np.float32(1), np.int64(2)], [1.0, 2.0]),
    ],
)
def test_numpy_values_become_pythons_own(plant, attribute, given, expected):
    plant.write("gauge.py", GAUGE)
    sim = Scenario.load(plant.root / "gauge.py").build({f"a.{attribute}": given})
    value = getattr(sim["a"], attribute)
    assert (type(value), repr(value)) == (type(expected), repr(expected))


@pytest.mark.parametrize(
    "given", [np.bool_(True), np.float32("nan"), np.int64(100), np.array([1.0, 2.0])]
)
def test_numpy_values_are_checked_like_any_other(plant, given):
    with pytest.raises(Mistake, match=r"it takes a number|it must be"):
        Scenario.load(plant.scenario("[Tank.a]")).build({"a.level": given})


def test_scipy_can_optimise_a_scenario(plant):
    scenario = Scenario.load(plant.scenario("[Tank.a]"))

    def cost(x):
        sim = scenario.build({"a.level": x[0]}, seed=np.int64(1))
        assert type(sim["a"].level) is float and type(sim.seed) is int
        sim.run(until=50)
        return (sim["a"].level - 12) ** 2

    assert minimize(cost, [1.0], bounds=[(0, 99)]).x[0] == pytest.approx(7, abs=1e-4)


def test_an_overriding_path_starts_in_the_working_directory(plant, monkeypatch):
    scenario = Scenario.load(plant.scenario("[Tank.a]"))
    monkeypatch.chdir(plant.root / "generated")
    assert scenario.build({"a.log": "x"})["a"].log == plant.root / "generated/x"


def test_links_may_point_forward_and_in_circles(plant):
    text = """Pipe.p.to = "q"\nPipe.q.to = "p"
    Tank.a = {spare = "b", feeds = ["a", "b"]}\nTank.b = {spare = "a"}"""
    sim = Scenario.load(plant.scenario(text)).build()
    assert sim["p"].to is sim["q"] and sim["q"].to is sim["p"]
    assert sim["a"].spare.spare is sim["a"] and sim["a"].feeds[1] is sim["b"]


def test_a_long_chain_of_required_links(plant):
    text = "".join(f'[Pipe.p{n}]\nto = "p{n + 1}"\n' for n in range(3000))
    sim = Scenario.load(plant.scenario(text + "[Tank.p3000]")).build()
    assert all(one.to is other for one, other in pairwise(sim))


def test_builds_of_a_pickled_scenario_are_independent(plant, backend):
    scenario = Scenario.load(plant.scenario("seed = 4\n[Tank.a]"))
    scenario = pickle.loads(pickle.dumps(scenario))
    one, other = scenario.build(
        {"a.level": 5}, seed=1, backend=backend
    ), scenario.build(backend=backend)
    one.run(10)
    assert (one["a"].level, one.seed, other["a"].level, other.seed) == (6, 1, 0, 4)


def test_all_mistakes_are_told_at_once(plant):
    plant.scenario(
        'untill = "1 h"\n[Tank.main]\nlevle = 1\nspare = "mian"\ninterval = 5\n'
        "level = 100\n[Pipe.p]\n[Tnak.b]"
    )
    outcome = plant.psigene("run", "plant.toml")
    assert outcome.status == 1
    expected = ["`until`?", "`level`?", "`main`?", "no unit", "at most 99"]
    for text in [*expected, "`to` is missing", "`Tank`?"]:
        assert text in outcome.err
    for line in 2, 4, 5, 6, 7, 8, 9:
        assert f"plant.toml:{line}:" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--set a.level=high", "--set a.level: it takes a number"),
        ("--set a.level=nan", "it takes a number"),
        ("--set a.level=-1", "at least 0"),
        ("--set p.flow=much", "it takes a number"),
        ("--set aa.level=1", "did you mean `a`"),
        ("--set a.event=1", "cannot be set"),
        ("--until 1s --out x.xlsx", "must end in .csv or .parquet"),
        ("--until 1s --plot no/x.png", "there is no folder"),
        ("", "--until"),
    ],
)
def test_bad_options(plant, arguments, message):
    plant.scenario('[Tank.a]\n[Pipe.p]\nto = "a"')
    outcome = plant.psigene("run", "plant.toml", *arguments.split())
    assert outcome.status == 1 and message in outcome.err


def test_a_python_scenario(plant, backend):
    plant.write("script.py", SCRIPT)
    outcome = plant.psigene(
        "run",
        f"--backend={backend}",
        "script.py",
        "--set",
        "a.level=3",
        "--out",
        "x.csv",
    )
    assert outcome.status == 0
    assert plant.read("x.csv") == "time,a.level\n0.0,3.0\n10.0,4.0\n20.0,5.0\n"


@pytest.mark.parametrize("name", ["plant.toml", "script.py"])
def test_stale_code_is_refused(plant, name):
    plant.scenario("[Tank.a]")
    plant.write("script.py", SCRIPT)
    plant.write("plant.bind", plant.read("plant.bind").replace("10 s", "20 s"))
    outcome = plant.psigene("run", name, "--until", "1h")
    assert outcome.status == 1 and "psigene generate plant.bind" in outcome.err


def test_a_pattern_sets_each_matching_object_that_has_the_attribute(plant):
    scenario = Scenario.load(plant.scenario('[Tank.a]\n[Tank.b]\n[Pipe.p]\nto = "a"'))
    sim = scenario.build({"*.level": 3, "Tank.*.label": "x", "b.level": 4})
    assert [(sim[n].level, sim[n].label) for n in "ab"] == [(3, "x"), (4, "x")]
    assert not hasattr(sim["p"], "level")


@pytest.mark.parametrize("setting", ["*.levle=1", "Tank.*.level=x", "Pump.*.level=1"])
def test_a_wrong_pattern_is_refused_once(plant, setting):
    plant.scenario('until = "1 s"\n[Tank.a]\n[Tank.b]')
    outcome = plant.psigene("run", "plant.toml", "--set", setting)
    assert (outcome.status, outcome.err.count("error:")) == (1, 1)


def test_a_traceback_skips_the_scheduler(plant):
    plant.scenario('until = "1 min"\n[Tank.a]\nbursts_at = 30')
    with pytest.raises(ValueError, match="burst") as caught:
        plant.psigene("run", "plant.toml")
    assert caught.traceback[-1].name == "update"
    assert "drain" not in [entry.name for entry in caught.traceback]


def test_explain_does_not_doubt_a_singleton(plant):
    plant.write("one.bind", "Include plant.bind\nBind Singleton\ntarget = Tank\nEnd")
    out = plant.psigene("explain", "one.bind").out
    assert "compiled  Tank.update(now)" in out
    assert "unknown" not in out


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2025-03-29T12:00:00", "2025-03-30T13:00:00+02:00"),
        ("2025-10-26T02:30:00", "2025-10-27T01:30:00+01:00"),
        ("2025-10-26T02:30:00+01:00", "2025-10-27T02:30:00+01:00"),
    ],
)
def test_a_start_is_in_the_scenarios_zone(plant, start, expected):
    keys = f'start = "{start}"\ntimezone = "Europe/Berlin"\n'
    for path in plant.scenario(keys), plant.write("script.py", keys + SCRIPT):
        sim = Scenario.load(path).build()
        sim.run(86400)
        assert sim.date.isoformat() == expected


@pytest.mark.parametrize(
    ("start", "zone", "message"),
    [
        ("start = 2025-01-01", "Europe/Berln", "did you mean `Europe/Berlin`"),
        ("start = 2025-01-01", "Europe", "no time zone `Europe`"),
        ("start = 2025-01-01", "", "no time zone"),
        ("start = 2025-03-30T02:30:00", "Europe/Berlin", "skip 2025-03-30 02:30"),
        ("start = 2025-07-01T00:00:00+01:00", "Europe/Berlin", "offset contradicts"),
        ("", "Europe/Berlin", "needs a `start`"),
    ],
)
def test_a_start_that_does_not_fit_its_zone(plant, start, zone, message):
    with pytest.raises(Mistake, match=message):
        Scenario.load(plant.scenario(f'{start}\ntimezone = "{zone}"'))
