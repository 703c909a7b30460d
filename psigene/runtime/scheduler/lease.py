"""Leases, by which an engine takes the place of some periodic sources and timers in the agenda."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from typing import Protocol

from ..durations import Duration
from .agenda import NEVER, TIME_SHIFT, Agenda, Turn, key_of, turn_of
from .batches import Batches, PeriodicSource, Timing
from .loops import caller_for
from .nanoseconds import to_seconds
from .timers import Timer, Timers

_NO_KEY = -1


class Lessor(Protocol):
    """A simulation's periodic computations, as far as a lease knows them."""

    agenda: Agenda
    lease: "Lease | None"


class Ahead(Protocol):
    """Makes a lease's calls, and may leave the objects behind while it does."""

    def run(self, end: Turn) -> bool:
        """Make all calls before a turn, or else some of them and return False."""

    def catch_up(self) -> None:
        """Bring the objects up to date."""

    def save(self) -> Callable[[], bool]:
        """Return a function that undoes all later calls, or else says that it cannot."""


class Lease(ABC):
    """An event source with one key, that of whichever leased call is due first.

    The subclass keeps the leased batches, and the timers that it adopts, in a queue of
    its own, until `end` hands them back.
    """

    def __init__(
        self, periodic: Lessor, timers: Timers, sources: Iterable[PeriodicSource]
    ) -> None:
        self.is_over = self._is_driving = False
        self._periodic, self._timers, self._agenda = periodic, timers, periodic.agenda
        self._calling: tuple[PeriodicSource, object, Timing] | None = None
        for source in sources:
            source.hand_over(self)
        self._agenda.sweep()
        periodic.lease = timers.lease = self._agenda.lease = self
        self.renew_key()

    @abstractmethod
    def first_turn(self) -> Turn:
        """That of the call that is due first. Its time is NEVER if there is none."""

    @abstractmethod
    def adopt(self, key: int, timer: Timer) -> bool:
        """Take a timer into the lease's own queue, or return False."""

    @property
    @abstractmethod
    def has_events(self) -> bool:
        """Whether it may hold timers."""

    @abstractmethod
    def advance(self) -> None:
        """Make some of the calls before `horizon`, or else `end`."""

    @abstractmethod
    def make_calls(self, end: int) -> bool:
        """Make all calls up to the time `end`, or else some of them and return False."""

    @abstractmethod
    def ahead(self, inputs: Iterable[object]) -> Ahead | None:
        """Its means for a sprint in which Python assigns to these objects, if it has any."""

    @abstractmethod
    def batches(self) -> dict[PeriodicSource, Batches]:
        """Where each source stands. A call in progress counts as not yet made."""

    @property
    def is_calling(self) -> bool:
        return self._calling is not None

    @property
    def is_paced(self) -> bool:
        return self._agenda.watch is not None

    def horizon(self) -> Turn:
        """The first turn that must wait, for another event or for the run loop."""
        agenda = self._agenda
        agenda.next_time()  # This drops the keys that are left from earlier turns.
        return turn_of(min(agenda.limit, agenda.heap[0]))

    def reach(self, time: int, rank: int) -> None:
        """Make a turn the present one."""
        self._agenda.key = key_of(time, rank, 0)

    def step_aside(self) -> int:
        """Withdraw its key until `renew_key`. Return the time of the first other event."""
        agenda, heap = self._agenda, self._agenda.heap
        if heap[0] == agenda.leased:
            heappop(heap)
        agenda.leased = _NO_KEY
        return NEVER if len(heap) == 1 else agenda.next_time()

    def run_through(self, end: int) -> bool:
        """Between runs, go to the time `end`. False leaves the rest to the run loop."""
        if is_done := end < self.step_aside() and self.make_calls(end):
            self._agenda.key = end << TIME_SHIFT
        self.renew_key()
        return is_done

    def renew_key(self) -> None:
        """Another call may be first now."""
        if not (self._is_driving or self.is_over):
            agenda, turn = self._agenda, self.first_turn()
            key = key_of(*turn) if turn[0] < NEVER else _NO_KEY
            if key not in (agenda.leased, _NO_KEY):
                heappush(agenda.heap, key)
            agenda.leased = key

    note_cancelled = renew_key

    def wait_for_turn(self) -> None:
        """In a paced run, hold the first call back until its moment."""
        self.reach(*self.first_turn()[:2])
        if self._agenda.watch:
            self._agenda.watch()

    def call(self, source: PeriodicSource, obj: object, timing: Timing) -> bool:
        """Make the first call in Python. False if the lease has ended meanwhile."""
        self.reach(timing.due, source.rank)
        if self._agenda.watch:
            self._agenda.watch()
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
        self.is_over, self._agenda.leased = True, _NO_KEY
        self._periodic.lease = self._timers.lease = self._agenda.lease = None
        for source, batches in self.batches().items():
            source.take_back(batches)
        if self._calling:
            source, obj, timing = self._calling
            source.begin_call(obj, timing)
            self._agenda.driver = source
        self._agenda.limit = 0

    # As an event source

    def holds(self, key: int) -> bool:
        return key == self._agenda.leased

    def cut(self) -> None:  # noqa: B027
        """There is nothing to do, since Python is only ever within a single call."""

    def drive(self, key: int) -> int:
        if not self.holds(key):
            return key
        self._agenda.leased, self._is_driving = _NO_KEY, True
        try:
            self.advance()
        except BaseException:
            self.end()
            raise
        self._is_driving = False
        self.renew_key()
        return heappop(self._agenda.heap)
