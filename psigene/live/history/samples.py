"""Samples of all points, of which fewer are kept the older they are."""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import count, filterfalse
from operator import attrgetter
from typing import NamedTuple

from ..points import Point, Value

MOST_SAMPLES = 2_000
MOST_VALUES = 4_000_000
_FEWEST_SAMPLES = 8  # Thinning needs some to choose from.

_time_of = attrgetter("time")


class Sample(NamedTuple):
    """The points at one time, in seconds."""

    time: float
    numbers: "array[float]"


class Column(NamedTuple):
    """Where a point is in each sample. Before `since`, that place was another's."""

    point: Point
    place: int
    since: float


class Record(NamedTuple):
    """The history up to one moment. It never changes, so any thread may read it."""

    samples: Sequence[Sample]
    columns: Mapping[str, Column]

    @property
    def times(self) -> list[float]:
        return [sample.time for sample in self.samples]

    def values(self, name: str) -> Sequence[Value]:
        """One for each time. It is None where the point was absent or not a number."""
        point, place, since = self.columns[name]
        absent = bisect_left(self.samples, since, key=_time_of)
        numbers = (sample.numbers[place] for sample in self.samples[absent:])
        values: list[float | None] = [None] * absent
        values += (each if math.isfinite(each) else None for each in numbers)
        if choices := point.choices:
            return [None if each is None else choices[int(each)] for each in values]
        return values if point.type == "float" else list(map(point.plain, values))

    def excerpt(self, since: float, most: int) -> "Record":
        """At most so many samples, spread evenly from the one in force at `since` on."""
        first = max(bisect_right(self.samples, since, key=_time_of) - 1, 0)
        samples = self.samples[first:]
        if len(samples) > most:
            start, length = samples[0].time, samples[-1].time - samples[0].time
            marks = (start + length * step / (most - 1) for step in range(most - 1))
            found = {bisect_left(samples, mark, key=_time_of) for mark in marks}
            samples = [samples[at] for at in sorted({*found, len(samples) - 1})]
        return Record(samples, self.columns)


class Samples:
    """A point keeps its place in them for as long as it stays, whichever others come."""

    def __init__(self) -> None:
        self.capacity = MOST_SAMPLES
        self._samples: list[Sample] = []
        self._columns: dict[str, Column] = {}
        # For each place, this has the index of its point, unless the two are the same.
        self._order: list[int] | None = None

    @property
    def start(self) -> float:
        return self._samples[0].time

    def record(self) -> Record:
        return Record(self._samples.copy(), self._columns)

    def lay_out(self, points: Sequence[Point], now: float) -> None:
        """Samples are of `points` from `now` on. The past of all others is forgotten."""
        # A point with other choices would misread the past of its namesake.
        old = {
            each.name: column
            for each in points
            if (column := self._columns.get(each.name))
            and column.point.choices == each.choices
        }
        taken = {column.place for column in old.values()}
        free = filterfalse(taken.__contains__, count())
        self._columns = {}
        for point in points:
            _, place, since = old.get(point.name) or (point, next(free), now)
            self._columns[point.name] = Column(point, place, min(since, now))
        indices = {each.place: at for at, each in enumerate(self._columns.values())}
        order = [indices.get(place, 0) for place in range(max(indices, default=-1) + 1)]
        self._order = None if order == list(range(len(points))) else order
        fitting = max(MOST_VALUES // (len(order) or 1), _FEWEST_SAMPLES)
        self.capacity = min(self.capacity, fitting)

    def add(self, time: float, numbers: "array[float]") -> None:
        """It replaces those from `time` on, as after a restore."""
        samples = self._samples
        while samples and samples[-1].time >= time:
            samples.pop()
        if self._order:
            numbers = array("d", [numbers[index] for index in self._order])
        samples.append(Sample(time, numbers))
        while len(self._samples) > self.capacity:
            self._thin()

    def _thin(self) -> None:
        """Drop a quarter of the samples, so that gaps come to be in proportion to age."""
        samples = self._samples
        times = [sample.time for sample in samples]

        def worth(at: int) -> float:
            return (times[at + 1] - times[at - 1]) / (times[-1] - times[at])

        # Only every second one may go, since two neighbours would leave a wider gap.
        ranked = sorted(range(1, len(samples) - 1, 2), key=worth)
        dropped = set(ranked[: len(samples) // 4])
        self._samples = [each for at, each in enumerate(samples) if at not in dropped]
