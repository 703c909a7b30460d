"""M/M/1 as two processes in cimba and in psigene. It prints the seconds of each.

The workload `queues` starts this as a process, since cimba fails once Numba has been used.
"""

import math
from functools import partial
from random import Random

import cimba
from psigene import Simulation

from generated.counter_model import Inbox

from .counter import ARRIVALS, SERVICE
from .long_runs import seconds_of

END = 5e6
MEAN_WAITING = ARRIVALS**2 / (SERVICE * (SERVICE - ARRIVALS))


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


def run_cimba() -> None:
    """It draws other numbers, so it is checked against the formula."""
    model, window = PairInCimba(), cimba.Window(duration=END)
    results = cimba.Experiment(model, replications=1, window=window, seed=1).run()
    if not math.isclose(
        results[model].waiting.values.item(), MEAN_WAITING, rel_tol=0.1
    ):
        raise AssertionError("cimba's queue is not that of M/M/1")


def whole_runs() -> tuple[float, float]:
    sim = Simulation(backend="compiled")
    sim.add(Inbox(Random(0)))
    return seconds_of(run_cimba), seconds_of(partial(sim.run, END))


if __name__ == "__main__":
    rounds = [whole_runs() for _ in range(4)]  # The first has to compile, on each side.
    print(*map(min, zip(*rounds, strict=True)))
