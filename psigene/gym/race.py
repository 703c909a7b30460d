"""Choosing an environment's back end by the time that its episodes take.

Machine code nearly always wins. It loses where there is little to do between two exchanges
with Python's objects, as in a small model with events whose reward is a function.
"""

from typing import cast

from ..compiled.engine.policy import Policy
from ..runtime import Backend, Simulation

_HEATS = 3  # compiled episodes, of which the best counts
# Python gets its turn only if less than this share of the time went into machine code.
_IDLE = 0.05


class Race:
    """It has a choice only if the back end that is asked for is `"auto"`."""

    def __init__(self, asked: Backend) -> None:
        self._winner = None if asked == "auto" else asked
        self._paces: dict[Backend, list[float]] = {"compiled": [], "python": []}
        self._best_share = 0.0
        self._counted: tuple[object, float] = None, 0.0

    def choice(self) -> Backend:
        has_had_heats = len(self._paces["compiled"]) >= _HEATS
        return self._winner or ("python" if has_had_heats else "compiled")

    def note(self, sim: Simulation, seconds: float, steps: int) -> None:
        """An episode of so many steps has taken this long, its reset included."""
        if self._winner:
            return
        self._paces[sim.backend].append(seconds / steps)
        compiled, python = self._paces.values()
        if python:
            self._winner = "python" if min(python) < min(compiled) else "compiled"
            return
        self._best_share = max(self._best_share, self._working(sim) / seconds)
        if self._best_share > _IDLE:
            self._winner = "compiled"

    def _working(self, sim: Simulation) -> float:
        """The seconds in machine code since the last episode."""
        tally = cast(Policy, sim.engine).usage.machine_code
        (known, before), self._counted = self._counted, (tally, tally.seconds)
        return tally.seconds - before if known is tally else tally.seconds
