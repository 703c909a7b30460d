import pickle
import statistics
from types import SimpleNamespace

import pytest
from psigene import Simulation, random_of


def draw(names, seed=0, purpose=""):
    sim = Simulation(seed=seed)
    objects = [sim.add(SimpleNamespace(), name) for name in names]
    return [random_of(obj, purpose).random() for obj in objects][-1]


def test_a_stream_depends_on_seed_name_and_purpose_alone():
    assert draw("a") == draw("cba")
    assert len({draw("a"), draw("b"), draw("a", 1), draw("a", purpose="x")}) == 4


def test_a_stream_goes_on_in_copies(sim):
    random_of(sim.add(SimpleNamespace(), "a")).gauss()
    sims = [sim.fork(), pickle.loads(pickle.dumps(sim)), sim]
    assert len({random_of(each["a"]).gauss() for each in sims}) == 1


def visit(sim, name):
    visitor = sim.add(SimpleNamespace(), name)
    drawn = random_of(visitor).random()
    sim.remove(visitor)
    return drawn


def test_only_the_first_holder_of_a_name_gets_its_first_stream():
    sim = Simulation()
    names = ["bay", "bay0", "bay7", "bay07", "bay007", "bay1007", "bay17", "7", "a#1"]
    first = [visit(sim, name) for name in names]
    assert first == [visit(Simulation(), name) for name in names]
    later = [visit(sim, name) for name in names * 3]
    assert len({*first, *later}) == 4 * len(names)


def test_a_default_name_may_be_taken_before_and_after_it_is_given():
    sim, names = Simulation(), ["SimpleNamespace#2", None, None]
    names += ["SimpleNamespace#1", "SimpleNamespace#2"] * 2
    assert len({visit(sim, name) for name in names}) == len(names)


def test_later_holders_draw_alike_in_copies_and_after_a_restore(sim):
    visit(sim, "bay")
    snapshot, sims = sim.snapshot(), [sim.fork(), pickle.loads(pickle.dumps(sim)), sim]
    drawn = {(visit(each, "bay"), visit(each, "bay")) for each in sims}
    sim.restore(snapshot)
    assert drawn == {(visit(sim, "bay"), visit(sim, "bay"))}


@pytest.mark.parametrize(("name", "growth"), [("", 20), ("car{}", 2000)])
def test_visitors_leave_next_to_nothing_behind(name, growth):
    sim, sizes = Simulation(), []
    for start in 0, 5000:
        for number in range(start, start + 5000):
            visit(sim, name.format(number) or None)
        sizes.append(len(pickle.dumps(sim)))
    assert sizes[1] - sizes[0] < growth


ROOM = "class Room:\n    t: float = 20.0\n    a: float = 0.0\n    b: float = 0.0"


def noise(reading, roles):
    text = f"Bind SensorNoise; target = Room; input = t; reading = {reading}; {roles}; End; "
    return text.replace("; ", "\n")


def test_noise_has_its_bias_deviation_and_own_stream(folder, sim):
    bindings = noise("a", "deviation = 2; bias = -1") + noise("b", "deviation = 2")
    room = sim.add(folder.load(ROOM, bindings).Room())
    sim.run(until=0)
    assert room.a == 19 + random_of(
        Simulation().add(type("Room", (), {})()), "a"
    ).gauss(0, 2)
    rows = []
    sim.every(30, lambda: rows.append((room.a, room.b)), priority=3)
    sim.run(until=600_000)
    a, b = zip(*rows, strict=True)
    assert statistics.mean(a) == pytest.approx(19, abs=0.05)
    assert statistics.stdev(a) == pytest.approx(2, abs=0.05)
    assert abs(statistics.correlation(a, b)) < 0.03


@pytest.mark.parametrize(
    ("roles", "message"),
    [("deviation = -1", "negative"), ("deviation = 1; resolution = 0", "above zero")],
)
def test_impossible_noise_is_refused(folder, roles, message):
    assert message in folder.refusal(ROOM, noise("a", roles))
