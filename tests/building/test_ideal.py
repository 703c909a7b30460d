import math
from itertools import pairwise

import pytest
from psigene import Simulation
from psigene.building.network import stepper, unrolled
from psigene.runtime.overrides import override, release
from pytest import approx

CLASSES = """
    import math
    from dataclasses import dataclass

    @dataclass
    class Room:
        temperature: float = 20.0
        capacity: float = 3e3

    class Outside(Room):
        pass

    @dataclass
    class Wall:
        a: Room
        b: Room
        conductance: float = 10.0

    @dataclass
    class Plant:
        sensor: Room
        heats: Room
        cools: Room
        low: float
        high: float
        most: float = math.inf

    @dataclass
    class Valve:
        wall: Wall

        def turn(self) -> None:
            self.wall.conductance *= 1.05
"""
BINDINGS = """
    Bind ThermalMass
        target = Room
        getHeatCapacity = capacity
    End
    Bind ThermalBoundary
        target = Outside
    End
    Bind ThermalJunction
        target = Wall
    End
    Bind IdealControl
        target = Plant
        heats = heats
        cools = cools
        setpoint = low
        coolingSetpoint = high
        maxHeating = most
        maxCooling = most
    End
    Bind ContinuousComputation
        target = Valve
        compute = turn
    End
"""


@pytest.fixture(scope="module")
def m(module_folder):
    return module_folder.load(CLASSES, BINDINGS)


@pytest.fixture
def hut(m, sim):
    """Adds a controlled room that loses 10 W/K, and returns its plant."""

    def add(outside=0.0, low=20.0, high=20.0, most=math.inf, name=None):
        room = sim.add(m.Room())
        sim.add(m.Wall(room, sim.add(m.Outside(outside))))
        return sim.add(m.Plant(room, room, room, low, high, most), name)

    return add


def corridor(m, sim, tie):
    """Rooms in a row with floor heating. Some conductances change at every step."""
    outside, plants = sim.add(m.Outside(0.0)), []
    for at in range(12):
        room, floor = sim.add(m.Room()), sim.add(m.Room(capacity=0.0))
        sim.add(m.Wall(room, outside))
        sim.add(m.Wall(room, sim.add(m.Room()), tie))
        sim.add(m.Valve(sim.add(m.Wall(room, floor, 50.0))))
        setpoint = 18.0 + at % 5
        plants.append(sim.add(m.Plant(room, floor, room, setpoint, setpoint)))
    for one, other in pairwise(plants):
        sim.add(m.Valve(sim.add(m.Wall(one.sensor, other.sensor, 40.0))))
    return plants


@pytest.mark.parametrize("tie", [1e3, 1e13])
def test_set_points_hold_while_conductances_change(m, sim, tie):
    plants = corridor(m, sim, tie)
    sim.run(until=900)
    assert sim.is_compiled == (sim.backend == "compiled")
    setpoints = [each.low for each in plants]
    assert [each.sensor.temperature for each in plants] == approx(setpoints, abs=1e-9)
    assert sum(each.power for each in plants) == approx(10 * sum(setpoints), rel=1e-9)
    assert min(each.power for each in plants) < 0


@pytest.mark.parametrize("tie", [1e3, 1e13])
def test_every_form_of_the_step_finds_the_same_bits(m, monkeypatch, tie):
    def outcome(backend):
        sim = Simulation(backend=backend)
        plants = corridor(m, sim, tie)
        sim.run(until=300)
        return [(each.power.hex(), each.heats.temperature.hex()) for each in plants]

    monkeypatch.setattr(unrolled, "HOT_AFTER", 0)
    expected = outcome("compiled")
    assert outcome("python") == expected
    monkeypatch.setattr(stepper, "MOST_UNROLLED", 0)
    assert outcome("python") == expected


