"""Callbacks: the event source behind `at`, `after`, `every` and `send`."""

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from typing import Any, Protocol

from ..objects.failures import describe_callback, note_origin, refuse_suspended
from ..objects.marks import compilable
from .agenda import (
    DEFAULT_PRIORITY,
    NEVER,
    PRIORITIES,
    SERIAL_BITS,
    SERIAL_MASK,
    SOURCE_BITS,
    SOURCE_MASK,
    TIME_SHIFT,
    Agenda,
)
from .nanoseconds import to_seconds

Callback = Callable[[], object]

FIRST, LAST, BEFORE_RECORDING, BETWEEN_STEPS = 0, 11, 12, 13
"""The scheduler's own priorities: around all others, between 9 and 10, and after the last."""

BEGUN = -1
"""As a period: a further call is part of the same event, which is late only once."""


@compilable
def timer_rank(priority: int) -> int:
    """Timers rank last within each priority, so callbacks follow periodic computations."""
    if priority == BEFORE_RECORDING:
        return 10 << SOURCE_BITS
    return priority << SOURCE_BITS | SOURCE_MASK


_RANK_BITS = {
    each: timer_rank(each) << SERIAL_BITS
    for each in (FIRST, *PRIORITIES, LAST, BEFORE_RECORDING, BETWEEN_STEPS)
}
_DEFAULT_BITS = _RANK_BITS[DEFAULT_PRIORITY]


class Timer:
    """The handle of a scheduled call.

    Made by a simulation's `at`, `after`, `every` and `send`, and by `call_later`.
    """

    __slots__ = ("callback", "period", "timers")
    callback: Callback | None
    period: int
    timers: "Timers"

    @compilable
    def cancel(self) -> None:
        """Prevent any further call. Cancelling twice, or too late, is harmless."""
        if self.callback is not None:
            self.callback = None
            self.timers.note_cancelled()


class Adopter(Protocol):
    """A lease, as far as the timers know it."""

    def adopt(self, key: int, timer: Timer) -> bool:
        """Take a timer into the lease's own queue, or return False."""

    def note_cancelled(self) -> None:
        """One of the timers, perhaps an adopted one, has been cancelled."""


class Timers:
    """The event source that holds all pending callbacks."""

    __slots__ = ("agenda", "lease", "pending", "serial")
    transient = ("lease",)

    def __init__(self, agenda: Agenda) -> None:
        self.agenda = agenda
        self.pending: dict[int, Timer] = {}  # by key
        self.serial = 0
        self.lease: Adopter | None = None
        self.enter()

    def __getstate__(self) -> Any:
        """A lease that holds no timers may go on, but is not copied."""
        return None, {name: getattr(self, name) for name in self.__slots__} | {
            "lease": None
        }

    def enter(self) -> None:
        """Register with a new or emptied agenda, and queue the pending timers in it."""
        sources, heap = self.agenda.sources, self.agenda.heap
        sources.update({bits >> SERIAL_BITS: self for bits in _RANK_BITS.values()})
        heap += self.pending
        heapify(heap)

    # A kernel has forms of its own for the next nine, which use its queue.

    def arm(self, wait: int, callback: Callback, priority: int, period: int) -> Timer:
        """Call `callback` in `wait` nanoseconds, and at each `period` unless that is 0."""
        timer = Timer()  # an __init__ would cost a fifth more
        timer.callback = callback
        timer.period = period
        timer.timers = self
        self.serial = serial = self.serial + 1
        agenda = self.agenda
        present = agenda.key
        key = (
            ((present >> TIME_SHIFT) + wait << TIME_SHIFT)
            + _RANK_BITS[priority]
            + serial
        )
        if self.lease is None:
            self.pending[key] = timer
            heappush(agenda.heap, key)
        else:
            self.queue(key, timer)
        if not wait and key < present:  # it goes before the rest of a running batch
            agenda.cut()
        return timer

    def idle(self, callback: Callback) -> Timer:
        """A timer that is not queued."""
        timer = Timer()
        timer.callback, timer.period, timer.timers = callback, 0, self
        return timer

    def rearm(self, timer: Timer, wait: int) -> None:
        """Queue a timer that is idle or has fired, with the default priority."""
        self.serial = serial = self.serial + 1
        agenda = self.agenda
        present = agenda.key
        key = ((present >> TIME_SHIFT) + wait << TIME_SHIFT) + _DEFAULT_BITS + serial
        if self.lease is None:
            self.pending[key] = timer
            heappush(agenda.heap, key)
        else:
            self.queue(key, timer)
        if not wait and key < present:
            agenda.cut()

    def call_again(self, timer: Timer, priority: int) -> None:
        """Queue the timer that is firing for this instant again, keeping its turn."""
        timer.period, serial = BEGUN, self.agenda.key & SERIAL_MASK
        self.queue(self.time() << TIME_SHIFT | _RANK_BITS[priority] | serial, timer)

    def note_cancelled(self) -> None:
        self.agenda.note_stale_key()
        if self.lease:
            self.lease.note_cancelled()

    def time(self) -> int:
        return self.agenda.key >> TIME_SHIFT

    def is_firing(self) -> bool:
        """Whether an event of any source is in progress."""
        return self.agenda.driver is not None

    def next_wait(self) -> int | None:
        """The nanoseconds until the next event of any source; None if there is none."""
        agenda = self.agenda
        timer = self.pending.get(first := agenda.heap[0])
        if timer is not None and timer.callback is not None:  # the usual case
            return (first >> TIME_SHIFT) - (agenda.key >> TIME_SHIFT)
        time = agenda.next_time()
        return time - self.time() if time < NEVER else None

    def is_more_due(self) -> bool:
        """Whether a further event of any source is due in this instant."""
        agenda = self.agenda
        is_possible = agenda.heap[0] >> TIME_SHIFT == agenda.key >> TIME_SHIFT
        return is_possible and self.next_wait() == 0

    def queue(self, key: int, timer: Timer) -> None:
        if not (self.lease and self.lease.adopt(key, timer)):
            self.keep(key, timer)

    def keep(self, key: int, timer: Timer) -> None:
        """Queue a timer for Python to call."""
        self.pending[key] = timer
        heappush(self.agenda.heap, key)

    # As an event source

    def holds(self, key: int) -> bool:
        if key in self.pending and self.pending[key].callback is None:
            del self.pending[key]
        return key in self.pending

    def cut(self) -> None:
        """Nothing to do: each entry is a single call."""

    def drive(self, key: int) -> int:
        agenda, pending = self.agenda, self.pending
        heap, watch = agenda.heap, agenda.watch
        while True:  # Python 3.11 does not specialise a loop that has a condition
            timer = pending.pop(key, None) if key < agenda.limit else None
            if timer is None:
                return key
            if (callback := timer.callback) is not None:
                agenda.key = key
                if timer.period > 0:
                    self.queue(key + (timer.period << TIME_SHIFT), timer)
                if watch and timer.period != BEGUN:
                    watch()
                try:
                    if (result := callback()) is not None:
                        refuse_suspended(result)
                except Exception as error:
                    who = describe_callback(callback)
                    note_origin(error, who, to_seconds(agenda.time))
                    raise
            key = heappop(heap)
