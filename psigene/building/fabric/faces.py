"""A face of a wall or a window: a node that meets air, long waves and sun.

The coefficients follow from the temperatures at the start of a step, and hold through it.
Each change has the network factored anew, so a small one waits until it has added up.
"""

import math

from ..network.joining import add_junction, add_source
from ..network.pieces import Node
from ..weather.atmosphere import KELVIN, STEFAN_BOLTZMANN
from ..weather.daylight import Plane
from ..weather.site import LEEWARD_EXPONENT, WINDWARD_EXPONENT, Site

ROUGH, SMOOTH = 1.67, 1.0  # what brick or plaster, and glass, make of the wind
SLACK = 0.03  # the share by which a conductance may be out of date
_SLACK_OUTDOORS = 0.1  # The wind between two records is known no better.
_STILLEST = 0.1  # W/(m² K)
_CONTACT = 1e4  # W/(m² K), as through 0.1 mm of soil


class Face(Node):
    """It exchanges heat with its `air` and its `surroundings`, and absorbs `sun` W."""

    def __init__(self, owner: object, label: str) -> None:
        super().__init__(owner, label, temperature=20.0)
        self.air: object = None
        self.surroundings: object = None
        self.convection = self.radiation = self.sun = 0.0
        self.area = 0.0
        self.east = self.north = self.up = 0.0  # its normal, which points into the air
        self.emittance = 0.0
        # These are the shares of the sunlight on it that heat it, and that are not reflected.
        self.absorptance = self.opacity = 0.0
        self.radiant_area = 0.0  # m² of a black face that would exchange as much
        self.share_of_diffuse = self.share_of_patch = 0.0  # see `enclosure`
        self.glass_height = 0.0  # m, if it is of an upright window
        self._windward = self._leeward = 0.0
        add_junction(self, b=lambda f: f.air, conductance=lambda f: f.convection)
        add_junction(
            self, b=lambda f: f.surroundings, conductance=lambda f: f.radiation
        )
        add_source(self, power=lambda f: f.sun)

    def coat(self, absorptance: float, emittance: float) -> None:
        self.absorptance = self.opacity = float(absorptance)
        self.emittance = float(emittance)

    def aim(self, plane: Plane, has_azimuth: bool) -> None:
        """Take the normal of a plane. Without an azimuth, only its tilt is known."""
        self.east, self.north = (plane.east, plane.north) if has_azimuth else (0.0, 0.0)
        self.up = plane.up

    def oppose(self, other: "Face") -> None:
        """Look the opposite way."""
        self.east, self.north, self.up = -other.east, -other.north, -other.up

    def look_into(self, air: object, surroundings: object) -> None:
        self.air, self.surroundings = air, surroundings
        # The network is checked before the first step has set the coefficients.
        self.convection = self.convection or _STILLEST * self.area
        self.radiation = self.radiation or _STILLEST * self.area

    def touch(self, node: object) -> None:
        """It lies against `node`, such as the ground."""
        self.air = self.surroundings = node
        self.convection, self.radiation, self.sun = _CONTACT * self.area, 0.0, 0.0

    def open_to(self, site: Site, exposure: float) -> None:
        """It is outdoors, in this share of the wind."""
        self.look_into(site.owner, site)
        # A wall is in the lee half the time, and a flat roof never.
        in_lee = (1 - abs(self.up)) / 2
        self._windward = (1 - in_lee) * math.pow(exposure, WINDWARD_EXPONENT)
        self._leeward = in_lee * math.pow(exposure, LEEWARD_EXPONENT)
        # Low in the sky it sees mostly the air.
        self.radiant_area = self.area * self.emittance * ((1 + self.up) / 2) ** 1.5

    def meet_room(self, air: float, radiant: float) -> None:
        if self.glass_height:
            # A laminar film runs along the glass, by ISO 15099.
            steepness = abs(self.temperature - air) / self.glass_height
            film = max(1.45 * math.sqrt(math.sqrt(steepness)), _STILLEST)
        else:
            film = self._buoyancy(air)
        radiation = self.radiant_area * self._black_exchange(radiant)
        self._adopt(self.area * film, radiation, SLACK)

    def meet_weather(self, site: Site, roughness: float) -> None:
        """By the method of DOE-2."""
        natural = self._buoyancy(site.air_temperature)
        forced = self._windward * site.windward + self._leeward * site.leeward
        on_glass = math.sqrt(natural * natural + forced * forced)
        to_air = self.area * (natural + roughness * (on_glass - natural))
        # The ground, and all else that it sees, is as warm as the air.
        rest = self.area * self.emittance - self.radiant_area
        to_air += rest * self._black_exchange(site.air_temperature)
        to_sky = self.radiant_area * self._black_exchange(site.sky_temperature)
        self._adopt(to_air, to_sky, _SLACK_OUTDOORS)

    def _adopt(self, convection: float, radiation: float, slack: float) -> None:
        change = abs(convection - self.convection) + abs(radiation - self.radiation)
        if change > slack * (convection + radiation):
            self.convection, self.radiation = convection, radiation

    def _buoyancy(self, air: float) -> float:
        """Natural convection in W/(m² K), by Walton's TARP."""
        excess, level = self.temperature - air, abs(self.up)
        is_stirred = excess * self.up > 0.0
        factor = 9.482 / (7.238 - level) if is_stirred else 1.810 / (1.382 + level)
        return max(factor * math.cbrt(abs(excess)), _STILLEST)

    def _black_exchange(self, other: float) -> float:
        """The W/(m² K) that give the exchange by the fourth power."""
        a, b = self.temperature + KELVIN, other + KELVIN
        return STEFAN_BOLTZMANN * (a * a + b * b) * (a + b)
