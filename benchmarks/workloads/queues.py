"""M/M/1 at load 0.9, with a process for each customer and as two processes."""

from collections.abc import Iterator
from functools import partial
from random import Random
from tempfile import TemporaryDirectory

import simpy
from psigene import Simulation, Steps
from psigene.runtime import Backend

from generated.counter_model import Desk, Door, Inbox, Turnstile

from ..commands import output_of
from ..counter import ARRIVALS, SERVICE
from ..harness import Figure, Trial, race, ratio
from ..long_runs import LongRun, Runner, outrun


def customers_in_simpy(end: float) -> Trial:
    env, rng, served = simpy.Environment(), Random(0), [0]
    desk = simpy.Resource(env)

    def visit() -> Steps:
        with desk.request() as turn:
            yield turn
            yield env.timeout(rng.expovariate(SERVICE))
        served[0] += 1

    def admit() -> Steps:
        while True:
            yield env.timeout(rng.expovariate(ARRIVALS))
            env.process(visit())

    env.process(admit())
    return Trial(partial(env.run, end), lambda: served[0])


def customers_in_psigene(backend: Backend, entrance: type = Door) -> Runner:
    sim = Simulation(backend=backend)
    desk = sim.add(Desk(Random(0)))
    sim.add(entrance(desk))
    return Runner(sim.run, lambda: desk.served)


def pair_in_simpy(end: float) -> Trial:
    env, rng, served, stayed = simpy.Environment(), Random(0), [0], [0.0]
    inbox = simpy.Store(env)

    def arrive() -> Steps:
        while True:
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
    return Trial(partial(env.run, end), lambda: (served[0], round(stayed[0] / end, 4)))


def pair_in_psigene(backend: Backend) -> Runner:
    sim = Simulation(backend=backend)
    inbox = sim.add(Inbox(Random(0)))
    return Runner(sim.run, lambda: (inbox.served, round(inbox.stayed / sim.now, 4)))


def against_cimba() -> Figure:
    with TemporaryDirectory() as cache:
        theirs, ours = output_of(cache, "-m", "benchmarks.counter_in_cimba").split()
    times = {"cimba": float(theirs), "psigene": float(ours)}
    return ratio("two processes, to cimba", times, at_least=2)


def measure(quick: bool) -> Iterator[Figure]:
    count = 20_000 if quick else 200_000
    end, spawned = count / ARRIVALS, partial(customers_in_psigene, entrance=Turnstile)
    for form, in_simpy, in_psigene, in_python in (
        ("customers", customers_in_simpy, customers_in_psigene, 1.25),
        ("spawned", customers_in_simpy, spawned, 1.25),
        ("two processes", pair_in_simpy, pair_in_psigene, 1),
    ):
        theirs = partial(in_simpy, end)

        def ours(build=in_psigene) -> Trial:
            return build("python").trial(end)

        yield race(f"{form}, Python", theirs, ours, count, quick, at_least=in_python)
        compiled = LongRun(in_psigene("compiled"), end)
        yield outrun(f"{form}, compiled", "SimPy", theirs, compiled, count, 50)
    yield against_cimba()
