"""Which row of a timetable holds when, by the clock on the wall and the calendar.

It knows nothing of the values, so one piece of machine code serves all schedules.
"""

import math
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

from ..dates import HOLIDAY, SUNDAY, hours_in, parse_days
from ..objects.marks import apart, compilable
from .day_sets import Dates, day_number, day_set
from .wall_clock import WallClock

Hours = float | str | time | timedelta

SLACK = 1e-6  # seconds; more than a float time is off by after a century
_DAY = 86400.0
_TICK = 0.001  # Times of day are rounded to so many seconds.
_REACH = 3000  # days; this is more than lie between two leap days
_EVERY_DAY = 255  # It has a bit for each kind of day.


class Switch(NamedTuple):
    """A row of a Schedule: from `time` on, the value is `value`.

    - `time`: hours since midnight, a `time`, a `timedelta`, or text such as `"6:30"`.
    - `days`: such as `"Mon-Fri"` or `"holidays"`; None for every day.
    - `dates`: such as `"Oct-Apr"`, a `date`, or a list of these; None for all.
    - `ramp`: for how long the value runs there from that of the row before, given as `time` is.
    """

    time: Hours
    value: Any
    days: str | Iterable[str] | None = None
    dates: Dates = None
    ramp: Hours = 0.0


class Timetable:
    """The times, days and ramps of some rows. `name` stands for their object in messages."""

    def __init__(
        self,
        name: str,
        rows: list[Switch],
        holidays: Dates,
        start: datetime | None,
        interval: float,
    ) -> None:
        self._name, self._clock, self._interval = name, WallClock(start), interval
        self._monday = day_number(start) - start.weekday() if start else 0
        self._times = [_time_of_day(_hours(row.time)) for row in rows]
        self._ramps = [_length(_hours(row.ramp)) for row in rows]
        self._given_times = [row.time for row in rows]
        self._given_ramps = [row.ramp for row in rows]
        self._dates = tuple(day_set(row.dates) for row in rows)
        self._days = tuple(_day_bits(row.days) for row in rows)
        self._holidays = day_set(holidays)
        named = (_day_bits(row.days) >> HOLIDAY for row in rows if row.days is not None)
        self._holiday = HOLIDAY if any(named) else SUNDAY
        if not start and any(each.is_given for each in (self._holidays, *self._dates)):
            raise ValueError("it has dates; give the simulation a `start`")

    @apart
    def rows_at(self, now: float) -> tuple[int, int, float]:
        """The row that a ramp comes from, the row that holds, and the share of the way."""
        shown = self._clock.read(now)
        row, start = self._row_at(shown)
        passed, ramp = max(shown - start, 0.0), self._ramps[row]
        if passed + SLACK < ramp:
            return self._row_at(start - _TICK)[0], row, passed / ramp
        return row, row, 1.0

    @apart
    def until_next(self, now: float) -> float:
        """The wait until the next row, or until the next update on a ramp."""
        shown = self._clock.read(now)
        row, start = self._row_at(shown)
        ramp_end, end = start + self._ramps[row], self._next_start(shown)
        is_ramp = shown + SLACK < ramp_end
        start, end = (start, min(ramp_end, end)) if is_ramp else (ramp_end, end)
        wait = self._clock.until_outside(start, end, now)
        return min(wait, self.until_step(now)) if is_ramp else wait

    @compilable
    def set_time(self, row: int, time: Hours) -> bool:
        """Whether that is a change."""
        if not _differs(time, self._given_times[row]):
            return False
        self._times[row], self._given_times[row] = _time_of_day(_hours(time)), time
        return True

    @compilable
    def set_ramp(self, row: int, ramp: Hours) -> bool:
        """Whether that is a change."""
        if not _differs(ramp, self._given_ramps[row]):
            return False
        self._ramps[row], self._given_ramps[row] = _length(_hours(ramp)), ramp
        return True

    @compilable
    def until_step(self, now: float) -> float:
        """Updates keep to the multiples of the interval, where the rest of the model runs."""
        return (math.floor((now + SLACK) / self._interval) + 1) * self._interval - now

    @apart
    def _row_at(self, shown: float) -> tuple[int, float]:
        """The row that holds while the clock shows this, and what it showed at its start."""
        # A row of tomorrow may begin today. It then ends all of today's.
        tomorrow = math.floor((shown + SLACK) / _DAY) + 1
        for day in range(tomorrow, tomorrow - _REACH, -1):
            passed, found = shown + SLACK - day * _DAY, -1
            for row, start in enumerate(self._times):
                if (
                    start <= passed
                    and self._beats(row, found)
                    and self._is_on(row, day)
                ):
                    found = row
            if found >= 0:
                return found, day * _DAY + self._times[found]
        raise ValueError(
            f"the schedule of {self._name} has no value yet; add a row without dates"
        )

    @compilable
    def _beats(self, row: int, earlier_row: int) -> bool:
        if earlier_row < 0:
            return True
        if self._times[row] != self._times[earlier_row]:
            return self._times[row] > self._times[earlier_row]
        return self._dates[row].is_given or not self._dates[earlier_row].is_given

    @compilable
    def _next_start(self, shown: float) -> float:
        day = math.floor(shown / _DAY) - 1
        soonest = (day + _REACH) * _DAY
        while (day - 1) * _DAY < soonest:
            for row, time_of_day in enumerate(self._times):
                start = day * _DAY + time_of_day
                if shown + SLACK < start < soonest and self._is_on(row, day):
                    soonest = start
            day += 1
        return soonest

    @apart
    def _is_on(self, row: int, day: int) -> bool:
        """Whether a row applies on a day, which counts from the first Monday."""
        holidays, dates, number = self._holidays, self._dates[row], self._monday + day
        kind = (
            self._holiday if holidays.is_given and holidays.holds(number) else day % 7
        )
        if not self._days[row] >> kind & 1:
            return False
        return not dates.is_given or dates.holds(number)


def _day_bits(days: str | Iterable[str] | None) -> int:
    if days is None:
        return _EVERY_DAY
    text = days if isinstance(days, str) else ",".join(map(str, days))
    return sum(1 << day for day in parse_days(text))


@compilable
def _differs(new: Hours, old: Hours) -> bool:
    """A kernel cannot compare a `time` or a `timedelta`, but can see that it is another."""
    if isinstance(new, (float, int, str)):
        return not isinstance(old, (float, int, str)) or new != old
    return new is not old


@compilable
def _hours(given: Hours) -> float:
    return float(given) if isinstance(given, (float, int)) else hours_in(given)


@compilable
def _time_of_day(hours: float) -> float:
    if not -24 <= hours < 48:
        raise ValueError(f"{hours:g} is no time of day; give the hours since midnight")
    return round(hours * 3_600_000) / 1000


@compilable
def _length(hours: float) -> float:
    if not 0 <= hours < 24 * 366:
        raise ValueError(f"a ramp of {hours:g} hours is negative, or over a year long")
    return round(hours * 3_600_000) / 1000
