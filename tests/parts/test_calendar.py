import pickle
from datetime import datetime

import pytest
from psigene import Simulation, forecast
from psigene.compiled.report import explain
from psigene.parts.generated import Calendar
from psigene.study import Scenario
from psigene.testing import Mistake

HOUR = 3600
SCENARIO = """
model = "psigene.parts.generated"
start = 2025-12-23T00:00:00
Tariff.grid = { peak_from = 06:30:00, holidays = [2025-12-24] }
Measurement.load = { file = "load.csv", column = "load", decimal = ",", repeat = "1 d" }

[Calendar.office]
opens = "7:30"
preheat = "90 min"
holidays = ["24-26 Dec"]
attendance = 0.8

[Timetable.lights]
rows = [
    { time = "7:00", value = 800, days = ["Tue", "Wed"], ramp = "1 h" },
    { time = 19, value = 0, dates = "Dec" },
]
"""
WATCHED = (
    *("office.is_open", "office.occupancy"),
    *("office.heating_setpoint", "office.cooling_setpoint"),
    *("grid.price", "lights.value", "load.value"),
)


@pytest.fixture
def scenario(folder):
    folder.write("load.csv", "time;load\n0:00;0,0\n12:00;12,0\n")
    return Scenario.load(folder.write("hours.toml", SCENARIO))


def test_the_parts_follow_a_scenario_and_their_forecasts_are_exact(scenario):
    sim = scenario.build({"office.closes": "5 pm"}, backend="compiled")
    expected = {
        5.5: [False, 0, 16, 30, 0.2, 0, 5.5],
        6: [False, 0, 21, 30, 0.2, 0, 6],
        7.5: [True, 0.8, 21, 26, 0.35, 400, 7.5],
        17: [False, 0, 16, 30, 0.35, 800, 7],
        33: [False, 0, 16, 30, 0.2, 800, 9],
    }
    paths = [each.split(".") for each in WATCHED]
    for hour, values in expected.items():
        assert [forecast(sim[obj], key, hour * HOUR) for obj, key in paths] == values
    for hour, values in expected.items():
        sim.run(hour * HOUR)
        assert [getattr(sim[obj], key) for obj, key in paths] == values
    assert "but for" not in str(found := explain(sim)) and "exit" not in str(found)
    assert all(each.compiles for each in found.verdicts)
    for copy in sim.fork(), pickle.loads(pickle.dumps(sim)):
        copy["office"].holidays = []
        copy.advance(30)
        assert copy["office"].is_open and not sim["office"].is_open


@pytest.mark.parametrize(
    ("hours", "opened", "heated"),
    [
        ((0, 24), [(0, 48)], [(0, 48), (166, 168)]),
        ((22, 6), [(22, 30), (46, 54)], [(20, 30), (44, 54)]),
        ((1, 0), [(1, 24), (25, 48)], [(0, 48), (167, 168)]),
    ],
)
def test_opening_hours_may_pass_midnight(hours, opened, heated):
    sim = Simulation(start=datetime(2025, 1, 6))
    calendar = sim.add(Calendar("Mon, Tue", *hours))
    for key, on, spans in ("is_open", True, opened), ("heating_setpoint", 21, heated):
        found = [h for h in range(168) if forecast(calendar, key, h * HOUR) == on]
        assert found == [hour for span in spans for hour in range(*span)]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"office.opens": "early"}, "it takes hours, not 'early'"),
        ({"office.opens": 25}, "at most 24"),
        ({"office.holidays": "01/02"}, "of office: `01/02` may have the day or"),
        ({"lights.rows": [{"time": 7}]}, "of lights: a row has time; it needs"),
        ({"lights.rows": [{"time": 7, "value": "on"}]}, "must be a number"),
    ],
)
def test_bad_values_are_named(scenario, values, message):
    with pytest.raises(Mistake, match=message):
        scenario.build(values)
