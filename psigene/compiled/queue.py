"""The kernel's own queue, made from the lanes' batches and turned back into them."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..runtime import formulas
from ..runtime.scheduler.agenda import SERIAL_BITS, TIME_SHIFT
from ..runtime.scheduler.batches import Batch, Loaned, PeriodicSource, Timing
from ..runtime.scheduler.nanoseconds import seconds
from .abi import IDLE, Entry
from .routines import Routine


class Queue:
    """Entries stand in their order within an instant, as the leaves of a tournament tree."""

    def __init__(self, routines: list[Routine]) -> None:
        self.routines = routines
        self.entries = array("q")
        dues, floats = [], []
        for number, routine in enumerate(routines):
            for batch, start, stop in _stretches(routine):
                rank = routine.lane.rank
                self.entries.extend(
                    (number, start, stop, rank, batch.wait, batch.period, 0, 0)
                )
                if not routine.retimes and _is_retimed(routine, batch, start, stop):
                    self.entries[_ROUTINE - _SIZE] = ~number  # fails, for Python to run
                dues.append(batch.key >> TIME_SHIFT)
                floats.append((batch.dt, float(seconds(batch.interval))))
        self._floats: Any = memoryview(self.entries).cast("B").cast("d")
        for field, values in zip(
            (Entry.DT, Entry.INTERVAL), zip(*floats, strict=True), strict=True
        ):
            self._floats[field :: Entry.SIZE] = array("d", values)
        self.leaves = 1 << (len(dues) - 1).bit_length()
        self.tree = _tournament(dues + [IDLE] * (self.leaves - len(dues)))

    def next_key(self) -> int:
        """The agenda's key for the entry that is due first."""
        rank = self.entries[self.tree[3] * _SIZE + _RANK]
        return self.tree[2] << TIME_SHIFT | rank << SERIAL_BITS

    def next_call(self) -> tuple[Routine, float]:
        """The routine that is due first, and its `dt`."""
        at = self.tree[3] * Entry.SIZE
        return (
            self.routines[self.entries[at + Entry.ROUTINE]],
            self._floats[at + Entry.DT],
        )

    def batches(self) -> dict[PeriodicSource, Loaned]:
        by_lane = defaultdict(list)
        for who in range(len(self.entries) // _SIZE):
            at = who * _SIZE
            number, start, stop, _, wait, period = self.entries[at : at + Entry.DT]
            due, interval = (
                self.tree[2 * (self.leaves + who)],
                self._floats[at + Entry.INTERVAL],
            )
            routine = self.routines[max(number, ~number)]
            timing = Timing(due, wait, interval, period)
            by_lane[routine.lane].append((routine.objects[start:stop], timing))
        return by_lane


_SIZE, _ROUTINE, _RANK = map(int, (Entry.SIZE, Entry.ROUTINE, Entry.RANK))


def _is_retimed(routine: Routine, batch: Batch, start: int, stop: int) -> bool:
    """Whether an interval was changed since the last call, to take effect after the next."""
    try:
        intervals = formulas.reader(routine.lane.interval)(routine.objects[start:stop])
    except Exception:  # noqa: BLE001 - Python raises it again, at the right moment
        return True
    return intervals.count(batch.interval) < len(intervals)


def _stretches(routine: Routine) -> Iterator[tuple[Batch, int, int]]:
    start = 0
    for batch in routine.batches:
        count = 1 if routine.offer else len(batch.objects)
        size = 1 if routine.retimes else count
        for first in range(start, start + count, size):
            yield batch, first, first + size
        start += count


def _tournament(dues: list[int]) -> "array[int]":
    """(due, entry) for each node. The root is node 1, and node n has 2n and 2n + 1."""
    levels = [list(zip(dues, range(len(dues)), strict=True))]
    while len(levels[-1]) > 1:
        levels.append(list(map(min, levels[-1][::2], levels[-1][1::2])))
    return array(
        "q",
        [0, 0, *(word for level in levels[::-1] for node in level for word in node)],
    )
