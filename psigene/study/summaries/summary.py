"""The Summary: a scenario's figures, for the whole run and by month."""

import math
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from statistics import fmean
from typing import Any

from ...runtime import Duration, Simulation
from ...runtime.durations import UNITS
from ...support.diagnostics import Mistake
from ..recorder import finest_period, interval_in_step, usual_interval
from ..scenarios.scenario import Scenario
from ..scenarios.settings import EVERY_INSTANT
from ..warm_up import after_warm_up, warm_up_of
from .planning import Line, plan
from .terms import Ends, Stretch, Term
from .text import listing, table

_JOINS: dict[str | None, Callable[[list[float]], float]] = {
    "mean": fmean,
    "minimum": min,
    "maximum": max,
}


class Summary:
    """Works out the figures of `scenario` for `sim`, which was built from it, from now on.

    With `monthly`, or the scenario's key of that name, it also keeps them by calendar month.
    `until` is the end of the run, if that is not the scenario's; a model without periodic
    computations is sampled by its length. `str` gives the text that `psigene run` prints.

    Raises Mistake if there are no figures, for a wrong one, and for months without a `start`.
    """

    def __init__(
        self,
        scenario: Scenario,
        sim: Simulation,
        *,
        monthly: bool = False,
        until: Duration | date | None = None,
    ) -> None:
        settings = scenario.settings
        self._lines, self._terms, self._gauge = plan(scenario, sim)
        self._sim, self._every = sim, settings.summary_every
        self._step = settings.interval or sim.default_step
        self._is_monthly = monthly or settings.summary_monthly
        if self._is_monthly and sim.start is None:
            help = "give the scenario one, such as start = 2025-01-01"
            raise Mistake("figures by month need a `start`", help=help)
        is_endless = until is None and settings.until is None
        self._beginning = max(sim.now, warm_up_of(sim))
        self._length = (
            None if is_endless else scenario.end(sim, until) - self._beginning
        )
        self._past: dict[str, list[Stretch]] = {}  # by month
        self._month = ""
        self._since: float | None = None  # when the present stretches began
        if self._gauge:
            sim.registry.mark(self._gauge, "summary")
        # Not at once: services start their computations when the run does.
        sim.at(sim.now, self._begin, priority=10)

    @property
    def figures(self) -> dict[str, float]:
        """The figures so far, by name. One that has no value is NaN."""
        return self._worked_out(_joined(*self._stretches().values()))

    @property
    def months(self) -> dict[str, dict[str, float]]:
        """The figures of each month so far, by names such as `2025-01`. Empty unless `monthly`."""
        stretches = self._stretches() if self._is_monthly else {}
        return {m: self._worked_out(each) for m, each in stretches.items() if m}

    def __str__(self) -> str:
        if self._is_monthly:
            return table(self.months | {"all": self.figures})
        return listing(self.figures)

    def running_totals(self) -> Iterator[tuple[str, object, str, float]]:
        """Internal: the figures as weighted sums of attributes, if they are such sums.

        Each item has a figure's name, an object, its attribute and a weight.
        """
        for _, figure, terms in self._lines:
            weight = 1 / len(terms) if figure.across == "mean" else 1.0
            for term in (self._terms[at] for at in terms):
                if isinstance(term, Ends):
                    yield figure.name, term.column.obj, term.column.attribute, weight
                else:
                    yield figure.name, term, "total", weight / float(UNITS[figure.unit])

    def catch_up(self) -> None:
        """Internal: a gauge that follows the instants counts the last stretch at once."""
        if self._gauge and self._gauge.is_following:
            self._gauge.count(self._sim.now)

    def _begin(self) -> None:
        if self._gauge:
            is_eventful = self._every is None and finest_period(self._sim) is None
            follows = is_eventful or self._every == EVERY_INSTANT
            interval = self._every or self._usual_interval()
            self._gauge.start(interval, follows, self._beginning, self._length)
        if self._sim.now < self._beginning:
            after_warm_up(self._sim, self._forget_warm_up)
        else:
            self._restart()

    def _forget_warm_up(self) -> None:
        self._restart()
        if self._gauge:
            self._gauge.end_instant(self._sim.now)

    def _usual_interval(self) -> float:
        if finest_period(self._sim) is None:
            # Between events, a regular grid still catches what changes continuously.
            return usual_interval(self._sim, self._length)
        return interval_in_step(self._sim, self._step)

    def _restart(self) -> None:
        sim = self._sim
        self._since = sim.now
        for term in self._terms:
            term.restart()
        if self._is_monthly:
            year, month = sim.date.year, sim.date.month
            self._month = f"{year:04}-{month:02}"
            following = datetime(year + month // 12, month % 12 + 1, 1)
            # The sample at that instant comes later, and so belongs to the new month.
            sim.at(following, self._end_month, priority=9)

    def _end_month(self) -> None:
        self.catch_up()
        self._past[self._month] = [term.stretch() for term in self._terms]
        self._restart()

    def _stretches(self) -> dict[str, list[Stretch]]:
        if self._since is None:
            return {"": [Stretch(has_gap=True)] * len(self._terms)}
        present = [term.stretch() for term in self._up_to_date()]
        if self._past and self._since == self._sim.now:
            # A run that ends with a month has not been in the next.
            month, earlier = next(reversed(self._past.items()))
            return self._past | {month: _joined(earlier, present)}
        return self._past | {self._month: present}

    def _up_to_date(self) -> list[Term | Ends]:
        copies = iter(self._gauge.brought_up_to(self._sim.now) if self._gauge else ())
        return [next(copies) if isinstance(t, Term) else t for t in self._terms]

    def _worked_out(self, stretches: list[Stretch]) -> dict[str, float]:
        return {line.name: _value(line, stretches) for line in self._lines}


def summarise(
    scenario: Scenario,
    overrides: Mapping[str, Any] | None = None,
    seed: int | None = None,
) -> Summary:
    """Run `scenario` to its end, and return its Summary.

    `overrides` and `seed` are as for `Scenario.build`. Raises Mistake as that and Summary do.
    """
    sim = scenario.assemble(overrides, seed)
    # It joins before the warm-up, so that one program serves for the whole run.
    summary = Summary(scenario, sim)
    scenario.warm(sim, end := scenario.end(sim))
    with scenario.blaming(sim):
        sim.run(end)
    return summary


def _joined(first: list[Stretch], *others: list[Stretch]) -> list[Stretch]:
    for later in others:
        first = list(map(Stretch.followed_by, first, later))
    return first


def _value(line: Line, stretches: list[Stretch]) -> float:
    """An object for which nothing has counted, such as a zone never occupied, is left out."""
    own = [stretches[at] for at in line.terms]
    values = [each.result(line.figure) for each in own if not each.is_void(line.figure)]
    if not values or any(map(math.isnan, values)):
        return math.nan
    return _JOINS.get(line.figure.across, sum)(values)
