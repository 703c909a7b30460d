"""What all state machines share: one event at a time, timeouts and conditions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

from ..durations import Duration
from ..objects.failures import hide_machinery, note_binding
from ..objects.marks import apart, compilable, constant, interned, typed_by
from ..objects.parts import chain_from
from ..objects.registry import RESERVED, Member, describe, find_member, member_of
from ..scheduler.agenda import DEFAULT_PRIORITY
from ..scheduler.events import Receiver, SimEvent
from ..scheduler.instants import Condition
from ..scheduler.nanoseconds import to_nanoseconds
from ..scheduler.timers import Timer
from .later import when

React = Callable[[str, Any], str | None]
Action = Callable[[], None]


class _Fields(NamedTuple):
    attribute: str
    states: tuple[str, ...]
    events: tuple[str, ...]


@constant
@compilable
class Machine(_Fields):
    """A state machine, which runs on each object that it is started for.

    The object's `attribute` holds one of `states`. `events` are those that it takes, from
    `fire` or from `Simulation.send`.
    """

    __slots__ = ()

    def __new__(
        cls, attribute: str, states: tuple[str, ...], events: tuple[str, ...]
    ) -> Self:
        return interned(cls, attribute, tuple(states), tuple(events))

    def start(
        self, obj: object, react: React, enter: Action, leave: Action | None = None
    ) -> None:
        """Enter the state that `obj` is in. Raises ValueError if that is none of `states`.

        `react(event, data)` returns the next state, or None to stay. `enter()` is called
        once the attribute holds a new state. `leave()` is called before an override ends
        a state; in a transition, that is up to `react`.
        """
        if (state := getattr(obj, self.attribute)) not in self.states:
            raise _unknown(obj, "state", state, self.states)
        member = member_of(obj)
        if member.parts is None or (run := self._run_of(obj)) is None:
            member.parts = run = _Run(self, obj, member, react, enter, leave)
        run.handle(None, None)

    def fire(self, obj: object, event: str, data: Any = None) -> None:
        """Have `obj` handle `event` with its `data`: now, or after the transition in progress.

        Raises ValueError for an unknown event, and LookupError before `start`.
        """
        if event not in self.events:
            raise _unknown(obj, "event", event, self.events)
        if (run := self._run_of(obj)) is None:
            raise LookupError(
                f"{describe(obj)} cannot take {event!r} before its machine has "
                "started; pass it to sim.add() first"
            )
        try:
            run.handle(event, data)
        except Exception as error:
            # It may have been fired outside any run.
            note_binding(error)
            hide_machinery(error)
            raise

    def time_out(self, obj: object, event: str, delay: Duration) -> None:
        """Fire `event` on `obj` after `delay`, unless the present state is left before."""
        if (run := self._run_of(obj)) is not None:
            wait = to_nanoseconds(delay, "the delay")
            run.timeouts = _Timeout(run, getattr(obj, self.attribute), event, wait)

    def watch(self, obj: object, test: Callable[[], str | None]) -> None:
        """Fire on `obj` the first event that `test()` returns within the present state.

        It is called as `when` calls its test, and takes the place of an earlier one.
        """
        if (run := self._run_of(obj)) is not None:
            if run.condition is not None:
                run.condition.cancel()
            watch = _Watch(run, getattr(obj, self.attribute), test)
            run.condition = when(obj, watch.passes, watch.fire)

    def _run_of(self, obj: object) -> "_Run | None":
        member = getattr(obj, RESERVED, None)
        part = member.parts if type(member) is Member and member.obj is obj else None
        while part is not None:
            # The last test lets a compiler tell apart classes whose machines are equal.
            if type(part) is _Run and part.machine is self and part.obj is obj:
                return part
            part = part.next
        return None


def states_of(obj: object, attribute: str) -> tuple[str, ...]:
    """Internal: the states of the machine whose state is in this attribute, if there is one."""
    member = find_member(obj)
    parts = chain_from(member.parts if member else None)
    runs = (part for part in parts if type(part) is _Run and part.keeps(attribute))
    return next((run.machine.states for run in runs), ())


def _unknown(obj: object, what: str, name: str, known: tuple[str, ...]) -> ValueError:
    return ValueError(
        f"{describe(obj)} has no {what} {name!r}; "
        f"its {what}s are: {', '.join(known) or 'none'}"
    )


@compilable
class _Postponed:
    """An event that was fired within a transition."""

    __slots__ = ("data", "event")

    def __init__(self, event: str | None, data: Any) -> None:
        self.event, self.data = event, data


@typed_by("machine", "obj")
@compilable
class _Run(Receiver):
    """One machine on one object, for as long as that stays in its simulation."""

    __slots__ = (
        *("_enter", "_is_busy", "_is_held", "_leave", "_react", "_waiting"),
        *("condition", "machine", "member", "obj", "timeouts"),
    )
    priority = DEFAULT_PRIORITY
    is_strict = True

    def __init__(
        self,
        machine: Machine,
        obj: object,
        member: Member,
        react: React,
        enter: Action,
        leave: Action | None,
    ) -> None:
        self.machine, self.obj, self.member = machine, obj, member
        self._react, self._enter, self._leave = react, enter, leave
        self._is_held = False  # by an override
        self._is_busy = False
        self._waiting: list[_Postponed] | None = None
        self.timeouts: _Timeout | None = None
        self.condition: Condition | None = None
        self.next = member.parts

    def __getstate__(self) -> Any:
        if self._is_busy:
            raise RuntimeError(
                f"cannot copy the simulation while {describe(self.obj)} is within a "
                "transition, whose rest the copy would miss; use sim.after(0, ...)"
            )
        return super().__getstate__()

    __snapshot__ = __getstate__

    def keeps(self, attribute: str) -> bool:
        return attribute == self.machine.attribute

    @contextmanager
    def hand_over(self, attribute: str, value: Any, is_held: bool) -> Iterator[None]:
        """An override moves the machine to a state, and keeps it there."""
        if value not in self.machine.states:
            raise _unknown(self.obj, "state", value, self.machine.states)
        # A release starts the state anew, since its timeouts may have passed unheeded.
        is_move = value != getattr(self.obj, attribute) or not is_held
        if is_move and self._leave:
            self._leave()
        yield
        self._is_held = is_held
        if is_move:
            self.handle(None, None)

    def event_types(self) -> tuple[str, ...]:
        return self.machine.events

    def receive(self, event: SimEvent) -> None:
        self.handle(str(event.event_type), event.event_data)

    @apart
    def handle(self, event: str | None, data: Any) -> None:
        """Take an event, or enter the present state if there is none."""
        if self._is_busy:
            self._postpone(event, data)
            return
        self._is_busy = True
        try:
            while True:
                state = None
                if event is not None and not self._is_held:
                    state = self._react(event, data)
                if state is not None:
                    setattr(self.obj, self.machine.attribute, state)
                if event is None or state is not None:
                    if self.timeouts is not None or self.condition is not None:
                        self.leave()
                    if self.member.obj is not None:
                        self._enter()
                if not self._waiting or self.member.obj is None:
                    break
                postponed = self._waiting.pop(0)
                event, data = postponed.event, postponed.data
        finally:
            self._is_busy, self._waiting = False, None

    def leave(self) -> None:
        """Cancel the timeouts and the condition of the present state."""
        if self.condition is not None:
            self.condition.cancel()
            self.condition = None
        timeout, self.timeouts = self.timeouts, None
        while timeout is not None:
            timeout.timer.cancel()
            timeout = timeout.earlier

    def _postpone(self, event: str | None, data: Any) -> None:
        if self._waiting is None:
            self._waiting = []
        self._waiting.append(_Postponed(event, data))


@typed_by("run")
@compilable
class _Timeout:
    """The callback that ends a state."""

    __slots__ = ("earlier", "event", "run", "state", "timer")

    def __init__(self, run: _Run, state: str, event: str, wait: int) -> None:
        self.run, self.state, self.event = run, state, event
        self.earlier = run.timeouts
        timers = run.member.simulation.timers
        self.timer: Timer = timers.arm(wait, self, DEFAULT_PRIORITY, 0)

    def __call__(self) -> None:
        run = self.run
        self.timer.callback = None  # It is spent, so cancelling it costs nothing.
        # An assignment to the attribute leaves a state without cancelling this.
        if getattr(run.obj, run.machine.attribute) == self.state:
            run.handle(self.event, None)

    def __repr__(self) -> str:
        return f"the timeout {self.event!r} of {describe(self.run.obj)}"


@typed_by("run")
@compilable
class _Watch:
    """The test and the action of the conditions that end a state."""

    __slots__ = ("event", "run", "state", "test")

    def __init__(self, run: _Run, state: str, test: Callable[[], str | None]) -> None:
        self.run, self.state, self.test = run, state, test
        self.event: str | None = None

    def passes(self) -> bool:
        run = self.run
        if getattr(run.obj, run.machine.attribute) == self.state:
            self.event = self.test()
        return self.event is not None

    def fire(self) -> None:
        self.run.handle(self.event, None)
