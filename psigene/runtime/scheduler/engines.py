"""What the scheduler asks of an engine, which runs some computations in place of Python."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(slots=True)
class Progress:
    """How much the run loop has done in all its runs, not counting any waiting."""

    seconds: float = 0.0
    simulated: int = 0  # in nanoseconds


class Engine(Protocol):
    """One simulation's back end. While it only looks on, it costs two comparisons."""

    alarm: float
    """`prepare` is called once the progress has reached this many seconds."""

    span: int
    """The run loop looks at the alarm at least once in this many simulated nanoseconds."""

    experience: Any
    """Plain data that a copy of the simulation takes along."""

    def prepare(self, end: int, is_needed: Callable[[], bool]) -> bool:
        """Get ready, between events, in a run up to `end`.

        It may wait until the run loop `is_needed`. False then asks to be called again.
        """


engine_makers: list[Callable[[Any], Engine]] = []
"""The last of these is called with each new Simulation that may be compiled."""
