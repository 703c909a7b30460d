"""Dates and times of day, as meters, loggers and spreadsheets write them."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

from ...support.tables import CsvCell, CsvTable
from .zones import zone_named

T = TypeVar("T")
DAY = 86400.0

# These are formats of `strptime`, with a space for any separator.
_ORDERED = {
    "DMY": ("%d %m %Y", "%d %m %y", "%d %m"),
    "MDY": ("%m %d %Y", "%m %d %y", "%m %d"),
    "YMD": ("%y %m %d",),
}
_IN_ANY_ORDER = (
    *("%Y %m %d", "%Y %m", "%m %Y"),
    *("%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%d %b", "%b %d", "%b %Y"),
)
_CLOCK = re.compile(
    r"(?<!\d)(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?:\s*([AaPp])\.?[Mm]\b\.?)?"
)
_COMPACT = re.compile(
    r"((?:19|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
    r"(?:[T:_ ]?([01]\d|2[0-4])(?::?([0-5]\d):?([0-5]\d)?)?(Z|[-+]\d{4})?)?"
)
_UNTIL = r"\s+(?:-|to|bis)\s+|\s*\u2013\s*"  # what stands between a range's two ends


class Yearless(datetime):
    """A day of any year. It is kept in the leap year 2000."""

    def __str__(self) -> str:
        return f"{self.day} {self:%B}"


class Times(NamedTuple):
    """A column of times. Without `days`, they count from midnight or from the start."""

    seconds: list[float]
    days: Sequence[datetime] = ()
    zones: Sequence[tzinfo | None] = ()
    by_clock: bool = True
    are_ranges: bool = False

    def backwards(self) -> "Times":
        return self._replace(
            seconds=self.seconds[::-1], days=self.days[::-1], zones=self.zones[::-1]
        )


def kind_of(text: str) -> str | None:
    """Whether a cell looks like a `day`, a `clock` or both, which is a `stamp`."""
    day, clock, _ = _parts(text)
    if not day:
        return "clock" if clock else None
    if re.fullmatch(r"[-+]?\d*[.,]?\d+", day) and not clock:
        return None
    for order in _ORDERED:
        with suppress(ValueError):
            _day(order, day)
            return "stamp" if clock else "day"
    return None


def read_stamps(
    table: CsvTable, cells: list[CsvCell], order: str | None, *, is_zone_set: bool
) -> Times:
    """Cells in the one order of day, month and year that fits them all."""

    def read(
        parts: Sequence[str], kind: str, ways: Mapping[str, Callable[[str], T]]
    ) -> list[T]:
        return table.interpret(zip(lines, parts, strict=True), kind, ways)

    lines = [cell.line for cell in cells]
    days, clocks, rests = zip(*(_parts(cell.text) for cell in cells), strict=True)
    for cell, day, clock in zip(cells, days, clocks, strict=True):
        if bool(day) != bool(days[0]) or not (day or clock):
            shown = f"`{cell.text}`" if cell.text else "an empty cell"
            raise table.error(cell.line, f"{shown} is not a time like those above it")
    are_ranges = _are_ranges(table, cells[0], clocks, rests)
    dates = []
    if days[0]:
        # Those who write 01.02.2024 put the day first.
        usual = ["DMY"] if re.match(r"\D*\d\d?\.", days[0]) else _ORDERED
        orders = [order.upper()] if order else usual
        ways = {f"dateOrder = {each}": partial(_day, each) for each in orders}
        dates = read(days, "a date", ways)
    if not any(clocks) and _could_be_months(dates):
        problem = f"`{days[0]}` may be a day or a month and its year; set `timeFormat`"
        raise table.error(lines[0], problem)
    zone = partial(_zone, are_ranges=are_ranges, is_zone_set=is_zone_set)
    return Times(
        read(clocks, "a time of day", {"": _time_of_day if dates else _clock}),
        dates,
        read(rests, "a known time zone; set `timeZone` or `timeFormat`", {"": zone}),
        are_ranges=are_ranges,
    )


def read_formatted(table: CsvTable, cells: list[CsvCell], format: str) -> Times:
    """Cells in a format of `strptime`. Of a range, only the start must fit it."""
    are_ranges = bool(
        re.search(_UNTIL, cells[0].text) and not re.search(_UNTIL, format)
    )

    def parse(text: str) -> datetime:
        return _strptime(re.split(_UNTIL, text)[0] if are_ranges else text, format)

    moments = table.interpret(cells, f"a time in the format `{format}`", {"": parse})
    days = [each.replace(hour=0, minute=0, second=0, microsecond=0) for each in moments]
    has_days = re.search("%[YyGcxdjmbB]", format)
    return Times(
        [(each - day).total_seconds() for each, day in zip(moments, days, strict=True)],
        [day.replace(tzinfo=None) for day in days] if has_days else (),
        [each.tzinfo for each in moments],
        are_ranges=are_ranges,
    )


def _parts(text: str) -> tuple[str, str, str]:
    """The day, the time of day, and what follows: a zone, or the end of a range."""
    if found := _COMPACT.fullmatch(text):
        year, month, day, hour, minute, second, zone = found.groups("")
        clock = f"{hour}:{minute or '00'}:{second or '00'}" if hour else ""
        return f"{year}-{month}-{day}", clock, zone
    if found := _CLOCK.search(text):
        day = text[: found.start()].rstrip(" ,_-").removesuffix("T")
        return day, found[0], text[found.end() :]
    day, *end = re.split(_UNTIL, text, maxsplit=1)
    return day, "", " - " if end else ""


def _day(order: str, text: str) -> datetime:
    words = re.split(r"[-./,\s]+", text.strip(". "))
    words = [word[:3] if word.isalpha() else word for word in words]
    if words[0].lower() in ("mon", "tue", "wed", "thu", "fri", "sat", "sun"):
        del words[0]
    for format in _IN_ANY_ORDER + _ORDERED[order]:
        if format.count("%") == len(words):
            with suppress(ValueError):
                return _strptime(" ".join(words), format)
    raise ValueError(text)


def _strptime(text: str, format: str) -> datetime:
    if re.search("%[YyGcx]", format):
        return datetime.strptime(text, format)
    return Yearless.strptime(f"{text} 2000", f"{format} %Y")


def _could_be_months(days: list[datetime]) -> bool:
    """A spreadsheet writes January 2024 as Jan-24."""
    if not days or not isinstance(days[0], Yearless):
        return False
    steps = pairwise(dict.fromkeys(days))
    return (
        days[0].day != 1
        and all(
            later.day == earlier.day + (later.month == 1) for earlier, later in steps
        )
        and len({day.month for day in days}) > 1
    )


def _clock(text: str) -> float:
    """`6:30`, `36:00:15` or `1:30 PM` in seconds."""
    if not (found := _CLOCK.fullmatch(text)) or (found[4] and int(found[1]) > 12):
        raise ValueError(text)
    hour, minute, second, half = found.groups("")
    hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
    return hours * 3600 + int(minute) * 60 + float(second.replace(",", ".") or 0)


def _time_of_day(text: str) -> float:
    if (seconds := _clock(text or "0:00")) > DAY:
        raise ValueError(text)
    return seconds


def _are_ranges(
    table: CsvTable, first: CsvCell, clocks: Sequence[str], rests: Sequence[str]
) -> bool:
    """The end of 01:00-02:00 looks like a UTC offset, but it moves on with each row."""
    if re.search(rf"{_UNTIL}|/\d", rests[0]):
        return True
    is_alike = rests[0].startswith("-") and rests[0].count(":") == clocks[0].count(":")
    if not is_alike or re.search(r"\dT\d", first.text):
        return False
    pairs = {
        (_clock(clock), _clock(rest[1:]))
        for clock, rest in set(zip(clocks, rests, strict=True))
        if _CLOCK.fullmatch(rest[1:])
    }
    ends = {end for _, end in pairs}
    least = min(ends, default=DAY)
    if (
        least > DAY / 2
        or ends - {least, least + 3600}
        or kind_of(first.text) == "clock"
    ):
        return True
    if len(pairs) == 1:
        fix = "put spaces around the dash, or set a `timeFormat` that ends in %z"
        problem = f"`{first.text}` may be a range or have a UTC offset"
        raise table.error(first.line, f"{problem}; {fix}")
    return len({(end - start) % DAY for start, end in pairs}) == 1


def _zone(rest: str, *, are_ranges: bool, is_zone_set: bool) -> tzinfo | None:
    if are_ranges and rest:
        own, end = re.split(rf"{_UNTIL}|/(?=\d)|^-", rest, maxsplit=1)
        rest = own or _parts(end)[2]
    name = rest.strip(" ()[]")
    try:
        return zone_named(name) if name else None
    except ValueError:
        if is_zone_set and re.fullmatch("[A-Z]{2,4}T", name):
            return None
        raise
