"""What users state of their walls and windows, and which values are impossible."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

from ...runtime import describe

SURFACE_RESISTANCES = 0.13, 0.04
"""In m² K/W, inside and outside. A U-value includes them, by ISO 6946 and EN 673."""


class Range(NamedTuple):
    """The finite numbers that a value may be."""

    low: float
    high: float = math.inf
    is_open: bool = False  # whether `low` itself is impossible

    def __contains__(self, value: Any) -> bool:
        if not isinstance(value, Real) or not math.isfinite(value):
            return False
        number = float(value)
        return self.low <= number <= self.high and not (
            self.is_open and number == self.low
        )

    def __str__(self) -> str:
        low = f"above {self.low:g}" if self.is_open else f"at least {self.low:g}"
        return low if self.high == math.inf else f"{low} and at most {self.high:.3g}"


POSITIVE, NOT_NEGATIVE, SHARE = Range(0, is_open=True), Range(0), Range(0, 1)
_EMITTANCE = Range(0, 1, is_open=True)


class WallDesign(NamedTuple):
    """The numbers of a wall, with the defaults of LayeredWall."""

    area: float
    azimuth: float | None = None
    tilt: float = 90.0
    absorptance: float = 0.6
    inner_absorptance: float = 0.6
    emittance: float = 0.9
    wind_exposure: float = 0.75


class WindowDesign(NamedTuple):
    """The numbers of a window, with the defaults of Glazing."""

    width: float
    height: float
    u_value: float
    g_value: float
    transmittance: float | None = None
    panes: int = 2
    sill: float = 0.9
    overhang: float = 0.0
    overhang_gap: float = 0.0
    overhang_left: float = 0.0
    overhang_right: float = 0.0
    fins: float = 0.0
    fin_gap: float = 0.0


def check_wall(wall: object, design: WallDesign) -> None:
    ranges = {
        "area": POSITIVE,
        "tilt": Range(0, 180),
        "absorptance": SHARE,
        "inner_absorptance": SHARE,
        "emittance": _EMITTANCE,
        "wind_exposure": Range(0, 3),
    }
    if design.azimuth is not None:
        ranges["azimuth"] = Range(0, 360)
    check(describe(wall), design, ranges)


def check_window(window: object, design: WindowDesign) -> None:
    ranges = dict.fromkeys(design._fields, NOT_NEGATIVE) | {
        "width": POSITIVE,
        "height": POSITIVE,
        "u_value": Range(0, 5.88, is_open=True),  # the bare surfaces' resistances
        "g_value": SHARE,
        "panes": Range(1, 4),
    }
    del ranges["transmittance"]
    check(describe(window), design, ranges)
    if design.transmittance is not None:
        check(describe(window), design, {"transmittance": Range(0, design.g_value)})
    if design.panes != int(design.panes):
        raise ValueError(f"{describe(window)} cannot have {design.panes} panes")


def check(who: str, design: object, ranges: Mapping[str, Range]) -> None:
    for name, allowed in ranges.items():
        check_value(who, name, getattr(design, name, None), allowed)


def check_value(who: str, name: str, value: object, allowed: Range) -> None:
    if value not in allowed:
        stated = "missing" if value is None else repr(value)
        raise ValueError(f"{who}: its `{name}` is {stated}, but must be {allowed}")
