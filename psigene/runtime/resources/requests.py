"""A request, and the line in which it waits."""

from collections import deque
from math import inf
from typing import Any

from ..durations import Duration
from ..objects.marks import apart, compilable
from ..processes.process import Process, Wait
from ..scheduler.agenda import DEFAULT_PRIORITY
from ..scheduler.nanoseconds import to_nanoseconds
from ..scheduler.timers import Timer

IDLE, QUEUED, GRANTED, REFUSED, PREEMPTED, RELEASED = range(6)
"""The states of a request. From GRANTED on, the wait for it is over."""

FOREVER = -1


@compilable
def patience_of(patience: Duration | None) -> int:
    if patience is None or patience == inf:
        return FOREVER
    return to_nanoseconds(patience, "the patience")


@compilable
class Claim(Wait):
    """What all requests have in common. Subclasses assign the slots, which saves a call."""

    __slots__ = ("_line", "_priority", "_process", "_since", "_state", "_timer")
    _line: "Line"
    _priority: float
    _process: Process | None
    _since: int  # when it joined the line
    _state: int
    _timer: Timer | None  # that of its patience

    def _is_over(self, process: Process) -> bool:
        return self._state >= GRANTED

    def _give_up(self) -> None:
        self._timer = None
        self._line.refuse(self)
        self._left_early()

    def _left_early(self) -> None:
        """It has left the line without being served."""


@compilable
class Line:
    """The requests that wait for one thing, by priority and then by arrival."""

    __slots__ = (
        *("_other_waits", "_start", "abandoned", "granted"),
        *("longest", "timers", "waited", "waiting"),
    )

    def __init__(self) -> None:
        self.timers: Any = None  # until its station opens
        self.waiting: deque[Any] = deque()
        self.granted = self.abandoned = self._start = 0
        self.waited, self.longest = 0.0, 0  # of those that were granted
        self._other_waits = 0.0  # of those that left, less what precedes `_start`

    def reset(self, now: int) -> None:
        self.granted = self.abandoned = 0
        self.waited, self.longest = 0.0, 0
        self._start, self._other_waits = now, -self._present_waits(now)

    def mean_length(self, now: int) -> float:
        """The integral of the length is the sum of all waits, so it needs no upkeep."""
        if now == self._start:
            return float(len(self.waiting))
        waits = self.waited + self._other_waits + self._present_waits(now)
        return waits / (now - self._start)

    @apart
    def join(self, claim: Claim, patience: int, now: int) -> None:
        if patience == 0:
            claim._state = REFUSED
            self.abandoned += 1
            return
        claim._state, claim._since = QUEUED, now
        waiting = self.waiting
        if waiting and claim._priority < waiting[-1]._priority:
            waiting.insert(self._place_for(claim._priority), claim)
        else:
            waiting.append(claim)
        if patience != FOREVER:
            claim._timer = self.timers.arm(
                patience, claim._give_up, DEFAULT_PRIORITY, 0
            )

    def grant(self, claim: Claim, now: int) -> None:
        """Let the process of a request go on, which has been taken out of `waiting`."""
        waited = now - claim._since
        self.granted += 1
        self.waited += waited
        if waited > self.longest:  # noqa: PLR1730 - `max` takes four times as long
            self.longest = waited
        claim._state = GRANTED
        if claim._timer is not None:
            claim._timer.cancel()
        if claim._process is not None:
            claim._process._wake()

    @apart
    def withdraw(self, claim: Claim) -> None:
        self.waiting.remove(claim)
        self._other_waits += self.timers.time() - claim._since
        self.abandoned += 1
        claim._state = IDLE
        if claim._timer is not None:
            claim._timer.cancel()

    @apart
    def refuse(self, claim: Claim) -> None:
        self.withdraw(claim)
        claim._state = REFUSED
        if claim._process is not None:
            claim._process._wake()

    def refuse_all(self) -> None:
        while self.waiting:
            self.refuse(self.waiting[0])

    def _present_waits(self, now: int) -> float:
        return float(sum(now - each._since for each in self.waiting))

    def _place_for(self, priority: float) -> int:
        low, high = 0, len(self.waiting)
        while low < high:
            middle = (low + high) // 2
            if priority < self.waiting[middle]._priority:
                high = middle
            else:
                low = middle + 1
        return low
