"""Racing a compiled simulation, which needs a far longer run than its rival to be timed."""

import gc
import math
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from .harness import Figure, Trial

STRETCH = 0.5
"""Seconds that a timed stretch of a long run should take."""


class Runner(NamedTuple):
    """A model that can go on for any span. It starts with the span of its rival's trial."""

    run_until: Callable[[float], object]
    result: Callable[[], object]

    def trial(self, end: float) -> Trial:
        return Trial(partial(self.run_until, end), self.result)


def seconds_of(action: Callable[[], object]) -> float:
    gc.collect()
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


class LongRun:
    def __init__(self, runner: Runner, span: float) -> None:
        self.start_up = seconds_of(lambda: runner.run_until(span))
        self.result = runner.result()
        self._runner, self._span = runner, span
        self._done, self._spans = 1, 1

    def seconds_per_span(self) -> float:
        while True:
            spans, self._done = self._spans, self._done + self._spans
            taken = seconds_of(lambda: self._runner.run_until(self._done * self._span))
            if taken > STRETCH / 2:
                return taken / spans
            self._spans = int(spans * min(STRETCH / taken, 20)) + 1


def outrun(
    label: str,
    name: str,
    rival: Callable[[], Trial],
    ours: LongRun,
    events: int,
    at_least: float = -math.inf,
) -> Figure:
    """How many times as fast `ours` is: the best of three turns each."""
    turns = []
    for _ in range(3):
        trial = rival()
        turns.append((seconds_of(trial.run), ours.seconds_per_span()))
        if trial.result() != ours.result:
            raise AssertionError(f"{label}: {name} and psigene give different results")
    slow, fast = (min(times) / events * 1e9 for times in zip(*turns, strict=True))
    detail = f"{name} {slow:,.1f} ns, psigene {fast:,.1f} ns"
    return Figure(label, slow / fast, "x", detail, at_least)
