"""Leases, by which an engine takes the place of some periodic sources in the agenda."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from heapq import heappop, heappush, heappushpop
from typing import Protocol

from ..durations import Duration
from .agenda import RANK_MASK, SERIAL_BITS, SERIAL_MASK, TIME_SHIFT, Agenda
from .batches import Batches, PeriodicSource, Timing
from .loops import caller_for
from .nanoseconds import to_seconds

_NO_KEY = -1


class Lessor(Protocol):
    """A simulation's periodic computations, as far as a lease knows them."""

    agenda: Agenda
    lease: "Lease | None"


class Lease(ABC):
    """An event source with one key, that of whichever leased call is due first.

    A *turn* is a time in nanoseconds and a source's rank. The subclass keeps the leased
    batches in a queue of its own, until `end` hands them back to their sources.
    """

    def __init__(self, periodic: Lessor, sources: Iterable[PeriodicSource]) -> None:
        self.is_over = False
        self._periodic, self._agenda = periodic, (agenda := periodic.agenda)
        self._calling: tuple[PeriodicSource, object, Timing] | None = None
        self._key = _NO_KEY
        for source in sources:
            source.hand_over(self)
        agenda.sweep()  # An earlier lease may have left a key that equals the next.
        self._key = self._first_key()
        heappush(agenda.heap, self._key)
        periodic.lease = self

    @abstractmethod
    def first_turn(self) -> tuple[int, int]:
        """The turn of the call that is due first."""

    @abstractmethod
    def advance(self) -> None:
        """Make some of the calls before `horizon`, or else `end`."""

    @abstractmethod
    def batches(self) -> dict[PeriodicSource, Batches]:
        """Where each source stands. A call in progress counts as not yet made."""

    @property
    def is_calling(self) -> bool:
        return self._calling is not None

    @property
    def is_paced(self) -> bool:
        return self._agenda.watch is not None

    def horizon(self) -> tuple[int, int]:
        """The first turn that must wait, for another event or for the run loop."""
        agenda = self._agenda
        key = min(agenda.limit, agenda.heap[0]) + SERIAL_MASK
        return key >> TIME_SHIFT, key >> SERIAL_BITS & RANK_MASK

    def reach(self, time: int, rank: int) -> None:
        """Make a turn the present one."""
        self._agenda.key = time << TIME_SHIFT | rank << SERIAL_BITS

    def wait_for_turn(self) -> None:
        """In a paced run, hold the first call back until its moment."""
        self.reach(*self.first_turn())
        if self._agenda.watch:
            self._agenda.watch()

    def call(self, source: PeriodicSource, obj: object, timing: Timing) -> bool:
        """Make the first call in Python. False if the lease has ended meanwhile."""
        self.reach(timing.due, source.rank)
        self._calling = source, obj, timing
        try:
            call = caller_for(source.call, source.interval)
            interval = call(obj, to_seconds(timing.wait), to_seconds(timing.due))
            if interval != timing.interval and (
                self.is_over or not self.retime(interval)
            ):
                self.end()
                source.retime(interval)
        except BaseException as error:
            self.end()
            source.note_failure(error)
            raise
        finally:
            self._calling = None
            if self.is_over:
                source.settle()
                source.current = None
        return not self.is_over

    def retime(self, interval: Duration) -> bool:
        """Give the object that is being called another interval, if the queue allows it."""
        return False

    def end(self) -> None:
        """Hand all batches back, and return to the run loop before the next event."""
        if self.is_over:
            return
        self.is_over, self._key, self._periodic.lease = True, _NO_KEY, None
        for source, batches in self.batches().items():
            source.take_back(batches)
        if self._calling:
            source, obj, timing = self._calling
            source.begin_call(obj, timing)
            self._agenda.driver = source
        self._agenda.limit = 0

    # As an event source

    def holds(self, key: int) -> bool:
        return key == self._key

    def cut(self) -> None:  # noqa: B027
        """There is nothing to do, since Python is only ever within a single call."""

    def drive(self, key: int) -> int:
        if key != self._key:
            return key
        try:
            self.advance()
        except BaseException:
            self.end()
            raise
        if self.is_over:
            return heappop(self._agenda.heap)
        self._key = self._first_key()
        return heappushpop(self._agenda.heap, self._key)

    def _first_key(self) -> int:
        time, rank = self.first_turn()
        return time << TIME_SHIFT | rank << SERIAL_BITS
