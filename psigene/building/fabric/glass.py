"""How the angle of the sun changes what glass lets through, and warmth what it conducts.

The curves are those of clear panes, by Fresnel's equations and Bouguer's law, with all
reflections between the panes. A window scales them to its own figures at normal incidence.
"""

import math
from array import array
from functools import cache

from ..weather.atmosphere import KELVIN
from .designs import SURFACE_RESISTANCES

_INDEX = 1.526  # of refraction
_EXTINCTION = 0.09  # of a pane of float glass, 3 mm thick, at normal incidence
_STEPS = 100
_RATED_AT = 10.0 + KELVIN  # the mean temperature of the panes, by EN 673
_THROUGH_GAS = 1.6  # W/(m² K), across a usual gap; the rest goes by long waves


class Curve:
    """A share of the value at normal incidence, for each cosine of the angle."""

    def __init__(self, values: list[float]) -> None:
        self.shares = array("d", [each / values[-1] for each in values])
        weighted = sum(share * step for step, share in enumerate(self.shares))
        self.diffuse = (2 * weighted - _STEPS) / _STEPS**2  # the mean for an even sky

    def __deepcopy__(self, memo: object) -> "Curve":
        return self

    def at(self, cosine: float) -> float:
        step = min(int(cosine * _STEPS), _STEPS - 1)
        below = self.shares[step]
        return below + (cosine * _STEPS - step) * (self.shares[step + 1] - below)


class Gaps:
    """What lies between the faces of a window with this U-value, per square metre."""

    def __init__(self, u_value: float, panes: int) -> None:
        whole = 1 / (1 / u_value - sum(SURFACE_RESISTANCES))
        self._gas = min(whole, _THROUGH_GAS / (panes - 1)) if panes > 1 else whole
        self._long_waves = whole - self._gas

    def conductance(self, temperature: float) -> float:
        """Gas conducts about in proportion to the absolute temperature, and long waves to its cube."""
        warmth = (temperature + KELVIN) / _RATED_AT
        return warmth * (self._gas + self._long_waves * warmth * warmth)


@cache
def curves(panes: int) -> tuple[Curve, Curve]:
    """Those of transmittance and of absorptance."""
    points = [(0.0, 0.0), *(_stack(panes, n / _STEPS) for n in range(1, _STEPS + 1))]
    passed, absorbed = zip(*points, strict=True)
    return Curve(list(passed)), Curve(list(absorbed))


def _stack(panes: int, cosine: float) -> tuple[float, float]:
    """Transmittance and absorptance. As in ISO 15099, light is unpolarised between panes."""
    one_passes, one_reflects = _pane(cosine)
    passes, reflects = 1.0, 0.0
    for _ in range(panes):
        echo = 1 / (1 - reflects * one_reflects)
        reflects = one_reflects + one_passes**2 * reflects * echo
        passes *= one_passes * echo
    return passes, 1 - passes - reflects


def _pane(cosine: float) -> tuple[float, float]:
    """Transmittance and reflectance, as the mean of both polarisations."""
    inside = math.sqrt(1 - (1 - cosine**2) / _INDEX**2)
    survives = math.exp(-_EXTINCTION / inside)
    passes = reflects = 0.0
    for a, b in (cosine, _INDEX * inside), (inside, _INDEX * cosine):
        surface = ((a - b) / (a + b)) ** 2
        through = (1 - surface) ** 2 * survives / (1 - (surface * survives) ** 2)
        passes += through / 2
        reflects += surface * (1 + survives * through) / 2
    return passes, reflects
