"""Active objects and the events they receive. Both are made only on request."""

from bisect import insort
from collections.abc import Callable, Hashable
from operator import itemgetter
from typing import Any

from ..objects.registry import Member, describe, member_of, simulation_of
from ..scheduler.agenda import DEFAULT_PRIORITY, PRIORITIES, rank_of
from ..scheduler.batches import SUSPENDED
from ..scheduler.nanoseconds import to_seconds
from ..scheduler.pacing import DEADLINE_MARGIN
from ..scheduler.periodic import Computation
from ..scheduler.timers import Timer, Timers

Handler = Callable[["SimEvent"], object]
_Handlers = list[tuple[int, Handler]]  # by priority


class SimEvent:
    """Something that happens to `receiver` at `timestamp`, in simulated seconds."""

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
        return self._timestamp

    @property
    def deadline(self) -> float:
        """The latest time at which a paced run should have started this event."""
        return self.timestamp + DEADLINE_MARGIN

    def __repr__(self) -> str:
        receiver = describe(self.receiver)
        return f"<SimEvent {self.event_type!r} for {receiver} at {self.timestamp} s>"


class _StandingEvent(SimEvent):
    """Whichever call of a computation is pending: an event that is sent again and again."""

    def __init__(self, active: "ActiveObject") -> None:
        super().__init__(active.obj, active.obj, 0.0, "compute")
        self._active = active

    @property
    def timestamp(self) -> float:
        return self._active.next_time()


class ActiveObject:
    """The side of an object that faces the scheduler."""

    def __init__(self, obj: object, computation: Computation | None) -> None:
        self.obj = obj
        self._computation = computation

    def on(
        self, event_type: Hashable, fn: Handler, priority: int = DEFAULT_PRIORITY
    ) -> None:
        """Call `fn(event)` for each event of this type that is sent to the object."""
        rank_of(priority, 0)  # refuses a bad priority now, not at the first event
        handlers = extras_of(self.obj).setdefault((SimEvent, event_type), [])
        insort(handlers, (priority, fn), key=itemgetter(0))

    def suspend(self) -> None:
        """Stop the periodic calls. Events that are sent still arrive."""
        simulation_of(self.obj).periodic.suspend(self.obj, self._computation)

    def resume(self) -> None:
        """Go on, with a first call one interval from now."""
        simulation_of(self.obj).periodic.resume(self.obj, self._computation)

    def next_time(self) -> float:
        """When the pending call is due; infinity if there is none."""
        periodic = simulation_of(self.obj).periodic
        times = []
        for lane, batch in periodic.places(self.obj, self._computation):
            if batch is lane.running and lane.current is not self.obj:
                return self._after_cut()
            if batch.key != SUSPENDED:
                times.append(to_seconds(batch.timing.due))
        return min(times, default=float("inf"))

    def _after_cut(self) -> float:
        # Only a cut tells the objects that have had this call from those that wait.
        simulation_of(self.obj).agenda.cut()
        return self.next_time()

    @property
    def event(self) -> SimEvent:
        """The pending call, as it stands now."""
        return SimEvent(self.obj, self.obj, self.next_time(), "compute")

    @property
    def standing_event(self) -> SimEvent:
        """An event to keep in an attribute: it always shows the pending call."""
        return _StandingEvent(self)


def active_object(obj: object, computation: Computation | None = None) -> ActiveObject:
    """The ActiveObject of `obj`, for one of its computations or for all of them."""
    extras = extras_of(obj)
    key = ActiveObject, computation
    if key not in extras:
        extras[key] = ActiveObject(obj, computation)
    active: ActiveObject = extras[key]
    return active


def extras_of(obj: object) -> dict[Any, Any]:
    member = member_of(obj)
    if member.extras is None:
        member.extras = {}
    return member.extras


class Delivery:
    """Hands one event to its receiver's handlers, each at its own priority."""

    def __init__(
        self, timers: Timers, member: Member, event: SimEvent, time: int
    ) -> None:
        self._member = member
        self._event = event
        self._waiting: _Handlers | None = None
        self._priority = PRIORITIES[0]  # handlers may still come, of any priority
        if time == timers.agenda.time:
            handlers = self._handlers()
            self._priority = handlers[0][0] if handlers else DEFAULT_PRIORITY
        self.timer: Timer = timers.arm(time, self, self._priority, 0)

    def __call__(self) -> None:
        if self._waiting is None:
            self._waiting = self._handlers()
        waiting = self._waiting
        if not waiting or self._member.obj is None:
            return
        handler = waiting.pop(0)[1] if waiting[0][0] <= self._priority else None
        if waiting:  # queued first, so that a handler that raises skips nobody
            self._priority = waiting[0][0]
            self.timer.timers.call_again(self.timer, self._priority)
        if handler:
            handler(self._event)

    def __repr__(self) -> str:
        event = self._event
        return f"the {event.event_type!r} handler of {describe(event.receiver)}"

    def _handlers(self) -> _Handlers:
        extras = self._member.extras or {}
        return list(extras.get((SimEvent, self._event.event_type), ()))
