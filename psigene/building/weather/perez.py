"""How diffuse light is spread over the sky, by Perez, Ineichen, Seals et al. (1990)."""

import numpy as np

from .epw import Records
from .sun import Sun

_CLEARNESS_LIMITS = (1.065, 1.23, 1.5, 1.95, 2.8, 4.5, 6.2)
# For each class of clearness: F11, F12, F13, F21, F22 and F23, fitted to all their sites.
_COEFFICIENTS = np.array(
    [
        [-0.008, 0.588, -0.062, -0.060, 0.072, -0.022],
        [0.130, 0.683, -0.151, -0.019, 0.066, -0.029],
        [0.330, 0.487, -0.221, 0.055, -0.064, -0.026],
        [0.568, 0.187, -0.295, 0.109, -0.152, -0.014],
        [0.873, -0.392, -0.362, 0.226, -0.462, 0.001],
        [1.132, -1.237, -0.412, 0.288, -0.823, 0.056],
        [1.060, -1.600, -0.359, 0.264, -1.127, 0.131],
        [0.678, -0.327, -0.250, 0.156, -1.377, 0.251],
    ]
)
_LOWEST = np.cos(np.radians(85))


def split_diffuse(
    sun: Sun, direct: Records, diffuse: Records
) -> tuple[Records, Records, Records]:
    """W/m² from around the sun, from the even dome, and from the horizon.

    Each is on the plane that gets most of it. In twilight the sky is even.
    """
    zenith = np.arccos(sun.height)
    bend = 1.041 * zenith**3
    clearness = (1 + direct / diffuse.clip(1e-9) + bend) / (1 + bend)
    brightness = diffuse * _air_mass(zenith) / sun.extraterrestrial
    f = _COEFFICIENTS[np.digitize(clearness, _CLEARNESS_LIMITS)].T
    by_day = np.where(sun.up > 0, diffuse, 0.0)
    around = by_day * (f[0] + f[1] * brightness + f[2] * zenith).clip(0, 1)
    horizon = by_day * (f[3] + f[4] * brightness + f[5] * zenith)
    return around / sun.up.clip(_LOWEST), diffuse - around, horizon


def _air_mass(zenith: Records) -> Records:
    """By Kasten and Young (1989)."""
    mass: Records = 1 / (
        np.cos(zenith) + 0.50572 * (96.07995 - np.degrees(zenith)) ** -1.6364
    )
    return mass
