import builtins
import inspect
import math
import random
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from psigene import Simulation
from psigene.building import ThermalNetwork
from psigene.building.network import sparsity, stepper, unrolled, vectorised
from psigene.compiled.report import explain
from pytest import approx

CHECKOUT = Path(__file__).parents[2]
CLASSES = """
    from dataclasses import dataclass

    @dataclass
    class Room:
        temperature: float = 20.0
        capacity: float = 1e5
        gain: float = 0.0

    class Outside(Room):
        pass

    @dataclass
    class Wall:
        a: Room
        b: Room
        resistance: float = 1.0
        area: float = 10.0

    @dataclass
    class Window:
        a: Room
        b: Room
        opening: float = 0.0

    @dataclass
    class Stove:
        room: Room
        power: float

    @dataclass
    class Slab:
        inner: Room
        outer: Room
        volume: float = 2.0
        steps: float = 0.0

        def count(self, dt: float) -> None:
            self.steps += dt

    @dataclass
    class Flap:
        window: Window
        rate: float = 0.01

        def swing(self) -> None:
            self.window.opening = max(0.0, self.window.opening + self.rate)
            self.window.a.capacity *= 1.001
"""
BINDINGS = """
    Bind ThermalMass
        target = Room
        getHeatCapacity = capacity
        getHeatFlowFor = gain
        amountOfHeat = heat
    End
    Bind ThermalBoundary
        target = Outside
    End
    Bind ThermalJunction
        target = Wall
        thermalResistance = resistance
        getHeatFlowFor = flow_into
    End
    Bind ThermalExchange
        target = Window
        airFlow = 0.1
        opening = opening
    End
    Bind HeatSource
        target = Stove
        mass = room
    End
    Bind ThermalMass
        target = Slab
        volume = volume
        getHeatCapacity = 50000
        compute = count
    End
    Bind ThermalJunction as inner_face
        target = Slab
        b = inner
        conductance = 30
    End
    Bind ThermalJunction as outer_face
        target = Slab
        b = outer
        conductance = 10
    End
    Bind ContinuousComputation
        target = Flap
        compute = swing
    End
"""


@pytest.fixture(scope="module")
def m(module_folder):
    return module_folder.load(CLASSES, BINDINGS)


@pytest.fixture
def hut(m, sim):
    """A room at 20 °C that loses 10 W/K to an outside at 0 °C."""
    room, outside = sim.add(m.Room(), "room"), sim.add(m.Outside(0.0), "outside")
    return room, sim.add(m.Wall(room, outside), "wall"), outside


def kept(conductance=10, capacity=1e5, dt=30):
    """The share of a difference from the outside that one step leaves."""
    return 1 / (1 + conductance * dt / capacity)


def tangle(m, stiffest=0):
    """A closed network, in which every third node has no capacity."""
    rng = random.Random(1)
    rooms = [
        m.Room(rng.uniform(0, 40), 10 ** rng.uniform(3, 6) if at % 3 else 0.0)
        for at in range(30)
    ]
    pairs = [*pairwise(rooms), *(rng.sample(rooms, 2) for _ in range(15))]
    return rooms, [m.Wall(*pair, 10 ** rng.uniform(-stiffest, 1)) for pair in pairs]


def town(m, sim, stiffest):
    """Tangles with stoves, outer walls and a window that moves at every step."""
    outsides = [sim.add(m.Outside(each)) for each in (-5.0, 10.0)]
    sim.add(m.Wall(*outsides))
    every = []
    for _ in range(2):
        rooms, walls = tangle(m, stiffest)
        walls += [m.Wall(outside, room) for outside in outsides for room in rooms[:9]]
        stoves = [m.Stove(room, 70.0) for room in [*rooms[3:7], rooms[4], outsides[0]]]
        window = m.Window(rooms[1], rooms[20])
        for each in [*rooms, *walls, *stoves, window, m.Flap(window)]:
            sim.add(each)
        every += rooms
    return every


