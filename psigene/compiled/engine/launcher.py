"""Getting from a simulation to a kernel run, by the shortest way that there is.

The last kernel serves again if only the timing has changed. A program that this process has
made serves any simulation whose data fits it. Only otherwise is anything compiled.
"""

from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import suppress
from time import perf_counter

from ...runtime import Simulation
from ...runtime.backend import PeriodicSource
from ...support.collector import collector_paused
from ..llvm.machine_code import MachineCode
from ..state import cpython
from ..state.image import Outgrown
from ..state.layout import Misfit
from ..state.schema import TypeProfile
from .analysis import Analysis
from .exchange import exchange_code
from .footprints import leave_footprint
from .kernel import Kernel
from .kernel_run import KernelRun
from .program import Program
from .programs import programs
from .routines import Routine, routines_of, shape_of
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
        self._shape: Hashable = None
        self._links = 0
        self.program: Program | None = None
        """The program that the last `launch` has found, unless it did not fit."""

    def launch(self, excluded: Collection[PeriodicSource]) -> KernelRun | None:
        """Start a kernel run, unless there is no program for it or nothing to run."""
        started, self._routines = perf_counter(), routines_of(self._simulation)
        try:
            with collector_paused():
                if self._kernel and self._kernel.fits(self._routines):
                    with suppress(Misfit, Outgrown):
                        return self._run(self._kernel, excluded)
                return self._link(excluded)
        finally:
            self._usage.linking.add(perf_counter() - started)

    def analysis(self, source: PeriodicSource | None = None) -> Analysis:
        """Of the routines that the last `launch` has found no program for, or of one source."""
        routines = [each for each in self._routines if source in (None, each.source)]
        return Analysis(self._simulation, routines, profile_of(self._shape))

    def compile(self, program: Program) -> None:
        """Have the machine code made in the background. Later launches find the program."""
        self.program = program
        programs.keep(self._shape, program)
        if self._codes():
            leave_footprint(self._simulation)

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
        return [program.code, exchange_code()] if program and program.routines else []

    def _is_ready(self, code: MachineCode, patience: float) -> bool:
        if not code.wait(patience):
            return False
        if code.failure:  # Another simulation may try again.
            exchange_code.cache_clear()
            programs.forget(self._shape)
            raise RuntimeError(code.failure)
        return True

    def _link(self, excluded: Collection[PeriodicSource]) -> KernelRun | None:
        self._kernel = None
        self._shape = shape_of(self._simulation, self._routines)
        self.program = program = programs.find(self._shape)
        if not program or self.is_waiting:
            return None
        with suppress(Misfit):
            if program.routines:
                # A simulation that has been linked before is one that keeps changing.
                kernel = Kernel(
                    program, self._simulation, self._routines, self._links == 0
                )
                self._kernel, self._links = kernel, self._links + 1
                return self._run(kernel, excluded)
            if program.schema.assumptions.hold():
                return None
        self.program = None
        return None

    def _run(
        self, kernel: Kernel, excluded: Collection[PeriodicSource]
    ) -> KernelRun | None:
        every = {number: self._routines[number] for number in kernel.program.routines}
        unfit = {
            each.source for each in every.values() if not is_within_horizon(each)
        }.union(excluded)
        if not (
            routines := {
                number: each
                for number, each in every.items()
                if each.source not in unfit
            }
        ):
            return None
        self._kernel = None  # It may be left half up to date.
        run = KernelRun(self._simulation, kernel, routines, self._usage, self._note_end)
        self._kernel = kernel
        return run

    def _note_end(self, error: Exception | None) -> None:
        if error:
            self._kernel = None
        self._on_end(None if isinstance(error, Misfit | Outgrown) else error)


def profile_of(shape: Hashable) -> TypeProfile:
    """What the runs of simulations of this shape have shown about their types."""
    known = programs.find(shape)
    return known.schema.profile if known else TypeProfile()
