"""The outdoors of one Weather in one simulation, as walls and windows meet it."""

import math
from collections.abc import Callable

from ...runtime import Piece, with_error
from ..network.joining import add_boundary
from .annual import NO_WEATHER
from .atmosphere import air_density, pressure_at
from .climate import Climate
from .clouds import Clouds
from .daylight import Daylight, Plane

WINDWARD_EXPONENT, LEEWARD_EXPONENT = 0.89, 0.617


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
        self.air_density = 0.0
        # MoWiTT's convection in the file's wind, in W/(m² K) on glass.
        self.windward = self.leeward = 0.0
        self._daylight: Daylight | None = None
        self._clouds: Clouds | None = None
        # A column with a gap is an error only where it is needed, so these are read late.
        self._has_fabric = False
        self._sky_depression = self._wind_speed = NO_WEATHER

    def daylight(self) -> Daylight:
        """Internal: the one that all planes here share."""
        if self._daylight is None:
            table = self.climate.sun_table
            self._daylight = Daylight(table, self._clouds)
            self._daylight.probe = Plane(Daylight(table, self._clouds), 0.0, 0.0)
        return self._daylight

    def doubt_sun(self, error: Callable[[float, float], float]) -> None:
        """Have forecasts of the sun be off by the share `error(time, issued)`."""
        table = self.climate.sun_table
        self._clouds = Clouds(error, self.offset, table.up, table.beam, table.total)

    def sun_factor(self, time: float, issued: float) -> float:
        """Return what the forecast that is `issued` earlier multiplies the light at `time` by."""
        return 1.0 if self._clouds is None else self._clouds.factor(time, issued)

    def density_at(self, air_temperature: float) -> float:
        """Return the kg/m³ of air that has this `air_temperature` here."""
        return air_density(self.pressure, air_temperature)

    def admit_fabric(self) -> None:
        """Internal: from now on, follow the sky and the wind too."""
        if not self._has_fabric:
            self._sky_depression = self.climate.column("sky_depression")
            self._wind_speed = self.climate.column("wind_speed")
            self._has_fabric = True
            self.follow(self.time, self.air_temperature)
            add_boundary(self, temperature=lambda site: site.sky_temperature)

    def follow(
        self, time: float, air_temperature: float, wind_error: float = 0.0
    ) -> None:
        """Move on to a `time`, as in `Annual.at`, at which there is this `air_temperature`.

        `wind_error` is that of the forecast which the simulation runs on.
        """
        self.time, self.air_temperature = time, float(air_temperature)
        if self._has_fabric:
            span = self._wind_speed.span(time)
            wind = self._wind_speed.within(span)
            if wind_error:
                wind = with_error(wind, wind_error, 0.0)
            self.windward = 3.26 * math.pow(wind, WINDWARD_EXPONENT)
            self.leeward = 3.55 * math.pow(wind, LEEWARD_EXPONENT)
            self.sky_temperature = air_temperature - self._sky_depression.within(span)
            self.air_density = air_density(self.pressure, air_temperature)
