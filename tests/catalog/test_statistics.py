"""Tally and Population."""

import math
import pickle
import random
import statistics
from functools import partial

import numpy as np
import psigene
import pytest

MODEL = """
from dataclasses import dataclass

@dataclass
class Desk:
    queue: float = 0.0
    seen: float = 0.0

@dataclass
class Guest:
    age: int = 30

class Child(Guest):
    pass
"""
FIGURES = "count", "total", "mean", "deviation", "minimum", "maximum"


def bind(pattern, roles):
    return f"Bind {pattern}; target = Desk; {roles}; End; ".replace("; ", "\n")


def figures(obj, prefix=""):
    return [getattr(obj, prefix + name) for name in FIGURES]


def tally_of(values):
    tally = psigene.Tally(quantiles=True)
    for value in values:
        tally.observe(value)
    return tally


def test_a_large_offset_costs_no_digits():
    values = [1e9 + number % 7 / 8 for number in range(5000)]
    mean, deviation = statistics.mean(values), statistics.stdev(values)
    expected = [5000, sum(values), mean, deviation, 1e9, 1e9 + 0.75]
    assert figures(tally_of(values)) == pytest.approx(expected, rel=1e-6, abs=0)


def test_what_has_no_value_yet_is_nan():
    empty = [0, 0, *[math.nan] * 4]
    assert figures(tally_of([])) == pytest.approx(empty, nan_ok=True)
    assert math.isnan(tally_of([]).quantile(0.5))
    assert math.isnan(tally_of([1]).deviation)


def test_quantiles_are_within_a_hundredth_in_bounded_memory():
    draws = random.Random(1)
    values = [0, *(draws.gauss(1, 2) for _ in range(40_000))]
    tally = tally_of(values)
    for share in 0, 0.01, 0.3, 0.5, 0.999, 1:
        exact = np.quantile(values, share, method="inverted_cdf")
        assert exact <= tally.quantile(share) <= exact + 0.01 * abs(exact)
    assert len(pickle.dumps(tally)) < 40_000
    whole = tally_of(range(1, 101))
    assert [whole.quantile(n / 100) for n in range(1, 101)] == list(range(1, 101))


def test_a_bad_number_is_refused_and_changes_nothing():
    tally = tally_of([1, 3])
    for value in math.nan, math.inf:
        with pytest.raises(ValueError, match="finite numbers"):
            tally.observe(value)
    with pytest.raises(ValueError, match="from 0 to 1, not 95"):
        tally.quantile(95)
    with pytest.raises(ValueError, match="without quantiles"):
        psigene.Tally().quantile(0.5)
    assert (tally.count, tally.mean) == (2, 2)


def test_each_object_observes_for_itself_after_the_warm_up(folder, sim):
    roles = "observe = note; warmUp = 10 s; percentiles = 99.9; mean = usual"
    app = folder.load(MODEL, bind("Tally", roles))
    desk, other = sim.add(app.Desk()), sim.add(app.Desk())
    for time in 9, 10, 12:
        sim.at(time, partial(desk.note, time))
    sim.run(until=20)
    assert (desk.count, desk.usual, desk.p99_9, other.count) == (2, 11, 12, 0)
    late = sim.add(app.Desk())
    late.note(1)
    sim.run(until=40)
    assert late.count == 1


@pytest.fixture
def desk(folder, sim):
    """Its queue is 0 for 10 s, 4 for 30 s, and then 1."""
    bindings = bind("Tally as queue", "level = self.queue; percentiles = 50")
    desk = sim.add(folder.load(MODEL, bindings).Desk(), "desk")
    for time, length, priority in (10, 99, 5), (10, 4, 10), (40, 1, 5):
        sim.at(time, partial(setattr, desk, "queue", length), priority)
    return desk


def test_a_level_counts_for_as_long_as_it_holds(sim, desk):
    sim.run(until=0)
    assert figures(desk, "queue_") == [1, 0, 0, 0, 0, 0]
    sim.run(until=50)
    expected = [3, 130, 2.6, statistics.pstdev([0, 4, 4, 4, 1]), 0, 4]
    assert figures(desk, "queue_") == pytest.approx(expected)
    assert desk.queue_p50 == 4
    desk.queue_reset()
    sim.run(until=60)
    desk.queue = 3
    sim.run(until=70)
    assert figures(desk, "queue_") == [2, 40, 2, 1, 1, 3]


def test_a_level_rests_while_its_object_is_out(sim, desk):
    sim.run(until=20)
    sim.remove(desk)
    sim.run(until=100)
    assert desk.queue_mean == 2
    sim.add(desk)
    sim.run(until=120)
    assert desk.queue_mean == 1.5


def test_a_level_goes_on_in_copies(sim, desk):
    sim.run(until=20)
    snapshot, copies = sim.snapshot(), [sim.fork(), pickle.loads(pickle.dumps(sim))]
    sim.run(until=99)
    sim.restore(snapshot)
    for each in *copies, sim:
        each.run(until=50)
        assert each["desk"].queue_total == 130


POPULATIONS = bind("Population", "members = Guest; count = present") + bind(
    "Population",
    "members = Guest; where = each.age > 17; value = each.age; "
    "count = adults; total = ages; mean = mean_age",
)


def test_a_population_follows_who_comes_and_goes_also_in_copies(folder, sim):
    app = folder.load(MODEL, POPULATIONS)
    desk = sim.add(app.Desk(), "desk")
    assert (desk.present, desk.ages) == (0, 0) and math.isnan(desk.mean_age)
    snapshot = sim.snapshot()
    guests = [sim.add(app.Guest(age)) for age in range(100)]
    sim.add(app.Child(5))
    for guest in guests[:10] + guests[21:]:
        sim.remove(guest)
    for each in sim.fork(), pickle.loads(pickle.dumps(sim)), sim:
        each.add(app.Guest(23))
        seen = each["desk"]
        assert (seen.present, seen.adults, seen.ages, seen.mean_age) == (13, 4, 80, 20)
    sim.restore(snapshot)
    assert desk.present == 0


@pytest.mark.parametrize(
    ("pattern", "roles", "message"),
    [
        ("Tally", "warmUp = 1 h", "nothing to tally"),
        ("Tally", "level = self.queue; observe = note", "leave one of the two out"),
        ("Tally", "level = self.qeue", "did you mean `queue`"),
        ("Tally", "observe = note; percentiles = 50, 101", "not `101`"),
        ("Tally", "observe = note; percentiles = self.queue", "from 0 to 100"),
        ("Tally", "observe = note; mean = seen", "the tally works this out"),
        ("Population", "members = Guest", "nothing is to be worked out"),
        ("Population", "members = Guest; mean = usual", "no `value`"),
        ("Population", "members = Guest; count = n; value = 1", "nothing uses"),
        ("Population", "members = Guest; count = n; where = age > 1", "`age`"),
    ],
)
def test_refusals(folder, pattern, roles, message):
    assert message in folder.refusal(MODEL, bind(pattern, roles))


def save(sim, path):
    path.write_bytes(pickle.dumps(sim.fork()))


def test_a_copy_from_within_an_instant_sees_its_changes(folder, sim):
    app = folder.load(MODEL, POPULATIONS + bind("Tally", "level = self.present"))
    sim.add(app.Desk(), "desk")
    sim.at(10, partial(sim.create, app.Guest))
    sim.at(10, partial(save, sim, folder.root / "copy"))
    sim.run(until=40)
    copy = pickle.loads((folder.root / "copy").read_bytes())
    copy.run(until=40)
    assert copy["desk"].total == sim["desk"].total == 30
