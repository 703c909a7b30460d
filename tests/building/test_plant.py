import math
import pickle

import numpy as np
import pytest
from psigene import Simulation
from psigene.compiled.report import explain
from psigene.runtime.overrides import override, release
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.interpolate import RegularGridInterpolator
from scipy.linalg import expm
from scipy.optimize import isotonic_regression

WATER = 4186
CLASSES = """
    import math
    from dataclasses import dataclass, field
    from typing import Any

    @dataclass
    class Body:
        temperature: float = 20.0
        capacity: float = 1e6

    class Held(Body):
        pass

    @dataclass
    class Pump:
        a: Any
        b: Any
        flow: float

    @dataclass
    class Door:
        a: Body
        b: Body

    @dataclass
    class Piped:
        inlet: Any
        outlet: Any

    @dataclass
    class Panel(Piped):
        room: Body
        walls: Body
        rating: float = 1000.0
        water_content: float = 6.0
        radiant_share: float = 0.3
        valve: float = 1.0
        parts: int = 4

    @dataclass
    class Coil(Piped):
        slab: Body
        conductance: float = 400.0
        max_flow: float = 0.06
        valve: float = 1.0

    @dataclass
    class Mixer(Piped):
        setpoint: float = 35.0

    @dataclass
    class Tank:
        surroundings: Body
        volume: float = 0.3
        height: float = 1.5
        loss: float = 3.0

    @dataclass
    class Burner(Piped):
        rating: float = 12e3
        efficiency: float = 0.8
        setpoint: float = 60.0
        demand: bool = True

    @dataclass
    class Compressor(Piped):
        source_temperature: float = 2.0
        setpoint: float = 55.0
        demand: bool = True
        source_temperatures: list[float] = field(default_factory=lambda: [-7.0, 0.0, 7.0])
        supply_temperatures: list[float] = field(default_factory=lambda: [20.0, 35.0, 55.0])
        heat_table: list[list[float]] = field(
            default_factory=lambda: [[6e3, 5.8e3, 5e3], [7e3, 6.1e3, 6e3], [9e3, 8e3, 7e3]]
        )
        cop_table: list[list[float]] = field(
            default_factory=lambda: [[4.0, 3.0, 2.0], [4.4, 3.5, 2.2], [6.0, 4.5, 3.0]]
        )

    @dataclass
    class Unit:
        outdoors: Body
        room: Body
        extract: Body
        air_flow: float = 0.1
        effectiveness: float = 0.8
        supply_setpoint: float = 40.0

    @dataclass
    class Hand:
        panel: Panel
        coil: Coil
        pump: Compressor

        def turn(self, now: float) -> None:
            self.panel.valve = max(0.0, math.cos(now / 1000))
            self.coil.valve = max(0.0, math.cos(now / 700))
            self.pump.demand = math.cos(now / 500) > 0
"""
BINDINGS = """
    Bind ThermalMass; target = Body; getHeatCapacity = capacity; End
    Bind ThermalBoundary; target = Held; End
    Bind ThermalFlow; target = Pump; End
    Bind ThermalFlow; target = Door; passiveFlow = flow; specificHeat = 1206; End
    Bind Radiator; target = Panel; radiant = walls; sections = self.parts; End
    Bind FloorHeating; target = Coil; End
    Bind MixingValve; target = Mixer; End
    Bind StratifiedTank; target = Tank; End
    Bind Boiler; target = Burner; End
    Bind HeatPump; target = Compressor; End
    Bind HeatRecovery; target = Unit; extract = extract; End
    Bind ContinuousComputation; target = Hand; compute = turn; End
""".replace("; ", "\n    ")


@pytest.fixture(scope="module")
def m(module_folder):
    return module_folder.load(CLASSES, BINDINGS)


def simulation(step=30, backend="python"):
    return Simulation(backend=backend, default_step=step)


def solved(rates, start, until):
    return solve_ivp(rates, (0, until), start, "LSODA", rtol=1e-9, atol=1e-9).y[:, -1]


