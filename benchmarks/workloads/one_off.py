"""Each event schedules the next after a random delay."""

import random
from collections.abc import Generator, Iterator
from functools import partial

import simpy
from psigene import Simulation

from ..harness import Figure, Trial, event_count, race, sizes


def in_simpy(count: int, end: float) -> Trial:
    env, draw, visits = simpy.Environment(), random.Random(0).random, [0] * count

    def visitor(number: int) -> Generator[simpy.Event, None, None]:
        while True:
            yield env.timeout(draw() * 2000)
            visits[number] += 1

    for number in range(count):
        env.process(visitor(number))
    env.run(until=1e-9)
    return Trial(partial(env.run, end), lambda: visits)


def in_psigene(count: int, end: float) -> Trial:
    sim, draw, visits = (
        Simulation(backend="python"),
        random.Random(0).random,
        [0] * count,
    )

    def start(number: int) -> None:
        def visit() -> None:
            visits[number] += 1
            sim.after(draw() * 2000, visit)

        sim.after(draw() * 2000, visit)

    for number in range(count):
        start(number)
    return Trial(partial(sim.run, end), lambda: visits)


def measure(quick: bool) -> Iterator[Figure]:
    for count in sizes(quick):
        end = event_count(count, quick) / count * 1000
        theirs, ours = partial(in_simpy, count, end), partial(in_psigene, count, end)
        sample = ours()
        sample.run()
        events = sum(sample.result())  # type: ignore[call-overload]
        yield race(f"{count:,} objects", theirs, ours, events, quick, at_least=1)
