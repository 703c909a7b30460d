"""The event source of one periodic computation. Objects due together share an entry.

A source's objects, in the order of their adding, are cut into batches of neighbours.
Batches therefore never interleave, and running them in turn is exactly what a queue
with one entry per object would do.
"""

from bisect import bisect_left, bisect_right
from contextlib import suppress
from heapq import heappush
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from ..durations import Duration
from ..objects.failures import note_origin
from ..objects.registry import Registry, describe
from .agenda import SERIAL_BITS, SERIAL_MASK, TIME_SHIFT, Agenda, EventSource
from .loops import driver_for
from .nanoseconds import SECOND, to_period, to_seconds

BATCH_SIZE = 1024
"""Bounds the cost of changing a batch, and the wait of `post` and Ctrl-C."""

SUSPENDED = 0
"""The key of a batch that is not queued."""

_first_serial = attrgetter("serial")


class Timing(NamedTuple):
    """What the objects of a batch have in common."""

    due: int
    wait: int  # from the previous call until `due`
    interval: Duration  # as the objects hold it
    period: int


Record = tuple[list[Any], int, Timing | None]
"""A batch's objects, the serial number of the first, and its timing unless suspended."""

Batches = list[tuple[list[Any], Timing]]


class Batch:
    """Objects that were added one after another, are due together, and share a key."""

    __slots__ = (
        "dt",
        "interval",
        "key",
        "objects",
        "period",
        "serial",
        "stride",
        "wait",
    )

    key: int
    wait: int
    dt: float
    interval: Duration
    period: int
    stride: int  # what the key grows by after a run; 0 if the batch needs settling

    def __init__(self, objects: list[Any], serial: int) -> None:
        self.objects = objects
        self.serial = serial  # of its first object
        self.key = SUSPENDED

    @property
    def timing(self) -> Timing:
        return Timing(self.key >> TIME_SHIFT, self.wait, self.interval, self.period)