def test_a_controller_that_loses_its_reach_is_refused(m, sim, hut):
    plant = hut(name="boiler")
    plant.heats = sim.add(m.Room())
    pipe = sim.add(m.Wall(plant.heats, plant.sensor))
    sim.at(45, lambda: setattr(pipe, "conductance", 0.0))
    with pytest.raises(ValueError, match=r"boiler.*no junction leads there"):
        sim.run(until=90)
    pipe.conductance = 20.0
    sim.run(until=90)
    assert plant.sensor.temperature == approx(20)


@pytest.mark.parametrize("most_unrolled", [2, 800])
def test_dead_band_and_limits(sim, hut, monkeypatch, most_unrolled):
    monkeypatch.setattr(stepper, "MOST_UNROLLED", most_unrolled)
    plants = [hut(outside, 18, 24, 100) for outside in (0, 10, 22, 30, 40)]
    sim.run(until=9000)
    assert [each.power for each in plants] == approx([100, 80, 0, -60, -100])
    assert [each.sensor.temperature for each in plants] == approx([10, 18, 22, 24, 30])


def test_a_new_set_point_is_reached_in_one_step(sim, hut):
    plant = hut()
    sim.run(until=30)
    plant.low = plant.high = 22.0
    sim.run(until=60)
    assert (plant.sensor.temperature, plant.power) == approx((22, 220 + 2 * 3e3 / 30))


def test_coupled_controllers_answer_each_other(m, sim, hut):
    warm, cool = hut(low=22, high=22), hut(low=18, high=18)
    wall = sim.add(m.Wall(warm.sensor, cool.sensor, 100.0))
    sim.run(until=60)
    assert (warm.power, cool.power) == approx((620, -220))
    wall.conductance, cool.most = 10.0, 0.0
    sim.run(until=9000)
    assert (warm.power, cool.power, cool.sensor.temperature) == approx((330, 0, 11))


@pytest.mark.parametrize(("outside", "floor", "ceiling"), [(0, 24, 20), (30, 20, 18)])
def test_acting_on_other_nodes(m, sim, hut, outside, floor, ceiling):
    plant = hut(outside)
    plant.heats, plant.cools = (sim.add(m.Room(capacity=0.0)) for _ in range(2))
    for surface in (plant.heats, plant.cools):
        sim.add(m.Wall(surface, plant.sensor, 50.0))
    sim.run(until=60)
    nodes = plant.sensor, plant.heats, plant.cools
    assert [node.temperature for node in nodes] == approx([20, floor, ceiling])
    assert plant.power == approx(10 * (20 - outside))


@pytest.mark.parametrize(
    ("attribute", "bad", "message"),
    [
        ("low", lambda m, sim: 25.0, "above its cooling set point"),
        ("low", lambda m, sim: math.nan, "must be a number"),
        ("most", lambda m, sim: -1.0, "cannot be negative"),
        ("heats", lambda m, sim: sim.add(m.Room()), "no junction leads there"),
        ("sensor", lambda m, sim: sim.add(m.Outside()), "temperature is given"),
    ],
)
def test_an_error_names_the_controller(m, sim, hut, attribute, bad, message):
    plant = hut(name="boiler")
    sim.run(until=30)
    good = getattr(plant, attribute)
    setattr(plant, attribute, bad(m, sim))
    with pytest.raises(ValueError, match=f"boiler.*{message}"):
        sim.run(until=60)
    setattr(plant, attribute, good)
    sim.run(until=120)
    assert (plant.sensor.temperature, plant.power) == approx((20, 200))


def test_an_overridden_power_is_what_the_room_gets(sim, hut):
    plant = hut(most=250.0)
    sim.run(until=60)
    override(plant, "power", 300.0)
    sim.run(until=86400)
    assert sim.is_compiled == (sim.backend == "compiled")
    assert plant.sensor.temperature == approx(30)
    release(plant, "power")
    sim.run(until=2 * 86400)
    assert (plant.sensor.temperature, plant.power) == approx((20, 200))
