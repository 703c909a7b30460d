"""What all state machines share: one event at a time, and timeouts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..durations import Duration
from ..objects.failures import hide_machinery, note_binding
from ..objects.hooks import Owner
from ..objects.marks import (
    association,
    compilable,
    python_only,
    revision,
    typed_by_site,
)
from ..objects.registry import describe, find_member
from ..scheduler.events import STRICT, SimEvent
from ..scheduler.timers import Timer
from ..simulation import simulation_of
from .active import active_object, extras_of

React = Callable[[str, Any], str | None]
Action = Callable[[], None]

_in_transition = python_only("this makes a state machine take a transition")


class Machine(NamedTuple):
    """A state machine, which runs on each object that it is started for.

    The object's `attribute` holds one of `states`. `events` are those that it takes, from
    `fire` or from `Simulation.send`.
    """

    attribute: str
    states: tuple[str, ...]
    events: tuple[str, ...]

    def start(
        self, obj: object, react: React, enter: Action, leave: Action | None = None
    ) -> None:
        """Enter the state that `obj` is in. Raises ValueError if that is none of `states`.

        `react(event, data)` returns the next state, or None to stay. `enter()` is called
        once the attribute holds a new state. `leave()` is called before an override ends
        a state; in a transition, that is up to `react`.
        """
        self._require(obj, "state", getattr(obj, self.attribute), self.states)
        run = _run_on(obj, self)
        if run is None:
            run = extras_of(obj)[self] = _Run(self, obj, react, enter, leave)
            extras_of(obj)[Owner, self.attribute] = run
            extras_of(obj)[STRICT] = True
            revision.number += 1
            for event in self.events:
                active_object(obj).on(event, run.receive)
        run.handle(None, None)

    @compilable
    def fire(self, obj: object, event: str, data: Any = None) -> None:
        """Have `obj` handle `event` with its `data`: now, or after the transition in progress.

        Raises ValueError for an unknown event, and LookupError before `start`.
        """
        self._require(obj, "event", event, self.events)
        run = _run_on(obj, self)
        if run is None:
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
        if run := _run_on(obj, self):
            timeout = _Timeout(run, run.state(), event)
            run.timeouts.append(simulation_of(obj).after(delay, timeout))

    @compilable
    def _require(
        self, obj: object, what: str, name: str, known: tuple[str, ...]
    ) -> None:
        if name not in known:
            raise ValueError(
                f"{describe(obj)} has no {what} {name!r}; "
                f"its {what}s are: {', '.join(known) or 'none'}"
            )


@typed_by_site
class _Run:
    """One machine on one object, for as long as that stays in its simulation."""

    def __init__(
        self,
        machine: Machine,
        obj: object,
        react: React,
        enter: Action,
        leave: Action | None,
    ) -> None:
        self._machine, self.obj = machine, obj
        self._react, self._enter, self._leave = react, enter, leave
        self._is_held = False  # by an override
        self._is_busy = False
        self._waiting: list[tuple[str | None, Any]] = []
        self.timeouts: list[Timer] = []

    def __getstate__(self) -> dict[str, Any]:
        if self._is_busy:
            raise RuntimeError(
                f"cannot copy the simulation while {describe(self.obj)} is within a "
                "transition, whose rest the copy would miss; use sim.after(0, ...)"
            )
        return vars(self)

    __snapshot__ = __getstate__

    @contextmanager
    def hand_over(self, value: Any, is_held: bool) -> Iterator[None]:
        """An override moves the machine to a state, and keeps it there."""
        self._machine._require(self.obj, "state", value, self._machine.states)
        # A release starts the state anew, since its timeouts may have passed unheeded.
        is_move = value != self.state() or not is_held
        if is_move and self._leave:
            self._leave()
        yield
        self._is_held = is_held
        if is_move:
            self.handle(None, None)

    def receive(self, event: SimEvent) -> None:
        self.handle(str(event.event_type), event.event_data)

    @compilable
    def handle(self, event: str | None, data: Any) -> None:
        """Take an event, or enter the present state if there is none."""
        if self._is_busy:
            self._postpone(event, data)
            return
        self._is_busy = True
        try:
            self._step(event, data)
            if self._waiting:
                self._catch_up()
        finally:
            self._is_busy = False
            if self._waiting:  # A step has raised.
                self._drop_waiting()

    @compilable
    def _step(self, event: str | None, data: Any) -> None:
        if event is None:
            self._begin_state()
        elif not self._is_held and (state := self._react(event, data)) is not None:
            self._change_state(state)

    @_in_transition
    def _postpone(self, event: str | None, data: Any) -> None:
        self._waiting.append((event, data))

    @_in_transition
    def _catch_up(self) -> None:
        while self._waiting and self.is_live():
            self._step(*self._waiting.pop(0))

    @_in_transition
    def _drop_waiting(self) -> None:
        self._waiting.clear()

    @_in_transition
    def _change_state(self, state: str) -> None:
        setattr(self.obj, self._machine.attribute, state)
        self._begin_state()

    def _begin_state(self) -> None:
        while self.timeouts:
            self.timeouts.pop().cancel()
        if self.is_live():
            self._enter()

    def state(self) -> str:
        return str(getattr(self.obj, self._machine.attribute))

    def is_live(self) -> bool:
        return _run_on(self.obj, self._machine) is self


@dataclass(repr=False)
class _Timeout:
    """The callback that ends a state."""

    run: _Run
    state: str
    event: str

    def __call__(self) -> None:
        # An assignment to the attribute leaves a state without cancelling this.
        if self.run.is_live() and self.run.state() == self.state:
            self.run.handle(self.event, None)

    def __repr__(self) -> str:
        return f"the timeout {self.event!r} of {describe(self.run.obj)}"


@association
def _run_on(obj: object, machine: Machine) -> _Run | None:
    member = find_member(obj)
    return member.extras.get(machine) if member and member.extras else None
