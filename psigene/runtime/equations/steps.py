"""One step of any method: its two ends, its errors, and the curve in between."""

from ..objects.marks import unchecked
from .groups import Floats


@unchecked
class Step:
    """The lists are used again for each step."""

    def __init__(self, size: int) -> None:
        self.start = self.end = self.length = 0.0
        self.old: Floats = [0.0] * size
        self.new: Floats = [0.0] * size
        self.old_rates: Floats = [0.0] * size
        self.new_rates: Floats = [0.0] * size
        self.errors: Floats = [0.0] * size
        self.curve = [[0.0] * size for _ in range(3)]  # see `interpolate`

    def move_on(self) -> None:
        """Make the end the start of the next step."""
        self._swap()
        self.start = self.end

    def take_back(self) -> None:
        """Make the start the end, as if the step had not been taken."""
        self._swap()
        self.end = self.start

    def _swap(self) -> None:
        self.old, self.new = self.new, self.old
        self.old_rates, self.new_rates = self.new_rates, self.old_rates

    def interpolate(self, time: float, values: Floats) -> None:
        """The values are on a straight line plus a quartic that is zero at both ends."""
        done = (time - self.start) / self.length if time < self.end else 1.0
        left, old, new = 1.0 - done, self.old, self.new
        a, b, c = self.curve
        for i in range(len(values)):
            bulge = done * (a[i] + done * (b[i] + done * c[i]))
            values[i] = new[i] + left * (old[i] - new[i] + bulge)
