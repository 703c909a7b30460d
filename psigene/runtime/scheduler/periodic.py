"""Periodic computations: what generated code declares, and a simulation's lanes."""

import re
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, NamedTuple

from ..objects.registry import describe, member_of, simulation_of
from .agenda import DEFAULT_PRIORITY, Agenda, rank_of
from .batches import SUSPENDED, Batch, Loaned, PeriodicLane, Record, Timing
from .nanoseconds import Duration, to_nanoseconds, to_period

_PATH = r"[^\W\d]\w*(\.[^\W\d]\w*)*"
_CALL = re.compile(rf"{_PATH}\(((\w+=)?(dt|now)(, )?)*\)")
_TIE_BITS = 12  # tells apart bindings of several files that have the same number


class Computation(NamedTuple):
    """A method to call at intervals, on each object that it is started for."""

    call: str
    """The call, such as `update(dt)`; it may pass `dt` and `now`."""

    interval: str = "interval"
    """The attribute that holds the interval. It is read after each call."""

    order: int = 0
    """Its turn among the computations of one priority; -1 is before all bindings."""

    def start(
        self,
        obj: object,
        priority: int = DEFAULT_PRIORITY,
        first: Duration | None = None,
    ) -> None:
        """Call `obj` after `first`, by default one interval, and so on from then."""
        simulation_of(obj).periodic.start(self, obj, priority, first)


class Periodic:
    """The periodic computations of one simulation."""

    def __init__(self, agenda: Agenda, recall: Callable[[], None]) -> None:
        self.agenda = agenda
        self._recall = recall  # gets back the lanes that an engine has borrowed
        self.lanes: dict[Computation, dict[int, PeriodicLane]] = {}  # by priority

    def start(
        self, computation: Computation, obj: Any, priority: int, first: Duration | None
    ) -> None:
        self._recall()
        lanes = self.lanes.get(computation) or self._register(computation)
        lane = lanes.get(priority) or self._open_lane(computation, priority)
        timing = self._timing(lane, obj, first)
        for other in lanes.values():
            if not other.is_newcomer(obj):
                other.discard(obj)  # starting again replaces the pending call
        lane.insert(obj, timing)
        if timing.wait == 0:
            self.agenda.cut()

    def places(
        self, obj: object, computation: Computation | None = None
    ) -> list[tuple[PeriodicLane, Batch]]:
        """Where `obj` stands, in one computation or in all."""
        self._recall()
        groups = (
            [self.lanes.get(computation, {})] if computation else self.lanes.values()
        )
        lanes = (lane for group in groups for lane in group.values())
        return [(lane, batch) for lane in lanes if (batch := lane.batch_of(obj))]

    def every_lane(self) -> list[PeriodicLane]:
        """In their order within an instant."""
        self._recall()
        lanes = (lane for group in self.lanes.values() for lane in group.values())
        return sorted(lanes, key=attrgetter("rank"))

    def finest_period(self) -> int | None:
        batches = (batch for lane in self.every_lane() for batch in lane.batches)
        return min((batch.period for batch in batches), default=None)

    def records(self, loaned: Mapping[PeriodicLane, Loaned]) -> list[Any]:
        """The lanes as plain data, with the batches that an engine holds."""
        return [
            (
                computation,
                priority,
                lane.rank,
                lane.records() + _records(loaned.get(lane, [])),
            )
            for computation, lanes in self.lanes.items()
            for priority, lane in lanes.items()
        ]

    def restore(self, records: list[Any]) -> None:
        for computation, priority, rank, batches in records:
            lane = PeriodicLane(
                self.agenda, rank, computation.call, computation.interval
            )
            self.lanes.setdefault(computation, {})[priority] = lane
            lane.restore(batches)

    def discard(self, obj: object) -> None:
        for lane, _ in self.places(obj):
            lane.discard(obj)

    def suspend(self, obj: object, computation: Computation | None) -> None:
        for lane, batch in self.places(obj, computation):
            if batch.key != SUSPENDED:
                lane.suspend(obj)

    def resume(self, obj: object, computation: Computation | None) -> None:
        for lane, batch in self.places(obj, computation):
            if batch.key == SUSPENDED:
                timing = self._timing(lane, obj, None)
                lane.discard(obj)
                lane.insert(obj, timing)

    def _timing(self, lane: PeriodicLane, obj: Any, first: Duration | None) -> Timing:
        interval = attrgetter(lane.interval)(obj)
        try:
            period = to_period(interval, lane.interval)
            wait = period if first is None else to_nanoseconds(first, "the first wait")
        except (TypeError, ValueError) as error:
            raise type(error)(f"{describe(obj)}: {error}") from None
        return Timing(self.agenda.time + wait, wait, interval, period)

    def _register(self, computation: Computation) -> dict[int, PeriodicLane]:
        # Both become part of a loop's source.
        call, interval, _ = computation
        if not (_CALL.fullmatch(call) and re.fullmatch(_PATH, interval)):
            raise ValueError(
                f"{computation!r} needs a call such as 'update(dt, now)' "
                "and the name of an attribute"
            )
        return self.lanes.setdefault(computation, {})

    def _open_lane(self, computation: Computation, priority: int) -> PeriodicLane:
        rank = rank_of(priority, (computation.order + 1) << _TIE_BITS)
        while rank in self.agenda.lanes:
            rank += 1
        lane = PeriodicLane(self.agenda, rank, computation.call, computation.interval)
        self.lanes[computation][priority] = lane
        return lane


def _records(batches: Loaned) -> list[Record]:
    return [
        (objects, member_of(objects[0]).serial, timing) for objects, timing in batches
    ]
