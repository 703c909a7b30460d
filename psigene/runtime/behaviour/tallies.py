"""Statistics of observations and of levels, in memory that does not grow with the run."""

import math
from bisect import bisect_left
from collections.abc import Callable

from ..objects.marks import apart, compilable
from ..objects.parts import Part
from ..objects.registry import member_of
from ..scheduler.nanoseconds import SECOND
from ..scheduler.timers import Timers
from .later import when

_BINS_PER_FOLD = 101  # So many share each factor of e, which makes one under 1% wide.
_LEAST_FOLD = -746  # The logarithm of every float is above this.


@compilable
class Tally:
    """The statistics of some numbers, which are not kept.

    `quantile` works only if it is made with `quantiles`. The attributes `count`, `total`,
    `mean`, `minimum` and `maximum` are for reading; the last three are NaN while it is empty.
    """

    def __init__(self, quantiles: bool = False) -> None:
        self._has_bins = quantiles
        self.count = 0
        self.total = self._weight = self._squares = 0.0
        self.mean = self.minimum = self.maximum = math.nan
        self._keys: list[int] = []  # of the bins in use, from the lowest
        self._weights: list[float] = []
        self._tops: list[float] = []  # the greatest value in each bin

    def reset(self) -> None:
        """Forget all numbers."""
        self.count = 0
        self.total = self._weight = self._squares = 0.0
        self.mean = self.minimum = self.maximum = math.nan
        self._keys, self._weights, self._tops = [], [], []

    def observe(self, value: float) -> None:
        """Add `value`. Raises ValueError unless it is finite."""
        self._add(_finite(value), 1.0)

    @property
    def deviation(self) -> float:
        """The standard deviation of a sample; NaN for fewer than two numbers."""
        return math.sqrt(self._variance()) if self.count > 0 else math.nan

    def quantile(self, share: float) -> float:
        """Return the least number that this `share` of all does not exceed; NaN if empty.

        The result was observed, and is at most 1% above the exact one. Raises ValueError
        for a share outside 0 to 1, and for a tally without `quantiles`.
        """
        if not (self._has_bins and 0 <= share <= 1):
            raise ValueError(
                f"a share is from 0 to 1, not {share!r}"
                if self._has_bins
                else "this tally was made without quantiles"
            )
        # The margin keeps 0.07 of 100 numbers from being more than seven.
        missing = share * self._weight * (1 - 1e-12)
        for at in range(len(self._weights)):
            missing -= self._weights[at]
            if missing <= 0:
                return self._tops[at]
        return self.maximum

    def _variance(self) -> float:
        return self._squares / (self.count - 1) if self.count > 1 else math.nan

    def _add(self, value: float, weight: float) -> None:
        # Welford's update works on differences, so a large offset costs no digits.
        if self.count == 0:
            self.mean = self.minimum = self.maximum = value
        else:
            difference = value - self.mean
            share = weight / (self._weight + weight)
            self.mean += share * difference
            self._squares += self._weight * share * difference * difference
            if value < self.minimum:
                self.minimum = value
            elif value > self.maximum:
                self.maximum = value
        self.count += 1
        self.total += weight * value
        self._weight += weight
        if self._has_bins:
            self._add_to_bin(value, weight)

    @apart
    def _add_to_bin(self, value: float, weight: float) -> None:
        key, keys = _key_of(value), self._keys
        at = bisect_left(keys, key)
        if at == len(keys) or keys[at] != key:
            keys.insert(at, key)
            self._weights.insert(at, 0.0)
            self._tops.insert(at, value)
        self._weights[at] += weight
        self._tops[at] = max(self._tops[at], value)


@compilable
class _Spans(Tally):
    """Values with the seconds for which they have held as their weights."""

    def _variance(self) -> float:
        return self._squares / self._weight if self.count > 1 else 0.0

    def copy(self) -> "_Spans":
        copy = _Spans(self._has_bins)
        copy.count, copy.total, copy.mean = self.count, self.total, self.mean
        copy.minimum, copy.maximum = self.minimum, self.maximum
        copy._weight, copy._squares = self._weight, self._squares
        copy._keys, copy._weights = self._keys.copy(), self._weights.copy()
        copy._tops = self._tops.copy()
        return copy


@compilable
class LevelTally(Part):
    """The statistics of a level, in which each value counts for as long as it holds.

    `quantiles` is as for Tally.
    """

    def __init__(self, quantiles: bool = False) -> None:
        self.next = None
        self._past = _Spans(quantiles)
        self._read: Callable[[], float] | None = None
        self._timers: Timers | None = None
        self._value = math.nan  # until the first look
        self._since = 0
        self._trials: list[float] = []  # Each value is followed by its seconds.

    def start(self, obj: object, read: Callable[[], float]) -> None:
        """Take the level from `read()` in every instant, until `obj` is removed.

        Raises LookupError if `obj` is in no simulation. The run raises ValueError for a
        level that is not finite.
        """
        member = member_of(obj)
        self._read, self._timers = read, member.simulation.timers
        self.next, member.parts = member.parts, self
        when(obj, self._look, self._look).level = self

    def so_far(self) -> Tally:
        """Return a Tally up to now. Its `count` is of spans, and its `total` an integral."""
        # Reading changes nothing, or the last digits would depend on who has looked.
        spans, held = self._past.copy(), self._held()
        if not math.isnan(self._value) and (held > 0 or spans.count == 0):
            spans._add(self._value, held)
        return spans

    def reset(self) -> None:
        """Forget all but the present level."""
        self._change_to(self._value)
        self._past.reset()

    def leave(self) -> None:
        """Internal: the object leaves, and the statistics stay as they are."""
        self._change_to(math.nan)
        self._read = self._timers = None

    def try_out(self, seconds: float) -> None:
        """Internal: note what the level will be for some of the time ahead."""
        if (read := self._read) is not None:
            self._trials.append(float(read()))
            self._trials.append(seconds)

    def forget_trials(self) -> None:
        """Internal: drop those notes."""
        self._trials.clear()

    @apart
    def let_pass(self, elapsed: int) -> None:
        """Internal: count those notes, if the level has changed continuously."""
        trials, timers, read = self._trials, self._timers, self._read
        places = range(0, len(trials), 2)
        if timers and read and any(trials[at] != self._value for at in places):
            # The ends have no weight, but may be the least or the greatest.
            self._past._add(
                self._value, (timers.time() - elapsed - self._since) / SECOND
            )
            for at in places:
                self._past._add(_finite(trials[at]), trials[at + 1])
            self._value, self._since = _finite(read()), timers.time()
            self._past._add(self._value, 0.0)
        trials.clear()

    def _look(self) -> bool:
        """As a test that never passes, it is called in every instant."""
        if (read := self._read) is not None and (value := read()) != self._value:
            self._change_to(_finite(value))
        return False

    def _held(self) -> float:
        timers = self._timers
        return 0.0 if timers is None else (timers.time() - self._since) / SECOND

    @apart
    def _change_to(self, value: float) -> None:
        if (held := self._held()) > 0 and not math.isnan(self._value):
            self._past._add(self._value, held)
        self._value = value
        if (timers := self._timers) is not None:
            self._since = timers.time()


@compilable
def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(f"a tally takes finite numbers, not {value!r}")
    return float(value)


@compilable
def _key_of(value: float) -> int:
    """The number of a value's bin. Greater values never have lower numbers."""
    if value == 0:
        return 0
    key = int((math.log(abs(value)) - _LEAST_FOLD) * _BINS_PER_FOLD)
    return key if value > 0 else -key
