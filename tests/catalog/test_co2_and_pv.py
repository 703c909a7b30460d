"""CarbonDioxide against its exact solution, and Photovoltaics against pvlib."""

import itertools
import math

import pvlib
import pytest
from psigene import Simulation

CLASSES = """
from dataclasses import dataclass

@dataclass
class Room:
    volume: float = 60.0
    people: int = 4
    air: float = 0.0

@dataclass
class Array:
    irradiance: float = 500.0
    air_temperature: float = 20.0
    wind_speed: float = 1.0
    peak_power: float = 6000.0
"""
BINDINGS = """
Bind CarbonDioxide
    target = Room
    outdoorAir = self.air
End
Bind Photovoltaics
    target = Array
End
"""


@pytest.fixture(scope="module")
def app(module_folder):
    return module_folder.load(CLASSES, BINDINGS)


@pytest.mark.parametrize("step", [10, 900])
def test_co2_is_exact_at_any_step(app, step):
    sim = Simulation(backend="python", default_step=step)
    room = sim.add(app.Room())
    sim.run("1 h")
    stale = 420 + 4 * 5.2 * 3600 / 60
    assert room.co2 == pytest.approx(stale, rel=1e-12)
    room.air = 0.1
    sim.run("75 min")
    steady = 420 + 4 * 5.2 / 0.1
    expected = steady + (stale - steady) * math.exp(-0.1 * 900 / 60)
    assert room.co2 == pytest.approx(expected, rel=1e-12)


def test_pv_is_that_of_pvlib(app):
    sim = Simulation(backend="python")
    cases = list(itertools.product([0, 3, 40, 500, 1250], [-15, 35], [0, 6]))
    arrays = [sim.add(app.Array(*case, inverter_ratio=1.3)) for case in cases]
    sim.run(0)
    for array, (sun, air, wind) in zip(arrays, cases, strict=True):
        cell = pvlib.temperature.faiman(sun, air, wind)
        direct = pvlib.pvsystem.pvwatts_dc(sun, cell, 6000, -0.0037) * 0.86
        power = pvlib.inverter.pvwatts(direct, 6000 / 1.3 / 0.96, 0.96)
        found = array.cell_temperature, -array.electricity
        assert found == pytest.approx((cell, power), rel=1e-12)
    assert min(each.electricity for each in arrays) == -6000 / 1.3


@pytest.mark.parametrize(
    ("kind", "attribute", "value", "message"),
    [
        ("Room", "volume", 0, "`volume` is 0"),
        ("Room", "people", -1, "`people` is -1"),
        ("Room", "air", -0.1, "`outdoorAir` is -0.1"),
        ("Array", "losses", 14, "`losses` is 14"),
        ("Array", "temperature_coefficient", -0.4, "`temperature_coefficient` is"),
    ],
)
def test_an_impossible_value_is_named(app, kind, attribute, value, message):
    sim = Simulation(backend="python")
    part = sim.add(getattr(app, kind)(), "it")
    sim.run(60)
    setattr(part, attribute, value)
    with pytest.raises(ValueError, match=f"it: {message}"):
        sim.run(120)
