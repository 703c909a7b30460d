import math
import random
from itertools import pairwise

import pytest
from psigene.building import ThermalNetwork
from psigene.building.network import solver
from pytest import approx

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
"""


@pytest.fixture
def m(folder):
    return folder.load(CLASSES, BINDINGS)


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


def test_neither_order_nor_blocks_matter(m, make_sim, monkeypatch):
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
    monkeypatch.setattr(solver, "BLOCK_SIZE", 8)
    assert temperatures(2) == approx(expected, abs=1e-9)


def test_only_the_changed_block_is_factored_again(m, sim, monkeypatch):
    outside = sim.add(m.Outside(0.0))
    rooms = [sim.add(m.Room()) for _ in range(3 * solver.BLOCK_SIZE)]
    windows = [sim.add(m.Window(room, outside)) for room in rooms]
    sim.run(until=30)
    sizes, splu = [], solver.splu
    monkeypatch.setattr(
        solver, "splu", lambda a, **kw: sizes.append(a.shape[0]) or splu(a, **kw)
    )
    sim.run(until=90)
    assert sizes == []
    windows[1500].opening = 0.5
    sim.run(until=150)
    assert sizes == [solver.BLOCK_SIZE]
    assert rooms.pop(1500).temperature == approx(20 * kept(60.3) ** 2)
    assert {room.temperature for room in rooms} == {20.0}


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
    with pytest.raises(ValueError, match=r"foil.* too large"):
        sim.run(until=30)
