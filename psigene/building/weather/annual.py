"""Values that come again each year, by the Gregorian calendar."""

import math
from array import array
from dataclasses import dataclass
from datetime import date, datetime

from ...runtime import day_in_year
from ...runtime.backend import marks

# Years are counted from March, so that a leap day is the last of its year.
EPOCH = datetime(2000, 3, 1)


Span = tuple[int, int, float]


@dataclass(frozen=True, eq=False)
class Annual:
    """A quantity of the weather, which comes again each year.

    Made by the climate that `sky` describes.
    """

    # There is a value for the end of each of the equal steps from 1 March to 29 February.
    # NaN marks a step that is not covered, and `uncovered` is the error for it.
    values: "array[float]"
    per_day: int
    delay: float = 0.0  # seconds from midnight to the first step of a day
    uncovered: str = ""
    slack: float = 0.0  # the share of a step by which a period outlasts its last value

    def __deepcopy__(self, memo: object) -> "Annual":
        return self  # It never changes and is long, so copies share it.

    def at(self, seconds: float) -> float:
        """Return the value so many `seconds` after the start of 1 March 2000, in standard time.

        Raises ValueError for a time of year that the weather does not cover.
        """
        return self.within(self.span(seconds))

    @marks.apart
    def span(self, seconds: float) -> Span:
        """Internal: the indices before and after a time, and how far it is between them."""
        steps = (seconds - self.delay) * self.per_day / 86400.0
        step = math.floor(steps)
        after, share = self._index(step), steps - step
        before = after - 1 if after else self._index(step - 1)
        if math.isnan(self.values[after]):
            if share > self.slack or math.isnan(self.values[before]):
                raise ValueError(self.uncovered)
            return before, before, 0.0
        if math.isnan(self.values[before]):
            if share < self.slack:
                raise ValueError(self.uncovered)
            return after, after, 0.0
        return before, after, share

    def within(self, span: Span) -> float:
        """Internal: the value in a span of this Annual, or of one with the same steps."""
        before, after, share = span
        first = self.values[before]
        return first + share * (self.values[after] - first)

    def _index(self, step: int) -> int:
        per_day = self.per_day
        return day_in_year(step // per_day) * per_day + step % per_day


def day_of_year(day: date) -> int:
    """From 0 for 1 March to 365 for 29 February."""
    return (day.replace(year=2000) - EPOCH.date()).days % 366


NO_WEATHER = Annual(array("d", [0.0] * 366), 1)
"""An Annual of zeros, which an input holds until its file is read."""
