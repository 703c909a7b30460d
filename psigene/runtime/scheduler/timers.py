"""Callbacks: the event source behind `at`, `after`, `every` and `send`."""

from collections.abc import Callable
from heapq import heapify, heappop, heappush

from ..objects.failures import describe_callback, note_origin, refuse_suspended
from .agenda import (
    PRIORITIES,
    SERIAL_BITS,
    SERIAL_MASK,
    SOURCE_MASK,
    TIME_SHIFT,
    Agenda,
    rank_of,
)
from .nanoseconds import to_seconds

Callback = Callable[[], object]

# Timers rank last within each priority, so callbacks follow periodic computations.
_RANK_BITS = {p: rank_of(p, SOURCE_MASK) << SERIAL_BITS for p in PRIORITIES}
_RANKS = [bits >> SERIAL_BITS for bits in _RANK_BITS.values()]


class Timer:
    """The handle of a scheduled call.

    Made by a simulation's `at`, `after`, `every` and `send`, and by `call_later`.
    """

    __slots__ = ("begun", "callback", "key", "stride", "timers")

    timers: "Timers"
    callback: Callback
    begun: bool  # a further call is part of the same event, which is late only once
    key: int
    stride: int  # what the key grows by after each call; 0 for a single call

    def cancel(self) -> None:
        """Prevent any further call. Cancelling twice, or too late, is harmless."""
        # After a restore, another timer may have the key of one that was dropped.
        if self.timers.pending.get(self.key) is self:
            del self.timers.pending[self.key]
            self.timers.agenda.note_stale_key()


class Timers:
    """The event source that holds all pending callbacks."""

    __slots__ = ("agenda", "pending", "serial")

    def __init__(self, agenda: Agenda) -> None:
        self.agenda = agenda
        self.pending: dict[int, Timer] = {}  # by key
        self.serial = 0
        self.enter()

    def enter(self) -> None:
        """Register with a new or emptied agenda, and queue the pending timers in it."""
        sources, heap = self.agenda.sources, self.agenda.heap
        sources.update(dict.fromkeys(_RANKS, self))
        heap += self.pending
        heapify(heap)

    def arm(self, time: int, callback: Callback, priority: int, period: int) -> Timer:
        rank = _RANK_BITS.get(priority) or rank_of(priority, SOURCE_MASK)
        if not callable(callback):
            raise TypeError(
                f"the callback is {callback!r}, which cannot be called; "
                "pass the function itself, without parentheses"
            )
        self.serial = serial = self.serial + 1
        key = (time << TIME_SHIFT) + rank + serial
        self.pending[key] = timer = Timer()  # an __init__ would cost a fifth more
        timer.timers = self
        timer.callback = callback
        timer.begun = False
        timer.stride = period and period << TIME_SHIFT
        timer.key = key
        agenda = self.agenda
        heappush(agenda.heap, key)
        if key < agenda.key:  # it goes before the rest of a running batch
            agenda.cut()
        return timer

    def call_again(self, timer: Timer, priority: int) -> None:
        """Queue a timer that has just fired for this instant, keeping its turn."""
        serial = timer.key & SERIAL_MASK
        timer.key = self.agenda.time << TIME_SHIFT | _RANK_BITS[priority] | serial
        timer.begun = True
        self.pending[timer.key] = timer
        heappush(self.agenda.heap, timer.key)

    def holds(self, key: int) -> bool:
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
            agenda.key = key
            if timer.stride:
                timer.key = key = key + timer.stride
                pending[key] = timer
                heappush(heap, key)
            if watch and not timer.begun:
                watch()
            try:
                callback = timer.callback  # faster than calling it as a method
                result = callback()
                if result is not None:
                    refuse_suspended(result)
            except Exception as error:
                who = describe_callback(timer.callback)
                note_origin(error, who, to_seconds(agenda.time))
                raise
            key = heappop(heap)
