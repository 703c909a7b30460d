"""Houses of nine heated rooms, in steps of 30 s; times are per room and step."""

import math
import time
import tracemalloc
from collections.abc import Iterator
from functools import partial

from ..campus_by_hand import EULER_TOLERANCE, roughly, with_psigene, with_simpy
from ..harness import Figure, race


def measure(quick: bool) -> Iterator[Figure]:
    for houses, steps in [(1, 1000), (111, 200), (11_111, 10)][: 2 if quick else 3]:
        yield _against_simpy(houses, steps, quick)
    yield from _growth(111, 1_111 if quick else 11_111)


def _against_simpy(houses: int, steps: int, quick: bool) -> Figure:
    theirs = partial(roughly, EULER_TOLERANCE, with_simpy, houses, steps)
    ours, rooms = partial(with_psigene, houses, steps), 9 * houses
    target = {1: 1, 111: 3}.get(houses, -math.inf)
    return race(f"{rooms:,} rooms", theirs, ours, rooms * steps, quick, target)


def _growth(few: int, many: int) -> Iterator[Figure]:
    """The cost per room of set-up and ten steps, on a large campus against a small one."""
    for name, cost, unit in ("time", _microseconds, "µs"), ("memory", _bytes, "bytes"):
        small, large = (cost(houses) / (9 * houses) for houses in (few, many))
        detail = f"{small:,.0f} {unit} at {9 * few:,}, {large:,.0f} at {9 * many:,}"
        yield Figure(
            f"growth of {name} per room", large / small, "x", detail, at_most=2
        )


def _microseconds(houses: int) -> float:
    start = time.perf_counter()
    with_psigene(houses, 10).run()
    return (time.perf_counter() - start) * 1e6


def _bytes(houses: int) -> float:
    tracemalloc.start()
    with_psigene(houses, 10).run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
