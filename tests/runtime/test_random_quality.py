"""The generator behind `random_of`. All seeds are fixed, so no test fails by chance."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
from psigene import Simulation, random_of

COUNT = 4000


def stream(seed=0):
    return random_of(Simulation(backend="python", seed=seed).add(SimpleNamespace()))


def assert_even(cells, size):
    """Chi-squared is within four deviations of its mean."""
    counts, expected = np.bincount(cells, minlength=size), len(cells) / size
    excess = ((counts - expected) ** 2 / expected).sum() - (size - 1)
    assert abs(excess) < 4 * (2 * (size - 1)) ** 0.5


def assert_uniform_and_independent(draws):
    assert_even((np.array(draws) * 100).astype(int), 100)
    eighths = (np.array(draws) * 8).astype(int)
    for lag in 1, 2, 3, 10, 64:
        assert_even(8 * eighths[lag:] + eighths[:-lag], 64)


def of_objects(name, purposes=("",), are_removed=False):
    sim = Simulation(backend="python")
    for number in range(COUNT // len(purposes)):
        obj = sim.add(SimpleNamespace(), name.format(number) or None)
        yield from (random_of(obj, purpose) for purpose in purposes)
        if are_removed:
            sim.remove(obj)


NEIGHBOURS = {
    "objects": lambda: of_objects(""),
    "names": lambda: of_objects("car{}"),
    "holders of one name": lambda: of_objects("bay", are_removed=True),
    "purposes": lambda: of_objects("", ("a", "b")),
    "seeds": lambda: map(stream, range(COUNT)),
}


def test_one_stream_is_uniform_and_has_no_memory():
    draws = stream()
    assert_uniform_and_independent([draws.random() for _ in range(50_000)])


@pytest.mark.parametrize("kind", NEIGHBOURS)
def test_the_first_draws_of_neighbours_are_independent(kind):
    rows = [(each.random(), each.random()) for each in NEIGHBOURS[kind]()]
    assert len(set(rows)) == COUNT
    for draws in *np.transpose(rows), np.ravel(rows):
        assert_uniform_and_independent(draws)


@pytest.mark.parametrize("size", [0, 1, 31, 53, 63, 64, 65, 128, 129, np.int64(200)])
def test_each_bit_is_fair_at_any_size(size):
    draws = stream()
    numbers = [draws.getrandbits(size) for _ in range(1000)]
    assert max(numbers).bit_length() == size
    for bit in range(size):
        assert 430 < sum(number >> bit & 1 for number in numbers) < 570


def test_a_size_must_be_a_whole_number_from_zero():
    with pytest.raises(ValueError, match="non-negative"):
        stream().getrandbits(-1)
    with pytest.raises(TypeError):
        stream().getrandbits(8.0)


@pytest.mark.parametrize("seed", [0, -1, 2**200, 1.5, "text", b"bytes"])
def test_seeding_decides_all_that_follows(seed):
    one, other = stream(1), stream(2)
    one.gauss()  # It keeps a second number for the next call.
    one.seed(seed)
    other.seed(seed)
    assert one.gauss() == other.gauss() != stream(1).gauss()


def test_seeds_that_are_close_or_left_out_give_unrelated_draws():
    draws, firsts = stream(), []
    for seed in range(COUNT):
        draws.seed(seed)
        firsts.append(draws.random())
    assert_uniform_and_independent(firsts)
    assert len({draws.seed() or draws.random() for _ in range(3)}) == 3


ARGUMENTS = {
    **dict.fromkeys(["getrandbits", "randbytes", "randrange"], (40,)),
    **dict.fromkeys(["choice", "choices"], (range(10**9),)),
    **dict.fromkeys(["expovariate", "paretovariate"], (2,)),
    "binomialvariate": (10**9, 0.5),
    "random": (),
    "sample": (range(99), 9),
}
METHODS = {name for name in dir(random.Random) if name[0].islower()}


@pytest.mark.parametrize("name", sorted(METHODS - {"seed", "getstate", "setstate"}))
def test_every_method_draws_from_the_state_and_nothing_else(name):
    def call(draws):
        if name == "shuffle":
            draws.shuffle(items := list(range(20)))
            return items
        return getattr(draws, name)(*ARGUMENTS.get(name, (1, 99)))

    one, other = stream(1), stream(2)
    before = one.getstate()
    other.setstate(before)
    assert call(one) == call(other)
    assert one.getstate() == other.getstate() != before


def test_the_state_advances_as_that_of_pcg64_without_an_increment():
    draws, peer = stream(), np.random.PCG64()
    peer.state = peer.state | {"state": {"state": draws.getstate()[0], "inc": 0}}
    last = [draws.random() for _ in range(1000)][-1]
    state = peer.advance(1000).state["state"]["state"]
    assert (draws.getstate()[0], last) == (state, (state >> 75) / 2**53)
