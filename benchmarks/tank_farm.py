"""Tanks with given intervals, in SimPy and in psigene."""

import math
from collections.abc import Generator
from functools import partial

import simpy
from psigene import Simulation

from generated import tanks_model

from .harness import Figure, Trial, event_count, race
from .tanks import Tank


def drain(env: simpy.Environment, tank: Tank) -> Generator[simpy.Event, None, None]:
    while True:
        yield env.timeout(tank.interval)
        tank.update(tank.interval)


def in_simpy(intervals: list[float], ends: list[float]) -> Trial:
    env = simpy.Environment()
    tanks = [Tank(interval=interval) for interval in intervals]
    for tank in tanks:
        env.process(drain(env, tank))
    env.run(until=1e-6)  # starting the processes is set-up, as `add` is
    return Trial(
        lambda: [env.run(end) for end in ends], lambda: [tank.level for tank in tanks]
    )


def in_psigene(intervals: list[float], ends: list[float]) -> Trial:
    sim = Simulation(backend="python")
    tanks = [sim.add(tanks_model.Tank(interval=interval)) for interval in intervals]
    return Trial(
        lambda: [sim.run(end) for end in ends], lambda: [tank.level for tank in tanks]
    )


def race_tanks(
    intervals: list[float], quick: bool, at_least: float = -math.inf
) -> Figure:
    rate = sum(1 / interval for interval in intervals)
    # Off every tick, because SimPy leaves out the events at `until`.
    end = round(event_count(len(intervals), quick) / rate) + 0.0005
    return race(
        f"{len(intervals):,} objects",
        partial(in_simpy, intervals, [end]),
        partial(in_psigene, intervals, [end]),
        sum(int(end / interval) for interval in intervals),
        quick,
        at_least,
    )
