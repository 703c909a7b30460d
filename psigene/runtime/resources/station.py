"""What resources, stores and containers have in common."""

from math import inf

from ..objects.marks import compilable
from ..objects.parts import Part
from ..objects.registry import Member, describe, member_of
from ..processes.process import Process
from ..scheduler.nanoseconds import SECOND
from .requests import Line
from .statistics import Gauge


@compilable
class Station(Part):
    """A capacity, how much of it is taken, and a line of requests.

    Made by `Resource`, `Store` and `Container`, which are its subclasses. The means are
    over the time since `open` or `reset_statistics`.
    """

    __slots__ = ("_capacity", "_level", "_line", "_member", "_sizes")

    def __init__(self) -> None:
        self._member: Member | None = None
        self.next = None
        self._capacity = 0.0
        self._level, self._sizes = Gauge(), Gauge()
        self._line = Line()

    def open(self, obj: object, capacity: float) -> None:
        """Start to serve on behalf of `obj`, with this `capacity`, until `obj` is removed.

        Raises LookupError if `obj` is in no simulation, and ValueError if this serves
        another object or the capacity is negative.
        """
        if self._member is not None and self._member.obj is not None:
            raise ValueError(
                f"{describe(obj)} would share its queue with {self._name()}; make a new "
                "object, not a shallow copy"
            )
        self._member = member = member_of(obj)
        self.next, member.parts = member.parts, self
        for line in self._lines():
            line.timers = member.simulation.timers
        self.reset_statistics()
        self.resize(capacity)

    def resize(self, capacity: float) -> None:
        """Change the `capacity`. Nobody loses what they have. Raises ValueError below zero."""
        if not capacity >= 0:
            raise ValueError(
                f"the capacity of {self._name()} must be 0 or more, not {capacity!r}"
            )
        self._capacity = float(capacity)
        now = self._now()
        self._sizes.set(self._capacity if capacity < inf else 0.0, now)
        self._serve(now)

    def reset_statistics(self) -> None:
        """Start all means and counts anew, as after a warm-up."""
        now = self._now()
        self._level.reset(now)
        self._sizes.reset(now)
        for line in self._lines():
            line.reset(now)

    def leave(self) -> None:
        """Internal: turn away those who wait, as the object is removed."""
        for line in self._lines():
            line.refuse_all()

    @property
    def level(self) -> float:
        """The units that are in use, the items in store, or the amount."""
        return self._level.value

    @property
    def mean_level(self) -> float:
        """The mean of `level` over time."""
        return self._level.mean(self._now())

    @property
    def utilisation(self) -> float:
        """`mean_level` over the mean capacity; 0 without a limit."""
        capacity = self._sizes.mean(self._now())
        return self.mean_level / capacity if capacity else 0.0

    @property
    def queue_length(self) -> int:
        """How many requests wait. For a store or a container, those are the `get`s."""
        return len(self._line.waiting)

    @property
    def mean_queue_length(self) -> float:
        """The mean of `queue_length` over time."""
        return self._line.mean_length(self._now())

    @property
    def mean_wait(self) -> float:
        """The mean seconds that the granted requests have waited; 0 before the first."""
        return self._line.waited / max(self._line.granted, 1) / SECOND

    @property
    def max_wait(self) -> float:
        """The most seconds that a granted request has waited."""
        return self._line.longest / SECOND

    @property
    def requests_granted(self) -> int:
        """How many requests have been granted."""
        return self._line.granted

    @property
    def requests_abandoned(self) -> int:
        """How many requests have left without being granted."""
        return self._line.abandoned

    def _lines(self) -> list[Line]:
        return [self._line]

    def _serve(self, now: int) -> None:
        """Grant what can be granted."""
        raise NotImplementedError

    def _now(self) -> int:
        timers = self._line.timers
        return 0 if timers is None else timers.time()

    def _name(self) -> str:
        obj = self._member and self._member.obj
        return f"this {type(self).__name__}" if obj is None else describe(obj)

    def _caller(self, call: str) -> Process:
        """The process that is running."""
        member = self._member
        process: Process | None = (
            None if member is None else member.simulation.active_process
        )
        if process is None or member is None or member.obj is None:
            raise self._unusable(call)
        return process

    def _unusable(self, call: str) -> Exception:
        if self._member is None or self._member.obj is None:
            return LookupError(
                f"`{call}` was called on an object that is in no simulation; it has been "
                "removed, or has yet to be passed to sim.add()"
            )
        return RuntimeError(
            f"`{call}` of {self._name()} was called outside a process, so nothing could wait "
            "for it; call it, with its parentheses, in a generator that is bound to Process "
            "or given to `spawn`"
        )
