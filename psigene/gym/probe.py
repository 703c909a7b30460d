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

    The first ones are the observations. The others have a weight each, and it adds them up
    to the `cost`. The last ones tell whether the episode `is_over`.
    """

    transient = ("row", "_read")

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
        self.interval = self.cost = 0.0
        self.is_over, self.is_finite = False, True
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
        row, first, cost = self.row, self._first_cost, 0.0
        self._fill(now)
        for at in range(len(self._weights)):
            cost += self._weights[at] * row[first + at]
        self.cost, self.is_finite, self.is_over = cost, True, False
        for at in range(len(row)):
            if not math.isfinite(row[at]):
                self.is_finite = False
            if at >= first + len(self._weights) and row[at] != 0:
                self.is_over = True

    @marks.unchecked
    def _fill(self, now: float) -> None:
        """A kernel cannot undo a write to an array, so the row carries nothing over."""
        self._read(self.row, now)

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
