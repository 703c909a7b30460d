"""A column of a CSV file as values over time."""

import re
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ...runtime import Timeline, describe, simulation_of
from ...support.durations import UNITS, parse_duration
from ...support.tables import CsvCell, CsvTable, parse_table
from .dates import CLOCK, DATE, clock_seconds, read_dates

UNREAD = Timeline((0.0,), (0.0,))  # what an input holds until its file is read

_TIME_HEADINGS = ("time", "timestamp", "datetime", "date")
_UNIT_WORDS = {
    "s": "s|secs?|seconds?",
    "ms": "ms|milliseconds?",
    "min": "mins?|minutes?",
    "h": "h|hrs?|hours?",
    "d": "d|days?",
}


class Series(NamedTuple):
    """How to read a file. The fields are the roles of the TimeSeries pattern."""

    time_column: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    interpolate: bool = True
    repeat: float = 0.0

    def load(
        self, obj: object, file: Path | str | None, column: str
    ) -> tuple[Timeline[float], float]:
        """The values, and the time among them at which `obj`'s simulation starts."""
        path = Path(file or "")
        if path == Path():
            raise ValueError(f"{describe(obj)} names no file to read `{column}` from")
        timeline, first = _read(self, path, path.read_bytes(), column)
        start = simulation_of(obj).start
        if first is None or start is None:
            return timeline, 0.0
        if first.tzinfo and not start.tzinfo:
            raise ValueError(f"{path} has UTC offsets, so the start needs one too")
        offset = (
            start - first.replace(tzinfo=first.tzinfo or start.tzinfo)
        ).total_seconds()
        # Loggers often stamp a row with the end of its interval.
        earliest = -timeline.until_next(0.0)
        if not self.repeat and not earliest <= offset <= timeline.times[-1]:
            span = f"{timeline.times[-1] / 86400:g} days from {first}"
            raise ValueError(f"{path} covers {span}, but the start is {start}")
        return timeline, offset


@lru_cache(maxsize=256)
def _read(
    series: Series, path: Path, content: bytes, column: str
) -> tuple[Timeline[float], datetime | None]:
    table = parse_table(path, content, column)
    values = table.numbers(table.column(column), series.decimal)
    heading, cells = _time_cells(table, series.time_column)
    if cells == table.column(column) and not series.time_column:
        problem = f"`{column}` would be its own time; name another as `timeColumn`"
        raise table.error(table.header.line, problem)
    first = None
    if DATE.fullmatch(cells[0].text):
        dates = read_dates(table, cells, series.date_order)
        first = dates[0]
        times = [(date - first).total_seconds() for date in dates]
    else:
        times = _elapsed(table, heading, cells, series.decimal)
    for (earlier, later), (line, text) in zip(pairwise(times), cells[1:], strict=True):
        if later <= earlier:
            raise table.error(line, f"`{text}` is not later than the time above it")
        if series.repeat and later - times[0] >= series.repeat:
            raise table.error(line, f"`{text}` is not within one `repeat` of the first")
    return (
        Timeline(tuple(times), tuple(values), series.repeat, series.interpolate),
        first,
    )


def _time_cells(table: CsvTable, heading: str | None) -> tuple[str, list[CsvCell]]:
    if not heading and table.has("date") and table.has("time"):
        pairs = zip(table.column("date"), table.column("time"), strict=True)
        return "date", [CsvCell(day.line, f"{day.text} {at.text}") for day, at in pairs]
    heading = heading or next(filter(table.has, _TIME_HEADINGS), None)
    if heading:
        return heading, table.column(heading)
    heading, index = next(
        (cell, i) for i, cell in enumerate(table.header.cells) if cell
    )
    if any(row.cells[0] for row in table.rows):
        heading, index = table.header.cells[0], 0
    return heading, table.column(index)


def _elapsed(
    table: CsvTable, heading: str, cells: list[CsvCell], decimal: str | None
) -> list[float]:
    """Seconds from clock times, durations, or numbers in the heading's unit."""
    line, sample = cells[0]
    if CLOCK.fullmatch(sample):
        return table.interpret(cells, "a time such as 6:30", {"": clock_seconds})
    if re.search(r"[^\W\deE]", sample):
        kind = "a duration such as `90 min`, or a date such as 2024-01-31 06:30"
        return table.interpret(cells, kind, {"": parse_duration})
    numbers = table.numbers(cells, decimal)
    words = re.findall(r"[a-z]+", heading.lower())
    for word in reversed(words):
        for unit, spellings in _UNIT_WORDS.items():
            if re.fullmatch(spellings, word):
                return [float(number * UNITS[unit]) for number in numbers]
    if words not in (["time"], ["t"]) or _could_be_dates(numbers):
        problem = f"`{sample}` under `{heading}` has no unit"
        fix = (
            "write dates, put one in the heading, as in `time (h)`, or set `timeColumn`"
        )
        raise table.error(line, f"{problem}; {fix}")
    return numbers


def _could_be_dates(numbers: list[float]) -> bool:
    """Unix times, or a spreadsheet's days since 1900, from 1970 to 2100."""
    first, step = numbers[0], (numbers[-1] - numbers[0]) / len(numbers)
    return first > 1e9 or (25569 <= first <= 73051 and step < 7)
