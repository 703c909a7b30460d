"""EnergyPlus weather (EPW) files."""

import csv
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ...support.collector import collector_paused
from ...support.extras import require
from ...support.tables import CsvRow, decode, error_at
from .rows import Period, lay_out, number

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Records: TypeAlias = "NDArray[np.float64]"


class Field(NamedTuple):
    """A column, as the data dictionary in EnergyPlus's Auxiliary Programs gives it."""

    position: int
    # This value, and anything above it, marks a missing measurement.
    missing: float
    low: float
    high: float
    slack: float  # A value this far outside the range is clipped, not refused.


FIELDS = {
    "dry_bulb": Field(6, 99.9, -70, 70, 5),
    "dew_point": Field(7, 99.9, -70, 70, 5),
    "relative_humidity": Field(8, 999, 0, 110, 5),
    "pressure": Field(9, 999999, 31000, 120000, 5000),
    "horizontal_infrared": Field(12, 9999, 0, math.inf, 20),
    "global_horizontal": Field(13, 9999, 0, math.inf, 20),
    "direct_normal": Field(14, 9999, 0, math.inf, 20),
    "diffuse_horizontal": Field(15, 9999, 0, math.inf, 20),
    "wind_direction": Field(20, 999, 0, 360, 5),
    "wind_speed": Field(21, 999, 0, 40, 5),
    "total_sky_cover": Field(22, 99, 0, 10, 1),
    "opaque_sky_cover": Field(23, 99, 0, 10, 1),
}
RADIATION = ("global_horizontal", "direct_normal", "diffuse_horizontal")


class Location(NamedTuple):
    """Where the weather was measured. Made by `read_epw`.

    It has `city`, `region` and `country`, `latitude` in degrees north, `longitude` in
    degrees east, `utc_offset` in hours of standard time, and `elevation` in m.
    """

    city: str
    region: str
    country: str
    latitude: float
    longitude: float
    utc_offset: float
    elevation: float


@dataclass(frozen=True, eq=False, repr=False)
class Epw:
    """Up to a year of weather at a `location`, from the file at `path`. Made by `read_epw`.

    Each column is a NumPy array, with `per_hour` records for each hour of `days`:

    - `dry_bulb`, `dew_point`: °C.
    - `relative_humidity`: %.
    - `pressure`: Pa.
    - `global_horizontal`, `direct_normal`, `diffuse_horizontal`, `horizontal_infrared`: W/m².
    - `wind_speed`: m/s.
    - `wind_direction`: degrees.
    - `total_sky_cover`, `opaque_sky_cover`: tenths.
    """

    path: Path
    location: Location
    periods: tuple[Period, ...]
    per_hour: int
    lines: tuple[int, ...]
    dry_bulb: Records
    dew_point: Records
    relative_humidity: Records
    pressure: Records
    horizontal_infrared: Records
    global_horizontal: Records
    direct_normal: Records
    diffuse_horizontal: Records
    wind_direction: Records
    wind_speed: Records
    total_sky_cover: Records
    opaque_sky_cover: Records
    is_pvgis: bool = False  # Then the rows are in UTC, whatever the location says.
    irradiance_offset: float | None = None  # hours from a row's stamp to its radiation

    def __repr__(self) -> str:
        return f"<Epw of {len(self.days)} days in {self.location.city}>"

    @property
    def days(self) -> list[date]:
        """The days that the file covers, in its order."""
        return [day for period in self.periods for day in period]


def read_epw(path: Path | str) -> Epw:
    """Return the weather in the EPW file at `path`, with NaN for what is missing.

    Raises OSError if the file cannot be read, and ValueError, with the line, for bad
    data.
    """
    return parse_epw(Path(path), Path(path).read_bytes())


@collector_paused()
def parse_epw(path: Path, content: bytes) -> Epw:
    """`read_epw`, for content that is already at hand."""
    require("numpy", "reading weather", extra="building")
    rows = [
        CsvRow(line, _cells(text))
        for line, text in enumerate(map(decode, content.splitlines()), 1)
        if text.strip(", \t")
    ]
    location = _location(path, rows[0] if rows else CsvRow(1, ("",)))
    last = _end_of_header(path, rows)
    periods, per_hour, records = lay_out(path, rows[last], rows[last + 1 :])
    columns = {name: _column(path, records, name) for name in FIELDS}
    offset = _irradiance_offset(rows[:last])
    return Epw(
        path,
        location,
        periods,
        per_hour,
        tuple(row.line for row in records),
        **columns,
        # Older files of PVGIS state no offset, but have this source and station.
        is_pvgis=offset is not None or rows[0].cells[4:6] == ("ECMWF/ERA", "unknown"),
        irradiance_offset=offset,
    )


def _cells(line: str) -> tuple[str, ...]:
    # A reader of its own keeps a stray quote from swallowing the lines below.
    is_plain = '"' not in line and " " not in line
    cells = (
        line.split(",") if is_plain else next(csv.reader([line], skipinitialspace=True))
    )
    return tuple(cells)


def _location(path: Path, row: CsvRow) -> Location:
    if row.cells[0].strip().upper() != "LOCATION" or len(row.cells) < 10:
        problem = "an EPW file starts with LOCATION and 9 more fields, between commas"
        raise error_at(path, row.line, problem)
    limits = {"latitude": 90, "longitude": 180, "time zone": 14, "elevation": 9999.9}
    numbers = []
    for position, (name, limit) in enumerate(limits.items(), 6):
        numbers.append(value := number(path, row, position, name))
        if abs(value) > limit:
            raise error_at(path, row.line, f"{name} is {value:g}, beyond ±{limit}")
    city, region, country = map(str.strip, row.cells[1:4])
    return Location(city, region, country, *numbers)


def _end_of_header(path: Path, rows: list[CsvRow]) -> int:
    for index, row in enumerate(rows[:-1]):
        if row.cells[0].strip().upper() == "DATA PERIODS":
            return index
    problem = "the file ends without a DATA PERIODS line and hours below it"
    raise error_at(path, rows[-1].line, problem)


def _irradiance_offset(header: list[CsvRow]) -> float | None:
    text = " ".join(cell for row in header for cell in row.cells)
    found = re.search(r"Irradiance Time Offset \(h\): *([-+]?\d*\.?\d+)", text)
    return float(found[1]) if found else None


def _column(path: Path, records: list[CsvRow], name: str) -> Records:
    import numpy as np

    field = FIELDS[name]
    with suppress(ValueError, IndexError):
        values = np.array([float(row.cells[field.position]) for row in records])
        if np.isfinite(values).all():
            return np.where(values < field.missing, values, np.nan)
    # This is slower, but knows of gaps, and names the line at fault.
    return np.array([_measurement(path, row, name) for row in records])


def _measurement(path: Path, row: CsvRow, name: str) -> float:
    field = FIELDS[name]
    if not row.cells or not row.cells[field.position].strip():
        return math.nan
    value = number(path, row, field.position, name)
    return value if value < field.missing else math.nan
