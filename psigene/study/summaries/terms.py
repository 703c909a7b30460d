"""One figure of one object, as it is added up. What runs at each step compiles."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...runtime import Member
from ...runtime.durations import UNITS
from ..columns import Column
from ..sampling import grouped, read_numbers
from ..scenarios.figures import Figure

Row = Sequence[float]
_SLACK = 1e-6  # seconds by which rounding may move the end of a window


class Stretch(NamedTuple):
    """What is known of a term over some time, such as a month."""

    total: float = 0.0
    weight: float = 0.0  # the seconds that have counted
    least: float = math.inf
    most: float = -math.inf
    last: float = math.nan
    has_gap: bool = False

    def followed_by(self, later: "Stretch") -> "Stretch":
        return Stretch(
            self.total + later.total,
            self.weight + later.weight,
            min(self.least, later.least),
            max(self.most, later.most),
            later.last,
            self.has_gap or later.has_gap,
        )

    def is_void(self, figure: Figure) -> bool:
        """Whether it is a mean or an extreme of nothing."""
        if figure.kind in ("minimum", "maximum"):
            return self.least > self.most and not self.has_gap
        return figure.kind == "mean" and not self.weight

    def result(self, figure: Figure) -> float:
        if self.has_gap:
            return math.nan
        match figure.kind:
            case "final":
                return self.last
            case "mean":
                return self.total / self.weight
            case "minimum":
                return self.least
            case "maximum":
                return self.most
        return self.total / float(UNITS[figure.unit])


class Ends:
    """A final value or an increase, which is read only where a stretch begins and ends."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self._first = math.nan

    def restart(self) -> None:
        self._first = self._read()

    def stretch(self) -> Stretch:
        last = self._read()
        return Stretch(total=last - self._first, last=last)

    def _read(self) -> float:
        return read_numbers(grouped([self.column]))[0]


class Cells(NamedTuple):
    """Where in a row a term finds its numbers."""

    value: int
    low: int
    high: int
    condition: int
    factors: list[int]


class Term:
    """Any other figure. It ends when `member` leaves, if there is one."""

    def __init__(
        self, figure: Figure, cells: Cells, member: Member | None, skips_gaps: bool
    ) -> None:
        self.value, self.low, self.high, self.condition, self.factors = cells
        self.member, self.skips_gaps = member, skips_gaps
        self.has_limits, self.by = figure.has_limits, figure.by
        self.is_time = figure.kind == "time"
        self.is_sampled = figure.kind in ("minimum", "maximum") and not figure.over
        self.counts, self.present = False, 0.0
        self.window, self.windows = figure.over, 0
        self.window_total = self.window_weight = 0.0
        self.restart()

    def restart(self) -> None:
        self.total = self.weight = 0.0
        self.least, self.most = math.inf, -math.inf
        self.has_gap = False

    def stretch(self) -> Stretch:
        extremes = self.least, self.most
        return Stretch(self.total, self.weight, *extremes, has_gap=self.has_gap)

    def read(self, row: Row) -> None:
        self.counts, self.present = self._counts(row), self._measure(row)

    def observe(self) -> None:
        """Take what was read last as a sample."""
        if self.counts:
            self._note(self.present)

    def let_pass(self, start: float, end: float) -> None:
        """What was read last has held between these times, since the summary began."""
        if self.window:
            self._fill_windows(start, end)
        elif self.counts:
            self.total += self.present * (end - start)
            self.weight += end - start

    def _fill_windows(self, start: float, end: float) -> None:
        while start < end:
            border = (self.windows + 1) * self.window
            reached = end if end < border + _SLACK else border
            if self.counts:
                self.window_total += self.present * (reached - start)
                self.window_weight += reached - start
            if reached > border - _SLACK:
                self._close_window()
            start = reached

    def _close_window(self) -> None:
        if self.window_weight:
            self._note(self.window_total / self.window_weight)
        self.window_total = self.window_weight = 0.0
        self.windows += 1

    def _note(self, value: float) -> None:
        if math.isnan(value):
            self.has_gap = True
        else:
            self.least, self.most = min(self.least, value), max(self.most, value)

    def _counts(self, row: Row) -> bool:
        if self.member is not None and self.member.obj is None:
            return False
        if self.skips_gaps and math.isnan(row[self.value]):
            return False
        return row[self.condition] > 0

    def _measure(self, row: Row) -> float:
        value = self._excess(row) if self.has_limits else row[self.value]
        if self.is_time and value > 0:
            value = 1.0
        for at in self.factors:
            value *= row[at]
        return value

    def _excess(self, row: Row) -> float:
        value = row[self.value]
        low, high = row[self.low] - self.by, row[self.high] + self.by
        if value < low:
            return low - value
        if value > high:
            return value - high
        return 0.0 if low <= value <= high else math.nan