class PeriodicSource:
    """Calls one method at one priority on many objects, a batch at a time."""

    __slots__ = (
        "_changes",
        "_recent",
        "agenda",
        "batches",
        "by_serial",
        "call",
        "current",
        "interval",
        "rank",
        "running",
        "serial_of",
    )

    def __init__(
        self, agenda: Agenda, registry: Registry, rank: int, call: str, interval: str
    ) -> None:
        self.agenda = agenda
        self.serial_of = registry.serial_of
        self.rank = rank
        self.call = call
        self.interval = interval
        self.batches: list[Batch] = []  # in the order of their objects' adding
        self.by_serial: dict[int, Batch] = {}
        self.running: Batch | None = None
        self.current: Any = None  # the object being called
        self._changes: dict[int, tuple[Duration, int]] = {}  # by id, while running
        self._recent: Batch | None = None  # the last one queued, which others may join
        agenda.sources[rank] = self

    # Running

    def drive(self, key: int) -> int:
        loop = driver_for(self.call, self.interval, self.agenda.watch is not None)
        try:
            return loop(self, key)
        except BaseException as error:
            self.note_failure(error)
            self.cut()
            self.settle()
            raise
        finally:
            self.running = self.current = None

    def note_failure(self, error: BaseException) -> None:
        """Name the current call in its error. It counts as made all the same."""
        who = f"{describe(self.current)}.{self.call.partition('(')[0]}"
        note_origin(error, who, to_seconds(self.agenda.time))
        with suppress(Exception):  # The interval may be what is wrong.
            self.retime(attrgetter(self.interval)(self.current))

    def holds(self, key: int) -> bool:
        batch = self.by_serial.get(key & SERIAL_MASK)
        return batch is not None and batch.key == key

    def retime(self, interval: Duration) -> None:
        """Note that the current object's interval is no longer that of its batch."""
        if self.running is not None:
            period = to_period(interval, self.interval)
            self._changes[id(self.current)] = interval, period
            self.running.stride = 0

    def cut(self) -> None:
        """Split the running batch: those called, the current object, and the rest."""
        batch = self.running
        if batch is None or len(batch.objects) == 1:
            return
        objects, timing = batch.objects, batch.timing
        at = bisect_left(objects, self.serial_of(self.current), key=self.serial_of)
        done, rest = objects[:at], objects[at + 1 :]
        self._unlist(batch)
        objects.clear()  # This ends the loop that is iterating over it.
        self._requeue(done, timing)
        if rest:
            # Without a stride it is settled after its run, and so rejoins the others.
            self._queue(self._list(rest), timing).stride = 0
        self.running = self._time(self._list([self.current]), timing)

    def settle(self) -> None:
        """Queue the objects of the running batch for their next calls."""
        batch, self.running = self.running, None
        if batch is None:
            return
        if len(batch.objects) > 1:
            timing = batch.timing
            self._unlist(batch)
            self._requeue(batch.objects, timing)
            return
        # This is written out, since an interval may change at every call.
        if change := self._changes.pop(id(batch.objects[0]), None):
            batch.interval, batch.period = change
        batch.wait = period = batch.period
        batch.dt = period / SECOND
        batch.stride = period << TIME_SHIFT
        batch.key += batch.stride
        recent = self._recent
        if (
            recent is not batch
            and recent is not None
            and recent.period == period
            and self._join_recent(batch.objects, batch.timing)
        ):
            self._unlist(batch)
        else:
            self._recent = batch
            heappush(self.agenda.heap, batch.key)

    def _requeue(self, objects: list[Any], timing: Timing) -> None:
        changes, usual = self._changes, (timing.interval, timing.period)
        runs = groupby(objects, lambda obj: changes.pop(id(obj), usual))
        for (interval, period), run in runs if changes else [(usual, objects)]:
            if neighbours := list(run):
                due = timing.due + period
                self._place(neighbours, Timing(due, period, interval, period))

    # Objects that come, go and wait

    def batch_of(self, obj: object) -> Batch | None:
        serial = self.serial_of(obj)
        if at := bisect_right(self.batches, serial, key=_first_serial):
            batch = self.batches[at - 1]
            objects = batch.objects
            if objects[bisect_right(objects, serial, key=self.serial_of) - 1] is obj:
                return batch
        return None

    def insert(self, obj: object, timing: Timing) -> None:
        """Add an object that is not in this source."""
        if not self.is_newcomer(obj):
            self.cut()
            self._split_before(self.serial_of(obj))
        self._place([obj], timing)

    def is_newcomer(self, obj: object) -> bool:
        """Whether `obj` was added after everyone in this source."""
        batches = self.batches
        return not batches or self.serial_of(batches[-1].objects[-1]) < self.serial_of(
            obj
        )

    def discard(self, obj: object) -> None:
        batch, serial = self.batch_of(obj), self.serial_of(obj)
        # The running loop can lose an object that it has yet to come to, but no other.
        if batch and batch is self.running and serial <= self.serial_of(self.current):
            self.cut()
            batch = (
                self.by_serial[serial] if obj is self.current else self.batch_of(obj)
            )
        if batch is None:
            return
        if batch.serial == serial:
            self._split_before(serial + 1)
            self._withdraw(batch)
            self._unlist(batch)
        else:
            del batch.objects[bisect_left(batch.objects, serial, key=self.serial_of)]

    def suspend(self, obj: object) -> None:
        """Keep the place of an object of this source, but stop calling it."""
        self.cut()
        serial = self.serial_of(obj)
        self._split_before(serial)
        self._split_before(serial + 1)
        self._withdraw(self.by_serial[serial])

    # Copying

    def records(self) -> list[Record]:
        """The batches as plain data. An object that is being called counts as done."""
        self.cut()
        return [
            (batch.objects, batch.serial, self._pending(batch))
            for batch in self.batches
        ]

    def _pending(self, batch: Batch) -> Timing | None:
        if batch is not self.running:
            return None if batch.key == SUSPENDED else batch.timing
        interval = attrgetter(self.interval)(self.current)
        period = to_period(interval, self.interval)
        return Timing(self.agenda.time + period, period, interval, period)

    def restore(self, records: list[Record]) -> None:
        for objects, serial, timing in sorted(records, key=itemgetter(1)):
            self.by_serial[serial] = batch = Batch(objects, serial)
            self.batches.append(batch)
            if timing:
                self._queue(batch, timing)

    def clear(self) -> None:
        """Forget all batches. Their keys are left for the caller to drop."""
        self.batches.clear()
        self.by_serial.clear()
        self._changes.clear()
        self._recent = None

    # Leasing

    def queued(self) -> Batches:
        """The batches that are not suspended."""
        return [(b.objects, b.timing) for b in self.batches if b.key != SUSPENDED]

    def hand_over(self, lease: EventSource) -> None:
        """Let a lease run the batches that are queued."""
        self.batches = [batch for batch in self.batches if batch.key == SUSPENDED]
        self.by_serial = {batch.serial: batch for batch in self.batches}
        self._recent = None
        self.agenda.sources[self.rank] = lease

    def take_back(self, batches: Batches) -> None:
        self.agenda.sources[self.rank] = self
        for objects, timing in batches:
            self._place(objects, timing)

    def begin_call(self, obj: object, timing: Timing) -> None:
        """Take over a call that a lease has begun, as if `drive` had begun it."""
        self.discard(obj)
        self.current, self.running = obj, self._time(self._list([obj]), timing)

    # The list of batches

    def _place(self, objects: list[Any], timing: Timing) -> None:
        if not self._join_recent(objects, timing):
            self._recent = self._queue(self._list(objects), timing)

    def _join_recent(self, objects: list[Any], timing: Timing) -> bool:
        recent = self._recent
        if (
            recent is None
            or recent.key >> TIME_SHIFT != timing.due
            or recent.wait != timing.wait
            or recent.interval != timing.interval
            or recent.key == SUSPENDED
            or recent is self.running
            or len(recent.objects) + len(objects) > BATCH_SIZE
            or recent is not self._batch_before(self.serial_of(objects[0]))
        ):
            return False
        recent.objects += objects
        return True

    def _batch_before(self, serial: int) -> Batch | None:
        batches = self.batches
        if batches and batches[-1].serial < serial:
            return batches[-1]
        at = bisect_left(batches, serial, key=_first_serial)
        return batches[at - 1] if at else None

    def _split_before(self, serial: int) -> None:
        if batch := self._batch_before(serial):
            at = bisect_left(batch.objects, serial, key=self.serial_of)
            if tail := batch.objects[at:]:
                del batch.objects[at:]
                self._queue(self._list(tail), batch.timing).stride = 0

    def _list(self, objects: list[Any]) -> Batch:
        batch = Batch(objects, self.serial_of(objects[0]))
        at = bisect_left(self.batches, batch.serial, key=_first_serial)
        self.batches.insert(at, batch)
        self.by_serial[batch.serial] = batch
        return batch

    def _unlist(self, batch: Batch) -> None:
        del self.batches[bisect_left(self.batches, batch.serial, key=_first_serial)]
        del self.by_serial[batch.serial]
        batch.key, batch.stride = SUSPENDED, 0

    def _time(self, batch: Batch, timing: Timing) -> Batch:
        due, batch.wait, batch.interval, batch.period = timing
        batch.key = due << TIME_SHIFT | self.rank << SERIAL_BITS | batch.serial
        batch.dt = to_seconds(batch.wait)
        batch.stride = batch.period << TIME_SHIFT if batch.wait == batch.period else 0
        return batch

    def _queue(self, batch: Batch, timing: Timing) -> Batch:
        heappush(self.agenda.heap, self._time(batch, timing).key)
        return batch

    def _withdraw(self, batch: Batch) -> None:
        batch.key, batch.stride = SUSPENDED, 0
        if batch is self.running:
            self.running = None
        else:
            self.agenda.note_stale_key()