def temperatures_of(sim, m):
    return [each.temperature for each in sim if isinstance(each, m.Room)]


@pytest.fixture
def python_steps(monkeypatch):
    """The `dt` of each step that was left to Python."""
    steps, step = [], stepper.Stepper.step
    monkeypatch.setattr(
        stepper.Stepper, "step", lambda self, dt: steps.append(dt) or step(self, dt)
    )
    return steps


def test_two_masses_meet_as_the_analytic_solution_says(m, sim):
    sim.service(ThermalNetwork).interval = 1
    a, b = sim.add(m.Room(30.0, 1e5)), sim.add(m.Room(10.0, 3e5))
    wall = sim.add(m.Wall(a, b))
    sim.run(until=7500)  # one time constant
    assert a.temperature == approx(15 + 15 / math.e, abs=5e-4)
    assert b.temperature == approx(15 - 5 / math.e, abs=5e-4)
    assert wall.flow_into(b) == -wall.flow_into(a) == approx(200 / math.e, abs=0.01)


@pytest.mark.parametrize("interval", [10, 100, 1000])
def test_a_step_response_is_as_accurate_as_the_manual_says(m, sim, hut, interval):
    sim.service(ThermalNetwork).interval = interval
    sim.add(m.Stove(hut[0], 300.0))
    sim.run(until=10_000)
    error = (30 - 10 / math.e - hut[0].temperature) / 10
    assert 0.17 < error / (interval / 10_000) < 0.19


@pytest.mark.parametrize("stiffest", [0, 5, 8, 10])
@pytest.mark.parametrize("interval", [0.01, 30, 3600, 3e7])
def test_a_closed_network_keeps_its_energy_and_never_overshoots(
    m, sim, interval, stiffest
):
    sim.service(ThermalNetwork).interval = interval
    rooms, walls = tangle(m, stiffest)
    for each in rooms + walls:
        sim.add(each)
    energy = sum(room.heat for room in rooms)
    before = [room.temperature for room in rooms]
    for _ in range(50):
        sim.step()
        after = [room.temperature for room in rooms]
        assert min(before) - 1e-9 <= min(after) <= max(after) <= max(before) + 1e-9
        assert sum(room.heat for room in rooms) == approx(energy, rel=1e-9)
        assert after != before or sim.now > interval
        before = after


def test_neither_order_nor_size_matters(m, make_sim, monkeypatch):
    def temperatures(seed):
        sim, tangles = make_sim(), [tangle(m, stiffest) for stiffest in range(3)]
        objects = [each for rooms, walls in tangles for each in rooms + walls]
        for each in random.Random(seed).sample(objects, len(objects)):
            sim.add(each)
        sim.run(until=3000)
        return [room.temperature for rooms, _ in tangles for room in rooms]

    expected = temperatures(0)
    assert temperatures(1) == approx(expected, abs=1e-9)
    assert temperatures(3) == approx(expected, abs=1e-9)
    monkeypatch.setattr(stepper, "MOST_UNROLLED", 8)
    assert temperatures(2) == approx(expected, abs=1e-9)


def test_a_step_agrees_with_a_dense_solution(m, sim):
    rooms = town(m, sim, stiffest=1)
    sim.run(until=300)
    nodes = rooms + [each for each in sim if isinstance(each, m.Outside)]
    number = {id(node): at for at, node in enumerate(nodes)}
    matrix = np.diag([node.capacity / 30 for node in nodes])
    known = matrix @ [node.temperature for node in nodes]
    for each in sim:
        if isinstance(each, m.Stove):
            known[number[id(each.room)]] += each.power
        elif isinstance(each, m.Wall | m.Window):
            is_wall = isinstance(each, m.Wall)
            g = each.area / each.resistance if is_wall else 120.6 * each.opening
            ends = [number[id(each.a)], number[id(each.b)]]
            matrix[np.ix_(ends, ends)] += [[g, -g], [-g, g]]
    matrix[-2:], known[-2:] = np.eye(len(nodes))[-2:], (-5, 10)
    sim.run(until=330)
    expected = np.linalg.solve(matrix, known)
    assert [node.temperature for node in nodes] == approx(expected, abs=1e-9)


