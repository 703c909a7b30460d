"""The shadows of an overhang and of fins on a window.

A direction is given in the window's own frame, as seen from outside: `right`, `up` its slope,
and `out`. Fins reach the overhang, or are tall if there is none.
"""

import math
from collections.abc import Iterable
from functools import lru_cache

from .designs import WindowDesign

_RAYS = 24  # along each axis, for diffuse light


def sunlit(window: WindowDesign, right: float, up: float, out: float) -> float:
    """The share of the glass that light from this direction reaches."""
    width, height, gap = window.width, window.height, window.overhang_gap
    beside_fin = _clamp(window.fins * abs(right) / out - window.fin_gap, width)
    shadow = _clamp(window.overhang * up / out - gap, height)
    lit = (width - beside_fin) * (height - shadow)
    if shadow > 0.0 and right != 0.0 and window.fins == 0.0:
        # Light slants in past the overhang's end, and further on each lower row.
        slant = abs(right) / up
        reach = window.overhang_right if right > 0.0 else window.overhang_left
        top, bottom = slant * gap - reach, slant * (gap + shadow) - reach
        lit += (_under_ramp(bottom, width) - _under_ramp(top, width)) / slant
    return lit / (width * height)


def _clamp(length: float, most: float) -> float:
    return min(max(length, 0.0), float(most))


def _under_ramp(end: float, most: float) -> float:
    """The integral of `_clamp` up to `end`."""
    rise = _clamp(end, most)
    return rise * (end - rise / 2)


@lru_cache(maxsize=1024)
def open_views(window: WindowDesign, tilt: float) -> tuple[float, float, float]:
    """The shares of the dome, of the horizon and of the ground that are not hidden."""
    if not (window.overhang or window.fins):
        return 1.0, 1.0, 1.0
    sin, cos = math.sin(math.radians(tilt)), math.cos(math.radians(tilt))
    # Points spread evenly over a disc stand for rays that bring equally much light.
    axis = [(2 * n + 1) / _RAYS - 1 for n in range(_RAYS)]
    disc = [(x, y) for x in axis for y in axis if x * x + y * y < 1]
    rays = [(x, y, math.sqrt(1 - x * x - y * y)) for x, y in disc]
    level = [(x, -cos * math.sqrt(1 - x * x), sin * math.sqrt(1 - x * x)) for x in axis]

    def mean(rays: Iterable[tuple[float, float, float]]) -> float:
        shares = [sunlit(window, *ray) for ray in rays if ray[2] > 1e-9]
        return sum(shares) / len(shares) if shares else 1.0

    dome = mean(ray for ray in rays if ray[1] * sin + ray[2] * cos > 0)
    ground = mean(ray for ray in rays if ray[1] * sin + ray[2] * cos <= 0)
    return dome, mean(level), ground
