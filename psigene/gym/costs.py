"""The cost of an episode so far: a weighted sum of attributes and of the scenario's figures."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

from ..runtime import Simulation
from ..study import Scenario, Summary
from ..study.aggregates import is_aggregate
from ..study.values import Unfit
from ..support.diagnostics import suggest
from .options import columns_of
from .probe import Reading

_RATE = re.compile(r"[kM]?W|.*/(s|min|h|d)")


class Costs:
    """`weights` are by attribute, figure or function. A figure is added up from now on.

    It iterates over the readings for all but the `functions`.
    """

    def __init__(
        self,
        scenario: Scenario,
        sim: Simulation,
        weights: Mapping[Any, Any],
        seconds: float,
    ) -> None:
        for name, weight in weights.items():
            if not (isinstance(weight, Real) and math.isfinite(weight)):
                raise Unfit(f"the weight of `{name}` is a number, not {weight!r}")
        self.functions = [(f, float(w)) for f, w in weights.items() if callable(f)]
        self._weights = {name: w for name, w in weights.items() if not callable(name)}
        self._sim = sim
        self._figures = list(filter(_is_figure, weights))
        self._summary = None
        if self._figures:
            self._summary = Summary(_only(self._figures, scenario), sim, until=seconds)

    @property
    def catch_up(self) -> Callable[[], None] | None:
        """What must be called before the figures are read, if anything."""
        return self._summary.catch_up if self._summary else None

    def __iter__(self) -> Iterator[tuple[Reading, float]]:
        totals = self._summary.running_totals() if self._summary else ()
        for name, obj, attribute, weight in totals:
            yield Reading.of(name, obj, attribute), float(weight * self._weights[name])
        for pattern in (each for each in self._weights if each not in self._figures):
            for column in columns_of(self._sim, pattern):
                if not column.is_number:
                    raise Unfit(f"`{column.name}` is not a number")
                if _RATE.fullmatch(column.unit or ""):
                    help = f'add the figure NAME = {{ integral = "{column.name}" }} to the summary, and name that'
                    raise Unfit(
                        f"`{column.name}` is a rate, and no running total", help
                    )
                yield Reading.of(*column[:3]), float(self._weights[pattern])


def _is_figure(name: object) -> bool:
    return isinstance(name, str) and "." not in name and not is_aggregate(name)


def _only(names: list[str], scenario: Scenario) -> Scenario:
    """The same scenario, without the figures that nobody asks for."""
    known = {figure.name: figure for figure in scenario.settings.figures}
    totals = [name for name, figure in known.items() if figure.adds_up]
    for name in names:
        if name not in known:
            help = suggest(name, totals, "figures") or "write OBJECT.ATTRIBUTE"
            raise Unfit(f"`{name}` names no attribute and no figure", help)
        if name not in totals:
            help = (
                "take an `increase`, an `integral` or a `time`, across a sum or a mean"
            )
            raise Unfit(f"the figure `{name}` does not add up from step to step", help)
    figures = tuple(known[name] for name in names)
    settings = replace(scenario.settings, figures=figures, summary_monthly=False)
    return replace(scenario, settings=settings)
