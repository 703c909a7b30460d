"""M/M/1 at load 0.9, with a process for each customer and as two processes."""

from collections.abc import Iterator
from functools import partial
from random import Random

import simpy
from psigene import Simulation, Steps
from psigene.runtime import Backend

from generated.counter_model import Desk, Door, Inbox

from ..counter import ARRIVALS, SERVICE
from ..harness import Figure, Trial, race


def customers_in_simpy(count: int) -> Trial:
    env, rng, served = simpy.Environment(), Random(0), [0]
    desk = simpy.Resource(env)

    def visit() -> Steps:
        with desk.request() as turn:
            yield turn
            yield env.timeout(rng.expovariate(SERVICE))
        served[0] += 1

    def admit() -> Steps:
        for _ in range(count):
            yield env.timeout(rng.expovariate(ARRIVALS))
            env.process(visit())

    env.process(admit())
    return Trial(env.run, lambda: (served[0], round(env.now, 2)))


def customers_in_psigene(count: int, backend: Backend) -> Trial:
    sim = Simulation(backend=backend)
    desk = sim.add(Desk(Random(0)))
    sim.add(Door(desk, count))
    return Trial(sim.run, lambda: (desk.served, round(sim.now, 2)))


def pair_in_simpy(count: int) -> Trial:
    env, rng, served, stayed = simpy.Environment(), Random(0), [0], [0.0]
    inbox = simpy.Store(env)

    def arrive() -> Steps:
        for _ in range(count):
            yield env.timeout(rng.expovariate(ARRIVALS))
            inbox.put(env.now)

    def serve() -> Steps:
        while True:
            arrival = yield inbox.get()
            yield env.timeout(rng.expovariate(SERVICE))
            served[0] += 1
            stayed[0] += env.now - arrival

    env.process(arrive())
    env.process(serve())
    return Trial(env.run, lambda: (served[0], round(stayed[0] / count, 4)))


def pair_in_psigene(count: int, backend: Backend) -> Trial:
    sim = Simulation(backend=backend)
    inbox = sim.add(Inbox(Random(0), count))
    return Trial(sim.run, lambda: (inbox.served, round(inbox.stayed / count, 4)))


def measure(quick: bool) -> Iterator[Figure]:
    count = 20_000 if quick else 200_000
    races: list[tuple[str, Backend, float]] = [
        ("customers", "python", 1.25),
        ("customers", "compiled", 50),
        ("two processes", "python", 1),
        ("two processes", "compiled", 50),
    ]
    forms = {
        "customers": (customers_in_simpy, customers_in_psigene),
        "two processes": (pair_in_simpy, pair_in_psigene),
    }
    for form, backend, target in races:
        theirs, ours = forms[form]
        trials = partial(theirs, count), partial(ours, count, backend)
        yield race(f"{form}, {backend}", *trials, count, quick, at_least=target)