@pytest.mark.parametrize("stiffest", [1, 9])
def test_every_form_of_the_step_gives_the_same_bits(m, monkeypatch, stiffest):
    def outcome(backend):
        sim = Simulation(backend=backend)
        town(m, sim, stiffest)
        bits = []
        for step in range(1, 31):  # a difference in the last bit soon fades
            sim.run(until=30 * step)
            bits += map(float.hex, temperatures_of(sim, m))
        return bits

    monkeypatch.setattr(unrolled, "HOT_AFTER", math.inf)
    unrolled.unrolled.cache_clear()
    in_loops = outcome("python")
    assert outcome("compiled") == in_loops
    monkeypatch.setattr(unrolled, "HOT_AFTER", 3)
    assert outcome("python") == in_loops
    monkeypatch.setattr(stepper, "MOST_UNROLLED", 0)
    assert outcome("python") == in_loops
    monkeypatch.setattr(vectorised, "LONG_ROW", 1)
    assert outcome("python") == in_loops


def street(m, sim):
    """Five flats of one design and three of another, with a window that moves in each."""
    rng, outside = random.Random(2), sim.add(m.Outside(-5.0))
    for size in 3, 3, 3, 3, 3, 4, 4, 4:
        rooms = [m.Room(rng.uniform(5, 25), rng.uniform(1e4, 1e6)) for _ in range(size)]
        rooms[1].capacity = 0.0
        pairs = [*pairwise(rooms), (rooms[0], outside), (outside, rooms[0])]
        walls = [m.Wall(*pair, rng.uniform(0.1, 2)) for pair in pairs]
        stoves = [m.Stove(rooms[2], rng.uniform(0, 900)) for _ in range(size - 1)]
        window = m.Window(rooms[0], rooms[-1])
        for each in [*rooms, *walls, *stoves, window, m.Flap(window)]:
            sim.add(each)


def test_buildings_of_few_designs_are_unrolled_to_the_same_bits(m, python_steps):
    def outcome(backend):
        street(m, sim := Simulation(backend=backend))
        bits = []
        for step in range(1, 31):
            sim.run(until=30 * step)
            bits += map(float.hex, temperatures_of(sim, m))
        return bits

    unrolled.solver_for.cache_clear()
    compiled = outcome("compiled")
    assert (python_steps, unrolled.solver_for.cache_info().currsize) == ([], 1)
    assert compiled == outcome("python")


@pytest.mark.parametrize("stiffest", [1, 9])
def test_changing_values_and_refinement_stay_in_the_kernel(m, python_steps, stiffest):
    sim = Simulation(backend="compiled")
    town(m, sim, stiffest)
    sim.run(until=600)
    assert python_steps == []
    sim.service(ThermalNetwork).interval = 20.0
    sim.run(until=1200)
    assert sim.is_compiled
    assert 20.0 not in python_steps


def test_a_formula_that_needs_python_at_every_step_is_explained_so(
    m, hut, sim, monkeypatch
):
    monkeypatch.setattr(type(hut[1]), "area", property(lambda wall: math.gamma(5.0)))
    del vars(hut[1])["area"]
    (verdict,) = explain(sim).verdicts
    assert (verdict.compiles, verdict.reason) == (False, "this calls `gamma`")


def test_an_array_in_place_of_a_number_names_its_object(sim, hut):
    hut[0].gain = np.array([1.0])
    with pytest.raises(ValueError, match=r"room: `gain` is array.* must be a number"):
        sim.run(until=30)


