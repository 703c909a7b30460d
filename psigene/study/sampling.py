"""The periodic part of recording: reading attributes into rows."""

import math
from array import array
from collections.abc import Callable, Iterable
from datetime import timedelta
from enum import Enum
from itertools import groupby
from operator import add
from typing import Any

from ..runtime import Computation, define, find_member, formulas, name_of, seconds
from ..runtime.offers import Offer
from .columns import Column

_LATE = 1 << 19  # after every binding of the same priority
LABEL = Computation("sample()", order=_LATE)
SAMPLE = Computation("sample(now)", order=_LATE + 1)
ACCUMULATE = Computation("accumulate(now)", order=_LATE + 1)

_BUFFER_VALUES = 1 << 16

_KERNEL = """\
def step(dt, now):
    if sampler.rows + 1 >= sampler.limit:
        return False
    row = sampler.rows * sampler.width
{read}
{average}
    buffer[row] = now
    sampler.rows += 1
    return True
"""
_AVERAGE = """\
    sampler.steps += 1
    if sampler.steps < sampler.steps_per_row:
        return True
    for at, total in enumerate(sums):
        buffer[row + 1 + at], sums[at] = total / sampler.steps, 0.0
    sampler.steps = 0
"""

Group = tuple[tuple[object, ...], str]


def grouped(columns: Iterable[Column]) -> tuple[Group, ...]:
    """Neighbours that read the same attribute, joined."""
    runs = groupby(columns, lambda column: column.attribute)
    return tuple((tuple(each.obj for each in run), name) for name, run in runs)


class Sampler:
    """Writes rows of the time and then the groups' numbers into one flat buffer."""

    transient = ("buffer",)  # The recorder empties it before a snapshot.

    def __init__(
        self, groups: tuple[Group, ...], deliver: Callable[["array[float]"], None]
    ) -> None:
        self.groups = groups
        self.interval = 0.0
        self.width = 1 + sum(len(objects) for objects, _ in groups)
        self.capacity = max(1, _BUFFER_VALUES // self.width)
        self.buffer = array("d", [0.0]) * (self.capacity * self.width)
        self.rows = 0
        self.limit = self.capacity  # the rows at which they are handed over
        self.sums = array("d", [0.0]) * (self.width - 1)
        self.steps = 0
        self.steps_per_row = 1
        self.averages = False
        self._deliver = deliver

    def sample(self, now: float) -> None:
        self._write(now, self.read())

    def accumulate(self, now: float) -> None:
        self.sums[:] = array("d", map(add, self.sums, self.read()))
        self.steps += 1
        if self.steps == self.steps_per_row:
            means = array("d", [total / self.steps for total in self.sums])
            self.sums[:], self.steps = array("d", [0.0]) * len(means), 0
            self._write(now, means)

    def hand_over(self) -> None:
        rows, self.rows = self.rows, 0
        if rows:
            self._deliver(self.buffer[: rows * self.width])

    def offer_kernel(self) -> Offer | str:
        if self.limit == 1:
            return "each row is handed over at once"
        names = {"__name__": __name__, "sampler": self, "number": _plain_number}
        names |= {"buffer": memoryview(self.buffer), "sums": memoryview(self.sums)}
        lines, start = [], 0
        for at, (objects, attribute) in enumerate(self.groups):
            names[f"objects_{at}"] = objects
            target = (
                f"sums[{start} + at] +="
                if self.averages
                else f"buffer[row + {start + 1} + at] ="
            )
            lines.append(f"    for at, obj_{at} in enumerate(objects_{at}):")
            lines.append(
                f"        {target} number({formulas.spell(attribute).replace('obj', f'obj_{at}', 1)})"
            )
            start += len(objects)
        source = _KERNEL.format(read="\n".join(lines), average=_AVERAGE * self.averages)
        return Offer(
            (), define(source, names), self._make_room, lambda: None, [self.sums]
        )

    def _make_room(self, dt: float) -> bool:
        self.hand_over()
        return self.limit > 1

    def read(self) -> "array[float]":
        numbers = array("d")
        for objects, attribute in self.groups:
            values = formulas.read(objects, attribute)
            try:
                numbers.fromlist(values)
            except TypeError:
                numbers.fromlist([_number(each, attribute) for each in values])
        return numbers

    def _write(self, now: float, numbers: "array[float]") -> None:
        at = self.rows * self.width
        self.buffer[at] = now
        self.buffer[at + 1 : at + self.width] = numbers
        self.rows += 1
        if self.rows >= self.limit:
            self.hand_over()


class Labeller:
    """Keeps the rows of what is no number, until the sampler's rows are handed over."""

    def __init__(self, groups: tuple[Group, ...], interval: float) -> None:
        self.groups = groups
        self.interval = interval
        self.rows: list[list[str | None]] = []

    def sample(self) -> None:
        values = [each for group in self.groups for each in formulas.read(*group)]
        self.rows.append(list(map(_text, values)))

    def take(self, count: int) -> list[tuple[str | None, ...]]:
        """The oldest rows, as columns."""
        taken = self.rows[:count]
        del self.rows[:count]
        return list(zip(*taken, strict=True))


def _plain_number(value: Any) -> float:
    return math.nan if value is None else float(seconds(value))


def _number(value: Any, attribute: str) -> float:
    if not (
        value is None or isinstance(value, timedelta) or hasattr(value, "__float__")
    ):
        raise TypeError(f"`{attribute}` is recorded as a number, but is now {value!r}")
    return _plain_number(value)


def _text(value: object) -> str | None:
    if value is None:
        return None
    if find_member(value):
        return name_of(value)
    return value.name if isinstance(value, Enum) else str(value)
