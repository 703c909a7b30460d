"""What waits for a condition, or follows a level, may read the states between two instants.

So all conditions together are one more crossing, and the levels are read within each step.
Otherwise their results would depend on the instants that happen to be there.
"""

from math import inf, sqrt

from ..objects.marks import apart, compilable
from ..objects.registry import Member
from ..scheduler.instants import Instants
from .crossings import Crossing
from .groups import Floats
from .steps import Step
from .system import System

# Gauss's three places within a step, and their weights. They are exact for its curve.
_GAUSS = ((0.5 - sqrt(0.15), 5 / 18), (0.5, 8 / 18), (0.5 + sqrt(0.15), 5 / 18))


@compilable
class Watch:
    """It is made once the simulation has its first condition or level."""

    def __init__(self, instants: Instants, system: System, member: Member) -> None:
        self._instants, self._system = instants, system
        self.crossing = Crossing(self._pass, 0, "", member, 0.0)

    def _pass(self, row: int) -> None:
        """The instant has only to come about. It then tests the conditions, as any does."""

    @apart
    def margin(self) -> float:
        """For the values that the objects have at present."""
        conditions = self._instants.conditions
        for each in conditions:
            if each.would_pass():
                # Each of many may pass in its turn, within a moment.
                self.crossing.member, self.crossing.spare_repeats = each.member, len(
                    conditions
                )
                return -inf
        return inf

    @apart
    def read_levels(self, step: Step, values: Floats) -> None:
        """`values` is room for the states."""
        if not self._has_levels():
            return
        length = step.end - step.start
        for place, weight in _GAUSS:
            step.interpolate(time := step.start + place * length, values)
            self._system.suppose(time, values)
            for each in self._instants.conditions:
                if (level := each.level) is not None and each.is_waiting:
                    level.try_out(weight * length)

    def forget_trials(self) -> None:
        for each in self._instants.conditions:
            if (level := each.level) is not None:
                level.forget_trials()

    def _has_levels(self) -> bool:
        return any(each.level is not None for each in self._instants.conditions)
