"""A resource: a number of like units, each of which one process holds at a time."""

from typing import Any, Self

from ..durations import Duration
from ..objects.marks import apart, compilable
from ..objects.registry import describe
from ..processes.process import Process
from ..scheduler.nanoseconds import SECOND
from .requests import (
    FOREVER,
    GRANTED,
    IDLE,
    PREEMPTED,
    QUEUED,
    RELEASED,
    Claim,
    patience_of,
)
from .station import Station


@compilable
class Preemption:
    """The `cause` of the Interrupt that a process gets when it loses its unit.

    Made by a Resource. `resource` is the object whose unit it was, and `by` that of the
    process which has it now. `since` is the time at which it had been granted.
    """

    __slots__ = ("by", "resource", "since")

    def __init__(self, resource: Any, by: Any, since: float) -> None:
        self.resource, self.by, self.since = resource, by, since

    def __repr__(self) -> str:
        return f"pre-empted at {describe(self.resource)} by {describe(self.by)}"


@compilable
class Request(Claim):
    """A claim on one unit of a resource, which `with` releases.

    Made by `Resource.request`. Yielding it waits, and gives True, or False if its patience
    has run out or the resource has been removed.
    """

    __slots__ = ("_owes_a_wait", "_resource")

    def __init__(self, resource: "Resource", process: Process, priority: float) -> None:
        self._resource, self._line, self._process = resource, resource._line, process
        self._priority, self._state, self._since = priority, IDLE, 0
        self._timer, self._owes_a_wait = None, False

    @property
    def is_granted(self) -> bool:
        """Whether it holds a unit at present."""
        self._owes_a_wait = False  # Asking is as good as waiting.
        return self._state == GRANTED

    def release(self) -> None:
        """Give the unit back, or leave the queue. Raises RuntimeError the second time."""
        if self._state == RELEASED:
            raise RuntimeError(
                f"this request for {self._resource._name()} has been released already"
            )
        self.__exit__(None, None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        state = self._state
        if state == QUEUED:
            self._line.withdraw(self)
        # The process holds the request, and a circle would be left to the collector.
        self._state, self._process = RELEASED, None
        if state == GRANTED:
            self._resource._take_back(self)
        if self._owes_a_wait and error is None and self._was_ignored(state):
            raise RuntimeError(
                f"the request for {self._resource._name()} was never yielded, so the "
                "process went on without its turn; write `yield turn` within "
                "`with ....request() as turn`"
            )

    def _was_ignored(self, state: int) -> bool:
        has_lasted = self._since < self._line.timers.time()
        return state == GRANTED or (state == QUEUED and has_lasted)

    def _watch(self, process: Process) -> bool:
        if process is not self._process:
            raise RuntimeError(
                f"this request for {self._resource._name()} has been released, or belongs "
                "to another process; make a new one"
            )
        self._owes_a_wait = False
        return self._state != QUEUED

    def _mention(self, process: Process) -> None:
        self._owes_a_wait = False

    def _unwatch(self, process: Process) -> None:
        """It keeps its place until it is released."""

    def _outcome(self) -> bool:
        return self._state == GRANTED


@compilable
class Resource(Station):
    """Units that processes hold in turn. If `preemptive`, an urgent request may take one away.

    It is for a pattern, which calls `open`.
    """

    __slots__ = ("_holders",)

    def __init__(self, preemptive: bool = False) -> None:
        super().__init__()
        self._holders: list[Request] | None = [] if preemptive else None

    def request(
        self,
        priority: float = 0,
        patience: Duration | None = None,
        preempt: bool = True,
    ) -> Request:
        """Ask for a unit, and return the Request.

        The lowest `priority` is served first. After `patience` it gives up. At a
        pre-emptive resource it takes the unit of a request with a higher number, unless
        `preempt` is False. Raises RuntimeError outside a process, LookupError if the
        resource is in no simulation, and ValueError for a negative patience.
        """
        request = Request(self, self._caller("request"), priority)
        span = FOREVER if patience is None else patience_of(patience)
        line, level = self._line, self._level
        now = line.timers.time()
        if level.value + 1.0 <= self._capacity:
            level.add(1.0, now)
        elif not (self._holders and preempt and self._preempt(self._holders, request)):
            request._owes_a_wait = True
            line.join(request, span, now)
            return request
        line.granted += 1
        request._state = GRANTED
        if self._holders is not None:
            request._since = now
            self._holders.append(request)
        return request

    @apart
    def _preempt(self, holders: list[Request], request: Request) -> bool:
        """Take a unit from the least urgent holder, and among equals from the latest."""
        victim = holders[0]
        for each in holders:
            if each._priority >= victim._priority:
                victim = each
        if victim._priority <= request._priority or self._member is None:
            return False
        holders.remove(victim)
        victim._state = PREEMPTED
        by = self._member.simulation.active_process._member.obj
        if victim._process is not None:
            since = victim._since / SECOND
            victim._process.interrupt(Preemption(self._member.obj, by, since))
        return True

    @apart
    def _take_back(self, request: Request) -> None:
        if self._holders is not None:
            self._holders.remove(request)
        now = self._line.timers.time()
        if self._line.waiting and self._level.value <= self._capacity:
            self._hand_out(now)  # The number in use stays as it is.
        else:
            self._level.add(-1.0, now)

    def _serve(self, now: int) -> None:
        while self._line.waiting and self._level.value + 1.0 <= self._capacity:
            self._level.add(1.0, now)
            self._hand_out(now)

    def _hand_out(self, now: int) -> None:
        request = self._line.waiting.popleft()
        self._line.grant(request, now)
        if self._holders is not None:
            request._since = now
            self._holders.append(request)
