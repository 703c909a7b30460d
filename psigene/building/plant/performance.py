"""A heat pump's tables, which have a row for each source temperature."""

import math
from collections.abc import Sequence

from ...runtime import describe

_SLACK = 1e-6  # K, by which rounding may miss a set point at the edge of a table

Table = Sequence[Sequence[float]]


def check_performance(
    pump: object,
    name: str,
    table: Table,
    sources: Sequence[float],
    supplies: Sequence[float],
) -> None:
    """Raise ValueError unless the `table` that `pump` calls `name` can be used.

    It needs a row for each of the `sources`, and in that a number above 0 for each of the
    `supplies`. Both are at least two temperatures, in rising order.
    """
    _check_rising(pump, "source", sources)
    _check_rising(pump, "supply", supplies)
    if len(table) != len(sources):
        raise ValueError(
            f"{describe(pump)}: `{name}` has {len(table)} rows, but needs one for each "
            f"of the {len(sources)} source temperatures"
        )
    for row in table:
        if len(row) != len(supplies) or not all(0.0 < each < math.inf for each in row):
            raise ValueError(
                f"{describe(pump)}: `{name}` has the row {list(row)}, but needs a number "
                f"above 0 for each of the {len(supplies)} supply temperatures"
            )


def performance(
    pump: object,
    table: Table,
    sources: Sequence[float],
    supplies: Sequence[float],
    source: float,
    supply: float,
) -> float:
    """Return the value of a `table` over `sources` and `supplies`, by bilinear interpolation.

    Raises ValueError, which names the `pump`, if it does not cover `source` and `supply`.
    """
    if not (_covers(sources, source) and _covers(supplies, supply)):
        raise ValueError(
            f"{describe(pump)} runs with a source at {source:.2f} °C and a supply at "
            f"{supply:.2f} °C, but its table covers only sources from {sources[0]:g} to "
            f"{sources[-1]:g} °C and supplies from {supplies[0]:g} to {supplies[-1]:g} °C; "
            "extend it, or lower the set point"
        )
    row, down = _place(sources, source)
    column, across = _place(supplies, supply)
    upper = _between(table[row][column], table[row][column + 1], across)
    lower = _between(table[row + 1][column], table[row + 1][column + 1], across)
    return _between(upper, lower, down)


def _check_rising(pump: object, kind: str, axis: Sequence[float]) -> None:
    if len(axis) < 2 or not all(
        -math.inf < axis[at - 1] < axis[at] < math.inf for at in range(1, len(axis))
    ):
        raise ValueError(
            f"{describe(pump)}: the {kind} temperatures are {list(axis)}, but must be "
            "at least two, in rising order"
        )


def _covers(axis: Sequence[float], value: float) -> bool:
    return axis[0] - _SLACK <= value <= axis[-1] + _SLACK


def _place(axis: Sequence[float], value: float) -> tuple[int, float]:
    """The interval that holds a value, and how far along it that lies."""
    at = 0
    while at < len(axis) - 2 and value > axis[at + 1]:
        at += 1
    return at, (value - axis[at]) / (axis[at + 1] - axis[at])


def _between(start: float, end: float, share: float) -> float:
    return start + share * (end - start)
