"""Which day and time of day each row of an EPW file stands for."""

import math
import re
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ...support.tables import CsvRow, error_at

Period = tuple[date, ...]
"""Days that follow one another. Their year tells only whether it is a leap year."""

_FEWEST_FIELDS, _MOST_FIELDS = 32, 35
_LEAP_YEAR, _DAY = 2020, timedelta(days=1)


class Layout(NamedTuple):
    """A file's records. One that is left out is a row without cells."""

    periods: tuple[Period, ...]
    per_hour: int
    records: list[CsvRow]


def lay_out(path: Path, header: CsvRow, rows: list[CsvRow]) -> Layout:
    """Place the rows below `header`, which is the line DATA PERIODS."""
    per_hour = number(path, header, 2, "the count of records an hour")
    if not per_hour.is_integer() or per_hour < 1 or 60 % per_hour:
        problem = f"{per_hour:g} records an hour do not divide it into whole minutes"
        raise error_at(path, header.line, problem)
    for row in rows:
        if len(row.cells) < _FEWEST_FIELDS or any(row.cells[_MOST_FIELDS:]):
            expected = f"{_FEWEST_FIELDS} to {_MOST_FIELDS}"
            problem = f"this row has {len(row.cells)} fields instead of {expected}"
            raise error_at(path, row.line, problem)
    days = _days(path, rows)
    periods = _periods(path, header, days)
    records = [
        record
        for each in days.values()
        for record in _records(path, each, int(per_hour))
    ]
    if len(records) >= 2 * len(rows) and per_hour > 1:
        problem = f"the rows below are too few for {per_hour:g} records an hour"
        raise error_at(path, header.line, problem)
    return Layout(periods, int(per_hour), records)


def number(path: Path, row: CsvRow, position: int, name: str) -> float:
    text = row.cells[position] if position < len(row.cells) else ""
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise error_at(path, row.line, f"{name} is `{text}`, which is not a number")


def name_of(day: date) -> str:
    return f"{day.day} {day:%B}"


def _days(path: Path, rows: list[CsvRow]) -> dict[date, list[CsvRow]]:
    """The rows of each day. A typical year mixes years, so those say nothing."""
    alike = [list(each) for _, each in groupby(rows, lambda row: row.cells[1:3])]
    groups = [(_day(path, each[0]), each) for each in alike]
    first, leap_day = groups[0][0], date(_LEAP_YEAR, 2, 29)
    is_leap = any(day == leap_day for day, _ in groups)
    year = _LEAP_YEAR - (first > leap_day) if is_leap else _LEAP_YEAR + 1
    days: dict[date, list[CsvRow]] = {}
    for stated, each in groups:
        day = stated.replace(year=year + (stated < first))
        if days and day <= (last := next(reversed(days))):
            problem = f"{name_of(day)} follows {name_of(last)}"
            rule = "a file holds at most one year, in order"
            raise error_at(path, each[0].line, f"{problem}, but {rule}")
        days[day] = each
    return days


def _day(path: Path, row: CsvRow) -> date:
    month, day = number(path, row, 1, "month"), number(path, row, 2, "day")
    try:
        return date(_LEAP_YEAR, int(month), int(day))
    except (ValueError, OverflowError):
        problem = f"month {month:g}, day {day:g} is not a date"
        raise error_at(path, row.line, problem) from None


def _periods(
    path: Path, header: CsvRow, days: dict[date, list[CsvRow]]
) -> tuple[Period, ...]:
    """The rows give the days, since spreadsheets garble the dates in the header."""
    runs = groupby(enumerate(days), lambda each: each[1] - each[0] * _DAY)
    periods = tuple(tuple(day for _, day in run) for _, run in runs)
    if len(periods) > max(1, number(path, header, 1, "the count of periods")):
        problem = f"the rows skip {name_of(periods[0][-1] + _DAY)}"
        raise error_at(path, days[periods[1][0]][0].line, problem)
    last, stated = periods[-1][-1], ",".join(header.cells).rstrip(", ")
    end = re.search(r", *(\d\d?)/ *(\d\d?)(/\d{4})?$", stated)
    if end and len(days) < 365 and (int(end[1]), int(end[2])) != (last.month, last.day):
        problem = f"the file ends on {name_of(last)}, but DATA PERIODS says "
        raise error_at(path, days[last][-1].line, f"{problem}{end[1]}/{end[2]}")
    return periods


def _records(path: Path, rows: list[CsvRow], per_hour: int) -> list[CsvRow]:
    """All records of one day."""
    records: list[CsvRow] = []
    for hour, group in groupby(rows, lambda row: number(path, row, 3, "hour")):
        within = list(group)
        if hour not in range(1, 25):
            raise error_at(path, within[0].line, f"hour is {hour:g}, outside 1 to 24")
        if len(within) > per_hour:
            problem = f"hour {hour:g} has more rows than the {per_hour} of DATA PERIODS"
            raise error_at(path, within[per_hour].line, problem)
        for part, row in enumerate(within):
            # Producers fill in the minutes in several ways, so the order counts first.
            if len(within) < per_hour:
                minute = number(path, row, 4, "minute")
                part = (round(minute * per_hour / 60) - 1) % per_hour
            left_out = (int(hour) - 1) * per_hour + part - len(records)
            if left_out < 0:
                raise error_at(path, row.line, "this row is earlier than the one above")
            records += [CsvRow(row.line, ())] * left_out + [row]
    return records + [CsvRow(rows[-1].line, ())] * (24 * per_hour - len(records))
