"""The event queue: one heap of integers, each the key of an entry of an event source.

A key packs time, priority, source and serial number, most significant first. The order
of events is therefore the order of integers, which is what a heap compares fastest.
"""

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from typing import Any, Protocol

from ..objects.marks import compilable

SERIAL_BITS = 48
SERIAL_MASK = (1 << SERIAL_BITS) - 1
SOURCE_BITS = 32
SOURCE_MASK = (1 << SOURCE_BITS) - 1
PRIORITY_SHIFT = SERIAL_BITS + SOURCE_BITS
TIME_SHIFT = PRIORITY_SHIFT + 4
RANK_MASK = (1 << TIME_SHIFT - SERIAL_BITS) - 1

NEVER = 1 << 96
"""A time later than any event."""

PRIORITIES = range(1, 11)
DEFAULT_PRIORITY = 5


@compilable
def checked_priority(priority: int) -> int:
    if priority not in (1, 2, 3, 4, 5, 6, 7, 8, 9, 10):
        raise ValueError(
            f"priority must be a whole number from 1 to 10, not {priority!r}"
        )
    return int(priority)


def rank_of(priority: int, source: int) -> int:
    """The middle of a key, which orders the sources within one instant."""
    return checked_priority(priority) << SOURCE_BITS | source


Turn = tuple[int, int, int]
"""The parts of a key: a time in nanoseconds, a rank and a serial number."""


def key_of(time: int, rank: int, serial: int) -> int:
    return time << TIME_SHIFT | rank << SERIAL_BITS | serial


def turn_of(key: int) -> Turn:
    return key >> TIME_SHIFT, key >> SERIAL_BITS & RANK_MASK, key & SERIAL_MASK


class EventSource(Protocol):
    """Owns the queue's entries of one kind, and runs them in a loop of its own."""

    def drive(self, key: int) -> int:
        """Run `key` and the keys of this source that follow. Pop and return the next."""

    def holds(self, key: int) -> bool:
        """Whether the key is still in use, and not left behind by a cancellation."""

    def cut(self) -> None:
        """End the running entry after the present call; the rest of it stays due."""


class Agenda:
    """The present time, the heap of pending keys, and the source that owns each key."""

    __slots__ = (
        "_stale",
        "driver",
        "heap",
        "key",
        "lease",
        "leased",
        "limit",
        "probe",
        "sources",
        "watch",
    )

    def __init__(self) -> None:
        self.heap = [NEVER << TIME_SHIFT]  # This key keeps it from being empty.
        self.sources: dict[int, Any] = {}  # by rank
        self.key = 0  # of the running entry, or else of the present time
        self.limit = 0  # `drain` stops here; any thread may lower it
        self.driver: EventSource | None = None
        self.watch: Callable[[], None] | None = None  # called before each event
        self.probe: Callable[[EventSource, int], int] | None = None
        """If set, it calls each source's `drive`, in order to measure that."""

        self.lease: Any = None
        self.leased = -1
        """The one key of the lease, which may have the rank of any source."""

        self._stale = 0

    def __reduce__(self) -> tuple[Any, ...]:
        # Only the time is copied. The copies of the sources enter themselves anew.
        return Agenda, (), (None, {"key": self.key})

    @property
    def time(self) -> int:
        return self.key >> TIME_SHIFT

    def advance_to(self, time: int) -> None:
        self.key = max(self.key, time << TIME_SHIFT)

    def holds(self, key: int) -> bool:
        return key == self.leased or self.sources[key >> SERIAL_BITS & RANK_MASK].holds(
            key
        )

    def next_time(self) -> int:
        heap = self.heap
        while len(heap) > 1 and not self.holds(heap[0]):
            heappop(heap)
        return heap[0] >> TIME_SHIFT

    def cut(self) -> None:
        """Make the running source look at the queue again before its next call."""
        if self.driver is not None:
            self.driver.cut()

    def note_stale_key(self) -> None:
        """Count a key that was left behind, and sweep once they are the majority."""
        self._stale += 1
        if self._stale > 32 + len(self.heap) // 2:
            self.sweep()

    def sweep(self) -> None:
        """Drop the keys that were left behind."""
        heap, end = self.heap, NEVER << TIME_SHIFT
        heap[:] = {key for key in heap if key == end or self.holds(key)}
        heapify(heap)
        self._stale = 0

    def drain(self) -> None:
        """Run every entry whose key is below the limit."""
        heap, sources, probe = self.heap, self.sources, self.probe
        key = heappop(heap)
        try:
            while key < self.limit:
                source = sources[key >> SERIAL_BITS & RANK_MASK]
                self.driver = source = self.lease if key == self.leased else source
                following = probe(source, key) if probe else source.drive(key)
                if following is key and not self.holds(key):
                    following = heappop(heap)
                key = following
        finally:
            self.driver = None
        heappush(heap, key)
