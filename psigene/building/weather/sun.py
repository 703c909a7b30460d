"""Where the sun stands, for many moments at once.

It follows the Astronomical Almanac's short formulas (Michalsky 1988), which are good to
about 0.01°, with Sæmundsson's refraction.
"""

from datetime import date
from typing import NamedTuple

import numpy as np

from .epw import Epw, Location, Records

SOLAR_CONSTANT = 1366.1  # W/m²
_J2000 = date(2000, 1, 1).toordinal() + 0.5


class Sun(NamedTuple):
    """The unit vector to the sun, and its radiation in W/m² above the atmosphere."""

    east: Records
    north: Records
    up: Records
    extraterrestrial: Records

    @property
    def height(self) -> Records:
        """The cosine of the zenith angle, and 0 at night."""
        return self.up.clip(0)


def sun_in(year: Epw, delay: float = 0.0, parts: int = 1) -> Sun:
    """The sun in the middle of each part of each record, `delay` hours later than stamped."""
    per_day = 24 * year.per_hour * parts
    hours = delay - year.location.utc_offset - 12 / per_day
    return _sun_at(year.location, _stamps(year, per_day) + hours / 24)


def fitted_offset(year: Epw) -> float:
    """The hours from a stamp in UTC to the moment at which its radiation adds up."""
    beam = year.global_horizontal - year.diffuse_horizontal
    sunny = np.flatnonzero((beam > 0) & (year.direct_normal > 0))[::20]
    stamps = _stamps(year, 24 * year.per_hour)[sunny]

    def misfit(minutes: int) -> float:
        height = _sun_at(year.location, stamps + minutes / 1440).height
        return float(np.sum((year.direct_normal[sunny] * height - beam[sunny]) ** 2))

    return min(range(-60, 1, 2), key=misfit) / 60


def _stamps(year: Epw, per_day: int) -> Records:
    """The end of each part of each day, in days since J2000, as if the file were in UTC."""
    days = [day.toordinal() - _J2000 for day in year.days]
    stamps: Records = np.add.outer(days, np.arange(1, per_day + 1) / per_day).ravel()
    return stamps


def _sun_at(place: Location, days: Records) -> Sun:
    anomaly = np.radians(357.528 + 0.9856003 * days)
    centre = 1.915 * np.sin(anomaly) + 0.020 * np.sin(2 * anomaly)
    longitude = np.radians(280.460 + 0.9856474 * days + centre)
    obliquity = np.radians(23.439 - 4e-7 * days)
    distance = 1.00014 - 0.01671 * np.cos(anomaly)
    # These axes lead to the equinox, to 90° east of it, and to the pole.
    x, across = np.cos(longitude), np.sin(longitude)
    y, z = across * np.cos(obliquity), across * np.sin(obliquity)
    sidereal = np.radians(280.46061837 + 360.98564736629 * days + place.longitude)
    cos, sin = np.cos(sidereal), np.sin(sidereal)
    meridian, east = x * cos + y * sin, y * cos - x * sin
    latitude = np.radians(place.latitude)
    north = z * np.cos(latitude) - meridian * np.sin(latitude)
    up = z * np.sin(latitude) + meridian * np.cos(latitude)
    return Sun(*_refracted(east, north, up), SOLAR_CONSTANT / distance**2)


def _refracted(
    east: Records, north: Records, up: Records
) -> tuple[Records, Records, Records]:
    level = np.hypot(east, north)
    elevation = np.degrees(np.arctan2(up, level))
    seen = elevation.clip(-1, 89)
    lift = 1.02 / 60 / np.tan(np.radians(seen + 10.3 / (seen + 5.11)))
    apparent = np.radians((elevation + lift).clip(max=90))
    shrunk = np.cos(apparent) / level.clip(1e-12)
    return east * shrunk, north * shrunk, np.sin(apparent)
