"""Days of the week, dates and times of day, as people write them.

The text of each ValueError is the cause, and after a semicolon the remedy.
"""

import re
from contextlib import suppress
from datetime import date, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from .durations import parse_duration, seconds

__all__ = ["parse_dates", "parse_days", "parse_hours", "parse_length"]

_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTHS = (
    "january february march april may june july "
    "august september october november december"
)
SUNDAY, HOLIDAY = 6, 7
_GROUPS = {
    "weekday": "mon-fri",
    "weekend": "sat-sun",
    "daily": "mon-sun",
    "everyday": "mon-sun",
}
_LEAP_YEAR = 2000
_DATES_HELP = "write dates such as `25 Dec`, `2025-12-25`, `24-26 Dec` or `Oct-Apr`"
_DAYS_HELP = "write days such as `Mon-Fri`, `Sat, Sun`, `weekdays` or `holidays`"
_ISO = r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
# These add nothing to a date that follows.
_FILLER = r"(?i)\b(from|(mon|tue|wed|thu|fri|sat|sun)[a-z]*)[.,]?\s+(?=\d|[a-z]+\.? \d)"
_UNTIL = r"\s+(?:-|to|until|through)\s+|\s*[\u2013\u2014]\s*|\.\.+"


class Span(NamedTuple):
    """The days from `first` to `last`. If `is_yearly`, their years mean nothing."""

    first: date
    last: date
    is_yearly: bool


class _Day(NamedTuple):
    """As much of a date as was written. The rest is 0."""

    year: int
    month: int
    day: int


@lru_cache(maxsize=256)
def parse_hours(text: str) -> float:
    """Return the hours in `text` such as `"6:30"`, `"6:30 pm"` or `"90 min"`.

    Raises ValueError for other text.
    """
    clock = r"([0-9]{1,2})(?::([0-5][0-9])(?::([0-5][0-9]))?)?\s*(?:([ap])\.?m\.?)?"
    if found := re.fullmatch(clock, text.strip().lower()):
        hour, minute, second = (int(each or 0) for each in found.groups()[:3])
        rest = minute / 60 + second / 3600
        if found[4] and 1 <= hour <= 12:
            return hour % 12 + 12 * (found[4] == "p") + rest
        if found[2] and not found[4] and hour + rest <= 24:
            return hour + rest
    with suppress(ValueError):
        return parse_duration(text) / 3600
    raise ValueError(f"`{text}` is not a time of day; write one from 0:00 to 23:59")


def parse_length(text: str) -> float:
    """Return the hours in `text` such as `"90 min"` or `"1:30"`.

    Raises ValueError for other text.
    """
    return parse_hours(text) if ":" in text else seconds(text) / 3600


def hours_in(value: object) -> float:
    """The hours in text, a `time` or a `timedelta`."""
    if isinstance(value, timedelta):
        return value.total_seconds() / 3600
    is_clock = isinstance(value, time)
    return parse_hours(f"{value:%H:%M:%S}" if is_clock else str(value))


@lru_cache(maxsize=256)
def parse_days(text: str) -> tuple[int, ...]:
    """Return the days in `text` such as `"Mon-Fri, holidays"`.

    Monday is 0, Sunday 6, and a holiday 7. Raises ValueError for other text.
    """
    words = re.sub(rf"\s*-\s*|{_UNTIL}", "-", text.lower().replace("every ", "every"))
    spans = re.sub(r"[,;&/]|\band\b", " ", words).split() or [text]
    return tuple(sorted({day for span in spans for day in _days_in(span)}))


def _days_in(span: str) -> list[int]:
    if span.removesuffix("s") == "holiday":
        return [HOLIDAY]
    words = _GROUPS.get(span.removesuffix("s"), span).split("-")
    ends = [_number_of(word.replace("days", "day"), _DAYS, 2) - 1 for word in words]
    if len(ends) > 2 or min(ends) < 0:
        raise ValueError(f"`{span}` is not a day or a range of days; {_DAYS_HELP}")
    return [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]


