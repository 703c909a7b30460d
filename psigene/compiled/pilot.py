"""Deciding when a simulation runs compiled. That never changes a result, only the time."""

import logging
import sys
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from time import perf_counter
from typing import TYPE_CHECKING

from ..runtime.scheduler.agenda import NEVER, TIME_SHIFT
from ..support.collector import collector_paused
from ..support.extras import require

if TYPE_CHECKING:
    from ..runtime.scheduler.batches import Loaned, PeriodicSource
    from ..runtime.simulation import Simulation
    from .loan import Loan
    from .machine import Kernel
    from .store import Lessons

WORTHWHILE = 1.0
"""Seconds of Python, past or to come, from which `auto` compiles."""

ALLOWANCE = 0.5
"""Seconds that may go into loans which end again, beyond a share of the running time."""

_SHARE = 0.1
_TRIAL = 0.05  # seconds of running that tell a speed
_SLICE = 0.01  # seconds of Python between decisions
_COST_PER_OBJECT = 2e-6  # seconds to lend an object, or to hand it back and forth

_log = logging.getLogger("psigene")


class _Meter:
    """How fast one back end has been."""

    def __init__(self) -> None:
        self.wall = 0.0
        self.simulated = 0

    @property
    def pace(self) -> float:
        return self.wall / max(self.simulated, 1)


class Pilot:
    def __init__(self, simulation: "Simulation") -> None:
        self._simulation = simulation
        self._insists = simulation.backend == "compiled"
        if self._insists and not _has_numba():
            require("numba", "the compiled back end", extra="compiled")
        self._loan: Loan | None = None
        self._pending: Kernel | None = None
        self.experience: Lessons = {}  # with which a fork gets the same kernel
        self._python, self._compiled = _Meter(), _Meter()
        self._credit = ALLOWANCE
        self._cost = 0.0  # of making the present loan
        self._python_until = -1
        self._slice = 1  # nanoseconds
        self._has_given_up = False
        self._run_wall = 0.0
        self._is_under_way = False
        self._brief_runs = 0

    @property
    def is_compiled(self) -> bool:
        return self._loan is not None and not self._loan.is_over

    @property
    def _is_paced(self) -> bool:
        return self._simulation.speed is not None and not self._simulation.paused

    def prepare(self, end: int, is_needed: Callable[[], bool]) -> bool:
        if self._loan and self._loan.is_over:
            self._credit -= self._cost
            self._python_until, self._loan = self._loan.failed_at, None
            self._slice = 1  # so that the next instant is decided anew
        if self._loan or not self._is_wanted(end):
            return True
        # A paced run that is under way goes on in Python rather than freeze.
        waits = self._insists and not (self._is_paced and self._is_under_way)
        started = perf_counter()
        if self._pending is None or _wait(self._pending, waits, is_needed):
            with collector_paused():
                self._borrow(waits, is_needed)
        self._simulation.pacer.excuse(perf_counter() - started)
        return not (self._pending and waits)

    def drain(self) -> None:
        agenda = self._simulation.agenda
        if self._has_given_up:
            return agenda.drain()
        is_compiled, before, started = (
            self._loan is not None,
            agenda.time,
            perf_counter(),
        )
        cap = ((agenda.heap[0] >> TIME_SHIFT) + self._slice) << TIME_SHIFT
        is_capped = cap < agenda.limit
        if is_capped:
            agenda.limit = cap
        try:
            agenda.drain()
        finally:
            wall, meter = perf_counter() - started, (
                self._compiled if is_compiled else self._python
            )
            meter.wall += wall
            meter.simulated += agenda.time - before
            self._run_wall += wall
            self._is_under_way |= agenda.time > before
            self._credit += wall * _SHARE
        if wall > 4 * _SLICE:
            self._slice = self._slice // 2 + 1
        elif is_capped and wall < _SLICE:
            self._slice = 4 * max(self._slice, agenda.time - before)
        if is_compiled and not self._insists and self._compiled.wall > 4 * _TRIAL:
            self._judge()

    def rest(self) -> None:
        """At the end of a run, wake the objects, unless runs are too brief to afford it."""
        wall, self._run_wall, self._is_under_way = self._run_wall, 0.0, False
        if self._loan and not self._loan.is_over:
            cost = self._loan.size * _COST_PER_OBJECT
            self._brief_runs = 0 if cost < wall * _SHARE else self._brief_runs + 1
            if self._brief_runs == 0 or (self._brief_runs <= 8 and cost < 2e-3):
                self._loan.wake_all()

    def loaned(self) -> "Mapping[PeriodicSource, Loaned]":
        return self._loan.batches() if self._loan and self.is_compiled else {}

    def release(self) -> None:
        if self._loan:
            self._loan.end()

    def _is_wanted(self, end: int) -> bool:
        simulation, python = self._simulation, self._python
        if self._has_given_up or not (self._insists or python.wall > _TRIAL):
            return False
        if self._credit < 0 or not simulation.periodic.sources:
            return False
        # Only between instants: what starts at time 0 is then part of the first kernel.
        settled = max(self._python_until, simulation.agenda.time)
        if not settled < simulation.agenda.next_time() <= end:
            return False
        if self._insists:
            return True
        if self._is_paced and simulation.in_sync:
            return False
        ahead = python.pace * (end - simulation.agenda.time) if end < NEVER else 0.0
        price = WORTHWHILE + 10 * _COST_PER_OBJECT * len(simulation.registry)
        return max(ahead, python.wall) > price

    def _borrow(self, waits: bool, is_needed: Callable[[], bool]) -> None:
        from .loan import Loan
        from .machine import kernel_for
        from .program import Program

        started, self._pending = perf_counter(), None
        if not _has_numba():
            self._has_given_up = True
            return
        program = Program(self._simulation, self.experience)
        if not program.routines:
            self._credit = min(self._credit, 0.0) - (perf_counter() - started)
            return
        analysed = perf_counter() - started
        kernel = kernel_for(program.text)
        if not _wait(kernel, waits, is_needed):
            self._pending = kernel
        elif kernel.failure:
            self._has_given_up = True
            _log.warning("Numba failed, so this runs in Python:\n%s", kernel.failure)
        else:
            loaded = perf_counter()
            self._loan = Loan(program, kernel.function)
            self._cost = 2 * (analysed + perf_counter() - loaded)

    def _judge(self) -> None:
        """Where Python touches most objects at every step, a kernel only adds work."""
        if self._compiled.pace > 1.2 * self._python.pace:
            self._has_given_up = True
            self.release()


def _wait(kernel: "Kernel", waits: bool, is_needed: Callable[[], bool]) -> bool:
    while waits and not is_needed() and not kernel.wait(_SLICE):
        pass
    return kernel.wait(0)


def _has_numba() -> bool:
    if "numba" in sys.modules:
        return sys.modules["numba"] is not None
    try:
        return find_spec("numba") is not None
    except ImportError:
        return False
