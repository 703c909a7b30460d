"""The interface between a simulation and a back end that runs it faster.

The runtime imports no back end. One announces itself by adding to `engine_makers`.
"""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from .scheduler.batches import Loaned, PeriodicSource
from .scheduler.runner import Executor


class Engine(Executor, Protocol):
    """Runs some of one simulation's periodic computations in place of Python."""

    experience: Any
    """Plain data that a copy of the simulation takes along."""

    @property
    def is_compiled(self) -> bool:
        """Whether a kernel runs some of the computations at present."""

    def loaned(self) -> Mapping[PeriodicSource, Loaned]:
        """Bring all objects up to date, and list the batches that it goes on holding."""

    def release(self) -> None:
        """Hand all event sources and objects back to the scheduler."""


engine_makers: list[Callable[[Any], Engine]] = []
"""The last of these is called with each new Simulation that may be compiled."""
