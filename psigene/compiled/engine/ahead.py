"""Running a kernel ahead of Python's objects, stretch after stretch.

A write-back is dear where tables grow, since it makes an object for each new row. Such a
kernel goes without, and only the other tables are scanned for new inputs.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Protocol

from ...runtime.backend import Turn
from ..state.schema import Schema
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
    """The kernel of one run. Whatever it cannot do alone ends with `catch_up`."""

    def __init__(self, run: _Run, kernel: Kernel, tally: Tally) -> None:
        self._run, self._kernel, self._tally = run, kernel, tally
        self._may_lag = bool(kernel.image.layout.growing)

    def run(self, end: Turn) -> bool:
        kernel = self._kernel
        try:
            if self._run.is_over or end[0] >= HORIZON or not kernel.take_in():
                self._run.end()
                return False
            status, seconds = kernel.run(end)
            self._tally.add(seconds, kernel.control[_CALLS])
            if status != _DONE:
                status = self._run.go_on(status, end)
            if not self._may_lag:
                kernel.write_back()
        except Exception as error:  # noqa: BLE001 - Python can always take over.
            self._run.end(error)
            return False
        return status == _DONE

    def catch_up(self) -> None:
        self._kernel.write_back()

    def save(self) -> Callable[[], bool]:
        if not self.run(_NO_CALL):
            return lambda: False
        return partial(self._go_back, self._kernel.save())

    def _go_back(self, state: SavedState) -> bool:
        # Otherwise an input that has the same value as last time would pass for known.
        is_back = self.run(_NO_CALL) and self._kernel.put_back(state)
        if is_back and not self._may_lag:
            self._kernel.write_back()
        return is_back


def are_scanned(inputs: Iterable[object], schema: Schema) -> bool:
    """Whether a kernel that is ahead notices what Python assigns to these objects."""
    return {each.cls for each in schema.growing}.isdisjoint(map(type, inputs))
