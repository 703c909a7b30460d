"""Ctrl-C, held back until the event in progress is over, so that a run can go on."""

# The wrappers of the `signal` module cost more than a whole short run.
import _signal  # type: ignore[import-not-found,unused-ignore]
import sys
from collections.abc import Callable
from contextlib import suppress
from types import CodeType


def in_signal_handler(outermost: CodeType) -> bool:
    """Whether a signal handler is among the callers, looking as far as `outermost`.

    A handler is known by its last argument, which is the frame that it interrupted.
    """
    frame = sys._getframe(1)
    while frame.f_code is not outermost and (caller := frame.f_back):
        for value in frame.f_locals.values():
            if (value[-1] if type(value) is tuple and value else value) is caller:
                return True
        frame = caller
    return False


class DeferredInterrupt:
    """A context in which the first Ctrl-C calls `wake`, and the second raises at once.

    A program that handles SIGINT itself keeps its handler.
    """

    def __init__(self, wake: Callable[[], None]) -> None:
        self.pending = False
        self._wake = wake
        self._installed = False

    def __enter__(self) -> None:
        if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
            with suppress(ValueError):  # not the main thread, which gets the signal
                _signal.signal(_signal.SIGINT, self._handle)
                self._installed = True

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._installed:
            self._installed = False
            replaced = _signal.signal(_signal.SIGINT, _signal.default_int_handler)
            if replaced != self._handle:  # a callback has set its own since
                _signal.signal(_signal.SIGINT, replaced)
        pending, self.pending = self.pending, False
        if pending and error is None:
            raise KeyboardInterrupt

    def _handle(self, number: int, frame: object) -> None:
        if self.pending:
            raise KeyboardInterrupt
        self.pending = True
        self._wake()
