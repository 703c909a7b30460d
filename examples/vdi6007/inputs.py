"""Turns a case's weather and gains into what each node receives, hour by hour."""

import numpy as np
from numpy.typing import NDArray

from .case import Entry

Floats = NDArray[np.float64]
ABSOLUTE_ZERO = -273.15


class Inputs:
    """Arrays have a value for each hour, each orientation, or a row of hours for each."""

    def __init__(self, case: Entry) -> None:
        self.case = case
        self.wall_areas = np.array(case["exterior"]["area_m2"].numbers(low=0))
        self.exterior_area = float(self.wall_areas.sum())
        if not self.exterior_area:
            case["exterior"]["area_m2"].refuse("a list with an area above 0")
        self.interior_area = case["interior"]["area_m2"].positive()
        self.outdoor = self.hourly("outdoor_C", low=ABSOLUTE_ZERO)
        self.sun = self._solar("solar_window_W_per_m2")
        self.shading = np.ones_like(self.sun)
        if blind := case["sunblind"]:
            closed = self.sun > blind["threshold_W_per_m2"].number()
            self.shading[closed] = blind["factor_closed"].number(0, 1)

    def hourly(self, key: str, low: float = -np.inf) -> Floats:
        return np.array(self.case["hourly"][key].numbers(24, low))

    def gains(self) -> tuple[Floats, Floats, Floats]:
        """The watts into the air, the exterior surface and the interior surface."""
        window = self.case["window"]
        apertures = window["g"].number(0) * self._oriented(
            window["transparent_area_m2"]
        )
        entering = self.sun * self.shading * apertures[:, np.newaxis]
        convective = window["convective_fraction"].number(0, 1)
        area = self.exterior_area + self.interior_area
        radiative = self.hourly("gain_radiative_W")
        # The sun misses the wall that it comes in through.
        sun_share = self.interior_area / (area - self.wall_areas)
        return (
            self.hourly("gain_convective_W") + convective * entering.sum(axis=0),
            radiative * self.exterior_area / area
            + (1 - convective) * (1 - sun_share) @ entering,
            radiative * self.interior_area / area
            + (1 - convective) * sun_share @ entering,
        )

    def equivalent_temperature(self) -> Floats:
        """The outdoor temperature that would act on the walls as sun, sky and ground do."""
        outside = self.case["equivalent_temperature"]
        if not outside:
            return self.outdoor
        radiative = outside["h_rad_outside_W_per_m2K"].number(0)
        film = outside["h_conv_outside_W_per_m2K"].positive() + radiative
        absorbed = self._solar("solar_wall_W_per_m2") * outside["absorptance"].number(
            0, 1
        )
        long_wave: Floats = np.zeros(24)
        if outside["long_wave"].choice(True, False):
            radiation = self.hourly("sky_radiation_W_per_m2", low=0)
            sky = outside["sky_factor"].positive() * radiation**0.25 + ABSOLUTE_ZERO
            long_wave = (sky - self.outdoor) * radiative / film
        at_walls = self.outdoor + long_wave + absorbed / film
        at_windows = self.outdoor + long_wave * self.shading
        return (
            self._oriented(outside["weight_wall"]) @ at_walls
            + self._oriented(outside["weight_window"]) @ at_windows
            + outside["weight_ground"].number(0) * outside["ground_C"].number()
        )

    def _oriented(self, entry: Entry) -> Floats:
        return np.array(entry.numbers(len(self.wall_areas), low=0))

    def _solar(self, key: str) -> Floats:
        rows = self.case["hourly"][key].items(len(self.wall_areas))
        return np.array([row.numbers(24) for row in rows])
