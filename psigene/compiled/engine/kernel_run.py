"""A kernel run: the time during which a kernel holds some of a simulation's sources."""

from collections import Counter, defaultdict
from collections.abc import Callable
from time import perf_counter

from ...runtime import Duration, Simulation, to_seconds
from ...runtime.backend import Batches, Lease, PeriodicSource
from ..frontend.exits import Exits
from .kernel import Kernel
from .native.queue import HORIZON, Control, Status
from .routines import Routine
from .timetable import Timetable
from .usage import Usage

_CALLS, _LAST_TIME, _LAST_RANK = map(
    int, (Control.CALLS, Control.LAST_TIME, Control.LAST_RANK)
)
_PAUSED = int(Status.PAUSED)
# A source is hopeless if its exits have taken this long, at this share of all calls.
_HOPELESS_SECONDS, _HOPELESS_SHARE = 0.1, 0.1
_EXCHANGE_SHARE = 0.02  # of a long stretch, spent so that other threads see progress
# An exchange of this many values takes as long as a Python call.
_VALUES_PER_CALL = 100


class KernelRun(Lease):
    """It runs the kernel up to each event that needs Python, and serves its side exits.

    `on_end` is told of the engine's own error, if that is what has ended it.
    """

    def __init__(
        self,
        simulation: Simulation,
        kernel: Kernel,
        routines: dict[int, Routine],
        usage: Usage,
        on_end: Callable[[Exception | None], None],
    ) -> None:
        self.usage = usage
        self.python_until = -1
        """Once it has ended, Python must finish the instant at this time."""

        self.exit_seconds: dict[PeriodicSource, float] = defaultdict(float)
        self._exit_counts = Counter[PeriodicSource]()
        self.hopeless: set[PeriodicSource] = set()
        """The source whose side exits were so many that they have ended the run, if any."""

        self._calls_before = usage.machine_code.count
        self._simulation, self._kernel, self._on_end = simulation, kernel, on_end
        self._offers = [each.offer for each in routines.values() if each.offer]
        self._timetable = table = Timetable(
            routines, kernel.program.retiming, kernel.control
        )
        self._titles: dict[Routine, str] = {}
        # The image is ahead while it has results that Python's objects lack.
        self._is_ahead = False
        self._python_calls = 1
        kernel.begin(
            [
                table.tree,
                table.entries,
                *(each for offer in self._offers for each in offer.state),
            ]
        )
        kernel.take_in()  # The timetable has seen the present intervals already.
        super().__init__(
            simulation.periodic,
            dict.fromkeys(each.source for each in routines.values()),
        )

    def first_turn(self) -> tuple[int, int]:
        return self._timetable.first_turn()

    def batches(self) -> dict[PeriodicSource, Batches]:
        return self._timetable.batches()

    def retime(self, interval: Duration) -> bool:
        return self._timetable.retime_first(interval)

    def advance(self) -> None:
        started = perf_counter()
        try:
            if not self._kernel.take_in() or self.first_turn()[0] >= HORIZON:
                return self.end()
            status, working = self._stretch(perf_counter() - started)
        except Exception as error:  # noqa: BLE001 - Python can always take over.
            return self.end(error)
        self.usage.exchange.add(exchanging := perf_counter() - started - working)
        if status > _PAUSED:
            self._serve(status, exchanging)

    def end(self, error: Exception | None = None) -> None:
        if not self.is_over:
            self._write_back()
            super().end()
            for offer in self._offers:
                offer.leave()
            self._on_end(error)

    def _stretch(self, scanning: float) -> tuple[int, float]:
        """Run machine code until Python is needed. Return the status and the seconds."""
        kernel, pacer = self._kernel, self._simulation.pacer
        missed, horizon = pacer.missed_deadlines, self.horizon()
        if self.is_paced:
            self.wait_for_turn()
        total = unseen = 0.0
        while True:
            self._is_ahead = True
            status, seconds = kernel.run(min(horizon[0], HORIZON), horizon[1])
            total += seconds
            unseen += seconds
            calls = kernel.control[_CALLS]
            self.usage.machine_code.add(seconds, calls)
            if calls:
                self.reach(kernel.control[_LAST_TIME], kernel.control[_LAST_RANK])
            if pacer.missed_deadlines > missed:
                # The pacer has counted one, but each call is an event.
                pacer.missed_deadlines += calls - 1
            if status != _PAUSED or self.is_paced or self.horizon() != horizon:
                break
            if unseen * _EXCHANGE_SHARE > scanning:
                self._write_back()
                unseen = 0.0
        self._write_back()
        return status, total

    def _write_back(self) -> None:
        if self._is_ahead:
            self._kernel.exchange.write_back()
            self._is_ahead = False

    def _serve(self, status: int, exchanging: float) -> None:
        """Have Python make the call that the kernel has stopped at."""
        routine, _, timing = self._timetable.first_call()
        started = perf_counter()
        try:
            if status == Status.ATTEND and routine.offer:
                self.reach(timing.due, routine.source.rank)
                if routine.offer.attend(to_seconds(timing.wait)):
                    return
            if routine.offer or status < Exits.FIRST:
                self.python_until = timing.due
                self.end()
            else:
                self._call_in_python()
        finally:
            self._note_exit(routine, status, perf_counter() - started, exchanging)

    def _note_exit(
        self, routine: Routine, status: int, seconds: float, exchanging: float
    ) -> None:
        if routine not in self._titles:
            self._titles[routine] = routine.title
        exits, source = self._kernel.program.exits, routine.source
        exit = exits[status] if status >= Exits.FIRST else Status(status)
        self.usage.exits[self._titles[routine], exit].add(seconds)
        self.exit_seconds[source] += seconds + exchanging
        self._exit_counts[source] += self._python_calls
        if self.exit_seconds[source] > _HOPELESS_SECONDS:
            compiled = self.usage.machine_code.count - self._calls_before
            if self._exit_counts[source] > _HOPELESS_SHARE * compiled:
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
            routine, obj, timing = self._timetable.first_call()
            if routine.offer or not self.call(routine.source, obj, timing):
                return
            self._kernel.skip_call()
            if self.is_paced or self.first_turn() >= self.horizon():
                return