@pytest.mark.parametrize("parts", [1, 4])
def test_a_radiator_meets_its_rating(m, parts):
    sim = simulation(900)
    mains, room = sim.add(m.Held(75.0)), sim.add(m.Held(20.0))
    panel = sim.add(m.Panel(mains, mains, room, room, parts=parts))
    sim.advance("12 h")
    assert (panel.power, panel.return_temperature) == approx((1000, 65))
    assert (panel.flow, panel.supply_temperature) == approx((100 / WATER, 75))


@pytest.mark.parametrize(("parts", "error"), [(4, 0.06), (40, 0.007)])
@pytest.mark.parametrize(("supply", "valve"), [(45.0, 1.0), (75.0, 0.2), (55.0, 0.05)])
def test_a_radiator_nears_the_exact_solution_of_its_law(m, supply, valve, parts, error):
    sim = simulation(900)
    mains, room = sim.add(m.Held(supply)), sim.add(m.Held(20.0))
    panel = sim.add(m.Panel(mains, mains, room, room, valve=valve, parts=parts))
    sim.advance("12 h")
    # Along the water's way, the excess to the power of 1 - n grows at a steady rate.
    growth = (45**-0.3 - 55**-0.3) / valve
    back = ((supply - 20) ** -0.3 + growth) ** (-1 / 0.3)
    assert panel.power == approx(100 * valve * (supply - 20 - back), rel=error)


def test_a_radiator_warms_air_and_walls_as_scipy_finds(m):
    def rates(_, state):
        water, air, walls = state[:4], *state[4:]
        rated = np.array([52.5, 50, 47.5, 45])
        g = 250 / rated * (abs(water - air) / rated) ** 0.3
        convected, radiated = 0.7 * g * (water - air), 0.3 * g * (water - walls)
        gains = -50 * np.diff(water, prepend=60) - convected - radiated
        return [*gains / (1.5 * WATER), sum(convected) / 1e5, sum(radiated) / 2e5]

    sim = simulation(0.5)
    mains = sim.add(m.Held(60.0))
    air, walls = sim.add(m.Body(15.0, 1e5)), sim.add(m.Body(5.0, 2e5))
    panel = sim.add(m.Panel(mains, mains, air, walls, valve=0.5))
    sim.run(until=900)
    expected = solved(rates, [20] * 4 + [15, 5], 900)
    found = panel.return_temperature, air.temperature, walls.temperature
    assert found == approx(expected[3:], abs=0.01)
    warming = rates(0, expected)[4:]
    assert panel.power == approx(np.dot(warming, [1e5, 2e5]), rel=1e-3)


def test_floor_heating_agrees_with_a_pipe_that_scipy_follows(m):
    sim = simulation(5)
    mains, slab = sim.add(m.Held(35.0)), sim.add(m.Body())
    coil = sim.add(m.Coil(mains, mains, slab, valve=0.5))
    sim.run(until=3600)
    rate = 0.03 * WATER
    (left,) = solved(lambda _, excess: -400 / rate * excess, [1.0], 1)
    excess = 15 * math.exp(-rate * (1 - left) * 3600 / 1e6)
    assert slab.temperature == approx(35 - excess, abs=0.002)
    assert coil.return_temperature == approx(35 - excess * (1 - left), abs=0.002)
    assert coil.power == approx(rate * (1 - left) * excess, rel=1e-3)


@pytest.mark.parametrize("step", [10, 900])
@pytest.mark.parametrize(("hot", "supply"), [(70.0, 35.0), (30.0, 30.0)])
def test_a_mixing_valve_holds_its_supply_if_it_can(m, step, hot, supply):
    sim = simulation(step)
    mains, slab = sim.add(m.Held(hot)), sim.add(m.Held(25.0))
    mixer = sim.add(m.Mixer(mains, mains))
    for valve in 1.0, 0.0, 1.0:
        sim.add(m.Coil(mixer.supply_node, mixer.return_node, slab, valve=valve))
    sim.advance(120 * step)
    back = 25 + (supply - 25) * math.exp(-400 / (0.06 * WATER))
    assert (mixer.supply_temperature, mixer.return_temperature) == approx(
        (supply, back)
    )
    assert (mixer.opening, mixer.flow) == approx(((supply - back) / (hot - back), 0.12))


