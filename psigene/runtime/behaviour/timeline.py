"""Values over time: measured series, and those that repeat."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum
from functools import cached_property
from itertools import pairwise
from numbers import Number
from typing import Any, Generic, TypeVar

from .. import durations
from ..durations import Duration
from ..objects.marks import compilable, typed_by_site

T = TypeVar("T")

_SLACK = 1e-7  # seconds; more than a float time is off by after ten years


@typed_by_site
@dataclass(frozen=True, init=False)
class Timeline(Generic[T]):
    """`values` at rising `times`, which are kept as seconds. Each holds until the next, unless `linear`.

    With a `period` it repeats. Without one, the first and last values hold outside it.
    Raises ValueError unless there are times, each with a value, that rise within one
    period.
    """

    times: tuple[float, ...]
    values: tuple[T, ...]
    period: float
    linear: bool

    def __init__(
        self,
        times: Iterable[Duration],
        values: Iterable[T],
        period: Duration = 0.0,
        linear: bool = False,
    ) -> None:
        fields = {
            "times": tuple(map(durations.seconds, times)),
            "values": tuple(values),
        }
        vars(self).update(fields, period=durations.seconds(period), linear=linear)
        self._check()

    def _check(self) -> None:
        times = self.times
        if not times or len(times) != len(self.values):
            raise ValueError("a timeline needs at least one time, and a value for each")
        for earlier, later in pairwise(times):
            if not earlier < later:
                raise ValueError(f"times must rise, but {later} follows {earlier}")
        if self.period and not times[-1] - times[0] < self.period:
            raise ValueError(f"the times must lie within one period of {self.period} s")

    def __deepcopy__(self, memo: dict[int, Any]) -> "Timeline[T]":
        if self._is_plain:
            return self  # It is immutable and may be long, so copies share it.
        return replace(self, values=deepcopy(self.values, memo))

    @cached_property
    def _is_plain(self) -> bool:
        kinds = set(map(type, self.values))
        return all(issubclass(each, Number | str | Enum | None) for each in kinds)

    @compilable
    def at(self, seconds: float) -> T:
        """Return the value at the time `seconds`."""
        position = self._position(seconds) if self.period else seconds
        index = bisect_right(self.times, position + _SLACK) - 1
        if index < 0:
            return self.values[0]
        if not self.linear:
            return self.values[index]
        start = self.times[index]
        passed = position - start if position > start else 0.0
        share = passed / (self._time_after(index) - start)
        here: Any = self.values[index]
        following = self.values[(index + 1) % len(self.values)]
        between: T = here + share * (following - here) if share else here
        return between

    @compilable
    def until_next(self, seconds: float) -> float:
        """Return the wait from the time `seconds` to the next point; infinity if none follows."""
        position = self._position(seconds)
        index = bisect_right(self.times, position + _SLACK) - 1
        if index >= 0 and position - self.times[index] < _SLACK:
            position = self.times[index]  # so that rounding errors do not add up
        return self._time_after(index) - position

    @compilable
    def _position(self, seconds: float) -> float:
        """The same moment in the period that starts at the first point."""
        if not self.period:
            return seconds
        position = self.times[0] + (seconds - self.times[0]) % self.period
        is_at_end = position + _SLACK >= self.times[0] + self.period
        return self.times[0] if is_at_end else position

    @compilable
    def _time_after(self, index: int) -> float:
        if index + 1 < len(self.times):
            return self.times[index + 1]
        return self.times[0] + self.period if self.period else math.inf


def time_of_week(moment: datetime | None) -> float:
    """Return the seconds from Monday 00:00 to `moment`, by the wall clock; 0 for None."""
    if moment is None:
        return 0.0
    midnight = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    return moment.weekday() * 86400 + (moment - midnight).total_seconds()
