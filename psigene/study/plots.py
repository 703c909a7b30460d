"""A picture of a recording, with one panel for each unit."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..runtime.durations import UNITS
from ..support.extras import require
from .columns import Column
from .inputs import Inputs
from .outputs import Output
from .sinks import Block, File

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DPI = 120
_MOST_POINTS = 4000
_MOST_PANELS = 8
_MOST_LINES = 12
_LONGEST_LABEL = 24
_MOST_TRACES = (
    60  # that are followed for a panel, in case its first lines turn out flat
)
_TIME_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))
_COLOURS = (
    "#1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #8c564b "
    "#e377c2 #7f7f7f #bcbd22 #17becf #1b2a49 #f2c14e"
)

Placing = Callable[[float], float]
"""Gives the place on the axis for a time of the simulation."""


def picture(path: Path, inputs: Inputs) -> Output:
    output = Output(path, [".png", ".svg", ".pdf"], inputs)
    require("matplotlib", "plotting", extra="study")
    return output


def _styled() -> AbstractContextManager[None]:
    import matplotlib

    # A name with a dollar sign must not be read as a formula.
    style: Any = {"text.parse_math": False, "font.size": 9}
    return matplotlib.rc_context(style)


def save(draw: Callable[[], "Figure"], output: Output) -> "Figure":
    with _styled(), output.writing_whole() as draft:
        figure = draw()
        figure.savefig(draft)
    return figure


def show(drawing: "Drawing") -> "Figure":
    """A notebook shows pyplot's new figures at the end of a cell."""
    pyplot = require("matplotlib.pyplot", "plotting", extra="study")
    # The first figure sets pyplot up for the notebook, which leaving the style would undo.
    figure = pyplot.figure(dpi=_DPI)
    with _styled():
        return drawing.fill(figure)


class Drawing:
    """Takes recorded rows and draws them. It keeps a bounded number of points."""

    def __init__(
        self, columns: Sequence[Column], title: str, start: datetime | None
    ) -> None:
        self._title, self._start = title, start
        panels: dict[str, list[Column]] = {}
        for column in columns:
            if column.is_number:
                panels.setdefault(column.unit or column.label, []).append(column)
        self._panels = list(panels.values())
        self._traces = {c.name: Trace() for p in self._panels for c in p[:_MOST_TRACES]}
        self._span: tuple[float, float] | None = None

    def add(self, block: Block) -> None:
        times = block["time"]
        for name, trace in self._traces.items():
            trace.extend(times, block[name])
        if times:
            self._span = (self._span or times)[0], times[-1]

    def figure(self) -> "Figure":
        """It is unknown to pyplot, which would keep it for good."""
        from matplotlib.figure import Figure

        return self.fill(Figure(dpi=_DPI))

    def fill(self, figure: "Figure") -> "Figure":
        panels = self._chosen()
        heights = [4.0 if len(panel) > 5 else 1.8 for panel in panels] or [2.0]
        figure.set_size_inches(10, 0.8 + sum(heights))
        figure.set_layout_engine("constrained")
        left_out = len(self._panels) - len(panels)
        more = f" ({left_out} more panels are left out)" if left_out else ""
        figure.suptitle(self._title + more, fontweight="bold")
        rows = figure.subplots(
            len(heights), sharex=True, squeeze=False, height_ratios=heights
        )[:, 0]
        start, (first, last) = self._start, self._span or (0.0, 0.0)
        place = _dates(rows[-1], start) if start else _durations(rows[-1], last)
        for axes, columns in zip(rows, panels, strict=False):
            self._draw(axes, columns, place)
        rows[-1].set_xlim(place(first), place(last if last > first else first + 1))
        return figure

    def _chosen(self) -> list[list[Column]]:
        """Where not all fit, flat lines give way, and then the panels with the fewest lines."""

        def moves(column: Column) -> bool:
            return column.name in self._traces and self._traces[column.name].moves()

        panels = self._panels
        if len(panels) > _MOST_PANELS:
            moving = [lines for each in panels if (lines := list(filter(moves, each)))]
            panels = sorted(moving, key=len, reverse=True) or panels
        else:
            panels = [
                (
                    sorted(each, key=moves, reverse=True)
                    if len(each) > _MOST_LINES
                    else each
                )
                for each in panels
            ]
        return panels[:_MOST_PANELS]

    def _draw(self, axes: Any, columns: list[Column], place: Placing) -> None:
        drawn = columns[:_MOST_LINES]
        for column, colour in zip(drawn, _COLOURS.split(), strict=False):
            trace = self._traces[column.name]
            times = [place(time) for time, _ in trace.points()]
            axes.plot(
                times, [value for _, value in trace.points()], colour, linewidth=1
            )
        attributes = list(dict.fromkeys(column.label for column in drawn))
        what, unit = ", ".join(attributes[:3]), columns[0].unit
        if len(what) > _LONGEST_LABEL:
            what = attributes[0] + ", …" * (len(attributes) > 1)
        axes.set_ylabel(f"{what} ({unit})" if unit else what)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(
            axes.lines,
            [column.name for column in drawn],
            title=f"{len(drawn)} of {len(columns)}" if drawn != columns else None,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize=8,
        )


class Plot(File):
    """A destination for recorded rows that draws them when it is closed."""

    def __init__(self, output: Output, drawing: Drawing) -> None:
        super().__init__(output)
        self._drawing, self._is_written = drawing, False

    def _write(self, block: Block) -> None:
        self._drawing.add(block)
        self._is_written = True

    def _finish(self) -> None:
        if self._is_written:
            save(self._drawing.figure, self.output)


def _durations(axes: Any, end: float) -> Placing:
    unit, size = next((u for u in _TIME_UNITS if end >= 3 * u[1]), _TIME_UNITS[-1])
    axes.set_xlabel(f"time ({unit})")
    return lambda time: time / size


def _dates(axes: Any, start: datetime) -> Placing:
    """Time runs evenly along the axis, and its labels show the clock of the start's zone."""
    dates: Any = require("matplotlib.dates", "plotting", extra="study")
    zone = start.tzinfo or UTC
    ticks = dates.AutoDateLocator(zone)
    axes.xaxis.set_major_locator(ticks)
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(ticks, zone))
    axes.set_xlabel(f"date ({zone})" if start.tzinfo else "date")
    first = float(dates.date2num(start))
    return lambda time: first + time / UNITS["d"]


class Trace:
    """One line of a plot. As it grows, stretches of it shrink to their extreme points."""

    def __init__(self) -> None:
        self._kept: list[tuple[float, float]] = []
        self._waiting: list[tuple[float, float]] = []
        # Two points are kept for each stretch of this many rows.
        self._stretch = 2

    def extend(self, times: Sequence[float], values: Sequence[float]) -> None:
        self._waiting += zip(times, values, strict=True)
        whole = len(self._waiting) // self._stretch * self._stretch
        self._kept += _extremes(self._waiting[:whole], self._stretch)
        del self._waiting[:whole]
        while len(self._kept) > _MOST_POINTS:
            self._kept, self._stretch = _extremes(self._kept, 4), self._stretch * 2

    def points(self) -> list[tuple[float, float]]:
        return self._kept + self._waiting

    def moves(self) -> bool:
        return len({value for _, value in self.points() if not math.isnan(value)}) > 1


def _extremes(
    points: list[tuple[float, float]], size: int
) -> list[tuple[float, float]]:
    if size == 2:
        return points
    kept = []
    for at in range(0, len(points), size):
        stretch = sorted(points[at : at + size], key=lambda point: point[1])
        kept += sorted((stretch[0], stretch[-1]))
    return kept
