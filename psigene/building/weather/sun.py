"""Where the sun stands, and what it brings to a surface. This module loads pvlib."""

import numpy as np
import pandas as pd
import pvlib  # type: ignore[import-untyped]

from .epw import Epw, Records

ALBEDO = 0.2


class Sun:
    """The sun in the middle of each record, which is `delay` hours later than stamped."""

    def __init__(self, year: Epw, delay: float = 0.0) -> None:
        middle = delay - year.location.utc_offset - 0.5 / year.per_hour
        position = _position(year, _stamps(year) + pd.Timedelta(hours=middle))
        self.zenith: Records = position["apparent_zenith"].to_numpy()
        self.azimuth: Records = position["azimuth"].to_numpy()
        self.height = _height(position)
        days = [day.timetuple().tm_yday for day in year.days]
        self.days = np.repeat(days, 24 * year.per_hour)

    def on_surface(
        self,
        azimuth: float,
        tilt: float,
        total: Records,
        direct: Records,
        diffuse: Records,
    ) -> Records:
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

    def through_clouds(self, share: Records) -> tuple[Records, Records, Records]:
        """Global, direct and diffuse radiation, given a share of a clear sky's."""
        clear = pvlib.clearsky.haurwitz(pd.Series(self.zenith))["ghi"].to_numpy()
        parts = pvlib.irradiance.erbs(share * clear, self.zenith, self.days)
        return share * clear, parts["dni"], parts["dhi"]


def fitted_offset(year: Epw) -> float:
    """The hours from a stamp in UTC to the moment at which its radiation adds up."""
    beam = year.global_horizontal - year.diffuse_horizontal
    sunny = np.flatnonzero((beam > 0) & (year.direct_normal > 0))[::20]
    stamps = _stamps(year)[sunny]

    def misfit(minutes: int) -> float:
        height = _height(_position(year, stamps + pd.Timedelta(minutes=minutes)))
        return float(np.sum((year.direct_normal[sunny] * height - beam[sunny]) ** 2))

    return min(range(-60, 1, 2), key=misfit) / 60


def _stamps(year: Epw) -> pd.DatetimeIndex:
    """The end of each record, as if the file were in UTC."""
    minutes = np.arange(1, 24 * year.per_hour + 1) * (60 // year.per_hour)
    days = np.array(year.days, dtype="datetime64[m]")
    return pd.DatetimeIndex(
        np.add.outer(days, minutes.astype("timedelta64[m]")).ravel(), tz="UTC"
    )


def _position(year: Epw, times: pd.DatetimeIndex) -> pd.DataFrame:
    place = year.location
    position: pd.DataFrame = pvlib.solarposition.get_solarposition(
        times, place.latitude, place.longitude, place.elevation
    )
    return position


def _height(position: pd.DataFrame) -> Records:
    """The cosine of the zenith angle, and 0 at night."""
    height: Records = np.cos(np.radians(position["apparent_zenith"].to_numpy()))
    return height.clip(0)
