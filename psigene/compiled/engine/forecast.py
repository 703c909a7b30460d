"""Forecasts of what a kernel would cost and save, from what Python has done so far.

The costs are in seconds on the machine of the benchmarks, and are scaled to the present one.
"""

import math
from collections.abc import Collection
from functools import cache, cached_property
from time import perf_counter

from ...runtime import Simulation
from ...runtime.backend import NEVER, EventSource, PeriodicSource, Solver
from .programs import History, classes_in, history_of
from .usage import Stopwatch

_LOADING = 0.3  # the compiler's own code, with a margin
# These are for translating and compiling together.
_PROGRAM, _A_SOURCE, _EVENTS, _EQUATIONS = 0.6, 0.1, 1.8, 1.6
_WHOLE_TO_TRANSLATING = 3  # LLVM takes about twice as long again.
_LINKING, _LINKING_EVENTS, _LINKING_AN_OBJECT = 0.3e-3, 4e-3, 3e-6
_LINKING_MARGIN = 5
_EXCHANGE, _EXCHANGING_AN_OBJECT = 6e-6, 5e-9
_PYTHON_CALL = 0.12e-6  # with a few attributes
_COMPILED_SHARE = 0.05  # of Python's time
_MEMORY = 0.3  # seconds of running
_NOTABLE_SHARE = 0.05
_WORTHWHILE = 0.7  # A kernel must promise to bring the time down to this share.
_REFERENCE_LOOP = 25e-6  # This is what `slowness` measures on that machine.


@cache
def slowness() -> float:
    """How many times as long Python takes here."""
    best = math.inf
    for _ in range(5):
        started, total = perf_counter(), 0.0
        for turn in range(1000):
            total += turn * 0.5
        best = min(best, perf_counter() - started)
    return best / _REFERENCE_LOOP


class Forecast:
    """Python's pace, and how its time is shared among the event sources."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self.seconds = 0.0
        """How long Python has run without a kernel."""

        self.pace = 0.0
        """Its seconds for each simulated nanosecond, of late."""

        self._recent = 0.0, 0.0  # seconds and simulated time, of which the older fade
        self.is_too_dear = False
        self.stopwatch = Stopwatch()
        self.blocked: set[EventSource] = set()
        """The sources whose calls are known to need Python most of the time."""

    @cached_property
    def classes(self) -> frozenset[type]:
        return classes_in(self._simulation)

    @cached_property
    def history(self) -> History:
        return history_of(self.classes)

    def note(self, seconds: float, simulated: int) -> None:
        self.seconds += seconds
        self.history.python_seconds += seconds
        kept = math.exp(-seconds / _MEMORY)
        self._recent = (
            kept * self._recent[0] + seconds,
            kept * self._recent[1] + simulated,
        )
        if simulated:
            # The last window may have had a burst of events, and the first ones a warm-up.
            self.pace = min(seconds / simulated, self._recent[0] / self._recent[1])
            self.history.pace = self.pace / self._size()

    def ahead(self, end: int) -> float:
        """The seconds that Python would take for the rest of this run, if it has an end."""
        self.pace = self.pace or self.history.pace * self._size()
        end = max(end, self._simulation.horizon)
        return self.pace * (end - self._simulation.agenda.time) if end < NEVER else 0.0

    def outlook(self, end: int) -> float:
        """The seconds of Python to come. If runs are brief, the past is the best guess."""
        return max(self.ahead(end), self.history.python_seconds / 2)

    def repays_linking(self, end: int) -> bool:
        """Each simulation pays for its own linking, so only its own past counts here."""
        outlook = max(self.ahead(end), self.seconds / 2)
        return outlook > 0 and outlook > _LINKING_MARGIN * self.linking()

    def repays_compiling(self, outlook: float) -> bool:
        """Whether that much Python outlasts the making of a program by a good margin."""
        outlook -= 3 * self.linking()
        if outlook < slowness() * _LOADING:
            return False
        if self._footprint is not None:
            return outlook > slowness() * _LOADING + 1.5 * self._footprint
        simulation = self._simulation
        cost = (
            _PROGRAM
            + _A_SOURCE * len(simulation.periodic.sources)
            + _EVENTS * self.history.has_events
            + _EQUATIONS * (Solver in simulation.services)
        )
        return outlook > slowness() * cost

    def affords(self, translating: float, end: int) -> bool:
        """Whether to go on after so many seconds. If not, later processes are warned."""
        whole = _WHOLE_TO_TRANSLATING * translating
        is_cached = self._footprint is not None and translating < 2 * self._footprint
        self.is_too_dear = not is_cached and whole > max(self.outlook(end), _PROGRAM)
        if self.is_too_dear:
            from .footprints import leave_footprint

            self._footprint = 2 * whole
            leave_footprint(self._simulation, self._footprint)
        return not self.is_too_dear

    @cached_property
    def _footprint(self) -> float | None:
        from .footprints import read_footprint

        return read_footprint(self._simulation)

    def heaviest(self) -> PeriodicSource | None:
        """The source without which nothing could be gained, if there are many others."""
        sources = [
            each for each in self.stopwatch.tallies if isinstance(each, PeriodicSource)
        ]
        heaviest = max(sources, key=self.share_of, default=None)
        is_alone = len(self._simulation.periodic.sources) < 4
        return None if is_alone or self.promises_gain({heaviest}) else heaviest

    def linking(self) -> float:
        fixed = _LINKING_EVENTS if self.history.has_events else _LINKING
        return slowness() * (fixed + _LINKING_AN_OBJECT * self._size())

    def note_events(self) -> None:
        timers = self._simulation.timers
        has_births = self.stopwatch.turnover.total() > 0
        self.history.has_events = has_births or self.share_of(timers) > _NOTABLE_SHARE

    def share_of(self, source: EventSource) -> float:
        tallies = self.stopwatch.tallies
        return tallies[source].seconds / self._total() if source in tallies else 0.0

    def exit_cost(self, exits_per_call: float) -> float:
        """The time that side exits at this rate take, as a share of Python's."""
        return exits_per_call * self._exchange() / _PYTHON_CALL

    def is_too_often(self, exits_per_call: float) -> bool:
        return _COMPILED_SHARE + self.exit_cost(exits_per_call) > _WORTHWHILE

    def promises_gain(
        self, blocked: Collection[object] = (), exits_per_call: float = 0.0
    ) -> bool:
        """Whether a kernel would pay that runs all sources but those blocked."""
        tallies, left_out = self.stopwatch.tallies, self.blocked.union(blocked)
        compiled = tallies.keys() - left_out
        share = sum(map(self.share_of, compiled))
        turns = sum(tallies[each].count for each in compiled)
        switches = min(turns, sum(each.count for each in tallies.values()) - turns)
        ends = self.stopwatch.interruptions + sum(
            count for each, count in self.stopwatch.turnover.items() if each in left_out
        )
        overhead = switches * self._exchange() * slowness() + ends * self.linking()
        remaining = _COMPILED_SHARE + self.exit_cost(exits_per_call)
        return 1 - share + share * remaining + overhead / self._total() < _WORTHWHILE

    def _size(self) -> int:
        simulation = self._simulation
        return len(simulation.registry) + len(simulation.timers.pending) or 1

    def _exchange(self) -> float:
        return _EXCHANGE + _EXCHANGING_AN_OBJECT * self._size()

    def _total(self) -> float:
        return sum(each.seconds for each in self.stopwatch.tallies.values()) or math.inf
