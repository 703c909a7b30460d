"""The times and values that a CSV file states."""

import logging
import re
from dataclasses import dataclass
from datetime import tzinfo
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ...support.tables import CsvCell, parse_table
from .columns import Data, find_data
from .dates import Times, Yearless, kind_of, read_formatted, read_stamps
from .numbers import read_numbers, unit_in
from .zones import UNIX_EPOCH, ZONE_LABEL, zone_in, zone_named

_log = logging.getLogger("psigene")

_NO_VALUE = {
    *("", "-", "--", "---", "?", "n/a", "#n/a", "na", "n/e", "nan"),
    *("null", "none", "unavailable", "unknown"),
}
_CODES = (-999.0, -999.9, -9999.0)  # Weather services write these for a missing value.


class Notation(NamedTuple):
    """What a file may leave in doubt. The fields are roles of the TimeSeries pattern."""

    time_column: str | None
    time_format: str | None
    time_zone: str | None
    date_order: str | None
    decimal: str | None
    missing: str | None


@dataclass(frozen=True, eq=False)
class Samples:
    """The rows of data in a file. A file that starts with its newest is turned round."""

    path: Path
    heading: str  # of the times
    lines: list[int]
    times: Times
    zone: tzinfo | None  # of the times that state none themselves
    values: list[float | None]


@lru_cache(maxsize=256)
def read_samples(
    path: Path, content: bytes, column: str, notation: Notation
) -> Samples:
    """Raises ValueError with the line. Says how many rows have no value."""
    table = parse_table(path, content, column)
    data = find_data(table, column, notation.time_column)
    values, times = _values(data, notation), _times(data, notation)
    if data.has_ends:
        times = times._replace(are_ranges=True)
    if not any(value is not None for value in values):
        raise table.error(table.header.line, f"`{column}` has no values")
    if skipped := values.count(None):
        _log.warning("%s: skipped %d rows without a `%s`", path, skipped, column)
    lines = [cell.line for cell in data.times]
    zone = _zone(data, times, notation.time_zone)
    if _is_typical_year(times):
        days = [Yearless(2000, day.month, day.day) for day in times.days]
        times = times._replace(days=days)
    if _is_newest_first(data, times):
        lines, values, times = lines[::-1], values[::-1], times.backwards()
    return Samples(path, data.heading, lines, times, zone, values)


def wall_seconds(times: Times) -> list[float]:
    """Seconds since 1970, whatever the zone. Without days, they stay as they are."""
    if not times.days:
        return times.seconds
    midnights = {day: (day - UNIX_EPOCH).total_seconds() for day in set(times.days)}
    pairs = zip(times.days, times.seconds, strict=True)
    return [midnights[day] + seconds for day, seconds in pairs]


def _times(data: Data, notation: Notation) -> Times:
    table, heading, cells = data.table, data.heading, data.times
    if notation.time_format:
        return read_formatted(table, cells, notation.time_format)
    # A number of seconds may look like a compact date, but not in row after row.
    is_number = cells[0].text.isdecimal() and (
        unit_in(heading) in ("s", "ms")
        or (len(cells[0].text) == 10 and not all(kind_of(c.text) for c in cells[:3]))
    )
    if is_number or not kind_of(cells[0].text):
        return read_numbers(table, heading, cells, notation.decimal)
    is_zone_set = bool(notation.time_zone)
    return read_stamps(table, cells, notation.date_order, is_zone_set=is_zone_set)


def _values(data: Data, notation: Notation) -> list[float | None]:
    blanks = {cell.text for cell in data.values if cell.text.lower() in _NO_VALUE}
    if notation.missing:
        code = re.compile(rf"{re.escape(notation.missing)}([.,]0+)?")
        blanks |= {cell.text for cell in data.values if code.fullmatch(cell.text)}
    cells = [cell for cell in data.values if cell.text not in blanks]
    # Dashboards write the unit behind each number.
    if cells and (unit := re.search(r"(?<=\d)(\s+[^\d\s]|\s*[%°])\S*$", cells[0].text)):
        cells = [CsvCell(line, text.removesuffix(unit[0])) for line, text in cells]
    numbers = data.table.numbers(cells, notation.decimal)
    if notation.missing is None:
        _refuse_codes(data, cells, numbers)
    remaining = iter(numbers)
    return [None if cell.text in blanks else next(remaining) for cell in data.values]


def _refuse_codes(data: Data, cells: list[CsvCell], numbers: list[float]) -> None:
    lowest = min(numbers, default=0.0)
    if lowest in _CODES and all(n == lowest or n > lowest / 2 for n in numbers):
        line, text = cells[numbers.index(lowest)]
        fix = f'set `missing = "{text}"` if it does, or else `missing = ""`'
        raise data.table.error(line, f"`{text}` may mark a missing value; {fix}")


def _zone(data: Data, times: Times, name: str | None) -> tzinfo | None:
    if name:
        return zone_named(name)
    if not times.by_clock or (times.zones and all(times.zones)):
        return None
    try:
        zone = zone_in(f"{data.heading} {_stated_above(data)}", set(times.days))
    except ValueError as error:
        fix = 'set `timeZone`, to a name such as "Europe/Berlin" or to "UTC+1"'
        raise data.table.error(data.table.header.line, f"{error}; {fix}") from None
    if zone is None and any(times.zones):
        line, text = data.times[times.zones.index(None)]
        raise data.table.error(line, f"`{text}`: give all dates a UTC offset, or none")
    return zone


def _stated_above(data: Data) -> str:
    """What stands after or below `time zone` in the rows above the header."""
    rows = [row.cells for row in data.table.titles]
    for cells, below in pairwise([*rows, ()]):
        for at, cell in enumerate(cells):
            if re.search(ZONE_LABEL, cell):
                return " ".join([*cells[at : at + 2], *below[at : at + 1]])
    return ""


def _is_newest_first(data: Data, times: Times) -> bool:
    """Raises ValueError if the order is broken because there are several series."""
    walls = wall_seconds(times)
    falls = [i for i in range(1, len(walls)) if walls[i] < walls[i - 1]]
    if not falls:
        return False
    rises = [i for i in range(1, len(walls)) if walls[i] > walls[i - 1]]
    _require_one_series(data, min(falls, rises, key=len))
    return len(falls) > len(rises) + 1  # One fall may be midnight, or New Year.


def _require_one_series(data: Data, breaks: list[int]) -> None:
    """Sorting must not mix sensors that an export lists one after another."""
    for index in data.others if breaks else ():
        labels = [row.cells[index] for row in data.table.rows]
        changes = [i for i, (a, b) in enumerate(pairwise(labels), 1) if a != b]
        is_text = all(re.search(r"[^\W\deE]", label) for label in set(labels))
        if changes and is_text and set(changes) <= set(breaks):
            at = changes[0]
            problem = f"`{labels[at]}` starts another series than `{labels[at - 1]}`"
            raise data.table.error(
                data.times[at].line, f"{problem}; keep one to a file"
            )


def _is_typical_year(times: Times) -> bool:
    """Such a file takes each month from another year."""
    days = list(dict.fromkeys(times.days))
    in_year = [(day.month, day.day) for day in days]
    is_whole = len(days) >= 365 and in_year == sorted(set(in_year))
    return is_whole and days[0].month == 1 and len({day.year for day in days}) > 1