@pytest.mark.parametrize(("inflow", "way"), [(70.0, 1), (10.0, -1)])
def test_a_tank_is_charged_and_drawn_as_the_matrix_exponential_says(m, inflow, way):
    sim = simulation(1)
    mains = sim.add(m.Held(inflow))
    tank = sim.add(m.Tank(sim.add(m.Held(15.0)), loss=30.0))
    layers = tank.layers[::way]
    sim.add(m.Pump(mains, layers[0], 0.2))
    sim.add(m.Pump(layers[-1], mains, 0.2))
    sim.run(until=900)
    # The state is the inflow, the layers as the water meets them, and the surroundings.
    gains = np.zeros((7, 7))
    for at in range(1, 6):
        gains[at, at - 1] += 0.2 * WATER
        gains[at, 6] += 6
        gains[at, [n for n in (at - 1, at + 1) if 1 <= n <= 5]] += 0.6 * 0.2 / 0.3
    gains -= np.diag(gains.sum(axis=1))
    expected = (expm(gains * 900 / (60 * WATER)) @ [inflow, *[40] * 5, 15])[1:6]
    assert [each.temperature for each in layers] == approx(expected, abs=0.02)
    assert tank.temperature == approx(expected.mean(), abs=0.02)


def test_a_tank_conducts_between_its_layers(m):
    sim = simulation(60)
    tank = sim.add(m.Tank(sim.add(m.Held()), loss=0.0, layer_count=2))
    tank.top.temperature = 60.0
    sim.advance("1 d")
    kept = math.exp(-2 * (0.6 * 0.2 / 0.75) * 86400 / (150 * WATER))
    assert tank.top.temperature == approx(50 + 10 * kept, abs=1e-4)


def test_buoyancy_mixes_as_an_isotonic_regression_does(m):
    sim = simulation(1e-3)
    tank = sim.add(m.Tank(sim.add(m.Held()), layer_count=12))
    start = np.linspace(70, 20, 12) + np.random.default_rng(1).uniform(-15, 15, 12)
    for layer, temperature in zip(tank.layers, start, strict=True):
        layer.temperature = float(temperature)
    sim.advance(1e-3)
    expected = isotonic_regression(start, increasing=False).x
    assert 2 < len(set(expected)) < 9
    assert [each.temperature for each in tank.layers] == approx(expected, abs=1e-5)


@pytest.mark.parametrize("step", [10, 900])
def test_a_boiler_gives_its_rating_and_then_holds_its_set_point(m, step):
    sim = simulation(step)
    back = sim.add(m.Held(40.0))
    burner = sim.add(m.Burner(back, back))
    for inlet, supply, heat in (40.0, 55, 12e3), (50.0, 60, 8e3), (70.0, 70, 0):
        back.temperature = inlet
        sim.advance(100 * step)
        found = burner.temperature, burner.heat, burner.fuel
        assert found == approx((supply, heat, heat / 0.8))
    back.temperature, burner.demand = 20.0, False
    sim.advance(step)
    assert (burner.temperature, burner.fuel) == approx((70, 0))


def test_an_override_of_a_boilers_heat_reaches_the_water(m):
    sim = simulation(900)
    back = sim.add(m.Held(40.0))
    burner = sim.add(m.Burner(back, back), "burner")
    override(burner, "heat", 4000.0)
    sim.advance("3 h")
    assert (burner.temperature, burner.fuel) == approx((45, 5000))
    override(burner, "heat", 13e3)
    with pytest.raises(ValueError, match=r"burner: `heat` .* from 0 to 12000"):
        sim.advance(900)


