"""Refusing a given value that the model overwrites at time 0 without having read it.

A value that the model evolves, such as a level, is read before it is assigned. One that a
schedule or a controller drives is not. The run itself shows which is which, so nothing is
built or run twice.
"""

import sys
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Self

from ...runtime import Simulation
from ...support.diagnostics import Mistake
from . import accesses
from .accesses import Key

_LAST_PRIORITY = 10


class Watch:
    """Watches given values in a `with` block that builds `sim`, and again at time 0."""

    transient = ("_sim", "_unread", "_held", "_inits", "_listening")

    def __init__(self, sim: Simulation | None = None) -> None:
        self._sim: Any = sim
        self._unread: dict[Key, tuple[object, str]] = {}  # the object, and the option
        self._held: set[Key] = set()
        self._inits = 0  # how many are under way
        self._listening = ExitStack()
        # A run may fail at time 0, and never come to the end of the watch.
        weakref.finalize(self, self._listening.close)

    def __reduce__(self) -> tuple[Any, ...]:
        return Watch, ()  # A copy of the simulation is not watched.

    def __enter__(self) -> Self:
        self._sim.post(self._resume)
        return self

    def __exit__(self, *error: object) -> None:
        self._held.clear()
        self._listening.close()

    def add(
        self, obj: object, attribute: str, option: str, is_held: bool = False
    ) -> None:
        """If `is_held`, what a Python scenario's own code assigns to it is dropped."""
        if accesses.is_audible(obj):
            self._unread[key := (id(obj), attribute)] = obj, option
            self._listen(obj, key)
            if is_held:
                self._held.add(key)

    def is_unread(self, obj: object, attribute: str) -> bool:
        return (id(obj), attribute) in self._unread

    @contextmanager
    def initialising(self) -> Iterator[None]:
        self._inits += 1
        try:
            yield
        finally:
            self._inits -= 1

    def note_read(self, key: Key) -> None:
        if self._is_model_at_work():
            self._unread.pop(key, None)

    def allows_write(self, key: Key) -> bool:
        if not self._is_model_at_work():
            return key not in self._held
        if key in self._unread:
            option, writer = self._unread[key][1], sys._getframe(2).f_code.co_qualname
            self._end()
            raise Mistake(
                f"{option}: `{writer}` overwrites it at time 0, before anything reads it",
                help="set the values that it is worked out from, or change the binding",
            )
        return True

    def _is_model_at_work(self) -> bool:
        """It is in an `init` or an event, unlike a script or a client that looks on."""
        return self._inits > 0 or self._sim.agenda.driver is not None

    def _listen(self, obj: object, key: Key) -> None:
        listening = accesses.listening(type(obj), key, weakref.proxy(self))
        self._listening.enter_context(listening)

    def _resume(self) -> None:
        for key, (obj, _) in self._unread.items():
            self._listen(obj, key)
        self._sim.at(self._sim.now, self._end, _LAST_PRIORITY)

    def _end(self) -> None:
        self._unread.clear()
        self._listening.close()
