"""A value that follows a timetable."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeVar

from ..durations import Duration, seconds
from ..objects.marks import compilable, typed_by_site
from ..objects.registry import describe
from ..simulation import simulation_of
from .day_sets import Dates
from .timetables import SLACK, Hours, Switch, Timetable

T = TypeVar("T")


@typed_by_site
class Schedule(Generic[T]):
    """The timetable of `obj`, whose `rows` are Switches, or dicts with the same keys.

    `holidays` are dates. They count as Sundays, unless a row names them. `interval` is the
    time between updates on a ramp, by default the simulation's `default_step`. With None
    for `obj`, it is a placeholder. Raises ValueError for a row that cannot be read, and
    for dates in a simulation without a `start`.
    """

    def __init__(
        self,
        obj: object = None,
        rows: Iterable[Switch | Mapping[str, Any]] = (),
        holidays: Dates = None,
        interval: Duration | None = None,
    ) -> None:
        if obj is None:
            return
        simulation, name = simulation_of(obj), describe(obj)
        step = float(seconds(interval or simulation.default_step))
        try:
            if not (switches := list(map(_as_switch, rows))):
                raise ValueError("it has no rows")
            self._timetable = Timetable(
                name, switches, holidays, simulation.start, step
            )
        except ValueError as error:
            raise ValueError(f"the schedule of {name}: {error}") from None
        self._values: list[Any] = [each.value for each in switches]
        # These tell `advance` what it has found before.
        self._due, self._value, self._is_revised = -math.inf, self._values[0], False

    @compilable
    def at(self, now: float) -> T:
        """Return the value at `now`, in simulated seconds.

        Raises ValueError if no row has applied in the eight years before.
        """
        before, row, share = self._timetable.rows_at(now)
        value: T = self._values[row]
        if (
            share < 1
            and isinstance(value, (float, int))
            and not isinstance(value, bool)
        ):
            value = self._values[before] + (value - self._values[before]) * share
        return value

    @compilable
    def until_next(self, now: float) -> float:
        """Return the wait from `now` to the next row, or to the next update on a ramp."""
        return self._timetable.until_next(now)

    @compilable
    def floor(self) -> float:
        """Return the least that a forecast may be: 0, unless a row's value is negative."""
        return 0.0 if min(self._values) >= 0 else -math.inf

    # Rows that change

    @compilable
    def set_time(self, row: int, time: Hours) -> None:
        """Move the row with the index `row` to `time`. Raises ValueError for a bad one."""
        if self._timetable.set_time(row, time):
            self._is_revised = True

    @compilable
    def set_ramp(self, row: int, ramp: Hours) -> None:
        """Give the row with the index `row` this `ramp`. Raises ValueError for a bad one."""
        if self._timetable.set_ramp(row, ramp):
            self._is_revised = True

    @compilable
    def set_value(self, row: int, value: T) -> None:
        """Give the row with the index `row` this `value`."""
        if value != self._values[row]:
            self._values[row], self._is_revised = value, True

    @compilable
    def advance(self, now: float) -> bool:
        """Go on to `now`. Return whether a row has begun, or the value changed, meanwhile."""
        has_switched = now + SLACK >= self._due
        if not (has_switched or self._is_revised):
            return False
        before, self._value = self._value, self.at(now)
        self._due, self._is_revised = now + self.until_next(now), False
        return has_switched or bool(self._value != before)

    @compilable
    def until_check(self, now: float) -> float:
        """Return the wait from an `advance` to `now` until the next, at most one interval."""
        return min(self._due - now, self._timetable.until_step(now))


def _as_switch(row: Switch | Mapping[str, Any]) -> Switch:
    if isinstance(row, Switch):
        return row
    if not {"time", "value"} <= set(row) <= set(Switch._fields):
        raise ValueError(
            f"a row has {', '.join(row) or 'nothing'}; it needs time and value, "
            "and may have days, dates and ramp"
        )
    return Switch(**row)
