"""Getting from a simulation to a kernel run, by the shortest way that there is.

The last kernel serves again if only the timing has changed. A program that this process has
made serves any simulation whose data fits it. Only otherwise is anything compiled.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from time import perf_counter

from ...runtime import Simulation
from ...runtime.backend import EventSource, PeriodicSource
from ...support.collector import collector_paused
from ..llvm.machine_code import MachineCode
from ..state import cpython
from ..state.image import Outgrown
from ..state.layout import Misfit
from ..state.schema import TypeProfile
from .analysis import Analysis
from .backlog import Backlog
from .collector import collector_code
from .exchange import exchange_code
from .footprints import leave_footprint
from .kernel import Kernel
from .kernel_run import KernelRun
from .kinds import pending_kinds
from .program import Program
from .programs import classes_in, programs
from .routines import Routine, routines_of
from .timetable import is_within_horizon
from .usage import Usage


class Launcher:
    """One simulation's way to its kernels. `on_end` is told when a kernel run ends."""

    def __init__(
        self,
        simulation: Simulation,
        usage: Usage,
        on_end: Callable[[Exception | None], None],
    ) -> None:
        if not cpython.is_supported():
            raise RuntimeError("it needs a standard build of CPython")
        self._simulation, self._usage, self._on_end = simulation, usage, on_end
        self._kernel: Kernel | None = None
        self._routines: list[Routine] = []
        self._found: Program | None = None  # for these routines, whether or not it fits
        self._linked: Program | None = None
        self.program: Program | None = None
        """The program that the last `launch` has found, unless it did not fit."""

    def launch(self, excluded: Collection[EventSource]) -> KernelRun | None:
        """Start a kernel run, unless there is no program for it or nothing to run."""
        started, self._routines = perf_counter(), routines_of(self._simulation)
        try:
            with collector_paused():
                if (kernel := self._kernel) and self._can_serve_again(kernel):
                    with suppress(Misfit, Outgrown):
                        return self._run(kernel, None, excluded)
                return self._link(excluded)
        finally:
            self._usage.linking.add(perf_counter() - started)

    def analysis(self, source: PeriodicSource | None = None) -> Analysis:
        """Of the routines that the last `launch` has found no program for, or of one source."""
        routines = [each for each in self._routines if source in (None, each.source)]
        return Analysis(
            self._simulation,
            routines,
            _profile_of(self._found),
            has_timers=source is None,
        )

    def compile(self, program: Program, translating: float) -> None:
        """Have the machine code made in the background. Later launches find the program.

        `translating` is the seconds that it has taken to make the program.
        """
        self.program = program
        programs.keep(program, in_place_of=self._found)
        self._found = program
        if self._codes():
            leave_footprint(self._simulation, translating)

    @property
    def is_waiting(self) -> bool:
        """Whether `program` lacks its machine code. Raises RuntimeError if that has failed."""
        return not all(self._is_ready(code, 0.0) for code in self._codes())

    def wait(self, patience: float) -> Iterator[None]:
        """Until the machine code is there, for `patience` seconds at each step."""
        for code in self._codes():
            while not self._is_ready(code, patience):
                yield

    def _codes(self) -> list[MachineCode]:
        program = self.program
        if not (program and program.has_work):
            return []
        return [
            program.code,
            exchange_code(),
            *([collector_code()] if program.schema.growing else []),
        ]

    def _is_ready(self, code: MachineCode, patience: float) -> bool:
        if not code.wait(patience):
            return False
        if code.failure:  # Another simulation may try again.
            exchange_code.cache_clear()
            collector_code.cache_clear()
            programs.forget(self._found)
            raise RuntimeError(code.failure)
        return True

    def has_new_work(self) -> bool:
        """Whether a kind of callback is pending that the program has not considered."""
        found = self._found
        return not (
            found and found.considered >= pending_kinds(self._simulation).keys()
        )

    def _can_serve_again(self, kernel: Kernel) -> bool:
        program = kernel.program
        is_current = not (program.has_events or program.is_outdated)
        return is_current and kernel.fits(program.staying(self._routines))

    def _link(self, excluded: Collection[EventSource]) -> KernelRun | None:
        self._kernel = None
        program = self._found = programs.find(
            classes_in(self._simulation), self._routines
        )
        self.program = None if program is None or program.is_outdated else program
        if not self.program or self.is_waiting:
            return None
        with suppress(Misfit):
            if program.has_work and (run := self._run_anew(program, excluded)):
                return run
            if program.schema.assumptions.hold() and not self.has_new_work():
                return None
        self.program = None
        return None

    def _run_anew(
        self, program: Program, excluded: Collection[EventSource]
    ) -> KernelRun | None:
        simulation, backlog = self._simulation, None
        moving = [
            each for each in self._routines if each.computation in program.dynamic
        ]
        is_open = simulation.timers not in excluded and all(
            map(is_within_horizon, moving)
        )
        if program.has_events:
            backlog = Backlog(
                simulation, *((program.adoptable, moving) if is_open else ((), []))
            )
            if not program.routines and backlog.is_empty:
                return None
        # A simulation that has been linked to this program before is one that keeps changing.
        kernel = Kernel(
            program,
            simulation,
            program.staying(self._routines),
            backlog,
            program is not self._linked,
        )
        self._kernel, self._linked = kernel, program
        if backlog:
            backlog.attach(kernel)
        return self._run(kernel, backlog if is_open else None, excluded)

    def _run(
        self, kernel: Kernel, backlog: Backlog | None, excluded: Collection[EventSource]
    ) -> KernelRun | None:
        staying = kernel.program.staying(self._routines)
        every = {number: staying[number] for number in kernel.program.routines}
        unfit = {each.source for each in every.values() if not is_within_horizon(each)}
        routines = {
            number: each
            for number, each in every.items()
            if each.source not in unfit and each.source not in excluded
        }
        if not (routines or backlog):
            return None
        self._kernel = None  # It may be left half up to date.
        run = KernelRun(
            self._simulation, kernel, routines, backlog, self._usage, self._note_end
        )
        self._kernel = kernel
        return run

    def _note_end(self, error: Exception | None) -> None:
        if error:
            self._kernel = None
        self._on_end(None if isinstance(error, Misfit | Outgrown) else error)


def profile_for(simulation: Simulation, routines: list[Routine]) -> TypeProfile:
    """What the runs of simulations like this one have shown about their types."""
    return _profile_of(programs.find(classes_in(simulation), routines))


def _profile_of(program: Program | None) -> TypeProfile:
    return program.schema.profile if program else TypeProfile()
