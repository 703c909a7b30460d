"""The outdoors of one Weather in one simulation, as walls and windows meet it."""

from ...runtime import Piece
from ..network.joining import add_boundary
from .annual import NO_WEATHER
from .atmosphere import air_density, pressure_at
from .climate import Climate
from .daylight import Daylight


class Site(Piece):
    """What a Weather shares with all that is outdoors. Made by the `sky`.

    In the thermal network it is the sky. That keeps its distance from the air's
    temperature, also when something other than the file sets it.
    """

    def __init__(self, weather: object, climate: Climate, offset: float) -> None:
        super().__init__(weather, "the sky")
        self.climate, self.offset = climate, offset
        self.pressure = pressure_at(climate.year.location.elevation)
        self.time = offset
        self.air_temperature = self.sky_temperature = 0.0
        self.air_density = self.wind_speed = 0.0
        self._daylight: Daylight | None = None
        # A column with a gap is an error only where it is needed, so these are read late.
        self._has_fabric = False
        self._sky_depression = self._wind_speed = NO_WEATHER

    def daylight(self) -> Daylight:
        """Internal: the one that all planes here share."""
        self._daylight = self._daylight or Daylight(self.climate.sun_table)
        return self._daylight

    def admit_fabric(self) -> None:
        """Internal: from now on, follow the sky and the wind too."""
        if not self._has_fabric:
            self._sky_depression = self.climate.column("sky_depression")
            self._wind_speed = self.climate.column("wind_speed")
            self._has_fabric = True
            self.follow(self.time, self.air_temperature)
            add_boundary(self, temperature=lambda site: site.sky_temperature)

    def follow(self, time: float, air_temperature: float) -> None:
        """Move on to a `time`, as in `Annual.at`, at which there is this `air_temperature`."""
        self.time, self.air_temperature = time, float(air_temperature)
        if self._has_fabric:
            span = self._wind_speed.span(time)
            self.wind_speed = self._wind_speed.within(span)
            self.sky_temperature = air_temperature - self._sky_depression.within(span)
            self.air_density = air_density(self.pressure, air_temperature)
