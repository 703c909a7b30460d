"""A year of weather, laid over the calendar as timelines."""

from datetime import datetime, timedelta, timezone
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...runtime import Timeline
from ...support.extras import require
from .epw import Epw, Hourly, parse_epw

if TYPE_CHECKING:
    from .sun import Sun

_RADIATION = ("global_horizontal", "direct_normal", "diffuse_horizontal")
# Timelines start in this leap year, and repeat after four years.
_EPOCH = datetime(2000, 1, 1)
_MARCH = 59 * 24  # the hours of January and a common February


class Climate:
    """Timelines of one year's weather. Each is computed once, and shared."""

    def __init__(self, year: Epw) -> None:
        self.year = year
        self._columns: dict[str, Timeline[float]] = {}
        self._surfaces: dict[tuple[float, float], Timeline[float]] = {}

    def __deepcopy__(self, memo: object) -> "Climate":
        return self

    def offset(self, start: datetime | None) -> float:
        """The time on the timelines at which a simulation starts."""
        if start is None:
            start = datetime(2000 if len(self.year.lines) > 8760 else 2001, 1, 1)
        if start.tzinfo:
            zone = timezone(timedelta(hours=self.year.location.utc_offset))
            start = start.astimezone(zone)
        in_cycle = start.replace(year=_EPOCH.year + start.year % 4, tzinfo=None)
        return (in_cycle - _EPOCH).total_seconds()

    def column(self, name: str) -> Timeline[float]:
        if name not in self._columns:
            values = self.year.complete(name)
            self._columns[name] = _timeline(values, means=name in _RADIATION)
        return self._columns[name]

    def irradiance(self, azimuth: float, tilt: float) -> Timeline[float]:
        """W/m² on a surface."""
        if (azimuth, tilt) not in self._surfaces:
            values = self._sun.on_surface(azimuth, tilt, *self._radiation)
            self._surfaces[azimuth, tilt] = _timeline(values, means=True)
        return self._surfaces[azimuth, tilt]

    @cached_property
    def _radiation(self) -> list[Hourly]:
        return [self.year.complete(name) for name in _RADIATION]

    @cached_property
    def _sun(self) -> "Sun":
        require("pvlib", "solar gain", extra="building")
        from .sun import Sun

        return Sun(self.year.location, len(self.year.lines))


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


def _timeline(hourly: Hourly, *, means: bool) -> Timeline[float]:
    """A mean holds throughout its hour; any other value is reached at the end of it."""
    year = hourly.tolist()
    winter, rest = year[:_MARCH], year[_MARCH - 8760 :]
    leap_day = year[_MARCH : _MARCH - 8760] or winter[-24:]
    values = winter + leap_day + rest + 3 * (winter + rest)
    if not means:
        values.insert(0, values.pop())
    count = len(values)
    return Timeline(_hours(count), tuple(values), count * 3600.0, linear=not means)


@cache
def _hours(count: int) -> tuple[float, ...]:
    return tuple(hour * 3600.0 for hour in range(count))
