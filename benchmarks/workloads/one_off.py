"""Each event schedules the next after a random delay."""

import random
from collections.abc import Generator, Iterator
from functools import partial

import simpy
from psigene import Simulation
from psigene.runtime import Backend

from ..harness import Figure, Trial, event_count, race, sizes
from ..long_runs import LongRun, Runner, outrun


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


def visitors(count: int, backend: Backend) -> Runner:
    sim = Simulation(backend=backend)
    draw, visits = random.Random(0).random, [0] * count

    def start(number: int) -> None:
        def visit() -> None:
            visits[number] += 1
            sim.after(draw() * 2000, visit)

        sim.after(draw() * 2000, visit)

    for number in range(count):
        start(number)
    return Runner(sim.run, visits.copy)


def in_psigene(count: int, end: float) -> Trial:
    return visitors(count, "python").trial(end)


def measure(quick: bool) -> Iterator[Figure]:
    for count in sizes(quick):
        end = event_count(count, quick) / count * 1000
        theirs, ours = partial(in_simpy, count, end), partial(in_psigene, count, end)
        compiled = LongRun(visitors(count, "compiled"), end)
        events = sum(compiled.result)  # type: ignore[call-overload]
        yield race(f"{count:,}, Python", theirs, ours, events, quick, at_least=1)
        yield outrun(f"{count:,}, compiled", "SimPy", theirs, compiled, events, 20)
