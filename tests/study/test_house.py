from pathlib import Path

import pandas
import pytest
from psigene.study import Scenario

HOUSE = Path(__file__).parents[2] / "examples/house/house.toml"


def a_day(folder, backend, *settings):
    options = [f"--backend={backend}", *(f"--set={each}" for each in settings)]
    outcome = folder.psigene("run", HOUSE, "--until=1d", "--out=x.csv", *options)
    assert outcome.status == 0, outcome.err
    return pandas.read_csv(folder.root / "x.csv")


def test_the_kitchen_follows_its_setpoint_and_the_meter_shows_it(folder, backend):
    usual, warm = a_day(folder, backend), a_day(folder, backend, "kitchen.setpoint=24")
    assert usual["kitchen.temperature"].between(19, 22).all()
    assert warm["kitchen.temperature"].tail(24).between(23, 25).all()
    assert warm["meter.energy"].max() > usual["meter.energy"].max() > 20


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("kitchen.setpoint=35.5", "at most 35"),
        ("kitchen.setpoint=4", "at least 5"),
        ("outside.file=absent.epw", "absent.epw"),
        ("kitchen.heat_capacity=-1", "kitchen"),
    ],
)
def test_a_bad_value_is_refused_and_spares_the_output(folder, setting, message):
    folder.write("x.csv", "old")
    outcome = folder.psigene("run", HOUSE, "--set", setting, "--out=x.csv")
    assert outcome.status == 1 and message in outcome.err
    assert folder.read("x.csv") == "old"


def test_one_argument_sets_the_step_of_the_whole_house():
    sim = Scenario.load(HOUSE).build(default_step="5 min", backend="python")
    assert [sim.now for _ in range(3) if sim.step()] == [0, 300, 600]
