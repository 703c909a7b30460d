"""The probe: the part of an environment that is within the simulation, and compiles."""

import math
from array import array
from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from ..runtime import Simulation, define, forecast, formulas
from ..runtime.backend import marks
from ..study.sampling import OBSERVE, as_number

_READ = """\
def bind({groups}):
    def read(row, now):
        at = 0
{loops}
    return read
"""
_READ_GROUP = """\
        for index, obj in enumerate(objects_{n}):
            given = given_{n}[index]
            value = {expression}
            row[at] = value if type(value) is float else number(value)
            at += 1
"""
_NAMES = {"number": as_number, "forecast": forecast, "math": math}


class Reading(NamedTuple):
    """One number. Its `expression` is Python about `obj`, `given` and `now`."""

    name: str
    expression: str
    obj: object
    given: Any = 0
    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def of(cls, name: str, obj: object, attribute: str) -> "Reading":
        return cls(name, formulas.spell(attribute), obj)


class Probe:
    """At the end of each step it fills its `row` with the readings, as a recorder would.

    The first ones are the observations, the next have a weight each, and the last end the
    episode. It puts what follows from them in its `verdict`: the cost, whether the episode
    is over, and whether all are finite. Python sees both arrays even while objects lag.
    """

    transient = ("row", "verdict", "_read")

    def __init__(
        self,
        observed: list[Reading],
        costs: list[tuple[Reading, float]],
        endings: list[Reading],
        catch_up: Callable[[], None] | None,
    ) -> None:
        self._readings = (*observed, *(each for each, _ in costs), *endings)
        self._first_cost, self._weights = len(observed), tuple(w for _, w in costs)
        self._catch_up = catch_up
        self.row = array("d", [0.0]) * len(self._readings)
        self.verdict = array("d", [0.0, False, True])
        self.interval = 0.0
        self._read = _reader_of(self._readings)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_read": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._read = _reader_of(self._readings)

    def start(self, sim: Simulation, interval: float) -> None:
        self.interval = interval
        sim.registry.mark(self, "environment")
        OBSERVE.start(self, priority=10)

    def observe(self, now: float) -> None:
        if self._catch_up is not None:
            self._catch_up()
        self._fill(now)

    @marks.unchecked
    def _fill(self, now: float) -> None:
        """A kernel cannot undo a write to an array, so these carry nothing over."""
        row, first, weights = self.row, self._first_cost, self._weights
        self._read(row, now)
        cost, is_over, is_finite = 0.0, False, True
        for at in range(len(weights)):
            cost += weights[at] * row[first + at]
        for at in range(first + len(weights), len(row)):
            is_over = is_over or row[at] != 0
        for at in range(len(row)):
            is_finite = is_finite and math.isfinite(row[at])
        verdict = self.verdict
        verdict[0], verdict[1], verdict[2] = cost, float(is_over), float(is_finite)

    def first_gap(self) -> tuple[str, float]:
        """The name and the value of the first reading that is not finite."""
        pairs = zip(self._readings, self.row, strict=True)
        return next((r.name, value) for r, value in pairs if not math.isfinite(value))


def _reader_of(readings: Iterable[Reading]) -> Callable[[Any, float], None]:
    """Neighbours with the same expression share a loop, so the code stays small."""
    groups = [list(run) for _, run in groupby(readings, lambda each: each.expression)]
    bind = _binder(tuple(group[0].expression for group in groups))
    objects = (tuple(each.obj for each in group) for group in groups)
    given = (tuple(each.given for each in group) for group in groups)
    return bind(*objects, *given)


@cache
def _binder(
    expressions: tuple[str, ...],
) -> Callable[..., Callable[[Any, float], None]]:
    loops = (_READ_GROUP.format(n=n, expression=e) for n, e in enumerate(expressions))
    numbers = range(len(expressions))
    groups = ", ".join(f"{kind}_{n}" for kind in ("objects", "given") for n in numbers)
    return define(_READ.format(groups=groups, loops="".join(loops)), dict(_NAMES))
