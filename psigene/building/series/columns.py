"""Which columns of a table give the times, and which of its rows are data."""

import re
from dataclasses import replace
from typing import NamedTuple

from ...support.tables import CsvCell, CsvRow, CsvTable
from .dates import kind_of
from .numbers import unit_in
from .zones import ZONE_LABEL

_TIME_HEADINGS = ("time", "timestamp", "datetime", "date", "_time")
_PART_HEADINGS = {
    "year": ("year", "yr", "yyyy", "jahr"),
    "month": ("month", "mo", "mon", "monat"),
    "day": ("day", "dy", "dd", "tag"),
    "hour": ("hour", "hr", "hh", "stunde", "hour ending"),
    "minute": ("minute", "min", "mi", "mn"),
    "second": ("second", "sec", "ss"),
}
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"

Parts = dict[str, int]
"""Positions of columns, by the part of a time that they hold: `date`, `time`, `hour`."""


class Data(NamedTuple):
    """A table without its notes. The `heading` of the times includes their unit."""

    table: CsvTable
    heading: str
    times: list[CsvCell]
    values: list[CsvCell]
    others: list[int]  # the positions of the remaining columns
    has_ends: bool  # whether one of those gives the end of each row's range


def find_data(table: CsvTable, column: str, time_column: str | None) -> Data:
    """Raises ValueError if the column is missing, or if the times are in doubt."""
    value = table.index(column)
    sample = next((row for row in table.rows if _is_sample(row, value)), table.rows[0])
    parts = _named(table, time_column) if time_column else _found(table, sample, value)
    if value in parts.values() and not time_column:
        problem = f"`{column}` would be its own time; name another as `timeColumn`"
        raise table.error(table.header.line, problem)
    first, last = _span(table.rows, sample, min(parts.values()), value)
    units = [row for row in table.rows[:first] if not _is_number(row.cells[value])]
    above = (table.header, *units)
    heading = " ".join(row.cells[index] for row in above for index in parts.values())
    table = replace(table, rows=table.rows[first : last + 1]).checked()
    others = set(range(len(table.header.cells))) - {value, *parts.values()}
    times = _completed(table, _joined(table, parts), sorted(others))
    has_ends = any(_holds_ends(table, index) for index in others)
    values = table.column(value)
    return Data(table, heading.strip(), times, values, sorted(others), has_ends)


def _holds_ends(table: CsvTable, index: int) -> bool:
    is_named = re.search(r"(?i)(\b|_)(ende?|to|bis)(\b|_)", table.header.cells[index])
    return bool(is_named and kind_of(table.rows[0].cells[index]))


def _completed(
    table: CsvTable, times: list[CsvCell], others: list[int]
) -> list[CsvCell]:
    """Times with the AM or PM, and the zone, that stand in columns of their own."""
    first, kind = table.rows[0].cells, kind_of(times[0].text)
    halves = [i for i in others if first[i].upper() in ("AM", "PM")]
    zones = [i for i in others if re.fullmatch(ZONE_LABEL, table.header.cells[i])]
    # A time that ends in a digit of its clock has neither yet.
    if kind and re.search(r"(^|[ T])\d\d?(:\d\d)+$", times[0].text):
        for index in halves + zones * (kind == "stamp"):
            pairs = zip(times, table.column(index), strict=True)
            times = [
                CsvCell(t.line, f"{t.text} {more.text}".strip()) for t, more in pairs
            ]
    return times


def _is_sample(row: CsvRow, value: int) -> bool:
    """Whether a row has a number for a value, and a digit elsewhere for a time."""
    return _is_number(row.cells[value]) and (
        sum(bool(re.search(r"\d", cell)) for cell in row.cells) > 1
    )


def _is_number(text: str) -> bool:
    return bool(re.match(r"[-+\u2212]?[.,]?\d", text))


def _named(table: CsvTable, time_column: str) -> Parts:
    names = [time_column] if table.has(time_column) else time_column.split("+")
    return {str(place): table.index(name) for place, name in enumerate(names)}


def _found(table: CsvTable, sample: CsvRow, value: int) -> Parts:
    """A heading decides if it can, and otherwise the look of the cells."""
    headings = table.header.cells
    kinds = {i: kind_of(sample.cells[i]) for i in range(len(headings)) if i != value}
    if table.has("date") and table.has("time"):
        date, time = table.index("date"), table.index("time")
        is_whole = kinds.get(time) == "stamp"
        return {"date": time} if is_whole else {"date": date, "time": time}
    known = [table.index(name) for name in _TIME_HEADINGS if table.has(name)]
    first = next(i for i, cell in enumerate(headings) if cell or sample.cells[i])
    main = known[0] if known else first
    parts = _numbered(table, [index for index, kind in kinds.items() if not kind])
    is_named = known or headings[main] == "t" or unit_in(headings[main])
    if is_named and not kinds.get(main) and main not in parts.values():
        return {"time": main}
    return _dated(table, kinds, parts, main) or {"time": main}


