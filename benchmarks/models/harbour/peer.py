"""The harbour in SimPy, with a process for each ship."""

import random
from collections.abc import Generator

import simpy

from ...long_runs import Runner

HOUR = 3600.0


def start() -> Runner:
    env, draw = simpy.Environment(), random.Random(1)
    berths = simpy.Resource(env, capacity=4)
    landed = 0.0

    def ship(cargo: float) -> Generator[simpy.Event, None, None]:
        nonlocal landed
        with berths.request() as berth:
            yield berth
            yield env.timeout(0.75 * HOUR)
            yield env.timeout(cargo / 500 * HOUR)
            landed += cargo

    def sea() -> Generator[simpy.Event, None, None]:
        while True:
            yield env.timeout(draw.expovariate(1 / (2.5 * HOUR)))
            if len(berths.queue) < 6:
                env.process(ship(draw.triangular(1000, 9000, 3000)))

    env.process(sea())
    return Runner(env.run, lambda: landed)
