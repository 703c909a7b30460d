"""Dates and times of day, as spreadsheets write them."""

import re
from datetime import datetime, timedelta
from functools import partial

from ...support.tables import CsvCell, CsvTable

ORDERS = ("DMY", "MDY", "YMD")
DATE = re.compile(r"(\d{1,4})([-./])(\d\d?)\2(\d{1,4})(?:[\sT,]+(.+))?")
CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?\s*(?:([AaPp])[Mm])?")


def read_dates(
    table: CsvTable, cells: list[CsvCell], order: str | None
) -> list[datetime]:
    """Cells as dates, in the one order of day, month and year that fits them all."""
    if order and order.upper() not in ORDERS:
        raise ValueError(f"`dateOrder` is one of {', '.join(ORDERS)}, not {order!r}")
    orders = [order.upper()] if order else ["DMY"] if _is_dotted(cells) else ORDERS
    readers = {f"dateOrder = {each}": partial(_date, each) for each in orders}
    dates = table.interpret(cells, "a date", readers)
    for (line, text), date in zip(cells, dates, strict=True):
        if bool(date.tzinfo) != bool(dates[0].tzinfo):
            raise table.error(line, f"`{text}`: give all dates a UTC offset, or none")
    return dates


def clock_seconds(text: str) -> float:
    """`6:30`, `36:00:15` or `1:30 PM` in seconds."""
    if not (match := CLOCK.fullmatch(text)) or (match[4] and int(match[1]) > 12):
        raise ValueError(text)
    hour, minute, second, half = match.groups("")
    hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
    return hours * 3600 + int(minute) * 60 + float(second.replace(",", ".") or 0)


def _is_dotted(cells: list[CsvCell]) -> bool:
    """Those who write 01.02.2024 put the day first."""
    return bool(re.match(r"\d\d?\.", cells[0].text))


def _date(order: str, text: str) -> datetime:
    if not (match := DATE.fullmatch(text)):
        raise ValueError(text)
    parts = dict(zip(order, match.group(1, 3, 4), strict=True))
    if len(parts["Y"]) not in (2, 4):
        raise ValueError(text)
    year = "%Y" if len(parts["Y"]) == 4 else "%y"
    day = datetime.strptime("{Y} {M} {D}".format_map(parts), f"{year} %m %d")
    clock = match[5] or "0:00"
    if CLOCK.fullmatch(clock) and (seconds := clock_seconds(clock)) <= 86400:
        return day + timedelta(seconds=seconds)
    return datetime.fromisoformat(f"{day.date()}T{clock}")
