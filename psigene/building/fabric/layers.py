"""Dividing the layers of a wall into cells, with a node at each side of each."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ...runtime import describe, find_member
from .designs import NOT_NEGATIVE, POSITIVE, SURFACE_RESISTANCES, Range, check

_CROSSING_TIME = 1800.0  # Heat takes about so many seconds to diffuse across a cell.
_MOST_CELLS = 20  # in a layer
_RANGES = {
    "thickness": Range(0, 5, is_open=True),  # More is surely meant as cm or mm.
    "conductivity": POSITIVE,
    "density": NOT_NEGATIVE,
    "specific_heat": NOT_NEGATIVE,
}


class Material(Protocol):
    """A layer, in SI units."""

    @property
    def thickness(self) -> float: ...
    @property
    def conductivity(self) -> float: ...
    @property
    def density(self) -> float: ...
    @property
    def specific_heat(self) -> float: ...


class Cell(NamedTuple):
    """A square metre of it."""

    layer: int  # from 1
    resistance: float  # m² K/W
    capacity: float  # J/(m² K)


def numbers_of(layer: Material) -> tuple[float, float, float, float]:
    return layer.thickness, layer.conductivity, layer.density, layer.specific_heat


def u_value_of(layers: Sequence[Material]) -> float:
    """Return the W/(m² K) of these `layers` in an outer wall, by ISO 6946."""
    resistance = sum(layer.thickness / layer.conductivity for layer in layers)
    return 1 / (SURFACE_RESISTANCES[0] + resistance + SURFACE_RESISTANCES[1])


def cells_of(wall: object, layers: Sequence[Material]) -> list[Cell]:
    if not layers:
        raise ValueError(f"{describe(wall)} has no layers")
    cells = []
    for number, layer in enumerate(layers, 1):
        name = f" ({describe(layer)})" if find_member(layer) else ""
        check(f"layer {number}{name} of {describe(wall)}", layer, _RANGES)
        resistance = layer.thickness / layer.conductivity
        capacity = layer.thickness * layer.density * layer.specific_heat
        count = math.ceil(math.sqrt(resistance * capacity / _CROSSING_TIME))
        count = min(max(count, 1), _MOST_CELLS)
        cells += [Cell(number, resistance / count, capacity / count)] * count
    return cells
