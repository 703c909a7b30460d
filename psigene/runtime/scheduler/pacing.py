"""Keeping step with the wall clock, after the RealTime scheduler of openWNS."""

import logging
import math
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Protocol

from .agenda import NEVER, Agenda
from .nanoseconds import to_seconds

DEADLINE_MARGIN = 3.0
"""Simulated seconds from an event's timestamp to its deadline."""

SYNC_TOLERANCE = 0.010
"""Seconds that a run may be behind the wall clock and still be in sync."""

WakeUpQueue = SimpleQueue[None]
"""A `put` ends a wait. That is safe in any thread and in a signal handler."""

HEAD_START = 100e-6
"""Seconds before an event at which the loop sets out for it. `watch` waits the rest."""

_log = logging.getLogger("psigene")


class Clock(Protocol):
    """The wall clock of a paced run. Tests replace it, so that they need not sleep."""

    def now(self) -> float:
        """Return the seconds since any fixed moment."""

    def wait_until(self, moment: float, wake_ups: WakeUpQueue, /) -> None:
        """Return at `moment`, which may be infinity, or as soon as `wake_ups` is not empty.

        `wake_ups` is a `queue.SimpleQueue`.
        """


class MonotonicClock:
    """Sleeps until just before the moment and spins for the rest: sleep overshoots."""

    _SPIN = 180e-6
    _LONGEST_SLEEP = 0.5  # on Windows, Ctrl-C cannot end a wait for a lock

    now = staticmethod(time.perf_counter)

    def wait_until(self, moment: float, wake_ups: WakeUpQueue) -> None:
        now = self.now
        while (sleep := moment - now() - self._SPIN) > 0:
            with suppress(Empty):
                wake_ups.put(wake_ups.get(timeout=min(sleep, self._LONGEST_SLEEP)))
                return
        while now() < moment and wake_ups.empty():
            pass


class Pacer:
    """Maps simulated time to wall time, and keeps the record of being late."""

    def __init__(self, agenda: Agenda, clock: Clock) -> None:
        self.clock = clock
        self.in_sync = True
        self.lag = 0.0
        self.missed_deadlines = 0
        self._agenda = agenda
        self._speed = 1.0
        self._wall_origin = 0.0
        self._origin = 0
        self._no_wake_ups = WakeUpQueue()

    def anchor(self, speed: float) -> None:
        """Declare the present simulated time to be the present moment."""
        self._speed = speed
        self._origin = self._agenda.time
        self._wall_origin = self.clock.now()
        self._catch_up()

    def present(self) -> int:
        """The simulated time that the wall clock has reached."""
        elapsed = self.clock.now() - self._wall_origin
        return self._origin + int(elapsed * self._speed * 1e9)

    def wait_for(self, time: int, wake_ups: WakeUpQueue, early: float) -> bool:
        """Wait until `early` seconds before `time`; False if a wake-up came first."""
        moment = self._moment_of(time) if time < NEVER else math.inf
        if self.clock.now() >= moment:
            return True
        self._catch_up()
        moment -= early
        self.clock.wait_until(moment, wake_ups)
        return wake_ups.empty() and self.clock.now() >= moment

    def watch(self) -> None:
        """Hold back the event that starts now if it is early; note it if it is late."""
        moment = self._moment_of(self._agenda.time)
        self.lag = lag = max(self.clock.now() - moment, 0.0)
        if not lag:
            return self.clock.wait_until(moment, self._no_wake_ups)
        if lag * self._speed > DEADLINE_MARGIN:
            self.missed_deadlines += 1
        if lag > SYNC_TOLERANCE and self.in_sync:
            self.in_sync = False
            _log.warning(
                "%.0f ms behind the wall clock at t = %g s; running flat out to catch up",
                lag * 1e3,
                to_seconds(self._agenda.time),
            )

    def excuse(self, seconds: float) -> None:
        """Forgive as much lateness as `seconds` of other work can have caused."""
        late = self.clock.now() - self._moment_of(self._agenda.next_time())
        self._wall_origin += max(0.0, min(seconds, late))

    def _moment_of(self, time: int) -> float:
        return self._wall_origin + (time - self._origin) / 1e9 / self._speed

    def _catch_up(self) -> None:
        self.lag = 0.0
        if not self.in_sync:
            self.in_sync = True
            _log.info("in sync again at t = %g s", to_seconds(self._agenda.time))
