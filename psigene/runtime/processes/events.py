"""Events that processes wait for: those that a model triggers, and those that are sent."""

from collections.abc import Hashable
from typing import Any

from ..objects.marks import compilable
from ..objects.registry import Member
from ..scheduler.agenda import DEFAULT_PRIORITY
from ..scheduler.events import Receiver, SimEvent
from .process import Happening, Process, Wait


@compilable
class Event(Happening):
    """Something that happens once. Yielding it waits for that, and gives its `value`."""

    __slots__ = ("_has_happened", "_value", "_waiters")

    def __init__(self) -> None:
        self._has_happened, self._value, self._waiters = False, None, None

    @property
    def is_triggered(self) -> bool:
        """Whether it has happened. Yielding it then takes no time."""
        return self._has_happened

    @property
    def value(self) -> Any:
        """What `trigger` was given, or else None."""
        return self._value

    def trigger(self, value: Any = None) -> None:
        """Let the processes that wait go on with `value`, later in this instant.

        Raises RuntimeError the second time.
        """
        if self._has_happened:
            raise RuntimeError(
                "this Event has been triggered already; make a new one for each time"
            )
        self._happen(value)


@compilable
def receive(event_type: Hashable) -> Wait:
    """Return a wait for the next SimEvent of `event_type` that is sent to the process's object.

    Yielding it gives that event. One that arrives while no process waits is not kept.
    """
    return _Reception(event_type)


@compilable
class _Reception(Wait):
    __slots__ = ("event", "event_type", "process")

    def __init__(self, event_type: Hashable) -> None:
        self.event_type = event_type
        self.event: SimEvent | None = None
        self.process: Process | None = None

    def _watch(self, process: Process) -> bool:
        if self.event is None:
            self.process = process
            _mailbox_of(process._member, self.event_type).waiting.append(self)
        return self.event is not None

    def _unwatch(self, process: Process) -> None:
        waiting = _mailbox_of(process._member, self.event_type).waiting
        if self in waiting:
            waiting.remove(self)

    def _is_over(self, process: Process) -> bool:
        return self.event is not None

    def _outcome(self) -> SimEvent | None:
        return self.event


@compilable
class _Mailbox(Receiver):
    """Hands the events of one type to the processes of one object that wait for them."""

    __slots__ = ("event_type", "waiting")
    priority = DEFAULT_PRIORITY
    is_strict = False

    def __init__(self, member: Member, event_type: Hashable) -> None:
        self.event_type, self.next = event_type, member.parts
        self.waiting: list[_Reception] = []

    def event_types(self) -> tuple[Hashable, ...]:
        return (self.event_type,)

    def receive(self, event: SimEvent) -> None:
        waiting, self.waiting = self.waiting, []
        for each in waiting:
            each.event = event
        # They go on at once, so as to be ready for a second event of this instant.
        try:
            for each in waiting:
                if each.process is not None:
                    each.process._wake_now()
        finally:  # One that raises must not hold up the others.
            for each in waiting:
                if each.process is not None:
                    each.process._wake()


@compilable
def _mailbox_of(member: Member, event_type: Hashable) -> _Mailbox:
    part = member.parts
    while part is not None:
        if type(part) is _Mailbox and part.event_type == event_type:
            return part
        part = part.next
    member.parts = mailbox = _Mailbox(member, event_type)
    return mailbox
