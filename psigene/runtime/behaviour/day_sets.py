"""Sets of dates, as numbers that a kernel can search."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache

from ..dates import Span, parse_dates
from ..objects.marks import compilable

Dates = str | date | Iterable[str | date] | None

# Years are counted from March, so that a leap day is the last of its year.
_EPOCH = date(2000, 3, 1)
_FOUR_YEARS, _FOUR_CENTURIES = 1461, 146_097  # days
_LONG_AGO = -(10**7)


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH.toordinal()


@compilable
def day_in_year(number: int) -> int:
    """For a day that counts from 1 March 2000: from 0 for 1 March to 365 for 29 February."""
    # Counted in quarter days, all centuries are equally long, and so are all years.
    of_century = (number * 4 + 3) % _FOUR_CENTURIES // 4
    return (of_century * 4 + 3) % _FOUR_YEARS // 4


class DaySet:
    """Days of certain years, and days of every year.

    Each is a row of rising numbers, at which the days begin and cease to be in the set.
    """

    def __init__(self, spans: tuple[Span, ...]) -> None:
        self.is_given = bool(spans)
        self._once = _bounds(
            (day_number(each.first), day_number(each.last) + 1)
            for each in spans
            if not each.is_yearly
        )
        self._yearly = _bounds(
            part for each in spans if each.is_yearly for part in _within_year(each)
        )

    def __deepcopy__(self, memo: object) -> "DaySet":
        return self  # It is immutable, so copies share it.

    @compilable
    def holds(self, number: int) -> bool:
        """Whether the day with this `day_number` is in the set."""
        of_year = day_in_year(number)
        return (
            bisect_right(self._once, number) % 2 == 1
            or bisect_right(self._yearly, of_year) % 2 == 1
        )


def day_set(dates: Dates) -> DaySet:
    """Raises ValueError for what is no date."""
    if dates is None:
        return _shared(())
    is_many = isinstance(dates, Iterable) and not isinstance(dates, str)
    items = dates if is_many else [dates]
    texts = (f"{each:%Y-%m-%d}" if isinstance(each, date) else each for each in items)  # type: ignore[union-attr]
    return _shared(tuple(span for text in texts for span in parse_dates(str(text))))


_shared = lru_cache(maxsize=256)(DaySet)


def _within_year(span: Span) -> Iterator[tuple[int, int]]:
    first, last = (day_number(each) % 366 for each in (span.first, span.last))
    if first <= last:
        yield first, last + 1
    else:
        yield from ((first, 366), (0, last + 1))


def _bounds(ranges: Iterable[tuple[int, int]]) -> tuple[int, ...]:
    # An empty range comes first, so that a kernel sees the same types in every set.
    bounds = [_LONG_AGO, _LONG_AGO]
    for start, stop in sorted(ranges):
        if start <= bounds[-1]:
            bounds[-1] = max(bounds[-1], stop)
        else:
            bounds += start, stop
    return tuple(bounds)
