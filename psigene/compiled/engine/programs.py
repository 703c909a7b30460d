"""The programs that this process has made, which forks and sweep variants use again."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ...runtime import Simulation

_MOST = 32


class Programs:
    """The newest come first."""

    def __init__(self) -> None:
        self._all: list[Any] = []
        self._lock = threading.Lock()

    def find(self, classes: frozenset[type], routines: list[Any]) -> Any:
        return next(
            (each for each in self._all if each.serves(classes, routines)), None
        )

    def keep(self, program: object, in_place_of: object = None) -> None:
        with self._lock:
            others = [each for each in self._all if each is not in_place_of]
            self._all = [program, *others[: _MOST - 1]]

    def forget(self, program: object) -> None:
        with self._lock:
            self._all = [each for each in self._all if each is not program]

    def may_serve(self, classes: frozenset[type]) -> bool:
        """A quick guess whether one of them fits a simulation with these classes."""
        return any(each.has_work and each.knows(classes) for each in self._all)


@dataclass
class History:
    """What simulations with the same classes have done in this process."""

    python_seconds: float = 0.0
    pace: float = 0.0
    """Python's seconds for each simulated nanosecond and each object, of late."""

    attempts: int = 0
    next_attempt: float = 0.02
    """No simulation tries for a kernel until `python_seconds` has passed this."""

    has_events: bool = False
    """Whether they have timers or births, for which a program needs much more code."""

    is_promising: bool = False
    """Whether the latest attempt has found that a kernel pays."""


@lru_cache(maxsize=_MOST)
def history_of(classes: frozenset[type]) -> History:
    """Many short runs, as an optimiser or a sweep makes them, repay a program together."""
    return History()


programs = Programs()


def classes_in(simulation: Simulation) -> frozenset[type]:
    return frozenset(map(type, simulation))
