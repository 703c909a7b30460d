"""Events that are sent to an object, and their delivery to its handlers."""

from collections.abc import Callable, Hashable
from typing import Any

from ..objects.failures import refuse_suspended
from ..objects.marks import compilable
from ..objects.parts import Part, chain_from
from ..objects.registry import Member, describe
from .agenda import DEFAULT_PRIORITY
from .pacing import DEADLINE_MARGIN
from .timers import Timer, Timers

Handler = Callable[["SimEvent"], object]


@compilable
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


class Receiver(Part):
    """A part that takes sent events. If it `is_strict`, one that nobody takes is an error."""

    __slots__ = ()
    priority: int
    is_strict: bool

    def event_types(self) -> tuple[Hashable, ...]:
        raise NotImplementedError

    @compilable
    def takes(self, event_type: Hashable) -> bool:
        return event_type in self.event_types()

    def receive(self, event: SimEvent) -> None:
        raise NotImplementedError


@compilable
class Subscription(Receiver):
    """One handler, for one type of event."""

    __slots__ = ("event_type", "handler", "priority")
    is_strict = False

    def __init__(self, event_type: Hashable, handler: Handler, priority: int) -> None:
        self.event_type, self.handler, self.priority = event_type, handler, priority

    def event_types(self) -> tuple[Hashable, ...]:
        return (self.event_type,)

    def receive(self, event: SimEvent) -> None:
        refuse_suspended(self.handler(event))


@compilable
class Delivery:
    """Hands one event to its object's receivers, each at its own priority."""

    __slots__ = ("_event", "_member", "_priority", "_waiting", "timer")

    def __init__(
        self, timers: Timers, member: Member, event: SimEvent, wait: int
    ) -> None:
        self._member = member
        self._event = event
        self._waiting: list[Receiver] | None = None
        # Handlers of any priority may still be added before the event is due.
        self._priority = 1
        if wait == 0:
            receivers = self._receivers()
            self._priority = receivers[0].priority if receivers else DEFAULT_PRIORITY
        self.timer: Timer = timers.arm(wait, self, self._priority, 0)

    def __call__(self) -> None:
        if self._waiting is None:
            self._waiting = self._receivers()
            if not self._waiting and self._is_strict():
                raise self._unknown_event()
        waiting = self._waiting
        if not waiting or self._member.obj is None:
            return
        receiver = waiting.pop(0) if waiting[0].priority <= self._priority else None
        # The rest are queued first, so that a handler that raises skips nobody.
        if waiting:
            self._priority = waiting[0].priority
            self.timer.timers.call_again(self.timer, self._priority)
        if receiver is not None:
            receiver.receive(self._event)

    def __repr__(self) -> str:
        event = self._event
        return f"the {event.event_type!r} handler of {describe(event.receiver)}"

    def _receivers(self) -> list[Receiver]:
        """Those that take the event, by priority and then from the oldest on."""
        found: list[Receiver] = []
        part = self._member.parts
        while part is not None:
            if isinstance(part, Receiver) and part.takes(self._event.event_type):
                found.insert(sum(each.priority < part.priority for each in found), part)
            part = part.next
        return found

    def _is_strict(self) -> bool:
        part = self._member.parts
        while part is not None and not (isinstance(part, Receiver) and part.is_strict):
            part = part.next
        return part is not None

    def _unknown_event(self) -> ValueError:
        event, parts = self._event, reversed(list(chain_from(self._member.parts)))
        receivers = (each for each in parts if isinstance(each, Receiver))
        types = dict.fromkeys(kind for each in receivers for kind in each.event_types())
        sender = "" if event.sender is None else f" from {describe(event.sender)}"
        return ValueError(
            f"{describe(event.receiver)} has no event {event.event_type!r}{sender}; "
            f"its events are: {', '.join(map(str, types)) or 'none'}"
        )
