"""The battery and the meter against balances that are worked out by hand."""

import itertools
import pickle
import random

import pvlib
import pytest
from psigene import Simulation
from psigene.compiled.report import explain
from psigene.parts.generated import (
    PV,
    Battery,
    Load,
    Meter,
    Outdoors,
    Tariff,
    Timetable,
    Zone,
)
from psigene.runtime.overrides import override, release


class Stove:
    fuel = 2000.0


def site(*parts, step=900, backend="python"):
    sim = Simulation(backend=backend, default_step=step)
    for part in parts:
        sim.add(part, type(part).__name__.lower() + str(len(list(sim))))
    return sim


@pytest.mark.parametrize("step", [10, 900])
def test_a_battery_keeps_to_its_limits_and_loses_on_the_way_in_and_out(step):
    battery = Battery(4, 2000, 1000, charge_efficiency=0.9, discharge_efficiency=0.8)
    sim = site(meter := Meter(), battery, load := Load(-3000), step=step)
    sim.run("1 h")
    assert (battery.stored, meter.exported) == pytest.approx((1.8, 1))
    sim.run("3 h")
    assert (battery.stored, meter.exported) == pytest.approx((4, 9 - 4 / 0.9))
    load.electricity = 1500
    sim.run("4 h")
    assert (battery.stored, meter.imported) == pytest.approx((2.75, 0.5))
    sim.run("8 h")
    assert (battery.stored, meter.imported) == pytest.approx((0, 7.5 - 3.2))


def test_a_set_point_takes_the_place_of_self_consumption():
    sim = site(battery := Battery(10, stored=5), Load(400), meter := Meter())
    override(battery, "setpoint", 1000.0)
    sim.run("1 h")
    assert (battery.stored, meter.power) == pytest.approx((5.95, 1400))
    release(battery, "setpoint")
    sim.run("2 h")
    assert (battery.electricity, meter.power) == (-400, 0)


@pytest.mark.parametrize("order", list(itertools.permutations(range(4)))[::5])
def test_the_books_balance_at_each_step_in_any_order(order):
    parts = meter, load, *batteries = Meter(), Load(), Battery(1, 900), Battery(2, 700)
    sim, draw = site(*(parts[at] for at in order)), random.Random(1)
    for _ in range(50):
        load.electricity = draw.uniform(-2000, 2000)
        sim.advance(900)
        powers = [each.electricity for each in batteries]
        assert meter.power == pytest.approx(load.electricity + sum(powers), abs=1e-9)
        # Neither feeds the other, or the grid.
        assert all(each * load.electricity <= 1e-6 for each in powers)
        assert meter.power * load.electricity >= -1e-6


def test_a_meter_covers_all_that_is_there_unless_it_has_a_list():
    load, meter = Load(1000), Meter(0.3, 0.1, 0.05, 0.4, 0.2)
    sim = site(meter, load, Stove(), narrow := Meter(parts=[load]))
    sim.run("2 h")
    sim.add(Load(-4000))
    meter.export_price = 0.2
    sim.run("3 h")
    assert (meter.imported, meter.exported, meter.burnt) == pytest.approx((2, 3, 6))
    assert (meter.cost, meter.emissions) == pytest.approx((0.6 - 0.6 + 0.3, 0.8 + 1.2))
    assert (narrow.imported, narrow.exported, narrow.burnt) == pytest.approx((3, 0, 0))


def test_panels_feed_the_meter_with_the_sun_of_their_weather():
    outdoors = Outdoors()
    sim = site(meter := Meter(), pv := PV(4000, outdoors, tilt=0), outdoors)
    sim.run("12 h")
    assert pv.irradiance == pytest.approx(outdoors.global_horizontal, rel=0.05)
    cell = pvlib.temperature.faiman(
        pv.irradiance, outdoors.temperature, outdoors.wind_speed
    )
    assert pv.cell_temperature == pytest.approx(cell)
    noon = pv.generation
    sim.advance(900)
    assert meter.power == -noon < -100


def test_a_price_and_a_factor_may_be_parts_that_change_with_time():
    tariff = Tariff(peak_price=0.5, off_peak_price=0.1, peak_days="daily")
    grid = Timetable([{"time": "0:00", "value": 0.6}, {"time": "12:00", "value": 0.2}])
    meter = Meter(import_price=tariff, emission_factor=grid)
    site(meter, Load(1000), tariff, grid).run("1 d")
    assert (meter.cost, meter.emissions) == pytest.approx((14 * 0.5 + 1, 24 * 0.4))
    with pytest.raises(LookupError, match="Tariff is in no simulation"):
        site(Meter(import_price=Tariff())).run("1 h")


@pytest.mark.parametrize(
    ("attribute", "value", "message"),
    [
        ("capacity", -1, "battery0: `capacity` is -1"),
        ("stored", 6, "battery0: `stored` is 6, but must be from 0 to 5"),
        ("charge_efficiency", 95, "battery0: `charge_efficiency` is 95"),
        ("setpoint", float("nan"), "battery0: `setpoint` is nan"),
        ("electricity", 100.0, "battery0: override `setpoint`"),
    ],
)
def test_an_impossible_battery_is_named_also_during_a_run(attribute, value, message):
    sim = site(battery := Battery(5))
    sim.run("1 h")
    override(battery, attribute, value)
    with pytest.raises(ValueError, match=message):
        sim.run("2 h")


def test_what_cannot_be_metered_is_named():
    other = Meter()
    with pytest.raises(ValueError, match="meter1 lists meter0, which has neither"):
        site(other, Meter(parts=[other])).run("1 h")
    with pytest.raises(ValueError, match="load1 uses a power that is no finite"):
        site(Meter(), Load(float("nan"))).run("1 h")


def test_a_meter_that_is_bound_before_a_battery_is_refused(folder):
    limits = "capacity = 1\nmaxCharge = 1\nmaxDischarge = 1"
    app = folder.load(
        "class A: pass\nclass B: pass",
        f"Bind Meter\ntarget = A\nEnd\nBind Battery\ntarget = B\n{limits}\nEnd",
    )
    with pytest.raises(ValueError, match="bind Battery before Meter"):
        site(app.A(), app.B()).run("1 h")


def test_all_of_it_compiles_and_can_be_copied():
    def everything(backend):
        load, tariff = Load(-700), Tariff()
        parts = Battery(3), Battery(1, setpoint=50.0), Meter(parts=[load]), Stove()
        parts += (outdoors := Outdoors()), PV(3000, outdoors), Zone(20, occupants=2)
        sim = site(Meter(export_price=tariff), load, *parts, tariff, backend=backend)
        sim.run("3 h")
        return sim

    compiled = everything("compiled")
    assert all(v.compiles and not v.obstacles for v in explain(compiled).verdicts)
    sims = [compiled, compiled.fork(), pickle.loads(pickle.dumps(compiled))]
    states = set()
    for sim in *sims, everything("python"):
        sim.run("1 d")
        meter, battery, zone = sim["meter0"], sim["battery2"], sim["zone8"]
        states.add((meter.cost, meter.exported, battery.stored, zone.co2))
    assert len(states) == 1 and compiled.is_compiled
