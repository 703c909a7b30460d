"""Periodic computations: what generated code declares, and their event sources."""

import re
from collections.abc import Callable, Container
from contextlib import suppress
from functools import reduce
from operator import attrgetter
from typing import Any, Generic, NamedTuple, Self, TypeVar

from ..durations import DEFAULT_STEP, Duration, seconds
from ..objects.marks import constant, interned
from ..objects.registry import Registry, describe, member_of
from ..objects.tracing import text_of
from .agenda import DEFAULT_PRIORITY, Agenda, rank_of
from .batches import SUSPENDED, Batch, Batches, PeriodicSource, Record, Timing
from .lease import Lease
from .nanoseconds import to_nanoseconds, to_period

T = TypeVar("T")

_PATH = r"[^\W\d]\w*(\.[^\W\d]\w*)*"
_CALL = re.compile(rf"{_PATH}\(((\w+=)?(dt|now)(, )?)*\)")
Saved = list[tuple["Computation[Any]", int, PeriodicSource, list[Record]]]
"""For a snapshot: each source with its computation, its priority and its batches."""

_TIE_BITS = 12  # tells apart bindings of several files that have the same number


class _Fields(NamedTuple):
    call: str
    interval: str
    order: int
    resume: Duration | None


@constant
class Computation(_Fields, Generic[T]):
    """A method to call at intervals, on each object that it is started for.

    `call` is such as `lambda tank, dt, now: tank.update(dt)`, or the text `"update(dt)"`.
    `interval` reads, or names, the attribute that holds the interval; that is read after
    each call. `order` is its turn among the computations of one priority. `resume` gives
    the seconds from `resume()` to the next call, if that is not one interval.
    """

    __slots__ = ()

    def __new__(
        cls,
        call: Callable[[T, float, float], object] | str,
        interval: Callable[[T], object] | str = "interval",
        order: int = 0,
        resume: Duration | None = None,
    ) -> Self:
        return interned(cls, text_of(call), text_of(interval), order, resume)

    @property
    def bit(self) -> int:
        """Internal: what stands for it among a member's `computations`."""
        return 1 << self.order % 62

    def start(
        self,
        obj: object,
        priority: int = DEFAULT_PRIORITY,
        first: Duration | None = None,
    ) -> None:
        """Call `obj` after the duration `first`, by default one interval, and so on from then.

        `priority` is its turn within an instant, from 1 to 10. Starting again replaces
        the pending call. Raises LookupError if `obj` is in no simulation, and ValueError
        for a malformed call or an interval under a nanosecond.
        """
        member_of(obj).simulation.periodic.start(self, obj, priority, first)


