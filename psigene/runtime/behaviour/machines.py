"""What all state machines share: one event at a time, and timeouts."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ..objects.registry import describe, find_member
from ..scheduler.events import SimEvent
from ..scheduler.nanoseconds import Duration
from ..scheduler.timers import Timer
from ..simulation import simulation_of
from .active import active_object, extras_of

React = Callable[[str, Any], str | None]


class Machine(NamedTuple):
    """A state machine, which runs on each object that it is started for."""

    attribute: str
    states: tuple[str, ...]
    events: tuple[str, ...]

    def start(self, obj: object, react: React, enter: Callable[[], None]) -> None:
        """Enter the state that `obj` is in.

        `react(event, data)` returns the next state, or None to stay. `enter()` is
        called once the attribute holds a new state.
        """
        self._require(obj, "state", getattr(obj, self.attribute), self.states)
        run = self._run_on(obj)
        if run is None:
            run = extras_of(obj)[self] = _Run(self, obj, react, enter)
            for event in self.events:
                active_object(obj).on(event, run.receive)
        run.in_turn(run.enter)

    def fire(self, obj: object, event: str, data: Any = None) -> None:
        """Handle an event now, or after the transition that is in progress."""
        self._require(obj, "event", event, self.events)
        run = self._run_on(obj)
        if run is None:
            raise LookupError(
                f"{describe(obj)} cannot take {event!r} before its machine has "
                "started; pass it to sim.add() first"
            )
        run.handle(event, data)

    def time_out(self, obj: object, event: str, delay: Duration) -> None:
        """Fire `event` after `delay`, unless the present state is left before."""
        if run := self._run_on(obj):
            timer = simulation_of(obj).after(delay, partial(run.handle, event, None))
            run.timeouts.append(timer)

    def _run_on(self, obj: object) -> "_Run | None":
        return extras_of(obj).get(self) if find_member(obj) else None

    def _require(
        self, obj: object, what: str, name: str, known: tuple[str, ...]
    ) -> None:
        if name not in known:
            raise ValueError(
                f"{describe(obj)} has no {what} {name!r}; "
                f"its {what}s are: {', '.join(known) or 'none'}"
            )


class _Run:
    """One machine on one object, for as long as that stays in its simulation."""

    def __init__(
        self, machine: Machine, obj: object, react: React, enter: Callable[[], None]
    ) -> None:
        self._machine, self._obj = machine, obj
        self._react, self._enter = react, enter
        self._steps: deque[Callable[[], None]] = deque()  # the first is in progress
        self.timeouts: list[Timer] = []

    def receive(self, event: SimEvent) -> None:
        self.handle(str(event.event_type), event.event_data)

    def handle(self, event: str, data: Any) -> None:
        self.in_turn(partial(self._transition, event, data))

    def in_turn(self, step: Callable[[], None]) -> None:
        self._steps.append(step)
        if len(self._steps) > 1:
            return
        try:
            while self._steps and self._is_live():
                self._steps[0]()
                self._steps.popleft()
        finally:
            self._steps.clear()

    def enter(self) -> None:
        while self.timeouts:
            self.timeouts.pop().cancel()
        if self._is_live():
            self._enter()

    def _transition(self, event: str, data: Any) -> None:
        state = self._react(event, data)
        if state is not None:
            setattr(self._obj, self._machine.attribute, state)
            self.enter()

    def _is_live(self) -> bool:
        return self._machine._run_on(self._obj) is self
