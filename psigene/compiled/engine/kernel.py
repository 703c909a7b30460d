"""A kernel: a program together with the state image of one simulation."""

from array import array
from collections.abc import Iterable
from time import perf_counter
from typing import Any

from ...runtime import Simulation
from ..state.buffers import address_of
from .analysis import SIMULATION, root_variant
from .native.queue import Control, Status
from .program import Program
from .routines import Routine

STRETCH_SECONDS = 0.02
"""About how long machine code runs at a time, and so how long `post` and Ctrl-C wait."""

_CHECKPOINT_SHARE = 0.03  # of the running time, at most
_SECONDS_PER_BYTE = 1e-10  # of copying
_SHORTEST_STRIDE = 20e-6  # seconds, which is also the most that a rollback repeats
_TURNS, _CALLS, _END_TIME, _END_RANK = map(
    int, (Control.TURNS, Control.CALLS, Control.END_TIME, Control.END_RANK)
)


class Kernel:
    """Raises Misfit if the program was not made for these objects."""

    def __init__(
        self,
        program: Program,
        simulation: Simulation,
        routines: list[Routine],
        is_typical: bool,
    ) -> None:
        self.program, self.routines = program, routines
        roots = {root_variant(each): routines[each].root for each in program.routines}
        self.exchange = program.linker.link(
            {SIMULATION: simulation, **roots}, is_typical
        )
        self.image = self.exchange.image
        self.control, self._state = self.image.control, self.image.address
        self.control[Control.FLAG_COUNT] = program.flag_count
        self._run = program.code.function("run", 2)
        self._skip_call = program.code.function("skip_call", 0)
        self._regions: tuple[Any, ...] = ()
        self._stride_seconds = STRETCH_SECONDS

    def fits(self, routines: list[Routine]) -> bool:
        """Whether these are the routines that it was made for."""
        return len(routines) == len(self.routines) and all(
            map(Routine.is_same, routines, self.routines)
        )

    def begin(self, carried: Iterable[Any]) -> None:
        """Start afresh. A checkpoint is to cover these arrays besides the image."""
        flags = self.program.flag_count
        self.control[Control.SIZE : Control.SIZE + flags] = array("q", [1]) * flags
        if self.program.needs_checkpoints:
            changing = self.image.layout.changing
            own = self.image.memory[changing.start : changing.stop]
            self._plan_checkpoints([own, *(memoryview(each) for each in carried)])

    def take_in(self) -> bool:
        """Bring the image up to date. False if an interval has changed."""
        changed, program = self.exchange.take_in(), self.program
        for column in changed:
            for flag in program.flags.get(column, ()):
                self.control[flag] = 1
        return program.intervals.isdisjoint(changed)

    def run(self, time: int, rank: int) -> tuple[int, float]:
        """Run one stretch of the calls before a turn. Return the status and the seconds."""
        control, program = self.control, self.program
        control[_END_TIME], control[_END_RANK] = time, rank
        pace, started = program.seconds_per_work, perf_counter()
        status: int = self._run(
            self._state,
            int(STRETCH_SECONDS / pace) + 1,
            int(self._stride_seconds / pace) + 1,
        )
        seconds = perf_counter() - started
        if status == Status.PAUSED or (seconds > 100e-6 and control[_CALLS] > 100):
            # It speeds up only by steps, in case the work so far was unusually light.
            program.seconds_per_work = max(
                seconds / (control[_CALLS] + control[_TURNS]), pace / 16
            )
        return status, seconds

    def skip_call(self) -> None:
        self._skip_call(self._state)

    def _plan_checkpoints(self, views: list[memoryview]) -> None:
        sizes = [view.nbytes for view in views]
        spare = array("B", bytes(sum(sizes)))
        records, place = array("q"), spare.buffer_info()[0]
        for view, size in zip(views, sizes, strict=True):
            records.extend((address_of(view), place, size))
            place += size
        self._regions = records, spare
        self.control[Control.REGIONS] = records.buffer_info()[0]
        self.control[Control.REGION_COUNT] = len(views)
        copying = len(spare) * _SECONDS_PER_BYTE + len(views) * 1e-8
        self._stride_seconds = max(_SHORTEST_STRIDE, copying / _CHECKPOINT_SHARE)
