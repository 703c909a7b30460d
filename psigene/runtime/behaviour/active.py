"""Active objects: an object's event handlers, and control of its periodic calls."""

from collections.abc import Hashable
from typing import Any

from ..objects.registry import member_of
from ..scheduler.agenda import DEFAULT_PRIORITY, checked_priority
from ..scheduler.batches import SUSPENDED
from ..scheduler.events import Handler, SimEvent, Subscription
from ..scheduler.nanoseconds import to_seconds
from ..scheduler.periodic import Computation
from ..simulation import simulation_of


class _StandingEvent(SimEvent):
    """Whichever call of a computation is pending: an event that is sent again and again."""

    def __init__(self, active: "ActiveObject") -> None:
        super().__init__(active.obj, active.obj, 0.0, "compute")
        self._active = active

    @property
    def timestamp(self) -> float:
        return self._active.next_time()


class ActiveObject:
    """Registers an object's event handlers, and suspends and resumes its periodic calls.

    Made by `active_object`.
    """

    def __init__(self, obj: object, computation: Computation[Any] | None) -> None:
        self.obj = obj
        self._computation = computation

    def on(
        self, event_type: Hashable, fn: Handler, priority: int = DEFAULT_PRIORITY
    ) -> None:
        """Call `fn(event)` for each event of `event_type` that is sent to the object.

        `priority` is the handler's turn within the instant. Raises ValueError unless it
        is from 1 to 10.
        """
        member = member_of(self.obj)
        subscription = Subscription(event_type, fn, checked_priority(priority))
        subscription.next, member.parts = member.parts, subscription

    def suspend(self) -> None:
        """Stop the periodic calls. Events that are sent still arrive."""
        simulation_of(self.obj).periodic.suspend(self.obj, self._computation)

    def resume(self) -> None:
        """Go on, with a call one interval from now unless the computation says when."""
        simulation_of(self.obj).periodic.resume(self.obj, self._computation)

    def next_time(self) -> float:
        """Return the time of the pending call, in seconds; infinity if there is none."""
        periodic = simulation_of(self.obj).periodic
        times = []
        for source, batch in periodic.places(self.obj, self._computation):
            if batch is source.running and source.current is not self.obj:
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


def active_object(
    obj: object, computation: Computation[Any] | None = None
) -> ActiveObject:
    """Return the ActiveObject of `obj`, for one `computation` or else for all of them.

    Raises LookupError if `obj` is in no simulation.
    """
    extras = extras_of(obj)
    key = ActiveObject, computation
    if key not in extras:
        extras[key] = ActiveObject(obj, computation)
    active: ActiveObject = extras[key]
    return active


def extras_of(obj: object) -> dict[Any, Any]:
    """Where patterns keep their data about `obj` while it is in its simulation."""
    member = member_of(obj)
    if member.extras is None:
        member.extras = {}
    return member.extras
