"""Values that come again each year, by the Gregorian calendar."""

import math
from dataclasses import dataclass
from datetime import date, datetime

# Years are counted from March, so that a leap day is the last of its year.
EPOCH = datetime(2000, 3, 1)
_FOUR_YEARS, _FOUR_CENTURIES = 1461, 146_097  # days


@dataclass(frozen=True)
class Annual:
    """A quantity of the weather, which comes again each year.

    Made by the climate that `sky` describes.
    """

    # There is a value for each of the equal steps from 1 March to 29 February. It holds
    # throughout its step, or is reached at the end of it if `linear`. NaN marks a step
    # that is not covered, and `uncovered` is the error for it.
    values: tuple[float, ...]
    per_day: int
    linear: bool = False
    delay: float = 0.0  # seconds from midnight to the first step of a day
    uncovered: str = ""

    def __deepcopy__(self, memo: object) -> "Annual":
        return self  # It is immutable and long, so copies share it.

    def at(self, seconds: float) -> float:
        """Return the value so many `seconds` after the start of 1 March 2000, in standard time.

        Raises ValueError for a time of year that the weather does not cover.
        """
        steps = (seconds - self.delay) * self.per_day / 86400.0
        step = math.floor(steps)
        index = self._index(step)
        value = self.values[index]
        if not self.linear and not math.isnan(value):
            return value
        before = self.values[index - 1 if index else self._index(step - 1)]
        between = before + (steps - step) * (value - before)
        if not math.isnan(between):
            return between
        # A period has no value before its first step, and its last moment is covered.
        edge = before if math.isnan(value) and steps == step else value
        if math.isnan(edge):
            raise ValueError(self.uncovered)
        return edge

    def _index(self, step: int) -> int:
        # Counted in quarter days, all centuries are equally long, and so are all years.
        per_day = self.per_day
        day_of_century = (step // per_day * 4 + 3) % _FOUR_CENTURIES // 4
        day_of_year = (day_of_century * 4 + 3) % _FOUR_YEARS // 4
        return day_of_year * per_day + step % per_day


def day_of_year(day: date) -> int:
    """From 0 for 1 March to 365 for 29 February."""
    return (day.replace(year=2000) - EPOCH.date()).days % 366


NO_WEATHER = Annual((0.0,) * 366, 1)
"""An Annual of zeros, which an input holds until its file is read."""