def test_a_heat_pump_charges_a_store_as_scipy_finds(m):
    sim = simulation(2)
    store = sim.add(m.Body(25.0, 5e5))
    pump = sim.add(m.Compressor(store, store, temperature=25.0))
    axes = pump.source_temperatures, pump.supply_temperatures
    tables = RegularGridInterpolator(axes, np.dstack([pump.heat_table, pump.cop_table]))

    def rates(_, state):
        heat, cop = tables((2.0, state[0]))
        passed = heat / 5 * (state[0] - state[1])
        return (heat - passed) / (10 * WATER), passed / 5e5, heat / cop

    used = 0.0
    for _ in range(600):
        sim.advance(2)
        used += 2 * pump.electricity
    expected = solved(rates, [25, 25, 0], 1200)
    assert (pump.temperature, store.temperature, used) == approx(expected, rel=1e-3)
    sim.advance(1800)
    assert pump.temperature == approx(55)


def test_a_heat_pump_keeps_its_minimum_times_and_counts_its_starts(m):
    sim = simulation(60)
    back = sim.add(m.Held(30.0))
    pump = sim.add(m.Compressor(back, back, min_run_time="5 min", min_rest_time=180))
    sim.every(60, lambda: setattr(pump, "demand", not pump.is_running), priority=3)
    heated = ""
    for _ in range(18):
        sim.advance(60)
        heated += "#" if pump.electricity else "."
    assert (heated, pump.starts) == ("#####...#####...##", 3)
    for is_running in False, True:
        override(pump, "is_running", is_running)
        sim.advance(60)
        assert (pump.heat > 0) == is_running
    release(pump, "is_running")
    assert pump.starts == 4


def test_a_heat_pump_at_rest_needs_no_table(m):
    sim = simulation()
    back = sim.add(m.Held(30.0))
    pump = sim.add(m.Compressor(back, back, -20.0, demand=False), "pump")
    sim.advance(60)
    assert pump.electricity == 0
    pump.demand = True
    with pytest.raises(ValueError, match=r"pump .* -20.00 °C .* 40.00 °C.* -7 to 7 °C"):
        sim.advance(60)


def test_heat_recovery_through_two_rooms_follows_the_matrix_exponential(m):
    sim = simulation(1)
    outdoors = sim.add(m.Held(0.0))
    room, bath = sim.add(m.Body(20.0, 1e5)), sim.add(m.Body(26.0, 1e5))
    unit, door = sim.add(m.Unit(outdoors, room, bath)), sim.add(m.Door(room, bath))
    sim.run(until=1800)
    expected = expm(np.array([[-1, 0.8], [1, -1]]) * 120.6 * 1800 / 1e5) @ [20, 26]
    assert (room.temperature, bath.temperature) == approx(expected, abs=0.002)
    assert (door.flow, unit.electricity) == approx((0.1, 150))


@pytest.mark.parametrize(
    ("outside", "supply"), [(-10, 17.2), (10, 18), (20, 20), (24, 24), (34, 26)]
)
def test_the_bypass_keeps_the_supply_near_its_set_point(m, outside, supply):
    sim = simulation(1)
    outdoors, room = sim.add(m.Held(outside)), sim.add(m.Body(24.0, 1e7))
    unit = sim.add(m.Unit(outdoors, room, room, supply_setpoint=18.0))
    assert unit.supply_temperature == approx(supply)
    sim.advance(1)
    assert (room.temperature - 24) * 1e7 == approx(120.6 * (supply - 24), rel=1e-4)


def whole_plant(m, sim):
    """Nothing in it is a boundary, and the valves move at every step."""
    room, walls, slab, outdoors = (
        sim.add(m.Body(each, 2e7)) for each in (18, 16, 19, 0)
    )
    tank = sim.add(m.Tank(room), "tank")
    mixer = sim.add(m.Mixer(tank.top, tank.bottom), "mixer")
    panel = sim.add(m.Panel(tank.top, tank.bottom, room, walls, 9000.0), "panel")
    coil = sim.add(m.Coil(mixer.supply_node, mixer.return_node, slab), "coil")
    sim.add(m.Burner(tank.layers[2], tank.top, 2000.0, setpoint=50.0), "burner")
    sim.add(m.Compressor(tank.bottom, tank.layers[1], min_run_time="5 min"), "pump")
    sim.add(m.Unit(outdoors, room, room, supply_setpoint=12.0), "unit")
    sim.add(m.Hand(panel, coil, sim["pump"]))


