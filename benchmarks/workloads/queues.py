"""M/M/1 at load 0.9, with a process for each customer and as two processes."""

import math
from collections.abc import Iterator
from functools import partial
from random import Random

import cimba
import simpy
from psigene import Simulation, Steps
from psigene.runtime import Backend

from generated.counter_model import Desk, Door, Inbox, Turnstile

from ..counter import ARRIVALS, SERVICE
from ..harness import Figure, Trial, race, ratio
from ..long_runs import LongRun, Runner, outrun, seconds_of

MEAN_WAITING = ARRIVALS**2 / (SERVICE * (SERVICE - ARRIVALS))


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


class PairInCimba(cimba.Model):
    """Its queue is only a count, which is cimba's fastest form."""

    gap: cimba.Input[float] = cimba.inputs.dist.exponential(mean=1 / ARRIVALS)
    work: cimba.Input[float] = cimba.inputs.dist.exponential(mean=1 / SERVICE)
    inbox: cimba.Container
    waiting: cimba.Output[float]

    @cimba.process
    def arrive(self) -> None:
        while True:
            cimba.hold(self.gap.next())
            self.inbox.put(1)

    @cimba.process
    def serve(self) -> None:
        while True:
            self.inbox.get(1)
            cimba.hold(self.work.next())

    @cimba.on_end
    def report(self) -> None:
        self.waiting = self.inbox.mean_level()


def run_cimba(end: float) -> None:
    """It draws other numbers, so it is checked against the formula."""
    model, window = PairInCimba(), cimba.Window(duration=end)
    results = cimba.Experiment(model, replications=1, window=window, seed=1).run()
    if not math.isclose(
        results[model].waiting.values.item(), MEAN_WAITING, rel_tol=0.1
    ):
        raise AssertionError("cimba's queue is not that of M/M/1")


def against_cimba(end: float) -> Figure:
    """Whole runs, of which the first on each side has compiled."""
    rounds = [
        (
            seconds_of(partial(run_cimba, end)),
            seconds_of(pair_in_psigene("compiled").trial(end).run),
        )
        for _ in range(4)
    ]
    theirs, ours = map(min, zip(*rounds, strict=True))
    times = {"cimba": theirs, "psigene": ours}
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
    yield against_cimba(5e6)