def test_a_step_depends_on_the_present_values_and_not_on_the_past(m, sim):
    rooms = town(m, sim, stiffest=1)
    foil = sim.add(m.Wall(rooms[2], rooms[11], 1e-9))
    sim.run(until=300)
    foil.resistance = 1.0
    sim.run(until=330)
    fork = sim.fork()
    for each in sim, fork:
        each.run(until=900)
    assert temperatures_of(fork, m) == temperatures_of(sim, m)


def test_only_the_changed_building_is_factored_again(m, sim):
    outside = sim.add(m.Outside(0.0))
    rooms = [sim.add(m.Room()) for _ in range(3072)]
    windows = [sim.add(m.Window(room, outside)) for room in rooms]
    for room in rooms:
        sim.add(m.Wall(room, sim.add(m.Room()), math.inf))
    sim.run(until=30)
    network = sim.service(ThermalNetwork)
    if sim.backend == "python":
        balance = network._balance.stepper._balance
    else:
        step = network.offer_kernel().step
        balance = inspect.getclosurevars(step).nonlocals["balance"]
    revised = np.asarray(balance.factors.revised)[:-1]
    assert revised.all()
    revised[:] = 0
    sim.run(until=90)
    assert revised.sum() == 0
    windows[1500].opening = 0.5
    sim.run(until=150)
    assert 1 <= revised.sum() <= 2
    assert rooms.pop(1500).temperature == approx(20 * kept(60.3) ** 2)
    assert {room.temperature for room in rooms} == {20.0}


def test_the_analysis_of_a_long_building_with_one_tank_stays_small():
    def size(zones):
        """Entries of the factors and of the controllers' paths, for each zone."""
        each = tuple(range(1, zones + 1))
        a, b = each + each[1:], (0,) * zones + each[:-1]
        topology = sparsity.Topology(zones + 1, zones + 1, a, b, (), each, each, each)
        found = sparsity.Sparsity(topology)
        return (len(found.rows) + len(found.path_nodes)) / zones

    assert size(5000) < 2 * size(100)


def test_the_offer_stays_the_same_until_the_layout_changes(m, sim, hut):
    room, wall, _ = hut
    other = sim.add(m.Room())
    network = sim.service(ThermalNetwork)
    sim.run(until=60)
    offer = network.offer_kernel()
    room.capacity, network.interval = 5e4, 10
    sim.add(m.Flap(m.Window(m.Room(), room)))  # none of these joins the network
    sim.run(until=120)
    assert network.offer_kernel() is offer
    wall.a = other
    assert network.offer_kernel() is not offer


def test_a_fork_neither_analyses_nor_generates_code(m, sim, hut, monkeypatch):
    sim.run(until=60)
    sim.service(ThermalNetwork).offer_kernel()
    network = sim.fork().service(ThermalNetwork)
    with monkeypatch.context() as patch:
        patch.setattr(sparsity, "eliminate", None)
        patch.setattr(builtins, "compile", None)
        network.prepare()
        offer = network.offer_kernel()
    assert offer.readings


def test_a_restore_of_values_keeps_the_offer(m, sim):
    town(m, sim, stiffest=1)
    sim.run(until=60)
    snapshot, offer = sim.snapshot(), sim.service(ThermalNetwork).offer_kernel()
    sim.run(until=600)
    expected = temperatures_of(sim, m)
    sim.restore(snapshot)
    sim.run(until=600)
    assert temperatures_of(sim, m) == expected
    assert sim.service(ThermalNetwork).offer_kernel() is offer


def test_a_restore_brings_back_members_and_links(m, sim, hut):
    room, wall, outside = hut
    other = sim.add(m.Room())
    sim.run(until=30)
    snapshot = sim.snapshot()
    for change in (
        lambda: sim.add(m.Wall(room, outside, 0.01)),
        lambda: sim.remove(wall),
        lambda: setattr(wall, "a", other),
    ):
        change()
        sim.run(until=90)
        assert room.temperature != approx(20 * kept() ** 3)
        sim.restore(snapshot)
        sim.run(until=90)
        assert room.temperature == approx(20 * kept() ** 3, rel=1e-12)
        sim.restore(snapshot)


