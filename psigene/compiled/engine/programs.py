"""The programs that this process has made, which forks and sweep variants use again."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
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

    def forget(self, shape: Hashable) -> None:
        with self._lock:
            self._by_shape.pop(shape, None)

    def may_serve(self, classes: frozenset[type]) -> bool:
        """A quick guess whether one of them fits a simulation with these classes."""
        every = list(self._by_shape.items())
        return any(shape[0] == classes and each.routines for shape, each in every)


@dataclass
class History:
    """What simulations with the same classes have done in this process."""

    python_seconds: float = 0.0
    pace: float = 0.0
    """Python's seconds for each simulated nanosecond and each object, of late."""

    attempts: int = 0
    next_attempt: float = 0.02
    """No simulation tries for a kernel until `python_seconds` has passed this."""

    is_promising: bool = False
    """Whether the latest attempt has found that a kernel pays."""


@lru_cache(maxsize=_MOST)
def history_of(classes: frozenset[type]) -> History:
    """Many short runs, as an optimiser or a sweep makes them, repay a program together."""
    return History()


programs = Programs()


def classes_in(simulation: Simulation) -> frozenset[type]:
    return frozenset(map(type, simulation))
