"""Figures that are kept up to date with a few additions. Times are nanoseconds."""

from ..objects.marks import compilable


@compilable
class Gauge:
    """A value that changes in steps, and its mean over time."""

    __slots__ = ("_area", "_since", "_start", "value")

    def __init__(self) -> None:
        self.value = self._area = 0.0
        self._start = self._since = 0

    def add(self, change: float, now: int) -> None:
        self._area += self.value * (now - self._since)
        self._since = now
        self.value += change

    def set(self, value: float, now: int) -> None:
        self.add(0.0, now)
        self.value = value

    def mean(self, now: int) -> float:
        """The present value, if no time has passed."""
        if now == self._start:
            return self.value
        return (self._area + self.value * (now - self._since)) / (now - self._start)

    def reset(self, now: int) -> None:
        self._area, self._start, self._since = 0.0, now, now
