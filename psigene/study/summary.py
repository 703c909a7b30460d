"""Working out a scenario's figures from recorded rows, none of which are kept."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import compress, repeat
from operator import add, mul, sub

from ..runtime import Simulation
from ..runtime.durations import UNITS
from ..support.diagnostics import Mistake, shown
from .columns import select
from .recorder import Recorder, finest_period, usual_interval
from .sampling import Sampler, grouped
from .scenarios.figures import EXAMPLE, Figure
from .scenarios.places import Places
from .scenarios.scenario import Scenario
from .scenarios.settings import EVERY_INSTANT
from .sinks import Block
from .values import Unfit


class Summary:
    """Computes a scenario's figures from rows as they are recorded.

    Make it before the run, and call `finish` after it.
    """

    def __init__(self, scenario: Scenario, sim: Simulation, until: float) -> None:
        figures = scenario.settings.figures
        _check(scenario, sim)
        self._columns = select(sim, (c for each in figures for c in each.columns))
        self._every = scenario.settings.summary_every
        # Between events, a regular grid still catches what changes continuously.
        usual = usual_interval(sim, None if finest_period(sim) else until)
        sampled = [c for each in figures if each.kind != "final" for c in each.columns]
        self._recorder = Recorder(sim, sampled, self._every or usual)
        self._recorder.sinks = [self]
        if any(each.kind not in ("final", "increase") for each in figures):
            # Not at once: services start their computations when the run does.
            sim.at(sim.now, self._begin, priority=9)
        self._sim = sim
        self._totals = [_Total(figure) for figure in figures]
        self._last: dict[str, Sequence[float]] = {}

    def _begin(self) -> None:
        has_only_events = self._every is None and finest_period(self._sim) is None
        if has_only_events or self._every == EVERY_INSTANT:
            self._recorder.add_instants()

    def write(self, block: Block) -> None:
        if not block["time"]:
            return
        # A value holds until the next row, so each block starts with the row before it.
        rows: Block = {k: [*self._last.get(k, ()), *v] for k, v in block.items()}
        spans = list(map(sub, rows["time"][1:], rows["time"]))
        for total in self._totals:
            # A final value comes with the last row only.
            if total.figure.column in rows:
                total.add(rows, spans)
        self._last = {name: values[-1:] for name, values in block.items()}

    def close(self, complete: bool) -> None:
        pass

    def finish(self) -> list[float]:
        """The figures, in the scenario's order. A run may end between two rows."""
        self._recorder.close()
        columns = self._columns
        names = ["time", *(column.name for column in columns)]
        row = [self._sim.now, *Sampler(grouped(columns), lambda _: None).read()]
        self.write({name: [value] for name, value in zip(names, row, strict=True)})
        return [total.result() for total in self._totals]


class _Total:
    """Adds up strictly in order, so that it does not matter where blocks end."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self._first: float | None = None
        self._last = self._total = self._start = self._end = 0.0
        self._has_gap = False

    def add(self, rows: Block, spans: list[float]) -> None:
        kind, values = self.figure.kind, rows[self.figure.column]
        if self._first is None:
            self._first, self._start = values[0], rows["time"][0]
            self._total = values[0] if kind in ("minimum", "maximum") else 0.0
        self._last, self._end = values[-1], rows["time"][-1]
        if kind in ("final", "increase"):
            return
        for column in self.figure.columns:
            self._has_gap |= any(map(math.isnan, rows[column]))
        if kind in ("minimum", "maximum"):
            pick = min if kind == "minimum" else max
            self._total = pick(self._total, pick(values))
        elif kind == "time":
            self._total = reduce(add, compress(spans, self._beyond(rows)), self._total)
        else:
            self._total = reduce(add, map(mul, values, spans), self._total)

    def result(self) -> float:
        if self._has_gap or self._first is None:
            return math.nan
        match self.figure.kind:
            case "final":
                return self._last
            case "increase":
                return self._last - self._first
            case "mean":
                span = self._end - self._start
                return self._total / span if span else self._last
        return self._total / float(UNITS[self.figure.unit])

    def _beyond(self, rows: Block) -> list[bool]:
        def limits(limit: float | str | None, absent: float) -> Iterable[float]:
            if isinstance(limit, str):
                return rows[limit]
            return repeat(absent if limit is None else limit)

        figure, by = self.figure, self.figure.by
        lows, highs = limits(figure.below, -math.inf), limits(figure.above, math.inf)
        each = zip(rows[figure.column], lows, highs, strict=False)
        return [value < low - by or value > high + by for value, low, high in each]


def _check(scenario: Scenario, sim: Simulation) -> None:
    if not scenario.settings.figures:
        raise Mistake(
            f"{shown(scenario.source.path)} names no figures to compare",
            help=f"add a table `summary`, with entries such as {EXAMPLE}",
        )
    places = Places(scenario.source)
    for figure in scenario.settings.figures:
        for name in figure.columns:
            with places.at("summary", figure.name):
                found = select(sim, [name])
                if [(c.name, c.is_number) for c in found] != [(name, True)]:
                    raise Unfit(f"`{name}` is not one number of one object")
    places.report.raise_if_failed()
