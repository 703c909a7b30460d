"""The periodic part of recording: reading attributes into rows."""

import math
from array import array
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache
from itertools import groupby
from typing import Any

from ..runtime import (
    Computation,
    Member,
    Part,
    define,
    find_member,
    formulas,
    name_of,
    seconds,
    simulation_of,
    when,
)
from ..runtime.backend import marks
from ..runtime.offers import Offer
from .columns import Column

_LATE = 1 << 19  # after every binding of the same priority
LABEL = Computation("sample()", order=_LATE)
SAMPLE = Computation("sample(now)", order=_LATE + 1)
ACCUMULATE = Computation("accumulate(now)", order=_LATE + 1)
END_STEP = Computation("end_step(now)", order=_LATE + 2)
END_INSTANT = Computation("end_instant(now)", order=_LATE + 2)
OBSERVE = Computation("observe(now)", order=_LATE + 3)
ONLOOKERS = (LABEL, SAMPLE, ACCUMULATE, END_STEP, END_INSTANT, OBSERVE)
"""The computations of recorders, summaries and environments, which are no part of the model."""

_BUFFER_VALUES = 1 << 16

_READ = """\
def bind({groups}):
    def read(row, first):
{loops}
    return read
"""
_READ_GROUP = """\
        for at, obj in enumerate(objects_{n}, first):
            value = {attribute}
            row[at] = value if type(value) is float else number(value)
        first += len(objects_{n})
"""

Group = tuple[tuple[object, ...], str]


def grouped(columns: Iterable[Column]) -> tuple[Group, ...]:
    """Neighbours that read the same attribute, joined."""
    runs = groupby(columns, lambda column: column.attribute)
    return tuple((tuple(each.obj for each in run), name) for name, run in runs)


