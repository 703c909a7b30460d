"""The run loop: it takes turns between events, waiting, and what other threads ask."""

import math
from collections import deque
from collections.abc import Callable
from threading import Lock, get_ident
from time import perf_counter

from ..objects.failures import (
    describe_callback,
    has_origin,
    hide_machinery,
    note_origin,
    refuse_suspended,
)
from .agenda import NEVER, TIME_SHIFT, Agenda
from .engines import Engine, Progress
from .instants import Instants
from .interrupts import DeferredInterrupt, in_signal_handler
from .nanoseconds import to_seconds
from .onlookers import Onlookers
from .pacing import HEAD_START, Clock, Pacer, WakeUpQueue
from .timers import Callback

_BETWEEN = "a condition or an equation"


class Runner:
    """Runs a simulation's events, and serves posts, pauses and stops between them."""

    def __init__(
        self,
        agenda: Agenda,
        instants: Instants,
        clock: Clock,
        prepare: Callable[[], None],
    ) -> None:
        self.agenda = agenda
        self.pacer = Pacer(agenda, clock)
        self.inbox: deque[Callback] = deque()
        self.speed: float | None = None
        self.paused = False
        self.stopping = False
        self.needs_anchor = False
        self.thread: int | None = None  # the id of the thread that is running
        self.engine: Engine | None = None
        self.progress = Progress()
        self.onlookers = Onlookers()
        self._stepping = self._flat_out = False
        self._end = NEVER
        self._instants, self._prepare = instants, prepare
        self._wake_ups = WakeUpQueue()
        self._busy = Lock()
        self._interrupt = DeferredInterrupt(self._request_attention)

    def wake(self) -> None:
        """From any thread: have the loop look at its requests before the next event."""
        if self.thread is not None:
            self._request_attention()
        # Only an event may cut its batch; a signal could come in the midst of a change.
        if self.thread == get_ident() and not in_signal_handler(Runner.run.__code__):
            self.agenda.cut()

    def break_off(self) -> None:
        """From an event: return to the loop before the next one."""
        self.agenda.limit = 0
        self.agenda.cut()

    def run(self, end: int | None, flat_out: bool = False) -> bool:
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
            self._stepping, self._flat_out = end is None, flat_out
            self._end = NEVER if end is None else end
            self.thread = get_ident()
            with self._interrupt:
                has_run = self._run_events(end)
        except BaseException as error:
            if isinstance(error, Exception):
                hide_machinery(error)
            self.onlookers.conclude(error, self.stopping)
            raise
        else:
            if self.onlookers.on_end and not (self._stepping or flat_out):
                self.onlookers.conclude(None, self.stopping)
            return has_run
        finally:
            self.thread = None
            self._busy.release()

    def advance(self, end: int) -> None:
        """Run flat out up to `end`, paused or not; also from within a posted callback."""
        if self.thread != get_ident() or self.agenda.driver:
            self.run(end, flat_out=True)  # which refuses any other nesting
            return
        before, self._flat_out, self.needs_anchor = self._flat_out, True, True
        try:
            self._run_events(min(end, self._end))
        finally:
            self._flat_out, self.needs_anchor = before, True

    def _request_attention(self) -> None:
        self.agenda.limit = 0
        self._wake_ups.put(None)

    def _run_events(self, end: int | None) -> bool:
        try:
            return self._loop(end)
        finally:
            self._outside_events(self._instants.suspend)

    def _outside_events(self, action: Callable[..., None], *arguments: int) -> None:
        try:
            action(*arguments)
        except Exception as error:
            note_origin(error, _BETWEEN, to_seconds(self.agenda.time))
            raise

    def _loop(self, end: int | None) -> bool:
        agenda, engine, instants = self.agenda, self.engine, self._instants
        is_new = True
        while True:
            self._attend()
            last = NEVER if end is None else end
            if is_new or not instants.is_running:
                self._outside_events(instants.resume, last)
                self._prepare()
            is_new = False
            is_ready = True
            if engine and self.progress.seconds >= engine.alarm:
                is_ready = engine.prepare(last, self._is_needed)
            # Until a step has begun, a post may change which instant is next.
            due = agenda.next_time()
            last = due if end is None else end
            # A request made before these two lines is seen below; a later one undoes them.
            self._clear_wake_ups()
            agenda.limit = min(last + 1, NEVER) << TIME_SHIFT
            if self.inbox:
                self._wake_ups.put(None)
            if self.stopping or self._interrupt.pending:
                return end is not None
            if end is None and due == NEVER:
                return False
            if self.paused and not (self._stepping or self._flat_out):
                self.needs_anchor = True
                self._outside_events(instants.suspend)
                self.pacer.clock.wait_until(math.inf, self._wake_ups)
            elif not is_ready:
                continue
            elif not self._await(due, last):
                self._pass_time(min(self.pacer.present(), due, last))
            elif due <= last and due < NEVER:
                end = last
                self._drain(due, last)
            elif last < NEVER:
                self._pass_time(last)
                return True
            elif not self.inbox:
                return True

    def _await(self, due: int, last: int) -> bool:
        """Wait, if paced, for the next event or the end; False if a request came first."""
        if self.needs_anchor:
            self.needs_anchor = False
            is_hurried = self._flat_out or (self._stepping and self.paused)
            speed = None if is_hurried else self.speed
            self.agenda.watch = None if speed is None else self.pacer.watch
            self.pacer.anchor(speed or 1.0)
        if not self.agenda.watch:
            return True
        early = HEAD_START if due <= last else 0.0
        return self.pacer.wait_for(min(due, last), self._wake_ups, early)

    def _pass_time(self, time: int) -> None:
        if self.onlookers.on_progress:
            self.onlookers.announce(time, NEVER)
        self.agenda.advance_to(time)

    def _drain(self, due: int, last: int) -> None:
        agenda = self.agenda
        if self.onlookers.on_progress:
            stop = self.onlookers.announce(due, NEVER if agenda.watch else last)
            agenda.limit = min(agenda.limit, (stop + 1) << TIME_SHIFT)
        if self.inbox:  # posts and events take turns, so that neither starves
            agenda.limit = min(agenda.limit, agenda.heap[0] + 1)
        elif agenda.watch:
            agenda.limit = min(agenda.limit, (due + 1) << TIME_SHIFT)
        elif self.engine and due + self.engine.span <= last:
            agenda.limit = min(agenda.limit, (due + self.engine.span) << TIME_SHIFT)
        progress, before, started = self.progress, agenda.key, perf_counter()
        agenda.drain()
        progress.seconds += perf_counter() - started
        progress.simulated += (agenda.key >> TIME_SHIFT) - (before >> TIME_SHIFT)
        if agenda.watch and self.inbox and not self.needs_anchor:
            agenda.advance_to(min(self.pacer.present(), agenda.next_time(), last))

    def _is_needed(self) -> bool:
        return bool(self.inbox) or self.stopping or self._interrupt.pending

    def _clear_wake_ups(self) -> None:
        while not self._wake_ups.empty():
            self._wake_ups.get()

    def _attend(self) -> None:
        self._prepare()
        # Only those that are here now, or a busy poster would starve the events.
        for _ in range(len(self.inbox)):
            if not self.inbox:  # one of them has advanced, and seen to the rest
                break
            self._outside_events(self._instants.suspend)
            callback = self.inbox.popleft()
            try:
                refuse_suspended(callback())
            except Exception as error:
                # If the callback has advanced, it is an event that has failed.
                if not has_origin(error):
                    who, now = describe_callback(callback), to_seconds(self.agenda.time)
                    note_origin(error, f"{who}, posted,", now)
                raise
            self._prepare()
