"""A picture of a sweep: each figure against the first input."""

import math
import re
from statistics import fmean
from typing import Any

from ..outputs import Output
from ..plots import save
from .results import Results, as_text, is_number
from .variants import LABELS, is_target

_MOST_LABELS = 12
_MONTH = re.compile(r"\[\d{4}-\d\d\]$")


def chart(results: Results, output: Output, title: str) -> None:
    save(lambda: _figure(results, title), output)


def _figure(results: Results, title: str) -> Any:
    from matplotlib.figure import Figure

    names = [name for name in results.figures if not _MONTH.search(name)]
    across = min(3, len(names))
    down = math.ceil(len(names) / across)
    figure = Figure((2 + 3.4 * across, 0.6 + 2.8 * down), dpi=120, layout="constrained")
    failed = f" ({results.failed} failed)" if results.failed else ""
    figure.suptitle(f"{title}: {len(results.rows)} variants{failed}", fontweight="bold")
    first, *rest = (
        name for name in results.inputs if name in LABELS or is_target(name)
    )
    others = [] if first == "name" else [n for n in rest if n != "seed"]
    groups: dict[str, list[dict[str, Any]]] = {}
    for row in results.rows:
        if not row["error"]:
            label = ", ".join(as_text(row[name]) for name in others)
            groups.setdefault(label, []).append(row)
    is_scale = all(is_number(as_text(r[first])) for g in groups.values() for r in g)
    for at, name in enumerate(names, 1):
        axes = figure.add_subplot(down, across, at, xlabel=first, title=name)
        lines = [_draw(axes, rows, first, name, is_scale) for rows in groups.values()]
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    if others and 0 < len(groups) <= _MOST_LABELS:
        where: Any = "outside right center"
        figure.legend(
            lines, list(groups), title=", ".join(others), loc=where, frameon=False
        )
    return figure


def _draw(axes: Any, rows: list[dict[str, Any]], x: str, y: str, is_scale: bool) -> Any:
    """A dot for each row, and on a scale a line through the means of replications."""
    places = [float(row[x]) if is_scale else as_text(row[x]) for row in rows]
    (dots,) = axes.plot(places, [row[y] for row in rows], "o", markersize=4)
    if is_scale:
        values: dict[float, list[float]] = {}
        for row in sorted(rows, key=lambda row: float(row[x])):
            if math.isfinite(row[y]):
                values.setdefault(float(row[x]), []).append(row[y])
        means = list(map(fmean, values.values()))
        axes.plot(list(values), means, color=dots.get_color(), linewidth=1)
    return dots
