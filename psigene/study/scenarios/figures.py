"""What the `[summary]` table of a scenario asks for."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...runtime.durations import UNITS
from ...support.diagnostics import suggest
from ..values import Converter, Unfit

EXAMPLE = 'coldest = { minimum = "kitchen.temperature" }'
_OPTIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("final", "increase", "minimum", "mean", "maximum"), ()),
    "integral": ("unit",),
    "time": ("below", "above", "by", "unit"),
}
_LIMIT = str | float
_HINTS = {"below": _LIMIT, "above": _LIMIT, "by": float, "unit": str}


@dataclass(frozen=True)
class Figure:
    """One number that sums up a run, such as the mean of a column."""

    name: str
    kind: str
    column: str
    below: float | str | None = None  # a limit, or the column that holds it
    above: float | str | None = None
    by: float = 0.0  # how far beyond a limit a value must be
    unit: str = "s"  # of time

    @property
    def columns(self) -> list[str]:
        return [c for c in (self.column, self.below, self.above) if isinstance(c, str)]


def read_figure(name: str, table: Any) -> Figure:
    if name in ("name", "seed", "error") or "." in name:
        raise Unfit("a sweep's table keeps such a name for itself", "choose another")
    if not isinstance(table, Mapping):
        raise Unfit("a figure is a table", f"as in {EXAMPLE}")
    kinds = [key for key in table if key in _OPTIONS]
    if len(kinds) != 1:
        raise Unfit(f"it takes one of {', '.join(_OPTIONS)}", f"as in {EXAMPLE}")
    kind, convert = kinds[0], Converter(Path(), {}).convert
    options = {key: value for key, value in table.items() if key != kind}
    for key, value in options.items():
        if key not in _OPTIONS[kind]:
            help = suggest(key, _OPTIONS[kind], "keys")
            raise Unfit(f"`{kind}` does not go with `{key}`", help)
        options[key] = convert(value, _HINTS[key])
    figure = Figure(name, kind, convert(table[kind], str), **options)
    if figure.unit not in UNITS:
        raise Unfit(f"`unit` is one of {', '.join(UNITS)}")
    if kind == "time" and figure.below is None and figure.above is None:
        raise Unfit("`time` needs a limit", "add `below = ...` or `above = ...`")
    return figure
