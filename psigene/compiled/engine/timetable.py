"""A kernel's queue as Python sees it: made from batches, and turned back into them."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ...runtime import Duration, formulas, seconds, to_period, to_seconds
from ...runtime.backend import Batches, PeriodicSource, Timing, Turn
from .native.control import HORIZON, IDLE, Control
from .native.periodic import Entry
from .routines import Routine

_SIZE, _RANK, _DT, _INTERVAL = map(
    int, (Entry.SIZE, Entry.RANK, Entry.DT, Entry.INTERVAL)
)
_CURSOR = int(Control.CURSOR)


class Timetable:
    """The tree and the entries that `native.periodic` describes, for routines by number."""

    def __init__(
        self,
        routines: dict[int, Routine],
        kernel: Any,
    ) -> None:
        self._routines, self._kernel = routines, kernel
        retiming, control = kernel.program.retiming, kernel.control
        self.skip_call = kernel.native("skip_call", 0)
        self.entries = array("q")
        dues, dts, intervals = [], array("d"), array("d")
        for number, routine in routines.items():
            for start, stop, (due, wait, interval, period) in _entries(
                routine, number in retiming
            ):
                is_uniform = number in retiming or _still_have(
                    routine, start, stop, interval
                )
                # No routine has a negative number, so the kernel leaves these to Python.
                self.entries.extend(
                    (
                        number if is_uniform else ~number,
                        start,
                        stop,
                        routine.source.rank,
                        wait,
                        period,
                        0,
                        0,
                    )
                )
                dues.append(due)
                dts.append(to_seconds(wait))
                intervals.append(seconds(interval))
        self._count = len(dues)
        if not dues:  # The main loop looks at the first entry in any case.
            self.entries.extend([0] * _SIZE)
            dues, dts, intervals = [IDLE], array("d", [0.0]), array("d", [0.0])
        self._floats: Any = memoryview(self.entries).cast("B").cast("d")
        self._floats[_DT::_SIZE], self._floats[_INTERVAL::_SIZE] = dts, intervals
        self._leaves = 1 << (len(dues) - 1).bit_length()
        self.tree = _tournament(dues + [IDLE] * (self._leaves - len(dues)))
        control[Control.TREE] = self.tree.buffer_info()[0]
        control[Control.ENTRIES] = self.entries.buffer_info()[0]
        control[Control.LEAVES], control[_CURSOR] = self._leaves, 0

    def first_turn(self) -> Turn:
        return self.tree[2], self.entries[self.tree[3] * _SIZE + _RANK], 0

    def first_call(self) -> tuple[Routine, object, Timing]:
        routine, start, _, timing = self._entry(self.tree[3])
        return routine, routine.objects[start + self._kernel.control[_CURSOR]], timing

    def retime_first(self, interval: Duration) -> bool:
        """Give the first entry another interval, unless other objects share it."""
        routine, start, stop, _ = self._entry(who := self.tree[3])
        period = to_period(interval, routine.source.interval)
        if stop - start > 1 or period >= HORIZON:
            return False
        self.entries[who * _SIZE + Entry.PERIOD] = period
        self._floats[who * _SIZE + _INTERVAL] = float(seconds(interval))
        return True

    def batches(self) -> dict[PeriodicSource, Batches]:
        by_source: dict[PeriodicSource, Batches] = defaultdict(list)
        for who in range(self._count):
            routine, start, stop, timing = self._entry(who)
            batches = by_source[routine.source]
            objects = list(routine.objects[start:stop])
            if who == self.tree[3] and (done := self._kernel.control[_CURSOR]):
                following = timing._replace(
                    due=timing.due + timing.period, wait=timing.period
                )
                batches.append((objects[:done], following))
                del objects[:done]
            batches.append((objects, timing))
        return by_source

    def _entry(self, who: int) -> tuple[Routine, int, int, Timing]:
        at = who * _SIZE
        number, start, stop, _, wait, period = self.entries[at : at + _DT]
        timing = Timing(
            self.tree[2 * (self._leaves + who)],
            wait,
            self._floats[at + _INTERVAL],
            period,
        )
        return self._routines[max(number, ~number)], start, stop, timing


def is_within_horizon(routine: Routine) -> bool:
    return all(timing.due + timing.period < HORIZON for _, timing in routine.batches)


def _entries(routine: Routine, is_retiming: bool) -> Iterator[tuple[int, int, Timing]]:
    """If a kernel may change the intervals, each object has an entry of its own."""
    start = 0
    for objects, timing in routine.batches:
        size = 1 if is_retiming else len(objects)
        for first in range(start, start + len(objects), size):
            yield first, first + size, timing
        start += len(objects)


def _still_have(routine: Routine, start: int, stop: int, interval: Duration) -> bool:
    """An interval that was changed since the last call takes effect after the next."""
    try:
        intervals = formulas.reader(routine.source.interval)(
            routine.objects[start:stop]
        )
        return intervals.count(interval) == len(intervals) or set(
            map(seconds, intervals)
        ) == {interval}
    except Exception:  # noqa: BLE001 - Python raises it again, at the right moment.
        return False


def _tournament(dues: list[int]) -> "array[int]":
    """The time and the entry of each node. The root is node 1, and n has 2n and 2n + 1."""
    levels = [list(zip(dues, range(len(dues)), strict=True))]
    while len(levels[-1]) > 1:
        levels.append(list(map(min, levels[-1][::2], levels[-1][1::2])))
    return array(
        "q",
        [0, 0, *(word for level in levels[::-1] for node in level for word in node)],
    )
