import math
import random
from itertools import pairwise

import numpy as np
import pytest
from psigene import Simulation
from psigene.building import ThermalNetwork
from psigene.building.network import sparsity, stepper, unrolled, vectorised
from psigene.building.network.passive import Flows
from pytest import approx

CLASSES = """
    from dataclasses import dataclass

    @dataclass
    class Vessel:
        temperature: float = 20.0
        capacity: float = 1e5

    class Mains(Vessel):
        pass

    @dataclass
    class Pipe:
        a: Vessel
        b: Vessel

    @dataclass
    class Pump:
        a: Vessel
        b: Vessel
        flow: float
        drift: float = 1.0

        def turn(self) -> None:
            self.flow *= self.drift

    @dataclass
    class Tap:
        a: Vessel
        b: Vessel
        share: float

    @dataclass
    class Wall:
        a: Vessel
        b: Vessel
        conductance: float

    @dataclass
    class Heater:
        sensor: Vessel
        heats: Vessel
"""
BINDINGS = """
    Bind ThermalMass; target = Vessel; getHeatCapacity = capacity; End
    Bind ThermalBoundary; target = Mains; End
    Bind ThermalJunction; target = Wall; End
    Bind ThermalFlow; target = Pump; specificHeat = 1; End
    Bind ThermalFlow; target = Pipe; passiveFlow = flow; specificHeat = 1; End
    Bind ThermalFlow; target = Tap; passiveFlow = flow; share = share; specificHeat = 1; End
    Bind ContinuousComputation; target = Pump; compute = turn; End
    Bind IdealControl; target = Heater; heats = heats; setpoint = 30; End
""".replace("; ", "\n    ")


@pytest.fixture(scope="module")
def m(module_folder):
    return module_folder.load(CLASSES, BINDINGS)


@pytest.fixture
def sim():
    return Simulation(backend="python")


def circuit(m, sim, seed, size=12, scale=1.0):
    """A tree of pipes, and pumps between any of its vessels. Each pump drifts."""
    rng = random.Random(seed)
    vessels = [
        m.Vessel(rng.uniform(5, 80), 10 ** rng.uniform(3, 6)) for _ in range(size)
    ]
    pipes = [m.Pipe(rng.choice(vessels[:at]), vessels[at]) for at in range(1, size)]
    pumps = [
        m.Pump(*rng.sample(vessels, 2), scale * rng.uniform(1, 500), drift)
        for drift in (0.9, 1.0, 1.1)
    ]
    for each in [*vessels, *pipes, *pumps, m.Wall(*vessels[:2], 40.0)]:
        sim.add(each)
    return vessels


def open_circuit(m, sim, mains, **options):
    """The same, with a mixing valve through which it trades water with the mains."""
    vessels = circuit(m, sim, **options)
    mixed = sim.add(m.Vessel(capacity=0.0))
    sim.add(m.Tap(mains, mixed, 0.3))
    sim.add(m.Pipe(vessels[1], mixed))
    sim.add(m.Pump(mixed, vessels[2], 90.0, 1.05))
    sim.add(m.Pipe(vessels[0], mains))
    return [*vessels, mixed]


def test_a_front_passes_a_row_of_vessels_as_the_analytic_solution_says(m, sim):
    sim.service(ThermalNetwork).interval = 0.5
    mains = sim.add(m.Mains(60.0))
    row = [sim.add(m.Vessel()) for _ in range(3)]
    sim.add(m.Pump(mains, row[0], 100.0))
    for pair in pairwise([*row, mains]):
        sim.add(m.Pipe(*pair))
    sim.run(until=1000)  # one time constant
    left = np.cumsum([1, 1, 1 / 2]) / math.e
    assert [each.temperature for each in row] == approx(60 - 40 * left, abs=0.005)


def test_a_step_agrees_with_a_dense_solution_and_passive_flows_do_not_lag(m, sim):
    mains = sim.add(m.Mains(10.0))
    nodes = [*open_circuit(m, sim, mains, seed=1), mains]
    sim.run(until=90)
    number = {id(node): at for at, node in enumerate(nodes)}
    matrix = np.diag([node.capacity / 30 for node in nodes])
    known = matrix @ [node.temperature for node in nodes]
    flows = [each for each in sim if isinstance(each, m.Pump | m.Pipe | m.Tap)]
    pumped = {id(each): each.flow for each in flows if isinstance(each, m.Pump)}
    sim.run(until=120)
    matrix[:2, :2] += [[40, -40], [-40, 40]]
    net = np.zeros(len(nodes))
    for each in flows:
        flow = pumped.get(id(each), each.flow)
        a, b = [number[id(each.a)], number[id(each.b)]][:: 1 if flow > 0 else -1]
        matrix[[a, b], a] += [abs(flow), -abs(flow)]
        net[[a, b]] += [-abs(flow), abs(flow)]
    matrix[-1], known[-1] = np.eye(len(nodes))[-1], 10
    assert net == approx(0, abs=1e-9)
    assert min(each.flow for each in flows) < 0
    assert [each.flow for each in flows if isinstance(each, m.Tap)] == [
        approx(0.3 * 90 * 1.05**3)
    ]
    expected = np.linalg.solve(matrix, known)
    assert [node.temperature for node in nodes] == approx(expected, abs=1e-9)


@pytest.mark.parametrize("scale", [1.0, 1e9])
@pytest.mark.parametrize("interval", [10, 900])
def test_a_loop_keeps_its_energy_and_never_overshoots(m, sim, interval, scale):
    sim.service(ThermalNetwork).interval = interval
    vessels = circuit(m, sim, seed=2, scale=scale)
    capacities = np.array([each.capacity for each in vessels])
    first = before = np.array([each.temperature for each in vessels])
    for _ in range(3):
        sim.advance(900)
        after = np.array([each.temperature for each in vessels])
        assert before.min() - 1e-9 <= after.min() <= after.max() <= before.max() + 1e-9
        assert capacities @ after == approx(capacities @ first, rel=1e-11)
        before = after
    assert abs(after - first).max() > 10


