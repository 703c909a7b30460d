"""Intervals of 10, 30 and 60 s, added kind by kind or in turns."""

from collections.abc import Iterator

from ..harness import Figure
from ..tank_farm import race_tanks


def measure(quick: bool) -> Iterator[Figure]:
    intervals = [10.0, 30.0, 60.0] * 333
    yield race_tanks(sorted(intervals), quick)._replace(label="999, kind by kind")
    yield race_tanks(intervals, quick)._replace(label="999, in turns")
