"""Finds the first nanosecond within a step at which a crossing fires.

It walks along the step's curve, and samples the margins. A stride is short enough for the
margins to be nearly straight over it, and ends where a straight line would reach zero. So
the samples close in on each near miss, and do not step over a brief excursion.
"""

from math import ceil, inf, isfinite

from ..objects.marks import apart, compilable
from .crossings import Crossing
from .groups import Floats
from .steps import Step
from .system import System
from .watch import Watch

_PROBE = 1e-6  # seconds along the rates, at most, to see which way the margins go
_STRAIGHT = 0.25  # the share of a margin by which a sample may miss the straight line
_FARTHEST = 1e18


@compilable
class Search:
    """Its times are nanoseconds since the system's origin. `time` is the last sample's."""

    def __init__(self, system: System) -> None:
        self._system = system
        self.crossings: list[Crossing] = []
        self.watch: Watch | None = None  # Its crossing is the last.
        self.time = 0
        self.stride = 1e3
        self._ahead = inf  # how far it is to the next zero, by the slopes
        self._values: Floats = []
        self._margins: Floats = []

    def lay_out(self, crossings: list[Crossing]) -> None:
        if self.watch is not None:
            crossings.append(self.watch.crossing)
        self.crossings = crossings
        self._values = [0.0] * self._system.size
        self._margins = [0.0] * len(crossings)

    def look_at_present(self, now: float) -> None:
        self._system.margins(now, self._margins)
        if self.watch is not None:  # The instant has just seen to all that passed.
            self._margins[-1] = inf
        self._take(now)

    def look_at_end(self, step: Step, time: int) -> bool:
        """Go on to the end of `step`, which is at `time`. Return whether any is due."""
        self._measure(step.end, step.new)
        self.time = time
        return self._take(self._system.origin + step.end)

    @apart
    def take_slopes(self, step: Step, proposal: float) -> None:
        """Find them at the end of `step`, where the last sample was."""
        span, values, margins = (
            min(_PROBE, 0.01 * proposal),
            self._values,
            self._margins,
        )
        for i in range(len(values)):
            values[i] = step.new[i] + span * step.new_rates[i]
        is_defined = self._sample(step.end + span)
        for at, crossing in enumerate(self.crossings):
            slope = (margins[at] - crossing.margin) / (span * 1e9)
            crossing.slope = slope if is_defined and isfinite(slope) else 0.0

    def read_levels(self, step: Step) -> None:
        """`step` is one of the solution, and has its curve."""
        if self.watch is not None:
            self.watch.read_levels(step, self._values)

    def start(self) -> None:
        self.time = 0
        self._aim()

    def walk(self, step: Step, last: int, longest: float) -> int:
        """Go up to `last`, and return 0. Or stop just before a crossing, and return its time."""
        hit = 0
        while self.time < last and hit != self.time + 1:
            reach = min(self.stride, longest, self._ahead, _FARTHEST)
            goal = min(self.time + max(ceil(reach), 1), last)
            if 0 < hit <= goal:
                goal = (self.time + hit) // 2
            step.interpolate(goal / 1e9, self._values)
            stride = float(goal - self.time)
            if not self._sample(goal / 1e9):
                hit = goal  # A true step will raise the error, if no crossing comes first.
            elif (share := self._share_to_first_hit()) < inf:
                hit, self._ahead = goal, share * stride - 1.0
            elif (bend := self._bend(stride)) > _STRAIGHT and stride > 1.0:
                self.stride = stride / 2.0
            else:
                growth = 4.0 if bend < _STRAIGHT / 16.0 else 1.5
                self.stride = max(self.stride, growth * stride)
                self._move(goal, stride)
        return hit

    @apart
    def _sample(self, time: float) -> bool:
        """Return False if a condition is not defined at these trial values."""
        try:
            self._measure(time, self._values)
        except Exception:  # noqa: BLE001 - a true step meets it again, if it is real
            return False
        return True

    def _measure(self, time: float, values: Floats) -> None:
        self._system.suppose(time, values)
        self._system.margins(self._system.origin + time, self._margins)
        if self.watch is not None:
            self._margins[-1] = self.watch.margin()

    def _share_to_first_hit(self) -> float:
        """How far towards the sample the first crossing fires; infinity if none does."""
        first = inf
        for at, crossing in enumerate(self.crossings):
            margin = self._margins[at]
            if margin < crossing.level and not crossing.holds:
                fall = crossing.margin - margin
                share = (crossing.margin - crossing.level) / fall if fall < inf else 0.5
                first = min(first, share)
        return first

    def _bend(self, stride: float) -> float:
        largest = 0.0
        for at, crossing in enumerate(self.crossings):
            old, new = crossing.margin, self._margins[at]
            miss = abs(new - old - crossing.slope * stride)
            if miss < inf:
                size = max(abs(old), abs(new)) + crossing.tolerance
                largest = max(largest, miss / size)
        return largest

    def _move(self, goal: int, stride: float) -> None:
        for at, crossing in enumerate(self.crossings):
            slope = (self._margins[at] - crossing.margin) / stride
            crossing.slope = slope if isfinite(slope) else 0.0
        self.time = goal
        self._take(self._system.origin + goal / 1e9)
        self._aim()

    def _take(self, now: float) -> bool:
        is_due = False
        for at, crossing in enumerate(self.crossings):
            crossing.take(self._margins[at], now)
            is_due = is_due or crossing.is_due
        return is_due

    def _aim(self) -> None:
        ahead = inf
        for crossing in self.crossings:
            margin, slope = crossing.margin, crossing.slope
            if margin < 0.0 < slope:
                ahead = min(ahead, -margin / slope)
            elif slope < 0.0 and not crossing.holds:
                ahead = min(ahead, (crossing.level - margin) / slope)
        self._ahead = ahead
