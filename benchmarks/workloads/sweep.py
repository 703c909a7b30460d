"""A sweep of house-years on two workers against one, start-up included."""

import time
from collections.abc import Iterator
from pathlib import Path

from psigene.study import sweep

from ..harness import Figure

HOUSE = Path(__file__).parents[2] / "examples/house/house.toml"


def _timed(count: int, until: str, workers: int) -> tuple[float, str]:
    vary = {"kitchen.setpoint": [17 + step / 10 for step in range(count)]}
    start = time.perf_counter()
    results = sweep(HOUSE, vary, until=until, backend="compiled", workers=workers)
    if results.failed:
        raise AssertionError(f"variants failed:\n{results.to_csv()}")
    return time.perf_counter() - start, results.to_csv()


def measure(quick: bool) -> Iterator[Figure]:
    count = 6 if quick else 64
    _timed(1, "1 d", 1)  # so that neither side pays for compiling
    (one, table), (two, other) = (_timed(count, "365 d", n) for n in (1, 2))
    if table != other:
        raise AssertionError("one worker and two give different tables")
    detail = f"one worker {one:.1f} s, two {two:.1f} s"
    figure = Figure(f"{count} house-years", one / two, "x", detail)
    yield figure if quick else figure._replace(at_least=1.7)  # else start-up dominates
