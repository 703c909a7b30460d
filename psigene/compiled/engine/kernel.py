"""A kernel: a program together with the state image of one simulation."""

import random
from array import array
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any

from ...runtime import Simulation
from ...runtime.backend import Turn
from ..state.types import Variant
from .analysis import EVENTS, SIMULATION
from .backlog import Backlog
from .checkpoints import Checkpoints, SavedState, twisters_in
from .native.control import Control, Status
from .program import Program
from .routines import Routine

STRETCH_SECONDS = 0.02
"""About how long machine code runs at a time, and so how long `post` and Ctrl-C wait."""

_TURNS, _CALLS, _END_TIME, _END_RANK, _END_SERIAL = map(
    int,
    (
        Control.TURNS,
        Control.CALLS,
        Control.END_TIME,
        Control.END_RANK,
        Control.END_SERIAL,
    ),
)
_PAUSED = int(Status.PAUSED)
_SHARED_GENERATOR = random.random.__self__  # type: ignore[attr-defined]


class Kernel:
    """Raises Misfit if the program was not made for these objects."""

    def __init__(
        self,
        program: Program,
        simulation: Simulation,
        routines: list[Routine],
        backlog: Backlog | None,
        is_typical: bool,
    ) -> None:
        self.program, self.routines = program, routines
        roots: dict[Any, object] = {SIMULATION: simulation}
        roots.update(
            (table, routines[number].root) for number, table in program.routines.items()
        )
        if backlog:
            roots[EVENTS] = backlog.root
        self.exchange = program.linker.link(roots, is_typical)
        self.image = self.exchange.image
        self.control = self.image.control
        self.control[Control.FLAG_COUNT] = program.flag_count
        self._carried: dict[str, list[Any]] = {}
        self._checkpoints: Checkpoints | None = None
        self._run: Any = None
        self._twisters = 0
        self._is_ahead = False  # It is while it has results that Python's objects lack.
        self._pace, self._budget, self._stride = 0.0, 1, 1  # The last two are work.

    def fits(self, routines: list[Routine]) -> bool:
        """Whether these are the routines that it was made for."""
        return len(routines) == len(self.routines) and all(
            map(Routine.is_same, routines, self.routines)
        )

    def native(self, name: str, count: int) -> Callable[..., int]:
        """One of the program's exported functions."""
        function = self.program.code.function(name, count)
        return lambda *words: function(self.image.address, *words)

    def carry(self, purpose: str, arrays: Iterable[Any]) -> None:
        """A checkpoint is to cover these arrays besides the image, in place of earlier ones."""
        self._carried[purpose], self._checkpoints = list(arrays), None

    def save(self) -> SavedState:
        """Return a copy of all that machine code may change."""
        return SavedState(self.image, *self._beside_image())

    def put_back(self, state: SavedState) -> bool:
        """Go back to a saved state, unless the image or an array has been replaced since."""
        if not state.fits(*self._beside_image()):
            return False
        state.put_back()
        self.raise_flags()
        self._is_ahead = True
        return True

    def write_back(self) -> None:
        """Bring Python's objects up to date."""
        if self._is_ahead:
            self.exchange.write_back()
            self._is_ahead = False

    def raise_flags(self) -> None:
        flags = self.program.flag_count
        self.control[Control.SIZE : Control.SIZE + flags] = array("q", [1]) * flags

    def take_in(self, tables: frozenset[Variant] | None = None) -> bool:
        """Bring the image up to date, or these tables. False if an interval has changed."""
        changed, program = self.exchange.take_in(tables), self.program
        for column in changed:
            for flag in program.flags.get(column, ()):
                self.control[flag] = 1
        if (
            changed
            and program.twisters
            and len(twisters_in(self.image)) != self._twisters
        ):
            self._checkpoints = None
        return program.intervals.isdisjoint(changed)

    def make_room(self, is_stuck: bool) -> None:
        if self.exchange.make_room(is_stuck):
            self.control, self._checkpoints = self.image.control, None

    def run(self, end: Turn) -> tuple[int, float]:
        """Run one stretch of the calls before a turn. Return the status and the seconds."""
        checkpoints = self._checkpoints or self._prepare()
        control, program = self.control, self.program
        control[_END_TIME], control[_END_RANK], control[_END_SERIAL] = end
        pace = program.seconds_per_work
        if pace != self._pace:
            stride = min(checkpoints.stride_seconds, STRETCH_SECONDS)
            self._pace, self._stride = pace, int(stride / pace) + 1
            self._budget = int(STRETCH_SECONDS / pace) + 1
        self._is_ahead, started = True, perf_counter()
        status: int = self._run(self.image.address, self._budget, self._stride)
        seconds = perf_counter() - started
        if status == _PAUSED or (seconds > 100e-6 and control[_CALLS] > 100):
            # It speeds up only by steps, in case the work so far was unusually light.
            program.seconds_per_work = max(
                seconds / (control[_CALLS] + control[_TURNS]), pace / 16
            )
        return status, seconds

    def _beside_image(self) -> tuple[list[Any], list[Any]]:
        """The arrays and the generators that machine code changes in place."""
        twisters = twisters_in(self.image) if self.program.twisters else []
        return [each for arrays in self._carried.values() for each in arrays], twisters

    def _prepare(self) -> Checkpoints:
        """Tell machine code where things are now."""
        carried, twisters = self._beside_image()
        self._checkpoints = checkpoints = Checkpoints(
            self.image, carried, twisters, self.program.needs_checkpoints
        )
        gauges = (
            self.exchange.collector.gauges if self.exchange.collector else array("q")
        )
        self.control[Control.GAUGES] = gauges.buffer_info()[0]
        self.control[Control.GAUGE_COUNT] = len(gauges) // 2
        # Other threads may draw from the generator of `random`, so they must wait.
        is_shared = any(each is _SHARED_GENERATOR for each in twisters)
        self._run = self.program.code.function("run", 2, needs_python=is_shared)
        self._twisters, self._pace = len(twisters), 0.0
        return checkpoints
