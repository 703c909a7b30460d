"""1,000 objects whose method adds to a set in some of its calls."""

from collections.abc import Iterator

from ..harness import Figure
from ..model_race import COLD, COMPILED, PYTHON, best_of, compiled_speed, default_time


def measure(quick: bool) -> Iterator[Figure]:
    for period in 10_000, 100, 1:
        best = best_of("gauges", [PYTHON, COMPILED, COLD], quick, period=period)
        label = f"{100 / period:g}% of calls"
        yield compiled_speed(label, best)
        yield default_time(label, best, COLD)
