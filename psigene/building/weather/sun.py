"""Where the sun stands, and what it brings to a surface. This module loads pvlib."""

import numpy as np
import pandas as pd
import pvlib  # type: ignore[import-untyped]

from .epw import Hourly, Location

ALBEDO = 0.2


class Sun:
    """The sun in the middle of each hour of a year."""

    def __init__(self, place: Location, hours: int) -> None:
        first = pd.Timestamp(2020 if hours > 8760 else 2021, 1, 1, tz="UTC")
        first += pd.Timedelta(hours=0.5 - place.utc_offset)
        times = pd.date_range(first, periods=hours, freq="h")
        position = pvlib.solarposition.get_solarposition(
            times, place.latitude, place.longitude, place.elevation
        )
        self.zenith: Hourly = position["apparent_zenith"].to_numpy()
        self.azimuth: Hourly = position["azimuth"].to_numpy()
        self.days = np.arange(hours) // 24 + 1

    def on_surface(
        self,
        azimuth: float,
        tilt: float,
        total: Hourly,
        direct: Hourly,
        diffuse: Hourly,
    ) -> Hourly:
        """W/m² from the beam, the sky and the ground."""
        perez, isotropic = (
            pvlib.irradiance.get_total_irradiance(
                tilt,
                azimuth,
                self.zenith,
                self.azimuth,
                dni=direct,
                ghi=total,
                dhi=diffuse,
                dni_extra=pvlib.irradiance.get_extra_radiation(self.days),
                albedo=ALBEDO,
                model=model,
            )["poa_global"]
            for model in ("perez", "isotropic")
        )
        # Perez's sky is undefined in twilight, and without diffuse light.
        is_day = (self.zenith < 90) & (diffuse > 0)
        return np.asarray(np.where(is_day, perez, isotropic), dtype=np.float64)

    def through_clouds(self, share: Hourly) -> tuple[Hourly, Hourly, Hourly]:
        """Global, direct and diffuse radiation, given a share of a clear sky's."""
        clear = pvlib.clearsky.haurwitz(pd.Series(self.zenith))["ghi"].to_numpy()
        parts = pvlib.irradiance.erbs(share * clear, self.zenith, self.days)
        return share * clear, parts["dni"], parts["dhi"]
