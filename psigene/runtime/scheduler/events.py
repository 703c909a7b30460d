"""Events that are sent to an object, and their delivery to its handlers."""

from collections.abc import Callable, Hashable
from typing import Any

from ..objects.failures import refuse_suspended
from ..objects.registry import Member, describe
from .agenda import DEFAULT_PRIORITY, PRIORITIES
from .pacing import DEADLINE_MARGIN
from .timers import Timer, Timers

Handler = Callable[["SimEvent"], object]
_Handlers = list[tuple[int, Handler]]  # by priority

STRICT = "strict"
"""In the extras of an object for which an event without a handler is an error."""


class SimEvent:
    """Something that happens to `receiver` at `timestamp`, in simulated seconds.

    `sender`, `event_type` and `event_data` are what `Simulation.send` was given. Each
    argument is an attribute too.
    """

    def __init__(
        self,
        sender: Any,
        receiver: Any,
        timestamp: float,
        event_type: Hashable,
        event_data: Any = None,
    ) -> None:
        self.sender = sender
        self.receiver = receiver
        self.event_type = event_type
        self.event_data = event_data
        self._timestamp = timestamp

    @property
    def timestamp(self) -> float:
        """When it is due, in simulated seconds."""
        return self._timestamp

    @property
    def deadline(self) -> float:
        """The latest time at which a paced run should have started this event."""
        return self.timestamp + DEADLINE_MARGIN

    def __repr__(self) -> str:
        receiver = describe(self.receiver)
        return f"<SimEvent {self.event_type!r} for {receiver} at {self.timestamp} s>"


class Delivery:
    """Hands one event to its receiver's handlers, each at its own priority."""

    def __init__(
        self, timers: Timers, member: Member, event: SimEvent, time: int
    ) -> None:
        self._member = member
        self._event = event
        self._waiting: _Handlers | None = None
        # Handlers of any priority may still be added before the event is due.
        self._priority = PRIORITIES[0]
        if time == timers.agenda.time:
            handlers = self._handlers()
            self._priority = handlers[0][0] if handlers else DEFAULT_PRIORITY
        self.timer: Timer = timers.arm(time, self, self._priority, 0)

    def __call__(self) -> None:
        if self._waiting is None:
            self._waiting = self._handlers()
            if not self._waiting:
                self._refuse_if_strict()
        waiting = self._waiting
        if not waiting or self._member.obj is None:
            return
        handler = waiting.pop(0)[1] if waiting[0][0] <= self._priority else None
        # The rest are queued first, so that a handler that raises skips nobody.
        if waiting:
            self._priority = waiting[0][0]
            self.timer.timers.call_again(self.timer, self._priority)
        if handler:
            refuse_suspended(handler(self._event))

    def __repr__(self) -> str:
        event = self._event
        return f"the {event.event_type!r} handler of {describe(event.receiver)}"

    def _refuse_if_strict(self) -> None:
        extras, event = self._member.extras or {}, self._event
        if STRICT in extras:
            keys = (key for key in extras if type(key) is tuple and key[0] is SimEvent)
            known = ", ".join(str(key[1]) for key in keys) or "none"
            sender = "" if event.sender is None else f" from {describe(event.sender)}"
            raise ValueError(
                f"{describe(event.receiver)} has no event {event.event_type!r}{sender}; "
                f"its events are: {known}"
            )

    def _handlers(self) -> _Handlers:
        extras = self._member.extras or {}
        return list(extras.get((SimEvent, self._event.event_type), ()))
