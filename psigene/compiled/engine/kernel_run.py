"""A kernel run: the time during which a kernel holds some of a simulation's sources and timers."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from time import perf_counter, thread_time
from typing import Any

from ...runtime import Duration, Simulation, Timer, to_seconds
from ...runtime.backend import (
    NEVER,
    Ahead,
    Batches,
    EventSource,
    Lease,
    PeriodicSource,
    Turn,
)
from ..frontend.exits import Exits
from ..state.classify import variant_of
from .ahead import RunAhead
from .backlog import Backlog, can_hold
from .kernel import Kernel
from .kinds import title_of
from .native.control import HORIZON, IDLE, Control, Status
from .routines import Routine
from .timetable import Timetable
from .usage import Usage

_CALLS, _LAST_TIME, _LAST_RANK, _FOREIGN, _HAS_CANCELLED = map(
    int,
    (
        Control.CALLS,
        Control.LAST_TIME,
        Control.LAST_RANK,
        Control.FOREIGN,
        Control.HAS_CANCELLED,
    ),
)
_PAUSED, _FULL, _QUEUE_FULL = map(int, (Status.PAUSED, Status.FULL, Status.QUEUE_FULL))

# A source is hopeless if its exits have taken this long, at this share of all calls.
_HOPELESS_SECONDS, _HOPELESS_SHARE = 0.1, 0.1
_EXCHANGE_SHARE = 0.02  # of a long stretch, spent so that other threads see progress
# An exchange of this many values takes as long as a Python call.
_VALUES_PER_CALL = 100
_MOST_ENLARGEMENTS = 4  # for the sake of a single call, which Python then makes
_FREQUENT = 1000  # So many timers of an unforeseen kind call for another program.
_SAMPLED = 16  # While none is adopted, only one in so many is looked at.


class KernelRun(Lease):
    """It runs the kernel up to each event that needs Python, and serves its side exits.

    Without a `backlog`, the kernel leaves all events to Python. `on_end` is told of the
    engine's own error, if that is what has ended it.
    """

    def __init__(
        self,
        simulation: Simulation,
        kernel: Kernel,
        routines: dict[int, Routine],
        backlog: Backlog | None,
        usage: Usage,
        on_end: Callable[[Exception | None], None],
    ) -> None:
        self.usage = usage
        self.python_until = -1
        """Once it has ended, Python must finish the instant at this time."""

        self.exit_seconds: dict[EventSource, float] = defaultdict(float)
        self.hopeless: set[EventSource] = set()
        """The source whose side exits were so many that they have ended the run, if any.

        The timers stand for all of the backlog.
        """

        self._simulation, self._kernel, self._on_end = simulation, kernel, on_end
        self._offers = [each.offer for each in routines.values() if each.offer]
        self._timetable = table = Timetable(routines, kernel)
        self._backlog, self._calling_leaf = backlog, -1
        self._declined, self._unforeseen = 0, Counter[Any]()
        self._titles: dict[Any, str] = {}
        self._python_calls = 1
        states = (each for offer in self._offers for each in offer.state)
        kernel.carry("routines", [table.tree, table.entries, *states])
        kernel.control[Control.IS_OPEN] = backlog is not None
        kernel.raise_flags()
        kernel.take_in()  # The timetable has seen the present intervals already.
        sources = dict.fromkeys(each.source for each in routines.values())
        if backlog:
            backlog.take_over()
            sources.update(dict.fromkeys(backlog.sources))
        super().__init__(simulation.periodic, simulation.timers, sources)

    # As a lease

    def first_turn(self) -> Turn:
        turn = self._timetable.first_turn()
        if self._backlog:
            turn = min(turn, self._backlog.first()[1])
        return turn if turn[0] < IDLE - 2**32 else (NEVER, 0, 0)

    def batches(self) -> dict[PeriodicSource, Batches]:
        return self._timetable.batches() | (
            self._backlog.batches() if self._backlog else {}
        )

    @property
    def has_events(self) -> bool:
        return self._backlog is not None

    def retime(self, interval: Duration) -> bool:
        if self._backlog and self._calling_leaf >= 0:
            return self._backlog.retime(self._calling_leaf, interval)
        return self._timetable.retime_first(interval)

    def adopt(self, key: int, timer: Timer) -> bool:
        self._declined += 1
        if self._declined > 4 * _SAMPLED and self._declined % _SAMPLED:
            return False
        if not (self._backlog and can_hold(key, timer, self._kernel.program.adoptable)):
            self._note_declined(timer)
            return False
        self._declined = 0
        self._backlog.add(key, timer)
        self.renew_key()
        return True

    def advance(self) -> None:
        missed = self._simulation.pacer.missed_deadlines
        if self.is_paced:
            self.wait_for_turn()
        started = perf_counter()
        try:
            if not self._kernel.take_in() or self.first_turn()[0] >= HORIZON:
                return self.end()
            status, working = self._stretch(perf_counter() - started, missed)
        except Exception as error:  # noqa: BLE001 - Python can always take over.
            return self.end(error)
        self.usage.exchange.add(exchanging := perf_counter() - started - working)
        if status == _QUEUE_FULL and self._backlog:
            self._backlog.grow()
        elif status > _PAUSED:
            self._serve(status, exchanging)

    def make_calls(self, end: int) -> bool:
        if self._backlog:
            self._begin_stretch()
        # Keeping this would make a cycle, and so keep the image alive after the run.
        ahead = RunAhead(self, self._kernel, self.usage.machine_code)
        is_done = ahead.run((end + 1, 0, 0))
        self._kernel.write_back()
        return is_done

    def ahead(self, inputs: Iterable[object]) -> Ahead | None:
        kernel, classes = self._kernel, set(map(type, inputs))
        layout, shared = kernel.image.layout, kernel.program.shared_tables
        assigned = {each for each in layout.tables if each.cls in classes}
        # A table that grows cannot be compared with objects that lag behind it.
        if shared is None or not assigned.isdisjoint(layout.growing):
            return None
        self.step_aside()
        self._begin_stretch()
        return RunAhead(self, kernel, self.usage.machine_code, shared | assigned)

    def end(self, error: Exception | None = None) -> None:
        if not self.is_over:
            self._kernel.write_back()
            super().end()
            if self._backlog:
                self._backlog.hand_back()
            for offer in self._offers:
                offer.leave()
            self._on_end(error)

    def _note_declined(self, timer: Timer) -> None:
        program, kind = self._kernel.program, variant_of(timer.callback)
        if kind not in program.kinds and kind not in program.schema.profile.frequent:
            self._unforeseen[kind] += 1 if self._declined <= 4 * _SAMPLED else _SAMPLED
            if self._unforeseen[kind] > _FREQUENT:
                program.schema.profile.frequent.add(kind)
                program.is_outdated = True
                self.end()

    # Machine code

    def _stretch(self, scanning: float, missed: int) -> tuple[int, float]:
        """Run machine code until Python is needed. Return the status and the seconds."""
        kernel, pacer = self._kernel, self._simulation.pacer
        self._begin_stretch()
        horizon = self.horizon()
        total = unseen = 0.0
        while True:
            status, seconds, calls = self._run_with_room(horizon)
            total += seconds
            unseen += seconds
            if pacer.missed_deadlines > missed:
                # The pacer has counted one, but each call is an event.
                pacer.missed_deadlines += calls - 1
            if status != _PAUSED or self.is_paced or self.horizon() != horizon:
                break
            if unseen * _EXCHANGE_SHARE > scanning and threading.active_count() > 1:
                started = thread_time()
                self._kernel.write_back()
                scanning, unseen = max(scanning, thread_time() - started), 0.0
                if kernel.exchange.is_cluttered:
                    break
        self._kernel.write_back()
        return status, total

    def go_on(self, status: int, end: Turn) -> int:
        """After a stretch that has stopped short, run until the `end` or a side exit."""
        self._note_progress()
        if status in (_PAUSED, _FULL):
            while (status := self._run_with_room(end)[0]) == _PAUSED:
                pass
        return status

    def _note_progress(self) -> None:
        if (control := self._kernel.control)[_CALLS]:
            self.reach(control[_LAST_TIME], control[_LAST_RANK])

    def _begin_stretch(self) -> None:
        control, foreign = self._kernel.control, self._simulation.agenda.next_time()
        control[_FOREIGN] = IDLE if foreign == NEVER else min(foreign, HORIZON)
        control[_HAS_CANCELLED] = 0

    def _run_with_room(self, horizon: Turn) -> tuple[int, float, int]:
        """Return the status, the seconds and the calls. A full table is only a pause."""
        kernel, total = self._kernel, 0.0
        end = horizon if horizon[0] < HORIZON else (HORIZON, 0, 0)
        for attempt in range(_MOST_ENLARGEMENTS + 2):
            status, seconds = kernel.run(end)
            total += seconds
            self.usage.machine_code.add(seconds, calls := kernel.control[_CALLS])
            self._note_progress()
            if status != _FULL or attempt > _MOST_ENLARGEMENTS:
                break
            started = perf_counter()
            kernel.make_room(is_stuck=attempt > 0 and not calls)
            self.usage.collecting.add(seconds := perf_counter() - started)
            total += seconds
            if calls:
                status = _PAUSED
                break
        return status, total, calls

    # Side exits

    def _first_leaf(self) -> int:
        """That of the backlog's first event if it is first of all, or else -1."""
        if self._backlog is None:
            return -1
        leaf, turn = self._backlog.first()
        return leaf if turn < self._timetable.first_turn() else -1

    def _serve(self, status: int, exchanging: float) -> None:
        """Have Python make the call that the kernel has stopped at."""
        started, leaf = perf_counter(), self._first_leaf()
        if self._backlog and leaf >= 0:
            entry = self._backlog.root.entries[leaf]
            kind: Any = variant_of(entry.callback if type(entry) is Timer else entry)
            source: Any = self._simulation.timers
        else:
            kind = self._timetable.first_call()[0]
            source = kind.source
        try:
            if leaf >= 0 or not self._attend(status):
                self._call_in_python()
        finally:
            self._note_exit(kind, source, status, perf_counter() - started, exchanging)

    def _attend(self, status: int) -> bool:
        """See to what is not a matter of a single call."""
        routine, _, timing = self._timetable.first_call()
        if status == Status.ATTEND and routine.offer:
            self.reach(timing.due, routine.source.rank)
            if routine.offer.attend(to_seconds(timing.wait)):
                return True
        if is_for_python := bool(routine.offer) or status < _FULL:
            self.python_until = timing.due
            self.end()
        return is_for_python

    def _note_exit(
        self,
        kind: Any,
        source: EventSource,
        status: int,
        seconds: float,
        exchanging: float,
    ) -> None:
        if kind not in self._titles:
            self._titles[kind] = kind.title if type(kind) is Routine else title_of(kind)
        exits = self._kernel.program.exits
        exit = exits[status] if status >= Exits.FIRST else Status(status)
        self.usage.exits[self._titles[kind], exit].add(seconds)
        self.exit_seconds[source] += seconds + exchanging
        # Earlier runs count too, since exits may also bring each to an early end.
        tally = self.usage.exits_by_source[source]
        tally.add(seconds + exchanging, self._python_calls)
        most = _HOPELESS_SHARE * self.usage.machine_code.count
        if tally.seconds > _HOPELESS_SECONDS and tally.count > most:
            self.hopeless.add(source)
            self.end()

    def _call_in_python(self) -> None:
        """In a large model whose exits come thick and fast, the next calls follow suit.

        That way the exchanges never cost much more than Python would.
        """
        worth = self._kernel.image.layout.size // _VALUES_PER_CALL
        is_dense = self._kernel.control[_CALLS] < worth // 8
        self._python_calls = min(2 * self._python_calls, worth) if is_dense else 1
        for _ in range(self._python_calls):
            if (
                not self._make_first_call()
                or self.is_paced
                or self.first_turn() >= self.horizon()
            ):
                return

    def _make_first_call(self) -> bool:
        """False if no other may follow at once."""
        self._calling_leaf = leaf = self._first_leaf()
        if not self._backlog or leaf < 0:
            routine, obj, timing = self._timetable.first_call()
            if routine.offer or not self.call(routine.source, obj, timing):
                return False
            self._timetable.skip_call()
        elif type(self._backlog.root.entries[leaf]) is Timer:
            self._backlog.give_to_python(leaf)  # The scheduler comes to it next.
            return False
        elif self.call(*self._backlog.call_at(leaf)):
            self._backlog.skip_call(leaf)
        return not self.is_over