def test_a_small_network_needs_neither_numpy_nor_scipy():
    script = (
        "import sys, psigene; from examples.campus.scenario import build\n"
        "sim = psigene.Simulation(backend='python'); build(sim); sim.run(until=86400)\n"
        "assert not {'numpy', 'scipy'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], cwd=CHECKOUT, check=True)


def test_a_node_without_capacity_follows_at_once(m, sim):
    node = sim.add(m.Room(capacity=0.0, gain=40.0))
    sim.add(m.Wall(node, sim.add(m.Outside(0.0)), area=30.0))
    sim.add(m.Wall(sim.add(m.Outside(20.0)), node))
    sim.run(until=30)
    assert node.temperature == approx(6)


def test_a_subclass_that_is_a_boundary_keeps_its_temperature(m, sim, hut):
    room, _, outside = hut
    outside.gain = 1e6
    sim.add(m.Wall(outside, sim.add(m.Outside(50.0))))
    sim.run(until=300)
    assert (outside.temperature, room.temperature) == (0, approx(20 * kept() ** 10))


def test_a_wall_with_its_own_mass(m, sim):
    slab = sim.add(m.Slab(sim.add(m.Outside(20.0)), sim.add(m.Outside(0.0))))
    sim.run(until=300)
    assert (slab.temperature, slab.steps) == (approx(15 + 5 * kept(40) ** 10), 300)


@pytest.mark.parametrize(
    ("name", "attribute", "value", "expected"),
    [
        ("wall", "resistance", 0.1, 20 * kept() * kept(100)),
        ("wall", "resistance", math.inf, 20 * kept()),
        ("room", "capacity", 1e3, 20 * kept() * kept(capacity=1e3)),
        ("room", "temperature", 5, 5 * kept()),
        ("outside", "temperature", 10, 10 + (20 * kept() - 10) * kept()),
    ],
)
def test_a_change_governs_the_next_step(sim, hut, name, attribute, value, expected):
    sim.at(45, lambda: setattr(sim[name], attribute, value))
    sim.run(until=60)
    assert hut[0].temperature == approx(expected, rel=1e-12)


def test_a_link_changed_during_a_run(m, sim, hut):
    room, wall, _ = hut
    other = sim.add(m.Room())
    sim.at(45, lambda: setattr(wall, "a", other))
    sim.run(until=90)
    assert (room.temperature, other.temperature) == approx(
        (20 * kept(), 20 * kept() ** 2), rel=1e-12
    )


def test_objects_come_and_go_during_a_run(m, sim, hut):
    room, wall, outside = hut
    annex = m.Room()
    sim.at(45, lambda: [sim.add(m.Wall(annex, outside)), sim.add(annex)])
    sim.at(45, lambda: sim.remove(wall))
    sim.at(75, lambda: [sim.add(wall), sim.remove(wall), sim.add(wall)])
    sim.at(100, lambda: [sim.remove(room), sim.remove(wall)])
    sim.run(until=150)
    assert (room.temperature, annex.temperature) == approx(
        (20 * kept() ** 2, 20 * kept() ** 4), rel=1e-12
    )


@pytest.mark.parametrize("start", [0, 30])
@pytest.mark.parametrize(
    ("name", "attribute", "value", "message"),
    [
        ("room", "capacity", -1.0, "cannot be negative"),
        ("room", "capacity", math.inf, "must be finite"),
        ("room", "temperature", math.nan, "must be a number"),
        ("room", "temperature", "warm", "must be a number"),
        ("room", "gain", math.nan, "must be a number"),
        ("outside", "temperature", -300.0, "below -273.15"),
        ("wall", "resistance", 0.0, "divides by zero"),
        ("wall", "resistance", -1.0, "cannot be negative"),
        ("wall", "area", math.nan, "must be a number"),
        ("wall", "b", None, "is None"),
        ("wall", "b", 3, "has no temperature"),
    ],
)
def test_an_error_names_the_object_and_no_time_is_lost(
    sim, hut, start, name, attribute, value, message
):
    if start:
        sim.run(until=start)
    good = getattr(sim[name], attribute)
    setattr(sim[name], attribute, value)
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        sim.run(until=300)
    setattr(sim[name], attribute, good)
    sim.run(until=300)
    assert hut[0].temperature == approx(20 * kept() ** 10, abs=1e-3)


def test_a_change_beside_an_error_is_not_forgotten(sim, hut):
    room, wall, _ = hut
    sim.run(until=30)
    room.capacity, wall.resistance = 1e3, 0.0
    with pytest.raises(ValueError, match="wall"):
        sim.run(until=60)
    wall.resistance = 1.0
    sim.run(until=3000)
    assert room.temperature == approx(0, abs=1e-6)


def test_a_massless_island_is_refused_until_it_is_joined(m, sim, hut):
    attic = sim.add(m.Room(capacity=0.0), "attic")
    window = sim.add(m.Window(attic, hut[2]))
    with pytest.raises(ValueError, match="attic has no heat capacity"):
        sim.run(until=30)
    window.opening = 1.0
    sim.run(until=30)
    assert attic.temperature == approx(0)


def test_an_island_that_forms_during_a_run_changes_no_temperature(m, sim, hut):
    attic = sim.add(m.Room(capacity=0.0, gain=1.0), "attic")
    window = sim.add(m.Window(attic, hut[2], 0.875))
    flap = sim.add(m.Flap(window, -0.125))
    with pytest.raises(ValueError, match="attic has no heat capacity"):
        sim.run(until=3000)
    assert hut[0].temperature == approx(20 * kept() ** (sim.now // 30 - 1), rel=1e-12)
    window.opening, flap.rate = 1.0, 0.0
    sim.run(until=3000)
    assert attic.temperature == approx(1 / 120.6)
    assert hut[0].temperature == approx(20 * kept() ** 100, abs=1e-3)


@pytest.mark.parametrize("most_unrolled", [0, 800])
@pytest.mark.parametrize(
    ("gain", "message"), [(-1e7, "below absolute zero"), (1e308, "without bound")]
)
def test_an_impossible_temperature_is_not_written(
    m, sim, hut, monkeypatch, most_unrolled, gain, message
):
    monkeypatch.setattr(stepper, "MOST_UNROLLED", most_unrolled)
    cell = sim.add(m.Room(capacity=1.0), "cell")
    sim.at(45, lambda: setattr(cell, "gain", gain))
    with pytest.raises(ValueError, match=f"cell.*{message}"):
        sim.run(until=90)
    assert (cell.temperature, hut[0].temperature) == (20, approx(20 * kept()))
    cell.gain = 0.0
    sim.run(until=90)
    assert (cell.temperature, hut[0].temperature) == (
        20,
        approx(20 * kept(dt=60) * kept()),
    )


def test_a_wall_to_nowhere_is_refused(m, sim, hut):
    room, wall, outside = hut
    sim.run(until=30)
    sim.remove(outside)
    with pytest.raises(ValueError, match=r"wall\.b .* never added to the simulation"):
        sim.run(until=60)
    wall.b = room
    with pytest.raises(ValueError, match="wall joins room to itself"):
        sim.run(until=60)
    sim.add(m.Wall(room, m.Room()), "gable")
    with pytest.raises(ValueError, match=r"gable\.b .* never added"):
        sim.run(until=60)


@pytest.mark.parametrize("resistance", [1e-18, 1e-30])
def test_a_link_too_stiff_to_solve_is_refused(m, sim, hut, resistance):
    sim.add(m.Wall(hut[0], sim.add(m.Room(5.0)), resistance), "foil")
    sim.add(m.Wall(sim.add(m.Room()), hut[2], 1e-40))  # larger still, but harmless
    with pytest.raises(ValueError, match=r"foil.* too large"):
        sim.run(until=30)
