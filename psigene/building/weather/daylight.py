"""The sun and the sky of one moment, and what they bring to a plane. A kernel runs these."""

import math
from typing import NamedTuple

from ...runtime.backend import marks
from .annual import NO_WEATHER, Annual
from .clouds import Clouds

ALBEDO = 0.2


class SunTable(NamedTuple):
    """A year of the attributes of `Daylight`, all with the same steps."""

    east: Annual
    north: Annual
    up: Annual
    beam: Annual
    dome: Annual
    horizon: Annual
    total: Annual


class Daylight:
    """The light of one Weather, which all its planes share.

    `east`, `north` and `up` are the unit vector to the sun. The rest is in W/m²: the `beam`
    with the bright sky around it, on a plane that faces the sun; the even `dome` on a level
    plane; the band of the `horizon` on an upright one; and what the `ground` reflects.
    """

    def __init__(self, table: SunTable, clouds: Clouds | None = None) -> None:
        self.table, self.clouds = table, clouds
        # Forecasts use a plane in a daylight of its own, and so leave this one as it is.
        self.probe: Plane | None = None
        self.time = -math.inf
        self.east = self.north = self.up = 0.0
        self.beam = self.dome = self.horizon = self.ground = 0.0

    def move_to(self, seconds: float) -> None:
        """Take the values of a time, which counts as in `Annual.at`."""
        if seconds != self.time:
            self.foresee(seconds, 0.0)

    @marks.apart
    def foresee(self, seconds: float, lead: float) -> None:
        """Take the values of a time, as they were forecast so many seconds before."""
        table, clouds, factor = self.table, self.clouds, 1.0
        if clouds is not None:
            time = seconds - clouds.offset
            factor = clouds.factor(time, time - lead)
        span = table.up.span(seconds)
        self.east, self.north = table.east.within(span), table.north.within(span)
        self.up = table.up.within(span)
        self.beam = factor * table.beam.within(span) if self.up > 0.0 else 0.0
        self.dome = factor * table.dome.within(span)
        self.horizon = factor * table.horizon.within(span)
        self.ground = factor * ALBEDO * table.total.within(span)
        self.time = seconds


def darkness() -> Daylight:
    return Daylight(_DARK)


class Plane:
    """A direction in the daylight. Its normal is `east`, `north` and `up`."""

    def __init__(self, daylight: Daylight, azimuth: float, tilt: float) -> None:
        self.daylight = daylight
        self.turn(azimuth, tilt)

    def turn(self, azimuth: float, tilt: float) -> None:
        if not (0 <= azimuth <= 360 and 0 <= tilt <= 180):
            raise ValueError(
                f"its azimuth is {azimuth} and its tilt is {tilt}, "
                "but they must be within 0 to 360 and 0 to 180"
            )
        self.azimuth, self.tilt = float(azimuth), float(tilt)
        self.slope = math.sin(math.radians(tilt))
        self._sin = math.sin(math.radians(azimuth))
        self._cos = math.cos(math.radians(azimuth))
        self.east, self.north = self.slope * self._sin, self.slope * self._cos
        self.up = math.cos(math.radians(tilt))

    def incidence(self) -> float:
        """The cosine of the angle between the sun and the normal; 0 if it is behind."""
        light = self.daylight
        cosine = self.east * light.east + self.north * light.north + self.up * light.up
        return max(cosine, 0.0)

    def sun_across(self) -> tuple[float, float]:
        """The sun's direction along the plane: to the right as seen from outside, and upward."""
        light = self.daylight
        ahead = light.east * self._sin + light.north * self._cos
        right = light.north * self._sin - light.east * self._cos
        return right, light.up * self.slope - ahead * self.up

    def diffuse(
        self, dome: float = 1.0, horizon: float = 1.0, ground: float = 1.0
    ) -> float:
        """W/m² besides the beam, given the share of each source that is not hidden."""
        light = self.daylight
        from_sky = dome * light.dome * 0.5 * (1.0 + self.up)
        from_sky += horizon * light.horizon * self.slope
        return max(from_sky, 0.0) + ground * light.ground * 0.5 * (1.0 - self.up)

    def at(self, seconds: float) -> float:
        """W/m² at a time, which counts as in `Annual.at`."""
        self.daylight.move_to(seconds)
        return self.daylight.beam * self.incidence() + self.diffuse()


_DARK = SunTable(*[NO_WEATHER] * len(SunTable._fields))
