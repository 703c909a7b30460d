"""A result replaces no input, shares no file, and spares an earlier one unless whole."""

import os

import pandas
import pytest
from psigene.study import Recorder, Scenario
from psigene.support.diagnostics import Mistake

SCRIPT = """
from pathlib import Path
import pandas
from generated.plant import Tank

until = 20

def build(sim):
    tank = sim.add(Tank(), "a")
    {}
"""
READ = 'Path("data.csv").read_text()'


@pytest.fixture(autouse=True)
def _in_the_project(plant, monkeypatch):
    monkeypatch.chdir(plant.root)
    plant.write("data.csv", "precious")


@pytest.mark.parametrize(
    "use", [READ, f"sim.at(10, lambda: {READ})", 'tank.label = "data.csv"']
)
def test_an_input_is_not_replaced_under_any_name(plant, use):
    plant.write("s.py", SCRIPT.format(use))
    os.symlink("data.csv", "soft.svg")
    os.link("data.csv", "hard.csv")
    for option in "--out=generated/../data.csv", "--plot=soft.svg", "--out=hard.csv":
        outcome = plant.psigene("run", "s.py", option, "--speed=1e6")
        assert outcome.status == 1 and "which is an input" in outcome.err
        assert plant.read("data.csv") == plant.read("hard.csv") == "precious"


def test_an_input_that_an_option_has_displaced_is_not_replaced(plant):
    plant.write(
        "s.toml", 'model = "generated.plant"\nuntil = "1 s"\nTank.a.label = "data.csv"'
    )
    outcome = plant.psigene("run", "s.toml", "--set=a.label=x", "--out=data.csv")
    assert "which is an input" in outcome.err
    assert plant.read("data.csv") == "precious"


def test_a_parquet_input_is_not_replaced_but_a_recording_is(plant):
    pandas.DataFrame({"load": [1]}).to_parquet("data.parquet")
    plant.write("s.py", SCRIPT.format('pandas.read_parquet("data.parquet")'))
    assert "an input" in plant.psigene("run", "s.py", "--out=data.parquet").err
    for _ in range(2):
        assert plant.psigene("run", "s.py", "--out=x.parquet").status == 0


def test_a_recorder_spares_inputs_but_not_what_its_caller_has_read(plant):
    scenario = Scenario.load(plant.scenario("[Tank.a]"))
    with pytest.raises(ValueError, match="which is an input"):
        Recorder(scenario.build({"a.log": "data.csv"}), out="data.csv")
    sim = scenario.build()
    sim.at(10, lambda: plant.read("data.csv"))
    with pytest.raises(Mistake, match="an input"), Recorder(sim, out="data.csv"):
        sim.run(20)
    with Recorder(sim, out="data.csv"):
        sim.run(40)
        assert plant.read("data.csv") == "precious"
    assert plant.read("data.csv").startswith("time,")


def test_two_recorders_do_not_share_a_file(plant):
    scenario = Scenario.load(plant.scenario("[Tank.a]"))
    one, other = scenario.build(), scenario.build()
    with Recorder(one, "a.level", 10, out="x.csv"):
        one.run(10)
        second = Recorder(other, "a.level", 10, out=plant.root / "x.csv")
        with pytest.raises(Mistake, match=r"is writing x\.csv"):
            other.run(10)
    second.close()
    assert plant.read("x.csv") == "time,a.level\n0.0,0.0\n10.0,1.0\n"


def test_a_table_and_a_plot_do_not_share_a_file(plant):
    os.symlink("data.csv", "x.svg")
    plant.scenario('until = "1 min"\n[Tank.a]')
    outcome = plant.psigene("run", "plant.toml", "--out=data.csv", "--plot=x.svg")
    assert "is writing" in outcome.err and plant.read("data.csv") == "precious"


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_failed_runs_leave_their_rows_beside_the_earlier_result(plant, suffix, caplog):
    plant.scenario('until = "1 min"\n[Tank.a]\nbursts_at = 30')
    plant.write(f"x.{suffix}", "old")
    for mark, options in ("partial", []), ("partial-2", ["--speed=1000"]):
        with pytest.raises(ValueError, match="burst"):
            plant.psigene("run", "plant.toml", f"--out=x.{suffix}", *options)
        rows = getattr(pandas, f"read_{suffix}")(f"x.{mark}.{suffix}")
        assert rows["a.level"].tolist() == [0, 1, 2]
        assert f"x.{mark}.{suffix}" in caplog.text
    assert plant.read(f"x.{suffix}") == "old"