@pytest.mark.parametrize("step", [10, 900])
def test_a_whole_plant_keeps_its_energy(m, step):
    def stored():
        water = 300 * tank.temperature + 10 * (burner.temperature + pump.temperature)
        water += mixer.supply_temperature + mixer.return_temperature
        water += 1.5 * sum(each.temperature for each in sim["panel"]._sections)
        bodies = (each for each in sim if isinstance(each, m.Body))
        return WATER * water + sum(each.capacity * each.temperature for each in bodies)

    whole_plant(m, sim := simulation(step))
    tank, mixer, burner, pump = (sim[n] for n in ("tank", "mixer", "burner", "pump"))
    before, given = stored(), 0.0
    for _ in range(200):
        sim.advance(step)
        given += (burner.heat + pump.heat) * step
    assert stored() - before == approx(given, rel=1e-9)


def test_a_whole_plant_compiles_to_the_same_bits_and_can_be_copied(m):
    def figures(sim):
        sim.advance("2 h")
        return [
            repr(value)
            for obj in sim
            for name in dir(obj)
            if name != "event"  # which would end the kernel
            if isinstance(value := getattr(obj, name), float | int)
        ]

    whole_plant(m, python := simulation(60))
    whole_plant(m, compiled := simulation(60, "compiled"))
    assert figures(compiled) == figures(python)
    assert compiled.is_compiled
    found = explain(compiled)
    assert all(each.compiles for each in found.verdicts)
    assert "side exits" not in str(found)
    copies = [compiled.fork(), pickle.loads(pickle.dumps(python))]
    snapshot, expected = compiled.snapshot(), figures(compiled)
    compiled.restore(snapshot)
    assert [figures(each) for each in (compiled, *copies)] == [expected] * 3
    compiled["panel"].exponent = 3.0
    with pytest.raises(ValueError, match="panel: `exponent`"):
        compiled.advance(60)


@pytest.mark.parametrize(
    ("name", "attribute", "value", "message"),
    [
        ("panel", "valve", 1.2, "`valve` is 1.2, but must be from 0 to 1"),
        ("panel", "rating", 0.0, "`rating`"),
        ("panel", "rated_supply", 60.0, "`rated_supply` .* above 65"),
        ("panel", "rated_return", 20.0, "`rated_return`"),
        ("panel", "exponent", 0.3, "`exponent`"),
        ("panel", "radiant_share", 1.5, "`radiant_share`"),
        ("panel", "water_content", -1.0, "`water_content`"),
        ("coil", "valve", math.nan, "`valve`"),
        ("coil", "conductance", -1.0, "`conductance`"),
        ("mixer", "setpoint", math.nan, "`setpoint`"),
        ("tank", "volume", 0.0, "`volume`"),
        ("tank", "height", 0.0, "`height`"),
        ("tank", "layer_count", 6, "`layer_count`"),
        ("burner", "efficiency", 90.0, "`efficiency`"),
        ("burner", "spread", 0.0, "`spread`"),
        ("pump", "min_run_time", -60.0, "`min_run_time`"),
        ("pump", "source_temperatures", [-7.0, 7.0, 5.0], "rising order"),
        ("pump", "cop_table", [[4.0, 3.0, 2.0]] * 4, "`cop_table` has 4 rows"),
        ("pump", "cop_table", [[4.0, 0.0, 2.0]] * 3, "`cop_table` has the row"),
        ("pump", "heat_table", [[4e3] * 4] * 3, "`heat_table` has the row"),
        ("unit", "effectiveness", 80.0, "`effectiveness`"),
        ("unit", "air_flow", -0.1, "`air_flow`"),
    ],
)
def test_an_impossible_value_is_refused_in_a_run(m, name, attribute, value, message):
    whole_plant(m, sim := simulation())
    sim.advance(30)
    setattr(sim[name], attribute, value)
    with pytest.raises(ValueError, match=f"^{name}: .*{message}"):
        sim.advance(30)


def test_a_tank_without_layers_is_refused(m):
    sim = simulation()
    with pytest.raises(ValueError, match="tank cannot have 0 layers"):
        sim.add(m.Tank(sim.add(m.Held()), layer_count=0), "tank")
