"""What the `[summary]` table of a scenario asks for."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...runtime.durations import UNITS
from ...support.diagnostics import suggest
from ..values import Converter, Unfit, duration

EXAMPLE = 'coldest = { minimum = "kitchen.temperature" }'
Operand = str | float
"""A number, or the column that holds it."""

Across = Literal["sum", "mean", "minimum", "maximum", "each"]
_SAMPLED = ("below", "above", "by", "while", "times", "across")
_OPTIONS: dict[str, tuple[str, ...]] = {
    "final": ("across",),
    "increase": ("across",),
    "minimum": (*_SAMPLED, "over"),
    "mean": _SAMPLED,
    "maximum": (*_SAMPLED, "over"),
    "integral": (*_SAMPLED, "unit"),
    "time": (*_SAMPLED, "unit"),
}
_HINTS: dict[str, Any] = {
    "below": Operand,
    "above": Operand,
    "by": float,
    "while": str,
    "times": tuple[Operand, ...],
    "unit": str,
    "across": Across,
}


@dataclass(frozen=True)
class Figure:
    """One number that sums up a run, such as the mean of a column."""

    name: str
    kind: str
    column: str
    below: Operand | None = None
    above: Operand | None = None
    by: float = 0.0  # how far beyond a limit a value must be
    unit: str = "s"  # of time
    condition: str | None = None  # the key `while`
    times: tuple[Operand, ...] = ()
    over: float = 0.0  # the seconds of each mean, for the extremes of means
    across: Across | None = None  # how the figures of several objects are joined

    @property
    def has_limits(self) -> bool:
        return self.below is not None or self.above is not None

    @property
    def adds_up(self) -> bool:
        """Whether that of a run is the sum of those of its parts."""
        is_total = self.kind in ("increase", "integral", "time")
        return is_total and self.across not in ("minimum", "maximum")


def read_figure(name: str, table: Any) -> Figure:
    if name in ("name", "seed", "error") or "." in name:
        raise Unfit("a sweep's table keeps such a name for itself", "choose another")
    if not isinstance(table, Mapping):
        raise Unfit("a figure is a table", f"as in {EXAMPLE}")
    kinds = [key for key in table if key in _OPTIONS]
    if len(kinds) != 1:
        raise Unfit(f"it takes one of {', '.join(_OPTIONS)}", f"as in {EXAMPLE}")
    kind = kinds[0]
    options = {
        "condition" if key == "while" else key: _option(kind, key, value)
        for key, value in table.items()
        if key != kind
    }
    figure = Figure(name, kind, _convert(table[kind], str), **options)
    if figure.unit not in UNITS:
        raise Unfit(f"`unit` is one of {', '.join(UNITS)}")
    if not figure.has_limits and (kind == "time" or "by" in table):
        key = "time" if kind == "time" else "by"
        raise Unfit(f"`{key}` needs a limit", "add `below = ...` or `above = ...`")
    return figure


def _option(kind: str, key: str, value: Any) -> Any:
    if key not in _OPTIONS[kind]:
        help = suggest(key, _OPTIONS[kind], "keys")
        raise Unfit(f"`{kind}` does not go with `{key}`", help)
    if key != "over":
        return _convert(value, _HINTS[key])
    if (seconds := duration(value)) < 1e-3:
        raise Unfit("`over` must be at least 1 ms")
    return seconds


def _convert(value: Any, hint: Any) -> Any:
    return Converter(Path(), {}).convert(value, hint)