def test_every_form_of_the_step_gives_the_same_bits(m, monkeypatch):
    def outcome(backend):
        sim = Simulation(backend=backend)
        mains = sim.add(m.Mains(10.0))
        for seed, size in (3, 4), (3, 4), (4, 6):
            open_circuit(m, sim, mains, seed=seed, size=size)
        bits = []
        for step in range(1, 21):
            sim.run(until=30 * step)
            bits += (each.temperature for each in sim if isinstance(each, m.Vessel))
            bits += (each.flow for each in sim if isinstance(each, m.Pipe))
        return list(map(float.hex, bits))

    unrolled.solver_for.cache_clear()
    with monkeypatch.context() as patch:
        patch.setattr(stepper.Stepper, "step", None)
        compiled = outcome("compiled")
    assert unrolled.solver_for.cache_info().currsize == 1
    for module, name, value in [
        (unrolled, "HOT_AFTER", math.inf),
        (unrolled, "HOT_AFTER", 3),
        (stepper, "MOST_UNROLLED", 0),
        (vectorised, "LONG_ROW", 1),
    ]:
        monkeypatch.setattr(module, name, value)
        unrolled.unrolled.cache_clear()
        assert outcome("python") == compiled


def test_ideal_control_acts_through_a_flow(m, sim):
    mains, coil, room = map(sim.add, [m.Mains(10.0), m.Vessel(), m.Vessel()])
    for pair in pairwise([mains, coil, room, mains]):
        sim.add(m.Pump(*pair, 2000.0))
    heater = sim.add(m.Heater(room, coil))
    sim.run(until=30)
    assert room.temperature == approx(30)
    sim.run(until=3000)
    assert heater.power == approx(2000 * 20)


@pytest.mark.parametrize("start", [0, 30])
def test_flows_that_do_not_balance_name_the_node_and_the_flows(m, sim, start):
    mains, tank = sim.add(m.Mains(60.0)), sim.add(m.Vessel(), "tank")
    sim.add(m.Pump(mains, tank, 100.0), "feed")
    drain = sim.add(m.Pump(tank, mains, 100.0), "drain")
    if start:
        sim.run(until=start)
    drain.flow, before = 99.9999, tank.temperature
    message = r"at tank do not .* 100 W/K \(feed 100\).* 99.9999 W/K \(drain 99.9999\)"
    with pytest.raises(ValueError, match=message):
        sim.run(until=60)
    assert tank.temperature == before
    drain.flow = 100.0
    sim.run(until=90)
    assert tank.temperature == approx(60 - 40 / 1.03**3, abs=0.05)


def test_masses_that_passive_flows_join_are_blamed_as_one(m, sim):
    mains, row = sim.add(m.Mains()), [sim.add(m.Vessel()) for _ in range(5)]
    for pair in pairwise(row):
        sim.add(m.Pipe(*pair))
    sim.add(m.Pump(row[1], row[2], 7.0), "inner")
    sim.add(m.Pump(mains, row[0], 10.0), "feed")
    sim.add(m.Pump(row[4], mains, 8.0), "drain")
    message = r"4 more .* 10 W/K \(feed 10\), and out go 8 W/K \(drain 8\);"
    with pytest.raises(ValueError, match=message):
        sim.run(until=30)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m, s: s.add(m.Pipe(s["a"], s["mains"])), "no balance tells"),
        (lambda m, s: s.add(m.Pipe(s["b"], s["b"]), "knot"), "knot: no balance"),
        (lambda m, s: setattr(s["pump"], "flow", -1.0), "pump.* cannot be negative"),
        (lambda m, s: setattr(s["tap"], "share", 1.5), "tap.* cannot be above 1"),
        (lambda m, s: setattr(s["pump"], "flow", 1e30), "a flow of 1e.30 W/K"),
        (lambda m, s: s.remove(s["drain"]), "do not balance"),
    ],
)
def test_an_impossible_flow_is_refused(m, sim, change, message):
    mains = sim.add(m.Mains(), "mains")
    a, b = sim.add(m.Vessel(), "a"), sim.add(m.Vessel(), "b")
    sim.add(m.Pump(a, b, 10.0), "pump")
    sim.add(m.Tap(mains, a, 0.0 if "W/K" in message else 0.5), "tap")
    sim.add(m.Pipe(b, a))
    sim.add(m.Pipe(b, mains), "drain")
    sim.run(until=30)
    change(m, sim)
    with pytest.raises(ValueError, match=message):
        sim.run(until=60)


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ("target = Pipe", "either given or passive"),
        ("target = Pump\nflow = flow\npassiveFlow = other", "either given or passive"),
        ("target = Pump\nshare = 0.5", "only a passive flow"),
        ("target = Vessel\nflow = 1", "needs a node"),
    ],
)
def test_a_binding_that_leaves_the_flow_open_is_refused(folder, roles, message):
    assert message in folder.refusal(CLASSES, f"Bind ThermalFlow\n{roles}\nEnd")


def test_the_analysis_of_many_branches_between_two_headers_stays_small():
    def size(branches):
        each = tuple(range(2, branches + 2))
        a, b = (0,) * branches + each + (1,), each + (1,) * branches + (0,)
        count, flows = branches + 2, Flows(a, b, given=branches)
        found = sparsity.Sparsity(sparsity.Topology(count, count, *[()] * 6, flows))
        assert len(found.derived) == branches + 1
        return len(found.rows) / branches

    assert size(5000) <= size(5) == approx(2.2)