class Periodic:
    """The periodic computations of one simulation."""

    def __init__(self, agenda: Agenda, registry: Registry) -> None:
        self.agenda = agenda
        self._registry = registry
        self.lease: Lease | None = None
        """The lease that holds some of the sources, if any does."""

        self.recalls = 0
        """How often a lease would have had to end."""

        self.turnover = 0
        """How many of those were for a start or a removal, which a kernel can make itself."""

        self.sources: dict[Computation[Any], dict[int, PeriodicSource]] = {}
        """By computation, and then by priority."""

        # A source that a restore has dropped is used again, so an engine still knows it.
        self._dropped: dict[tuple[Computation[Any], int], PeriodicSource] = {}

    def recall(self) -> None:
        """Have all batches back in their sources."""
        self.recalls += 1
        if self.lease:
            self.lease.end()

    def start(
        self,
        computation: Computation[Any],
        obj: Any,
        priority: int,
        first: Duration | None,
    ) -> None:
        self.turnover += 1
        self.recall()
        sources = self.sources.get(computation) or self._register(computation)
        source = sources.get(priority) or self._open_source(computation, priority)
        settle_interval(obj, computation.interval)
        timing = self._timing(source, obj, first)
        member_of(obj).computations |= computation.bit
        for other in sources.values():
            if not other.is_newcomer(obj):
                other.discard(obj)  # starting again replaces the pending call
        self._insert(source, obj, timing)

    def places(
        self, obj: object, computation: Computation[Any] | None = None
    ) -> list[tuple[PeriodicSource, Batch]]:
        """The sources and batches that hold `obj`, for one computation or for all."""
        self.recall()
        groups = (
            [self.sources.get(computation, {})]
            if computation
            else self.sources.values()
        )
        sources = (source for group in groups for source in group.values())
        return [
            (source, batch) for source in sources if (batch := source.batch_of(obj))
        ]

    def every_source(self) -> list[PeriodicSource]:
        """All periodic sources, in their order within an instant."""
        self.recall()
        sources = (
            source for group in self.sources.values() for source in group.values()
        )
        return sorted(sources, key=attrgetter("rank"))

    def periods(self, ignored: Container[Computation[Any]]) -> set[int]:
        """The periods of the other computations, of those that are not suspended."""
        self.recall()
        groups = (group for each, group in self.sources.items() if each not in ignored)
        sources = (source for group in groups for source in group.values())
        timings = (timing for source in sources for _, timing in source.queued())
        return {timing.period for timing in timings}

    def records(self) -> list[Any]:
        """The sources as plain data, with the batches that a lease holds."""
        if self.lease and (self.lease.is_calling or self.lease.has_events):
            self.recall()
        leased = self.lease.batches() if self.lease else {}
        return [
            (
                computation,
                priority,
                source.rank,
                source.records() + _records(source, leased.get(source, [])),
            )
            for computation, sources in self.sources.items()
            for priority, source in sources.items()
        ]

    def restore(self, records: list[Any]) -> None:
        for computation, priority, rank, batches in records:
            source = PeriodicSource(
                self.agenda,
                self._registry,
                rank,
                computation.call,
                computation.interval,
            )
            self.sources.setdefault(computation, {})[priority] = source
            source.restore(batches)

    def save(self) -> Saved:
        """Where each source stands. No engine may hold one."""
        return [
            (computation, priority, source, _copied(source.records()))
            for computation, sources in self.sources.items()
            for priority, source in sources.items()
        ]

    def rewind(self, saved: Saved) -> None:
        """Go back to what `save` gave, and queue it in a heap that has been emptied."""
        for computation, sources in self.sources.items():
            for source in sources.values():
                source.clear()
                self._dropped[computation, source.rank] = source
                del self.agenda.sources[source.rank]
        self.sources.clear()
        for computation, priority, source, records in saved:
            self.sources.setdefault(computation, {})[priority] = source
            self.agenda.sources[source.rank] = source
            source.restore(_copied(records))

    def discard(self, obj: object) -> None:
        """A kernel has a form of its own for this."""
        self.turnover += 1
        self.recall()
        for sources in self.sources.values():
            for source in sources.values():
                source.discard(obj)

    def suspend(self, obj: object, computation: Computation[Any] | None) -> None:
        for source, batch in self.places(obj, computation):
            if batch.key != SUSPENDED:
                source.suspend(obj)

    def resume(self, obj: object, computation: Computation[Any] | None) -> None:
        for each in [computation] if computation else self.sources:
            for source, batch in self.places(obj, each):
                if batch.key == SUSPENDED:
                    timing = self._timing(source, obj, each.resume)
                    source.discard(obj)
                    self._insert(source, obj, timing)

    def _insert(self, source: PeriodicSource, obj: object, timing: Timing) -> None:
        source.insert(obj, timing)
        if timing.wait == 0:  # It may come before the rest of a running batch.
            self.agenda.cut()

    def _timing(
        self, source: PeriodicSource, obj: Any, first: Duration | None
    ) -> Timing:
        interval = attrgetter(source.interval)(obj)
        try:
            period = to_period(interval, source.interval)
            wait = period if first is None else to_nanoseconds(first, "the first wait")
        except (TypeError, ValueError) as error:
            raise type(error)(f"{describe(obj)}: {error}") from None
        return Timing(self.agenda.time + wait, wait, interval, period)

    def _register(self, computation: Computation[Any]) -> dict[int, PeriodicSource]:
        # Both are checked because they become part of a generated loop's code.
        call, interval = computation.call, computation.interval
        if not (_CALL.fullmatch(call) and re.fullmatch(_PATH, interval)):
            raise ValueError(
                f"{computation!r} needs a call such as 'update(dt, now)' "
                "and the name of an attribute"
            )
        return self.sources.setdefault(computation, {})

    def _open_source(
        self, computation: Computation[Any], priority: int
    ) -> PeriodicSource:
        rank = rank_of(priority, (computation.order + 1) << _TIE_BITS)
        while rank in self.agenda.sources:
            rank += 1
        source = self._dropped.get((computation, rank)) or PeriodicSource(
            self.agenda, self._registry, rank, computation.call, computation.interval
        )
        self.sources[computation][priority] = self.agenda.sources[rank] = source
        return source


def settle_interval(obj: object, path: str) -> None:
    """Put seconds in an attribute that holds text, or stands for the default step."""
    interval = attrgetter(path)(obj)
    if interval is DEFAULT_STEP:
        interval = member_of(obj).simulation.default_step
    elif type(interval) is not str:
        return
    *links, name = path.split(".")
    # A property keeps its text. Text that is no duration is refused later, by name.
    with suppress(AttributeError, ValueError):
        object.__setattr__(reduce(getattr, links, obj), name, seconds(interval))


def _copied(records: list[Record]) -> list[Record]:
    return [(objects.copy(), serial, timing) for objects, serial, timing in records]


def _records(source: PeriodicSource, batches: Batches) -> list[Record]:
    return [
        (objects, source.serial_of(objects[0]), timing) for objects, timing in batches
    ]
