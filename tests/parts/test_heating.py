"""The flat of docs/plant.md, which is a scenario of ready parts alone."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from psigene.compiled.report import explain
from psigene.study import Scenario
from pytest import approx

PAGE = (Path(__file__).parents[2] / "docs" / "plant.md").read_text("utf-8")
FLAT, TABLE = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
BOILER = '[Boiler]\nboiler = { tank = "tank", outdoors = "outdoors", rating = 8000 }\n'
PUMP = re.search(r"\[HeatPump\]\n.*\n", FLAT)[0]


@pytest.fixture
def flat(folder):
    def build(step=900, heater=PUMP, values=None, backend="python"):
        text = FLAT.replace('"5 min"', f'"{step} s"').replace(PUMP, heater)
        return Scenario.load(folder.write("flat.toml", text)).build(
            values, backend=backend
        )

    return build


def history(sim, read, count=48):
    rows = []
    for _ in range(count):
        sim.advance(900)
        rows.append(read())
    return np.array(rows)


@pytest.mark.parametrize("name", ["pump", "boiler"])
def test_the_controls_hold_their_set_points_at_long_steps(flat, name):
    sim = flat(900, PUMP if name == "pump" else BOILER)
    sim.advance("3 d")
    living, bath, mixer, tank, target = history(
        sim,
        lambda: (
            sim["living"].temperature,
            sim["bath"].temperature,
            sim["mixer"].supply_temperature,
            sim["tank"].temperature,
            sim[name].target,
        ),
    ).T
    assert living == approx(21, abs=0.15)
    assert bath == approx(23, abs=0.3)
    assert mixer == approx(33, abs=1.5)
    # That is half the hysteresis, and what one step of 8 kW adds.
    assert tank == approx(target, abs=2.5 + 5.7)
    assert tank.mean() == approx(target.mean(), abs=1.5)


def test_a_new_set_point_is_followed(flat):
    sim = flat()
    sim["living"].setpoint = 18.0
    sim.advance("3 d")
    assert sim["living"].temperature == approx(18, abs=0.2)


@pytest.mark.parametrize(("outdoors", "target"), [(-25, 50), (5, 37.5), (30, 25)])
def test_the_heating_curve_is_flat_beyond_its_ends(flat, outdoors, target):
    sim = flat()
    sim["outdoors"].temperature = outdoors
    assert sim["pump"].target == target


@pytest.mark.parametrize("people", [0, 3, 12])
def test_ventilation_settles_where_it_removes_the_co2_of_the_people(flat, people):
    sim = flat(values={"living.occupants": people})
    sim.advance("12 h")
    co2, unit = sim["living"].co2, sim["unit"]
    assert unit.outdoor_air == approx(np.interp(co2, [600, 1000], [0, 0.05]))
    leak = 0.2 * 40 * 2.7 / 3600
    assert (co2 - 420) * (unit.outdoor_air + leak) == approx(5.2 * people)


def test_the_meter_counts_the_pump_the_fans_and_the_fuel(flat):
    sim = flat(heater=PUMP + BOILER, values={"boiler.rating": 500})
    sim.advance("12 h")
    meter, pump, boiler = sim["meter"], sim["pump"], sim["boiler"]
    before = meter.imported, meter.burnt
    used = history(
        sim, lambda: (pump.electricity, sim["unit"].electricity, boiler.fuel)
    )
    pumped, blown, burnt = used.sum(axis=0) / 4000
    assert min(pumped, blown, burnt) > 0.1
    # The weather has moved on since the meter was read, and the COP with it.
    assert meter.imported - before[0] == approx(pumped + blown, rel=0.005)
    assert meter.burnt - before[1] == approx(burnt)


def test_a_table_from_the_scenario_gives_the_heat_and_must_cover_the_weather(flat):
    sim = flat(60, TABLE, {"tank.initial_temperature": 30})
    pump, outdoors = sim["pump"], sim["outdoors"]
    sim.advance(600)
    assert pump.heat == approx(
        np.interp(outdoors.temperature, [-15, 2], [3500, 5000]), rel=0.05
    )
    pump.source_temperatures = [10.0, 15.0, 20.0]
    with pytest.raises(
        ValueError, match=r"pump runs with a source at .* from 10 to 20"
    ):
        sim.advance(60)


def test_all_of_it_compiles_to_the_same_bits_and_can_be_copied(flat):
    def figures(sim):
        sim.advance("1 h")
        temperatures = [sim[name].temperature for name in ("living", "bath", "tank")]
        return *temperatures, sim["living"].co2, sim["pump"].starts, sim["meter"].cost

    python, compiled = (
        flat(10, PUMP + BOILER, backend=each) for each in ("python", "compiled")
    )
    assert figures(compiled) == figures(python)
    assert compiled.is_compiled
    found = str(explain(compiled))
    assert (
        "but for" not in found and "side exits" not in found and "Python  " not in found
    )
    copies = compiled.fork(), pickle.loads(pickle.dumps(python))
    assert list(map(figures, copies)) == [figures(compiled)] * 2


@pytest.mark.parametrize(
    ("target", "value"),
    [
        ("radiator.gain", -1.0),
        ("radiator.integral_time", 0.0),
        ("pump.design_outdoors", 20.0),
        ("pump.max_supply", 40.0),
        ("unit.max_flow", -1.0),
        ("unit.high_co2", 500.0),
    ],
)
def test_an_impossible_value_names_its_object(flat, target, value):
    name, attribute = target.split(".")
    with pytest.raises(ValueError, match=f"{name}: `{attribute}`"):
        flat(values={target: value}).advance(900)
