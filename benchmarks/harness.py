"""What workloads share: figures with targets, and a fair race."""

import gc
import math
import time
from collections.abc import Callable
from typing import NamedTuple


class Figure(NamedTuple):
    label: str
    value: float
    unit: str
    detail: str = ""
    at_least: float = -math.inf
    at_most: float = math.inf

    @property
    def met(self) -> bool:
        return self.at_least <= self.value <= self.at_most

    def __str__(self) -> str:
        bounds = {">=": self.at_least, "<=": self.at_most}
        target = " ".join(f"{s} {b:g}" for s, b in bounds.items() if math.isfinite(b))
        verdict = ("ok" if self.met else "MISSED") if target else ""
        value = f"{self.value:8.2f} {self.unit:<5}"
        return f"{self.label:<28}{value} {target:<8}{verdict:<7}{self.detail}"


def ratio(label: str, seconds: dict[str, float], **target: float) -> Figure:
    """The first of two named times, over the second."""
    first, second = seconds.values()
    detail = ", ".join(f"{name} {each * 1e3:,.1f} ms" for name, each in seconds.items())
    return Figure(label, first / second, "x", detail, **target)


class Trial(NamedTuple):
    """A model that is ready to go. Only `run` is timed."""

    run: Callable[[], object]
    result: Callable[[], object]


def race(
    label: str,
    simpy: Callable[[], Trial],
    psigene: Callable[[], Trial],
    events: int,
    quick: bool,
    at_least: float = -math.inf,
) -> Figure:
    """How many times as fast psigene is: the best of alternating, fresh trials."""
    rounds = [(_time(simpy), _time(psigene)) for _ in range(2 if quick else 3)]
    if any(theirs[1] != ours[1] for theirs, ours in rounds):
        raise AssertionError(f"{label}: SimPy and psigene give different results")
    slow, fast = (min(pair[side][0] for pair in rounds) / events for side in (0, 1))
    detail = f"SimPy {slow * 1e9:,.0f} ns, psigene {fast * 1e9:,.0f} ns"
    return Figure(label, slow / fast, "x", detail, at_least)


def _time(build: Callable[[], Trial]) -> tuple[float, object]:
    trial = build()
    gc.collect()
    start = time.perf_counter()
    trial.run()
    return time.perf_counter() - start, trial.result()


def sizes(quick: bool) -> list[int]:
    return [10, 1_000] if quick else [10, 1_000, 100_000]


def event_count(objects: int, quick: bool) -> int:
    """Enough events for a steady figure."""
    return max(50_000 if quick else 200_000, 4 * objects)
