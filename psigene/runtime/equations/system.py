"""The states of all objects as one list, and their rates as a function of it.

Rates read the objects, so each evaluation first writes its trial values into them.
"""

from math import inf
from typing import Any

from ..objects.marks import apart, compilable
from ..objects.registry import describe
from .groups import Floats, Group, held_places


@compilable
class System:
    """Its times are seconds since `origin`, which keeps them fine late in a run."""

    def __init__(self, simulation: Any) -> None:
        self.simulation = simulation
        self.groups: list[Group] = []
        self.origin = 0.0
        self.size = 0
        self.relative: Floats = []  # the tolerances of each state
        self.absolute: Floats = []
        self.longest_step = inf
        self.method = "auto"
        self._held: list[int] = []

    def has_changed(self) -> bool:
        for group in self.groups:  # noqa: SIM110 - a generator would be slower
            if group.has_changed:
                return True
        return False

    def lay_out(self) -> None:
        """Give each state its place, after objects have come or gone."""
        self.size, self.longest_step, self.method = 0, inf, "explicit"
        self.relative, self.absolute, self._held = [], [], []
        for group in self.groups:
            group.lay_out(self.size)
            if group.objects:
                self._take_in(group)

    def _take_in(self, group: Group) -> None:
        definition = group.definition
        self.longest_step = min(self.longest_step, definition.longest_step)
        if self.method != "stiff" and definition.method != "explicit":
            self.method = definition.method
        for stay in group.stays:
            if stay.may_be_held:
                self._held += held_places(stay, self.size)
            for tolerance in definition.absolute_tolerances:
                self.relative.append(definition.tolerance)
                self.absolute.append(tolerance)
            self.size += group.width

    def read(self, values: Floats) -> None:
        for group in self.groups:
            group.read(values)

    @apart
    def write(self, values: Floats) -> None:
        """Put `values` into the objects, as those of the present."""
        self.simulation.suppose_time(0.0)
        for group in self.groups:
            group.write(values)

    @apart
    def rates(self, time: float, values: Floats, rates: Floats) -> None:
        now, groups = self.origin + time, self.groups
        self.simulation.suppose_time(now)
        for group in groups:
            group.write(values)
        for group in groups:
            group.rates(now, rates)
        for at in self._held:
            rates[at] = 0.0

    def suppose(self, time: float, values: Floats) -> None:
        """Put `values` into the objects, as those of a trial at `time`."""
        self.write(values)
        self.simulation.suppose_time(self.origin + time)

    @apart
    def margins(self, now: float, margins: Floats) -> None:
        at = 0
        for group in self.groups:
            at = group.margins(now, margins, at)

    def name_at(self, place: int) -> str:
        """Such as `ball.height`."""
        group = next(each for each in reversed(self.groups) if each.first <= place)
        index, state = divmod(place - group.first, group.width)
        return f"{describe(group.objects[index])}.{group.definition.states[state]}"
