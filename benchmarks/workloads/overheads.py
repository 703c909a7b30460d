"""Adding and removing an object, and calling `run` for each tick."""

import random
import timeit
from collections.abc import Iterator
from functools import partial

from psigene import Simulation

from generated.tanks_model import Tank

from ..harness import Figure, race
from ..tank_farm import in_psigene, in_simpy


def measure(quick: bool) -> Iterator[Figure]:
    count = 5_000 if quick else 50_000
    sim, tanks = Simulation(backend="python"), [Tank() for _ in range(count)]
    for action in (sim.add, sim.remove):
        calls = partial(list, map(action, tanks))
        yield Figure(
            action.__name__, timeit.timeit(calls, number=1) / count * 1e6, "us"
        )
        random.Random(0).shuffle(tanks)
    model = [30.0] * 10, [30.0 * tick + 1 for tick in range(1, count // 5 + 1)]
    theirs, ours = partial(in_simpy, *model), partial(in_psigene, *model)
    yield race("run of one tick, 10 objects", theirs, ours, count // 5, quick)
