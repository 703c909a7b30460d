"""What is drawn for each episode: its seed, its start and some of its parameters."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import product
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from ..live.domains import domain_of
from ..runtime import Simulation
from ..study.times import read_date
from ..study.values import Unfit, python_scalar
from ..support.diagnostics import suggest
from .options import checked, columns_of, option

Draw = Callable[[np.random.Generator], Any]

_SEEDS = 2**32  # This is as many as NumPy's shared generator takes.


class Conditions(NamedTuple):
    """The arguments of `Scenario.build` that make one episode."""

    seed: int
    start: datetime | None
    overrides: dict[str, Any]


class Draws:
    """Draws the conditions, as the options `start`, `vary` and `overrides` say.

    The `sample` is any simulation of the scenario, and shows which values fit a parameter.
    """

    def __init__(
        self,
        sample: Simulation,
        start: Any,
        vary: Mapping[str, Any],
        overrides: Mapping[str, Any],
    ) -> None:
        self._fixed = dict(overrides)
        with option("start"):
            self._start = _start(start)
        with option("vary"):
            self._varied = {
                name: _parameter(sample, name, given) for name, given in vary.items()
            }

    def next(
        self, generator: np.random.Generator, pinned: Mapping[str, Any] | None = None
    ) -> Conditions:
        """All is drawn even if it is `pinned`, so that pinning one changes no other."""
        seed, start = int(generator.random() * _SEEDS), self._start(generator)
        drawn = {name: draw(generator) for name, draw in self._varied.items()}
        conditions = Conditions(seed, start, self._fixed | drawn)
        if pinned:
            with option("options"):
                return _pinned(conditions, pinned)
        return conditions


def _pinned(drawn: Conditions, pinned: Mapping[str, Any]) -> Conditions:
    for key in pinned.keys() - Conditions._fields:
        help = suggest(str(key), Conditions._fields, "options")
        raise Unfit(f"an episode has no `{key}`", help)
    seed, start = pinned.get("seed", drawn.seed), pinned.get("start", drawn.start)
    if not isinstance(seed, Integral):
        raise Unfit(f"`seed` is a whole number, not {seed!r}")
    overrides = drawn.overrides | dict(pinned.get("overrides", {}))
    return Conditions(int(seed), start and read_date(start), overrides)


def _start(given: Any) -> Draw:
    if given is None or isinstance(given, str | date):
        return _one_of([given and read_date(given)])
    if not isinstance(given, Sequence) or not given:
        help = "give a date, a range of days as (first, last), or a list of dates"
        raise Unfit(f"{given!r} is no date", help)
    dates = list(map(read_date, given))
    if not isinstance(given, tuple):
        return _one_of(dates)
    if len(dates) != 2 or dates[1].date() < dates[0].date():
        raise Unfit(f"{given} is no range", "write (first, last), or a list of dates")
    days = (dates[1].date() - dates[0].date()).days + 1
    return lambda generator: dates[0] + timedelta(int(generator.integers(days)))


def _parameter(sample: Simulation, name: str, given: Any) -> Draw:
    if callable(given):
        return lambda generator: python_scalar(given(generator))
    if isinstance(given, list | range | np.ndarray) and len(given):
        return _one_of(list(map(python_scalar, given)))
    is_pair = isinstance(given, tuple) and len(given) == 2
    if (
        isinstance(given, tuple)
        and given
        and all(type(n) in (bool, str) for n in given)
    ):
        return _one_of(list(given))
    is_finite = is_pair and all(isinstance(n, Real) and math.isfinite(n) for n in given)
    if not is_finite or given[0] > given[1]:
        help = "give a range as (low, high), a list of choices, or a function of a generator"
        raise Unfit(f"`{name}` cannot be drawn from {given!r}", help)
    low, high = given
    domains = [domain_of(c.obj, c.attribute) for c in columns_of(sample, name)]
    for domain, end in product(domains, given):
        checked(name, domain, end)
    if all(each.type == "int" for each in domains):
        return lambda generator: int(generator.integers(low, high, endpoint=True))
    return lambda generator: float(generator.uniform(low, high))


def _one_of(choices: list[Any]) -> Draw:
    if len(choices) == 1:
        return lambda generator: choices[0]
    return lambda generator: choices[generator.integers(len(choices))]