def _numbered(table: CsvTable, places: list[int]) -> Parts:
    """The columns among these that are headed as a year, a month and so on."""
    names = {
        re.split(r"[(\[]", table.header.cells[i])[0].strip("# ").lower(): i
        for i in places
    }
    return {
        part: names[name]
        for part, spellings in _PART_HEADINGS.items()
        for name in spellings
        if name in names
    }


def _dated(
    table: CsvTable, kinds: dict[int, str | None], parts: Parts, main: int
) -> Parts:
    """The columns that make up a date and its time of day, if any do."""
    dates = [index for index, kind in kinds.items() if kind in ("stamp", "day")]
    clocks = [index for index, kind in kinds.items() if kind == "clock"]
    if dates:
        found = {"date": _choose(table, dates, main)}
        if kinds[found["date"]] == "stamp":
            return found
        clocks = clocks if _belong_to(table, found["date"], clocks) else []
    elif "month" in parts and "day" in parts:
        found = {p: parts[p] for p in ("year", "month", "day") if p in parts}
    else:
        return {}
    if clocks:
        return found | {"time": _choose(table, clocks, main)}
    by_hour = {p: parts[p] for p in ("hour", "minute", "second") if p in parts}
    return found | by_hour if "hour" in by_hour else found


def _belong_to(table: CsvTable, date: int, clocks: list[int]) -> bool:
    """A daily row may hold a clock time that is not its own, such as the sunrise."""
    headings = " ".join(table.header.cells[index] for index in clocks).lower()
    days = [row.cells[date] for row in table.rows if row.cells[date]]
    is_named = re.search("time|zeit|start|from|von", headings)
    return bool(is_named) or len(set(days)) < len(days)


def _choose(table: CsvTable, candidates: list[int], main: int) -> int:
    headings = table.header.cells
    starts = r"(?i)start|begin|\bfrom\b|\bvon\b"
    chosen = [i for i in candidates if re.search(starts, headings[i])] or candidates
    if main in candidates:
        return main
    if len(chosen) > 1:
        names = " and ".join(f"`{headings[index]}`" for index in chosen)
        raise table.error(table.header.line, f"{names} hold times; set `timeColumn`")
    return chosen[0]


def _span(
    rows: tuple[CsvRow, ...], sample: CsvRow, time: int, value: int
) -> tuple[int, int]:
    """The first and the last row of data. Units, notes and totals lie outside them."""

    def shape(row: CsvRow) -> str:
        return re.sub(r"[^\W\d]+", "a", re.sub(r"[-+]?\d+", "0", row.cells[time]))

    def is_data(row: CsvRow) -> bool:
        if shape(row) == shape(sample):
            return True
        # A time in another form, or with a typing error, must not pass for a note.
        is_similar = "0" in shape(row) and shape(row)[0] == shape(sample)[:1]
        return _is_sample(row, value) and bool(is_similar or kind_of(row.cells[time]))

    places = range(len(rows))
    first = next(i for i in places if is_data(rows[i]))
    return first, next(i for i in reversed(places) if is_data(rows[i]))


def _joined(table: CsvTable, parts: Parts) -> list[CsvCell]:
    """One cell for each row, with all parts of its time."""
    columns = [table.column(index) for index in parts.values()]
    if len(columns) == 1:
        return columns[0]
    return [
        CsvCell(
            cells[0].line, _text(dict(zip(parts, [c.text for c in cells], strict=True)))
        )
        for cells in zip(*columns, strict=True)
    ]


def _text(parts: dict[str, str]) -> str:
    if "month" in parts:
        # With its name, the month cannot be taken for the day.
        month = parts.pop("month")
        if month.isdecimal() and 1 <= int(month) <= 12:
            month = _MONTHS.split()[int(month) - 1]
        date = f"{parts.pop('day')} {month} {parts.pop('year', '')}".strip()
        parts = {"date": date} | parts
    if "hour" in parts:
        clock = [parts.pop(part, "0").zfill(2) for part in ("hour", "minute", "second")]
        parts["time"] = ":".join(clock)
    return " ".join(parts.values()).strip()
