"""EnergyPlus weather (EPW) files."""

import csv
import math
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ...support.extras import require
from ...support.tables import CsvRow, decode, error_at

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Hourly: TypeAlias = "NDArray[np.float64]"


class Field(NamedTuple):
    """A column, as the data dictionary in EnergyPlus's Auxiliary Programs gives it."""

    position: int
    # This value, and anything above it, marks a missing measurement.
    missing: float
    low: float = 0.0
    high: float = math.inf


FIELDS = {
    "dry_bulb": Field(6, 99.9, -70, 70),
    "dew_point": Field(7, 99.9, -70, 70),
    "relative_humidity": Field(8, 999, 0, 110),
    "pressure": Field(9, 999999, 31000, 120000),
    "horizontal_infrared": Field(12, 9999),
    "global_horizontal": Field(13, 9999),
    "direct_normal": Field(14, 9999),
    "diffuse_horizontal": Field(15, 9999),
    "wind_direction": Field(20, 999, 0, 360),
    "wind_speed": Field(21, 999, 0, 40),
    "total_sky_cover": Field(22, 99, 0, 10),
    "opaque_sky_cover": Field(23, 99, 0, 10),
}
_FEWEST_FIELDS, _MOST_FIELDS = 32, 35
# This is the index of the first hour of 29 February.
_LEAP_DAY = 59 * 24


class Location(NamedTuple):
    """Where the weather was measured, as the file's first line gives it."""

    city: str
    region: str
    country: str
    latitude: float  # degrees north
    longitude: float  # degrees east
    utc_offset: float  # hours, in standard time
    elevation: float  # m


@dataclass(frozen=True, eq=False, repr=False)
class Epw:
    """A year of weather. Index 0 is the hour that ends at 01:00 on 1 January."""

    path: Path
    location: Location
    lines: tuple[int, ...]
    dry_bulb: Hourly
    dew_point: Hourly
    relative_humidity: Hourly
    pressure: Hourly
    horizontal_infrared: Hourly
    global_horizontal: Hourly
    direct_normal: Hourly
    diffuse_horizontal: Hourly
    wind_direction: Hourly
    wind_speed: Hourly
    total_sky_cover: Hourly
    opaque_sky_cover: Hourly

    def __repr__(self) -> str:
        return f"<Epw of {len(self.lines)} hours in {self.location.city}>"

    def complete(self, name: str) -> Hourly:
        """A column to compute with: each of its values is there, and in range."""
        column: Hourly = getattr(self, name)
        _, _, low, high = FIELDS[name]
        for line, value in zip(self.lines, column.tolist(), strict=True):
            if math.isnan(value):
                problem = f"{name} is missing, but the simulation needs it"
                raise error_at(self.path, line, problem)
            if not low <= value <= high:
                problem = f"{name} is {value:g}, outside {low:g} to {high:g}"
                raise error_at(self.path, line, problem)
        return column


def read_epw(path: Path | str) -> Epw:
    """Read a year of hourly weather. Missing values are NaN; bad data is a ValueError."""
    return parse_epw(Path(path), Path(path).read_bytes())


def parse_epw(path: Path, content: bytes) -> Epw:
    """`read_epw`, for content that is already at hand."""
    numpy = require("numpy", "reading weather", extra="building")
    rows = [
        CsvRow(line, tuple(next(csv.reader([text], skipinitialspace=True))))
        for line, text in enumerate(map(decode, content.splitlines()), 1)
        if text.strip(", \t")
    ]
    location = _location(path, rows[0] if rows else CsvRow(1, ("",)))
    hours = _below_header(path, rows)
    _check_hours(path, hours)
    columns = {
        name: numpy.array([_measurement(path, row, name) for row in hours])
        for name in FIELDS
    }
    return Epw(path, location, tuple(row.line for row in hours), **columns)


def _location(path: Path, row: CsvRow) -> Location:
    if row.cells[0].strip().upper() != "LOCATION" or len(row.cells) < 10:
        problem = "an EPW file starts with LOCATION and 9 more fields, between commas"
        raise error_at(path, row.line, problem)
    limits = {"latitude": 90, "longitude": 180, "time zone": 14, "elevation": 9999.9}
    numbers = []
    for position, (name, limit) in enumerate(limits.items(), 6):
        numbers.append(number := _number(path, row, position, name))
        if abs(number) > limit:
            raise error_at(path, row.line, f"{name} is {number:g}, beyond ±{limit}")
    city, region, country = map(str.strip, row.cells[1:4])
    return Location(city, region, country, *numbers)


def _below_header(path: Path, rows: list[CsvRow]) -> list[CsvRow]:
    for index, row in enumerate(rows[:-1]):
        if row.cells[0].strip().upper() == "DATA PERIODS":
            return rows[index + 1 :]
    problem = "the file ends without a DATA PERIODS line and hours below it"
    raise error_at(path, rows[-1].line, problem)


def _check_hours(path: Path, rows: list[CsvRow]) -> None:
    """Years and minutes say nothing, and producers leave the leap-year flag empty."""
    stamps = [_stamp(path, row) for row in rows]
    leap = stamps[_LEAP_DAY : _LEAP_DAY + 1] == [(2, 29, 1)]
    new_year, count = date(2000 if leap else 2001, 1, 1), 8784 if leap else 8760
    for index, (row, stamp) in enumerate(zip(rows[:count], stamps, strict=False)):
        day = new_year + timedelta(days=index // 24)
        if stamp != (due := (day.month, day.day, index % 24 + 1)):
            words = "month {:g}, day {:g}, hour {:g}".format
            problem = f"expected {words(*due)}, but found {words(*stamp)}"
            raise error_at(path, row.line, problem)
    if len(rows) != count:
        problem = f"the file has {len(rows)} hours, but its year has {count}"
        raise error_at(path, rows[: count + 1][-1].line, problem)


def _stamp(path: Path, row: CsvRow) -> tuple[float, ...]:
    if len(row.cells) < _FEWEST_FIELDS or any(row.cells[_MOST_FIELDS:]):
        expected = f"{_FEWEST_FIELDS} to {_MOST_FIELDS}"
        problem = f"this row has {len(row.cells)} fields instead of {expected}"
        raise error_at(path, row.line, problem)
    names = enumerate(("month", "day", "hour"), 1)
    return tuple(_number(path, row, position, name) for position, name in names)


def _measurement(path: Path, row: CsvRow, name: str) -> float:
    field = FIELDS[name]
    if not row.cells[field.position].strip():
        return math.nan
    value = _number(path, row, field.position, name)
    return value if value < field.missing else math.nan


def _number(path: Path, row: CsvRow, position: int, name: str) -> float:
    text = row.cells[position]
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise error_at(path, row.line, f"{name} is `{text}`, which is not a number")
