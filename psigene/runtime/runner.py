"""The run loop: it takes turns between events, waiting, and what other threads ask."""

import math
from collections import deque
from collections.abc import Callable
from threading import Lock, get_ident

from .agenda import NEVER, TIME_SHIFT, Agenda
from .interrupts import DeferredInterrupt
from .nanoseconds import to_seconds
from .pacing import Bell, Clock, Pacer
from .roster import describe_callback
from .timers import Callback


class Runner:
    def __init__(
        self, agenda: Agenda, clock: Clock, prepare: Callable[[], None]
    ) -> None:
        self.agenda = agenda
        self.pacer = Pacer(agenda, clock)
        self.inbox: deque[Callback] = deque()
        self.speed: float | None = None
        self.paused = False
        self.stopping = False
        self.needs_anchor = False
        self.thread: int | None = None  # the one that is running
        self._prepare = prepare
        self._bell = Bell()
        self._busy = Lock()
        self._interrupt = DeferredInterrupt(self._ring)

    def wake(self) -> None:
        """From any thread: have the loop look at its requests before the next event."""
        if self.thread == get_ident():
            self.agenda.limit = 0
            self.agenda.cut()
        elif self.thread is not None:
            self._ring()

    def run(self, end: int | None) -> bool:
        """Run up to and including `end`, or with None the next instant, paused or not.

        Return False if there was no next instant.
        """
        if not self._busy.acquire(blocking=False):
            raise RuntimeError(
                "the simulation is running already; "
                "schedule the work with at(), after() or post() instead"
            )
        try:
            self.stopping, self.needs_anchor = False, True
            self.thread = get_ident()
            self.agenda.watch = None
            with self._interrupt:
                self._attend()
                last = self.agenda.next_time() if end is None else end
                if end is not None or last < NEVER:
                    self._loop(last, heed_pause=end is not None)
            return last < NEVER
        finally:
            self.thread = None
            self._busy.release()

    def _ring(self) -> None:
        self.agenda.limit = 0
        self._bell.put(None)

    def _loop(self, end: int, heed_pause: bool) -> None:
        agenda = self.agenda
        while True:
            self._hush()
            agenda.limit = min(end + 1, NEVER) << TIME_SHIFT
            self._attend()
            if self.stopping or self._interrupt.pending:
                return
            if agenda.limit == 0:  # another request came meanwhile
                continue
            if self.paused and heed_pause:
                self.needs_anchor = True
                self.pacer.clock.wait_until(math.inf, self._bell)
            elif self._advance(end):
                return

    def _advance(self, end: int) -> bool:
        """Run some events, waiting for them if paced; True once `end` is reached."""
        agenda, due = self.agenda, self.agenda.next_time()
        if self.needs_anchor:
            self._anchor()
        if agenda.watch:
            if not self.pacer.wait_for(min(due, end), self._bell):
                agenda.advance_to(min(self.pacer.present(), due, end))
                return False
            agenda.limit = min(agenda.limit, due + 1 << TIME_SHIFT)
        if due <= end and due < NEVER:
            agenda.drain()
            if agenda.watch and self.inbox and not self.needs_anchor:
                agenda.advance_to(min(self.pacer.present(), agenda.next_time(), end))
            return False
        if end < NEVER:
            agenda.advance_to(end)
        return True

    def _anchor(self) -> None:
        self.needs_anchor = False
        speed = self.speed
        self.agenda.watch = None if speed is None else self.pacer.watch
        self.pacer.anchor(speed or 1.0)

    def _hush(self) -> None:
        while not self._bell.empty():
            self._bell.get()

    def _attend(self) -> None:
        self._prepare()
        # Only those that are here now, or a busy poster would starve the events.
        for _ in range(len(self.inbox)):
            callback = self.inbox.popleft()
            try:
                callback()
            except Exception as error:
                who, now = describe_callback(callback), to_seconds(self.agenda.time)
                error.add_note(f"in {who}, posted, at t = {now:.15g} s")
                raise
            self._prepare()
