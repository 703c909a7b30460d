"""A loan: lanes and objects that a kernel has taken over, until anything changes.

To the agenda it is one more lane, with one key: that of its first entry.
"""

import threading
import time
from array import array
from heapq import heappop, heappush, heappushpop
from typing import Any

from ..runtime.offers import Reading
from ..runtime.scheduler.agenda import (
    RANK_MASK,
    SERIAL_BITS,
    SERIAL_MASK,
    TIME_SHIFT,
    Agenda,
)
from ..runtime.scheduler.batches import Loaned, PeriodicSource
from . import kinds, libm
from .abi import FAILED, HORIZON, NEEDS_ATTENTION, Control
from .columns import Column
from .program import Program
from .queue import Queue
from .residence import Residence

CHUNK_SECONDS = 0.02
"""About how long a kernel runs at a stretch, and so how long `post` and Ctrl-C wait."""

_END_TIME, _END_RANK, _FUEL, _SPENT, _CALLS, _LAST_TIME, _LAST_RANK = range(
    Control.END_TIME, Control.SIZE
)


class Loan:
    def __init__(self, program: Program, kernel: Any) -> None:
        self.is_over = False
        self.failed_at = -1  # the time of an entry that Python must run
        self._simulation = simulation = program.simulation
        self._agenda: Agenda = simulation.agenda
        self._kernel = kernel
        self._store = store = program.store
        self._offers = [each.offer for each in program.routines if each.offer]
        store.pack()
        self._learn()
        self._queue = Queue(program.routines)
        self._places = program.module.places
        self._control = self._control_block()
        self._address = self._control.buffer_info()[0]
        self._fuel = 16
        can_fail = any(each.can_fail for each in program.routines)
        self._state = self._state_and_backups() if can_fail else []
        self._lock = threading.RLock()
        used = [each for each in store.tables.values() if each.columns or each.methods]
        self._residences = [Residence(each, self._lock) for each in used]
        self.size = sum(len(table.objects) for table in store.tables.values())
        for lane in dict.fromkeys(each.lane for each in program.routines):
            lane.lend(self)
        for residence in self._residences:
            residence.begin()
        self._key = -1
        self._agenda.sweep()  # also of an earlier loan's key, which may equal the next
        self._key = self._queue.next_key()
        heappush(self._agenda.heap, self._key)

    # As a lane

    def holds(self, key: int) -> bool:
        return key == self._key

    def cut(self) -> None:
        """Nothing to do: no Python runs within a chunk."""

    def drive(self, key: int) -> int:
        agenda = self._agenda
        if key != self._key:
            return key
        try:
            if not (self._is_valid() and self._advance(key)):
                self.end()
                return heappop(agenda.heap)
        except BaseException:
            self.end()
            raise
        self._key = self._queue.next_key()
        return heappushpop(agenda.heap, self._key)

    # Handing back

    def wake_all(self) -> None:
        with self._lock:
            for residence in self._residences:
                residence.wake_all()

    def batches(self) -> dict[PeriodicSource, Loaned]:
        """Where it stands, with every object up to date."""
        self.wake_all()
        return self._queue.batches()

    def end(self) -> None:
        """Give everything back to Python."""
        if self.is_over:
            return
        self.is_over, self._key = True, -1
        for offer in self._offers:
            offer.leave()
        for lane, batches in self.batches().items():
            lane.take_back(batches)
        self._agenda.limit = 0  # back to the run loop, which may make a new loan

    def _learn(self) -> None:
        """Note the attributes that hold ints at one time and floats at another."""
        for table in self._store.tables.values():
            for name, column in table.columns.items():
                if column.kind in kinds.NUMBERS or column.kind == kinds.MAYBE:
                    self._store.lessons[table.cls, name] = column.kind

    # Running

    def _is_valid(self) -> bool:
        """Take in what Python has done since the last chunk."""
        with self._lock:
            for residence in self._residences:
                if residence.awake:
                    if not residence.put_to_sleep():
                        return False
                    if place := self._places.get(residence.table):
                        self._control[place] += 1
        return self._store.guards.hold() and self._key >> TIME_SHIFT < HORIZON

    def _advance(self, key: int) -> bool:
        """Run up to the next event that needs Python. False if Python must take over."""
        agenda, control = self._agenda, self._control
        end = (min(agenda.limit, agenda.heap[0]) + SERIAL_MASK) >> SERIAL_BITS
        control[_END_TIME] = min(end >> TIME_SHIFT - SERIAL_BITS, HORIZON)
        control[_END_RANK] = end & RANK_MASK
        missed = self._watch(key) if agenda.watch else False
        status = self._run_chunk()
        with self._lock:
            for residence in self._residences:
                if residence.awake:
                    residence.refresh()
        if control[_CALLS]:
            agenda.key = (
                control[_LAST_TIME] << TIME_SHIFT | control[_LAST_RANK] << SERIAL_BITS
            )
        if missed:  # one was counted, but each call is an event
            self._simulation.pacer.missed_deadlines += control[_CALLS] - 1
        if status == NEEDS_ATTENTION:
            routine, dt = self._queue.next_call()
            status = 0 if routine.offer and routine.offer.attend(dt) else FAILED
        if status == FAILED:
            self.failed_at = self._queue.next_key() >> TIME_SHIFT
        return status != FAILED

    def _watch(self, key: int) -> bool:
        pacer = self._simulation.pacer
        self._agenda.key, before = key, pacer.missed_deadlines
        pacer.watch()
        return bool(pacer.missed_deadlines > before)

    def _run_chunk(self) -> int:
        control, started = self._control, time.perf_counter()
        for live, backup in self._state:
            backup[:] = live
        control[_FUEL] = self._fuel
        status: int = self._kernel(self._address)
        if status == FAILED and self._state:
            self._replay(control[_SPENT])
        elif control[_SPENT] >= self._fuel:
            share = (time.perf_counter() - started) / CHUNK_SECONDS
            self._fuel = max(1, int(self._fuel / max(share, 0.25)))
        return status

    def _replay(self, fuel: int) -> None:
        """Go back to the start of the chunk, and stop just before the entry that failed."""
        for live, backup in self._state:
            live[:] = backup
        for what, place in self._places.items():
            if isinstance(what, Reading):
                self._control[place] = 0
        self._control[_FUEL] = fuel
        self._kernel(self._address)

    # Setting up

    def _control_block(self) -> "array[int]":
        queue = self._queue
        control = array("q", [0] * (Control.SIZE + len(self._places)))
        control[Control.TREE], control[Control.LEAVES] = (
            queue.tree.buffer_info()[0],
            queue.leaves,
        )
        control[Control.ENTRIES] = queue.entries.buffer_info()[0]
        for what, place in self._places.items():
            match what:
                case str(name):
                    control[place] = libm.address_of(name)
                case (Column() as column, int(word), *_):
                    control[place] = column.arrays[word].buffer_info()[0]
        return control

    def _state_and_backups(self) -> list[tuple[Any, Any]]:
        """All that a kernel changes, each with room for a copy."""
        written = [
            a for column in self._store.columns if column.writers for a in column.arrays
        ]
        offered = [each for offer in self._offers for each in offer.state]
        arrays = [*written, *offered, self._queue.tree, self._queue.entries]
        return [(memoryview(each), memoryview(each[:])) for each in arrays]
