"""What sets each case apart. A case such as 630 is a series, 6, and a variant, 30."""

from dataclasses import dataclass, replace
from typing import NamedTuple

Material = tuple[float, float, float, float]
"""Thickness in m, conductivity in W/(m K), density in kg/m³, specific heat in J/(kg K)."""

Construction = tuple[Material, ...]
"""From the inside out."""

SIDING, DECK = (0.009, 0.14, 530, 900), (0.019, 0.14, 530, 900)
BOARD, CEILING = (0.012, 0.16, 950, 840), (0.010, 0.16, 950, 840)
BLOCK = (0.100, 0.51, 1400, 1000)
PARTY_WALL = ((0.200, 0.51, 1400, 1000),)


def wool(thickness: float) -> Material:
    return thickness, 0.04, 12, 840


def foam(thickness: float) -> Material:
    return thickness, 0.04, 10, 1400


class Glass(NamedTuple):
    u_value: float
    g_value: float
    transmittance: float
    panes: int


def u_value(glass: float, gas: float = 0.0, emittance: float = 0.84) -> float:
    """By EN 673, for so many m of `glass`, and perhaps 12 mm of a `gas` of this conductivity."""
    long_waves = 4 * 5.67e-8 * 283**3 / (1 / emittance + 1 / 0.84 - 1)
    gap = 1 / (gas / 0.012 + long_waves) if gas else 0.0
    return 1 / (0.13 + glass / 1.0 + gap + 0.04)


AIR, ARGON = 0.02496, 0.01684  # W/(m K) at 10 °C
DOUBLE = Glass(u_value(0.006096, AIR), 0.769, 0.834**2 / (1 - 0.075**2), 2)
LOW_E = Glass(
    u_value(0.006228, ARGON, 0.047), 0.440, 0.452 * 0.834 / (1 - 0.397 * 0.075), 2
)
SINGLE = Glass(u_value(0.003048), 0.864, 0.834, 1)


@dataclass(frozen=True)
class Case:
    """By default, case 600."""

    wall: Construction = (BOARD, wool(0.066), SIDING)
    floor: Construction = ((0.025, 0.14, 650, 1200), (1.003, 0.04, 0, 0))
    roof: Construction = (CEILING, wool(0.1118), DECK)
    glass: Glass = DOUBLE
    glazed: tuple[str, ...] = ("south", "south")
    is_shaded: bool = False
    is_set_back: bool = False
    is_night_cooled: bool = False
    has_plant: bool = True
    has_sun_zone: bool = False
    cooling_setpoint: float = 27.0


LIGHT = Case()
HEAVY = Case(
    wall=(BLOCK, foam(0.0615), SIDING),
    floor=((0.080, 1.13, 1400, 1000), (1.007, 0.04, 0, 0)),
)


def _series(digit: str, base: Case, thick_wall: Construction) -> dict[str, Case]:
    insulated = replace(base, wall=thick_wall, roof=(CEILING, wool(0.4), DECK))
    variants = {
        "00": base,
        "10": replace(base, is_shaded=True),
        "20": replace(base, glazed=("east", "west")),
        "30": replace(base, glazed=("east", "west"), is_shaded=True),
        "40": replace(base, is_set_back=True),
        "50": replace(base, is_night_cooled=True),
        "80": insulated,
        "85": replace(base, cooling_setpoint=20.0),
        "95": replace(insulated, cooling_setpoint=20.0),
    }
    for variant in "00", "50", "80":
        variants[variant + "FF"] = replace(variants[variant], has_plant=False)
    return {digit + variant: case for variant, case in variants.items()}


_ALL = {
    **_series("6", LIGHT, (BOARD, foam(0.25), SIDING)),
    "660": replace(LIGHT, glass=LOW_E),
    "670": replace(LIGHT, glass=SINGLE),
    **_series("9", HEAVY, (BLOCK, foam(0.2452), SIDING)),
    "960": replace(LIGHT, has_sun_zone=True),
}
CASES = dict(sorted(_ALL.items()))

DIFFERENCES = [
    *("610-600", "620-600", "630-620", "640-600", "650-600", "660-600", "670-600"),
    *("680-600", "685-600", "695-685", "900-910", "920-900", "930-920", "940-900"),
    *("950-900", "960-900", "980-900", "985-900", "995-985"),
]
"""The pairs of cases whose yearly loads the acceptance test compares."""
