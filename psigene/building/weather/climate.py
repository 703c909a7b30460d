"""The weather of a file, laid over the calendar."""

import math
from datetime import datetime, time, timedelta
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...support.extras import require
from .annual import EPOCH, Annual, day_of_year
from .epw import RADIATION, Epw, Records, parse_epw
from .rows import name_of

if TYPE_CHECKING:
    from .sun import Sun


class Climate:
    """The columns of one year's weather. Each is computed once, and shared."""

    def __init__(self, year: Epw) -> None:
        self.year = year
        self._columns: dict[str, Annual] = {}
        self._surfaces: dict[tuple[float, float], Annual] = {}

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
            values = self._complete(name)
            self._columns[name] = self._annual(values, is_radiation=name in RADIATION)
        return self._columns[name]

    def irradiance(self, azimuth: float, tilt: float) -> Annual:
        """W/m² on a surface."""
        if (azimuth, tilt) not in self._surfaces:
            values = self._sun.on_surface(azimuth, tilt, *self._radiation)
            self._surfaces[azimuth, tilt] = self._annual(values, is_radiation=True)
        return self._surfaces[azimuth, tilt]

    @cached_property
    def _radiation(self) -> list[Records]:
        return [self._complete(name) for name in RADIATION]

    def _complete(self, name: str) -> Records:
        """A column to compute with: each of its values is there, and in range."""
        from .repairs import repaired, require_whole  # It loads NumPy.

        values = repaired(self.year, name, lambda: self._sun.height)
        return require_whole(self.year, name, values)

    @cached_property
    def _sun(self) -> "Sun":
        require("pvlib", "the position of the sun", extra="building")
        from .sun import Sun

        return Sun(self.year, self._radiation_delay)

    @cached_property
    def _radiation_delay(self) -> float:
        """Hours from where the file has its radiation to where it belongs."""
        year = self.year
        if not year.is_pvgis:
            return 0.0
        offset = year.irradiance_offset
        if offset is None:
            require("pvlib", "the position of the sun", extra="building")
            from .sun import fitted_offset

            offset = fitted_offset(year)
        # The value is of one moment, which becomes the middle of its step.
        return year.location.utc_offset + offset + 0.5 / year.per_hour

    def _annual(self, records: Records, *, is_radiation: bool) -> Annual:
        year, per_day = self.year, 24 * self.year.per_hour
        rows = records.reshape(-1, per_day).tolist()
        days = dict(zip(map(day_of_year, year.days), rows, strict=True))
        unknown = [math.nan] * per_day
        days.setdefault(365, days.get(364, unknown))  # 29 February repeats the 28th.
        values = tuple(each for day in range(366) for each in days.get(day, unknown))
        # PVGIS stamps the values of 00:00 UTC with 01:00.
        other_delay = year.location.utc_offset - 1 if year.is_pvgis else 0.0
        delay = self._radiation_delay if is_radiation else other_delay
        return Annual(values, per_day, not is_radiation, delay * 3600, _uncovered(year))


def climate_of(file: Path | str | None) -> Climate:
    """The climate in an EPW file, or the synthetic one if no file is named."""
    path = Path(file or "")
    return _synthetic() if path == Path() else _measured(path, path.read_bytes())


@lru_cache(maxsize=16)
def _measured(path: Path, content: bytes) -> Climate:
    return Climate(parse_epw(path, content))


@cache
def _synthetic() -> Climate:
    require("pvlib", "synthetic weather", extra="building")
    from .synthetic import synthetic_year

    return Climate(synthetic_year())


def _uncovered(year: Epw) -> str:
    spans = (f"{name_of(days[0])} to {name_of(days[-1])}" for days in year.periods)
    zone = "UTC" if year.is_pvgis else "standard time"
    return (
        f"the run is outside {year.path}, which covers {' and '.join(spans)} in {zone}"
    )