def _number_of(word: str, names: str, shortest: int) -> int:
    """The place of the name that starts with `word`, from 1 on; 0 if there is none."""
    word = word.removesuffix(".")
    places = (n for n, name in enumerate(names.split(), 1) if name.startswith(word))
    return next(places, 0) if len(word) >= shortest else 0


@lru_cache(maxsize=256)
def parse_dates(text: str) -> tuple[Span, ...]:
    """Return the `first` and `last` day of each item in `text`, such as `"1 Jan, Jun-Aug"`.

    An item without a year `is_yearly`. Raises ValueError for what is no date, or may
    mean two.
    """
    # The comma in `December 25, 2025` ends no item.
    joined = re.sub(r",\s*(?=\d{4}(?![-/.]?\d))", " ", re.sub(_FILLER, "", text))
    items = [each.strip() for each in re.split(r"[,;&\n]|\band\b", joined)]
    return tuple(map(_span, filter(None, items)))


def _span(item: str) -> Span:
    for ends in _readings(item.lower()):
        first, last = (_written_day(each.strip()) for each in ends)
        if first and last and (first.month or last.month):
            return _completed(item, first, last)
    raise ValueError(f"`{item}` is not a date or a range of dates; {_DATES_HELP}")


def _readings(item: str) -> list[list[str]]:
    """The ways to see a first and a last day in the text."""
    if found := re.fullmatch(rf"({_ISO})[-/]({_ISO})", item):
        return [[found[1], found[5]]]
    ranges = (re.split(_UNTIL, item), item.split("-"))
    return [[item, item], *(ends for ends in ranges if len(ends) == 2)]


def _written_day(text: str) -> _Day | None:
    if found := re.fullmatch(_ISO, text):
        written = _Day(*map(int, found.groups()))
        return written if all(written) else None
    if found := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)(?:\2 ?(\d{4})?)?", text):
        day, month = _day_and_month(text, int(found[1]), found[2], int(found[3]))
        return _Day(int(found[4] or 0), month, day) if day and month else None
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\b(of|the)\b", " ", text)
    parts: dict[str, int] = {}
    for word in re.findall(r"[0-9]+|[^-/.\s0-9]+", words):
        if word.isdecimal():
            part = {1: "day", 2: "day", 4: "year"}.get(len(word))
            number = int(word) if part else 0
        else:
            part, number = "month", _number_of(word, _MONTHS, 3)
        if not (part and number) or part in parts:
            return None
        parts[part] = number
    is_enough = "month" in parts or "day" in parts
    return _Day(*(parts.get(part, 0) for part in _Day._fields)) if is_enough else None


def _day_and_month(text: str, one: int, separator: str, other: int) -> tuple[int, int]:
    """Those who write dots put the day first. Otherwise only the numbers can tell."""
    if separator == "." or one > 12 or one == other:
        return one, other
    if other > 12:
        return other, one
    raise ValueError(
        f"`{text}` may have the day or the month first; name the month, as in `25 Dec`"
    )


def _end_of_month(first: date) -> date:
    beyond = first + timedelta(days=31)
    return beyond - timedelta(days=beyond.day)


def _completed(item: str, first: _Day, last: _Day) -> Span:
    """Each end takes from the other what it lacks, as in `24-26 Dec 2025`."""
    begins = first.month or last.month, first.day or 1
    ends = last.month or first.month, last.day or 31
    turns_year = ends < begins and bool(first.month and last.month)
    first_year = first.year or (last.year and last.year - turns_year)
    last_year = last.year or (first.year and first.year + turns_year)
    try:
        start = date(first_year or _LEAP_YEAR, *begins)
        stop = date(last_year or _LEAP_YEAR, ends[0], last.day or 1)
        stop = stop if last.day else _end_of_month(stop)
    except (ValueError, OverflowError):
        raise ValueError(f"`{item}` is no day of the calendar; {_DATES_HELP}") from None
    if stop < start and (first_year or not turns_year):
        raise ValueError(f"`{item}` ends before it begins; put the earlier day first")
    return Span(start, stop, not first_year)
