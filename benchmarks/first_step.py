"""The house's first compiled step. The workload `compiling` starts this as a process.

It prints the seconds that the step took or, given `posts`, the longest wait of a post.
"""

import sys
import threading
import time
from functools import partial

from psigene import Simulation
from psigene.study import Recorder, Scenario

from .long_runs import seconds_of

PAUSE = 0.005
"""Seconds between two posts."""


def house(backend: str) -> Simulation:
    sim = Scenario.load("examples/house/house.toml").build(backend=backend)
    Recorder(sim, "*.temperature", every=3600)
    return sim


def first_step(sim: Simulation) -> float:
    seconds = seconds_of(lambda: sim.run(until=30))
    if not sim.is_compiled:
        raise AssertionError("the house does not run compiled")
    return seconds


def longest_wait(sim: Simulation) -> float:
    """A wait counts from when the post was due, so a held interpreter lock counts too."""
    waits, done = [], threading.Event()

    def answer(due: float) -> None:
        waits.append(time.perf_counter() - due)

    def keep_posting() -> None:
        while not done.is_set():
            due = time.perf_counter() + PAUSE
            time.sleep(PAUSE)
            sim.post(partial(answer, due))

    poster = threading.Thread(target=keep_posting, daemon=True)
    sim.post(poster.start)
    first_step(sim)
    done.set()
    poster.join()
    sim.run(until=30)  # This answers the posts that are still waiting.
    return max(waits)


if __name__ == "__main__":
    house("python").run(until=30)  # This imports what either back end would need.
    measure = longest_wait if sys.argv[1:] == ["posts"] else first_step
    print(measure(house("compiled")))
