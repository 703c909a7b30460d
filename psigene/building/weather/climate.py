"""The weather of a file, laid over the calendar."""

import math
from array import array
from datetime import datetime, time, timedelta
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...support.extras import require
from . import atmosphere
from .annual import EPOCH, Annual, day_of_year
from .daylight import SunTable
from .epw import RADIATION, Epw, Records, parse_epw
from .rows import name_of

# The modules that load NumPy are imported late, so that a missing one gets a message.
if TYPE_CHECKING:
    from .sun import Sun

_SUNS_AN_HOUR = 6  # A straight line between two of them misses the sun by under 0.02°.


class Climate:
    """The columns of one year's weather. Each is computed once, and shared."""

    def __init__(self, year: Epw) -> None:
        self.year = year
        self._columns: dict[str, Annual] = {}
        self._radiation: dict[str, Records] = {}

    def __deepcopy__(self, memo: object) -> "Climate":
        return self

    def offset(self, start: datetime | None) -> float:
        """The time in the columns at which a simulation starts."""
        start = start or datetime.combine(self.year.days[0], time())
        since = start.replace(tzinfo=None) - EPOCH
        if (ahead_of_utc := start.utcoffset()) is not None:
            since += timedelta(hours=self.year.location.utc_offset) - ahead_of_utc
        return since.total_seconds()

    def column(self, name: str) -> Annual:
        if name not in self._columns:
            self._columns[name] = (
                self._of_middles(self._spread(name))
                if name in RADIATION
                else self._of_ends(self._records(name))
            )
        return self._columns[name]

    @cached_property
    def sun_table(self) -> SunTable:
        from .perez import split_diffuse

        sun, (total, direct, diffuse) = self._sun, map(self._spread, RADIATION)
        around, dome, horizon = split_diffuse(sun, direct, diffuse)
        columns = sun.east, sun.north, sun.up, direct + around, dome, horizon, total
        return SunTable(*map(self._of_middles, columns))

    def _records(self, name: str) -> Records:
        """A column to compute with: each of its values is there, and in range."""
        from .repairs import repaired, require_whole

        if name == "sky_temperature":
            return atmosphere.sky_temperature(self._records("horizontal_infrared"))
        if name == "sky_depression":
            return self._records("dry_bulb") - self._records("sky_temperature")
        if name == "air_density":
            pressure = atmosphere.pressure_at(self.year.location.elevation)
            return atmosphere.air_density(pressure, self._records("dry_bulb"))
        values = repaired(self.year, name, self._mean_sun_height)
        return require_whole(self.year, name, values)

    def _spread(self, name: str) -> Records:
        """A column of radiation, with a value for each place of the sun."""
        from .subhourly import spread

        if name not in self._radiation:
            self._radiation[name] = spread(self._records(name), self._sun.up > 0)
        return self._radiation[name]

    def _mean_sun_height(self) -> Records:
        heights: Records = self._sun.height.reshape(len(self.year.lines), -1).mean(1)
        return heights

    @cached_property
    def _sun(self) -> "Sun":
        from .sun import sun_in

        parts = math.ceil(_SUNS_AN_HOUR / self.year.per_hour)
        return sun_in(self.year, self._radiation_delay, parts)

    @cached_property
    def _radiation_delay(self) -> float:
        """Hours from where the file has its radiation to where it belongs."""
        from .sun import fitted_offset

        year = self.year
        if not year.is_pvgis:
            return 0.0
        offset = year.irradiance_offset
        if offset is None:
            offset = fitted_offset(year)
        # The value is of one moment, which becomes the middle of its step.
        return year.location.utc_offset + offset + 0.5 / year.per_hour

    def _of_ends(self, records: Records) -> Annual:
        # PVGIS stamps the values of 00:00 UTC with 01:00.
        hours = self.year.location.utc_offset - 1 if self.year.is_pvgis else 0.0
        return self._annual(records, hours, early=0.0)

    def _of_middles(self, values: Records) -> Annual:
        return self._annual(values, self._radiation_delay, early=0.5)

    def _annual(self, values: Records, hours: float, early: float) -> Annual:
        """The steps start so many `hours` late, and each value is `early` by a share of one."""
        import numpy as np

        days = list(map(day_of_year, self.year.days))
        rows = values.reshape(len(days), -1)
        table = np.full((366, per_day := rows.shape[1]), np.nan)
        table[days] = rows
        if 365 not in days:
            table[365] = table[364]  # 29 February repeats the 28th.
        delay = hours * 3600 - early * 86400 / per_day
        flat = array("d", table.tobytes())
        return Annual(flat, per_day, delay, _uncovered(self.year), slack=early)


def climate_of(file: Path | str | None) -> Climate:
    """The climate in an EPW file, or the synthetic one if no file is named."""
    path = Path(file or "")
    return _synthetic() if path == Path() else _measured(path, path.read_bytes())


@lru_cache(maxsize=16)
def _measured(path: Path, content: bytes) -> Climate:
    return Climate(parse_epw(path, content))


@cache
def _synthetic() -> Climate:
    require("numpy", "synthetic weather", extra="building")
    from .synthetic import synthetic_year

    return Climate(synthetic_year())


def _uncovered(year: Epw) -> str:
    spans = (f"{name_of(days[0])} to {name_of(days[-1])}" for days in year.periods)
    zone = "UTC" if year.is_pvgis else "standard time"
    return (
        f"the run is outside {year.path}, which covers {' and '.join(spans)} in {zone}"
    )
