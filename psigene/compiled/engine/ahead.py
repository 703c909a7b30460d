"""Running a kernel ahead of Python's objects, stretch after stretch.

It goes without write-backs, which are dear where each new row needs an object. Its scans
cover only what Python can still change: the inputs, and what modules and classes hold.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Protocol

from ...runtime.backend import Turn
from ..state.types import Variant
from .checkpoints import SavedState
from .kernel import Kernel
from .native.control import HORIZON, Control, Status
from .usage import Tally

_DONE, _CALLS = int(Status.DONE), int(Control.CALLS)
_NO_CALL = 0, 0, 0  # A run up to this turn only takes in what Python has changed.


class _Run(Protocol):
    is_over: bool

    def end(self, error: Exception | None = None) -> None: ...

    def go_on(self, status: int, end: Turn) -> int: ...


class RunAhead:
    """The kernel of one run. It scans these `tables`, or else all."""

    def __init__(
        self, run: _Run, kernel: Kernel, tally: Tally, tables: Collection[Variant] = ()
    ) -> None:
        self._run, self._kernel, self._tally = run, kernel, tally
        self._usual = frozenset(tables) or None
        self._next: frozenset[Variant] | None = None

    def run(self, end: Turn) -> bool:
        kernel, tables, self._next = self._kernel, self._next, self._usual
        try:
            if self._run.is_over or end[0] >= HORIZON or not kernel.take_in(tables):
                self._run.end()
                return False
            status, seconds = kernel.run(end)
            self._tally.add(seconds, kernel.control[_CALLS])
            return status == _DONE or self._run.go_on(status, end) == _DONE
        except Exception as error:  # noqa: BLE001 - Python can always take over.
            self._run.end(error)
            return False

    def catch_up(self) -> None:
        self._kernel.write_back()

    def save(self) -> Callable[[], bool]:
        if not self.run(_NO_CALL):
            return lambda: False
        layout = self._kernel.image.layout
        # At the start, Python may read the objects, and so fill some of their caches.
        self._next = steady = frozenset(layout.tables).difference(layout.growing)
        return partial(self._go_back, self._kernel.save(), steady)

    def _go_back(self, state: SavedState, steady: frozenset[Variant]) -> bool:
        # Otherwise an input that has the same value as last time would pass for known.
        is_back = self.run(_NO_CALL) and self._kernel.put_back(state)
        self._next = steady
        return is_back
