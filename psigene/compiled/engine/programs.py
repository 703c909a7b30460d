"""The programs that this process has made, which forks and sweep variants use again."""

import threading
from collections.abc import Hashable
from typing import Any

from ...runtime import Simulation

_MOST = 32


class Programs:
    """By *shape*: the classes of a simulation's objects, and the shapes of its routines."""

    def __init__(self) -> None:
        self._by_shape: dict[Any, Any] = {}
        self._lock = threading.Lock()

    def find(self, shape: Hashable) -> Any:
        return self._by_shape.get(shape)

    def keep(self, shape: Hashable, program: object) -> None:
        with self._lock:
            self._by_shape.pop(shape, None)
            self._by_shape[shape] = program
            if len(self._by_shape) > _MOST:
                del self._by_shape[next(iter(self._by_shape))]

    def may_serve(self, simulation: Simulation) -> bool:
        """A quick guess whether one of them fits."""
        known = {
            shape[0]
            for shape, program in list(self._by_shape.items())
            if program.routines
        }
        return bool(known) and classes_in(simulation) in known


programs = Programs()


def classes_in(simulation: Simulation) -> frozenset[type]:
    return frozenset(map(type, simulation))