class Sampler:
    """Writes rows of the time and then the groups' numbers into one flat buffer.

    Both back ends run `record`, which is in the compiled subset. For means, it may also
    follow its simulation, and then reads the values that hold between any two instants.
    """

    # The recorder empties the buffer before a snapshot.
    transient = ("buffer", "_read", "_offer")

    def __init__(
        self, groups: tuple[Group, ...], deliver: Callable[["array[float]"], None]
    ) -> None:
        self.groups = groups
        self.interval = 0.0
        self.width = 1 + sum(len(objects) for objects, _ in groups)
        self.capacity = max(1, _BUFFER_VALUES // self.width)
        self.buffer = array("d", [0.0]) * (self.capacity * self.width)
        self.rows = 0
        self.handed = 0  # the rows before those
        self.limit = self.capacity  # the rows at which they are handed over
        self.sums = array("d", [0.0]) * (self.width - 1)
        self.weight = 0.0  # of what is in the sums
        # A follower's sums, and those for the time ahead. A kernel can undo only lists here.
        self._integrals: list[float] = []
        self._trials: list[float] = []
        self._tried = 0.0
        self.steps = 0
        self.steps_per_row = 1
        self.is_following = False
        self.averages = False
        self._deliver = deliver
        self._bind()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_read": None, "_offer": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind()

    @marks.unchecked
    def sample(self, now: float) -> None:
        try:
            self.record(now)
        except Exception:
            read_numbers(self.groups)  # This is slower, but names the object at fault.
            raise
        if self.rows >= self.limit:
            self.hand_over()

    accumulate = sample

    def record(self, now: float) -> None:
        """Read the objects into the next row, which counts once it is complete."""
        buffer, start = self.buffer, self.rows * self.width
        self._read(buffer, start + 1)
        if not self.averages or self._average(start + 1):
            buffer[start] = now
            self.rows += 1

    def follow(self) -> None:
        self.is_following = True
        simulation_of(self).follow(self)
        self._integrals, self._trials = ([0.0] * len(self.sums) for _ in range(2))
        when(self, self.settle, self.settle).level = self

    def settle(self) -> bool:
        return False

    def look_ahead(self, wait: int | None) -> int | None:
        return wait

    def catch_up(self, elapsed: int) -> None:
        """The means wait for `let_pass`, when all other followers have caught up."""

    @marks.unchecked
    def try_out(self, seconds: float) -> None:
        if self.is_following:
            buffer, trials, first = (
                self.buffer,
                self._trials,
                self.rows * self.width + 1,
            )
            self._read(buffer, first)
            for at in range(len(trials)):
                trials[at] += seconds * buffer[first + at]
            self._tried += seconds

    def forget_trials(self) -> None:
        for at in range(len(self._trials)):
            self._trials[at] = 0.0
        self._tried = 0.0

    def let_pass(self, elapsed: int) -> None:
        if not self._tried and elapsed > 0:  # The values have held all the while.
            self.try_out(elapsed / 1e9)
        for at in range(len(self._trials)):
            self._integrals[at] += self._trials[at]
        self.weight += self._tried
        self.forget_trials()

    def hand_over(self) -> None:
        rows, self.rows = self.rows, 0
        self.handed += rows
        if rows:
            self._deliver(self.buffer[: rows * self.width])

    def offer_kernel(self) -> Offer | str:
        return "each row is handed over at once" if self.limit == 1 else self._offer

    def _bind(self) -> None:
        self._read = reader_of(self.groups)
        self._offer = Offer((), self._step, self._make_room, lambda: None, [self.sums])

    def _average(self, first: int) -> bool:
        """Count a step. After the last, put the means in the place of the row."""
        buffer, sums = self.buffer, self.sums
        if self.is_following:
            for at in range(len(sums)):
                sums[at] += self._integrals[at]
                self._integrals[at] = 0.0
        else:
            for at in range(len(sums)):
                sums[at] += buffer[first + at]
            self.weight += 1.0
        self.steps += 1
        if self.steps < self.steps_per_row:
            return False
        for at in range(len(sums)):
            buffer[first + at], sums[at] = sums[at] / self.weight, 0.0
        self.steps, self.weight = 0, 0.0
        return True

    def _step(self, dt: float, now: float) -> bool:
        if has_room := self.rows + 1 < self.limit:
            self.record(now)
        return has_room

    def _make_room(self, dt: float) -> bool:
        self.hand_over()
        return self.limit > 1


def read_numbers(groups: tuple[Group, ...]) -> list[float]:
    return [
        _checked_number(value, attribute)
        for objects, attribute in groups
        for value in formulas.read(objects, attribute)
    ]


def reader_of(groups: tuple[Group, ...]) -> Callable[[Any, int], None]:
    """A function that compiles, and writes the numbers into a row from an index on."""
    bind = _reader(tuple(attribute for _, attribute in groups))
    return bind(*(objects for objects, _ in groups))


@cache
def _reader(attributes: tuple[str, ...]) -> Callable[..., Callable[[Any, int], None]]:
    """It takes the objects of each group, and returns the function that reads them."""
    loops = (
        _READ_GROUP.format(n=n, attribute=formulas.spell(each))
        for n, each in enumerate(attributes)
    )
    groups = ", ".join(f"objects_{n}" for n in range(len(attributes)))
    source = _READ.format(groups=groups, loops="".join(loops) or "        pass")
    return define(source, {"number": as_number})


class Departure(Part):
    """Notes the first row that a recorded object is no longer there for."""

    __slots__ = ("row", "sampler")

    def __init__(self, member: Member, sampler: Sampler) -> None:
        self.sampler = sampler
        self.row: int | None = None
        self.next, member.parts = member.parts, self

    def leave(self) -> None:
        self.row = self.sampler.handed + self.sampler.rows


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


def as_number(value: Any) -> float:
    return math.nan if value is None else float(seconds(value))


def _checked_number(value: Any, attribute: str) -> float:
    try:
        return as_number(value)
    except (TypeError, ValueError):
        raise TypeError(
            f"`{attribute}` is recorded as a number, but is now {value!r}"
        ) from None


def _text(value: object) -> str | None:
    if value is None:
        return None
    if find_member(value):
        return name_of(value)
    return value.name if isinstance(value, Enum) else str(value)
