"""The sparse LU factors of `diagonal - Jacobian`, on a fixed pattern.

There is no pivoting. A poor pivot spoils the step, which is then tried shorter, and a
shorter step has a larger diagonal.
"""

from ..objects.marks import apart, unchecked
from .groups import Floats
from .sparsity import Pattern, eliminate


class Factors:
    """Row `i` has its part of L from `_starts[i]`, and of U from `_middles[i]` on."""

    def __init__(self, pattern: Pattern) -> None:
        later = eliminate(pattern)
        earlier: Pattern = [[] for _ in pattern]
        for i, others in later.items():
            for other in others:
                earlier[other].append(i)
        self._order = list(later)
        self._starts, self._middles = [0], list[int]()
        self._columns: list[int] = []
        self._sources = [0]  # where each row starts in the Jacobian
        self._source_columns = [column for row in pattern for column in row]
        for i, row in enumerate(pattern):
            self._middles.append(len(self._columns) + len(earlier[i]))
            self._columns += earlier[i] + later[i]
            self._starts.append(len(self._columns))
            self._sources.append(self._sources[-1] + len(row))
        self._entries: Floats = [0.0] * len(self._columns)
        self._inverse_pivots: Floats = [0.0] * len(pattern)
        self._row: Floats = [0.0] * len(pattern)
        # These are the multiplications in one `update` and eight solutions.
        self.work = sum(len(each) * (len(each) + 16) for each in later.values())

    @unchecked
    def update(self, jacobian: Floats, diagonal: float) -> None:
        starts, middles, columns = self._starts, self._middles, self._columns
        entries, row, inverses = self._entries, self._row, self._inverse_pivots
        for i in self._order:
            for at in range(starts[i], starts[i + 1]):
                row[columns[at]] = 0.0
            row[i] = diagonal
            for at in range(self._sources[i], self._sources[i + 1]):
                row[self._source_columns[at]] -= jacobian[at]
            for at in range(starts[i], middles[i]):
                above = columns[at]
                entries[at] = share = row[above] * inverses[above]
                for other in range(middles[above], starts[above + 1]):
                    row[columns[other]] -= share * entries[other]
            for at in range(middles[i], starts[i + 1]):
                entries[at] = row[columns[at]]
            inverses[i] = 1.0 / row[i]

    @apart
    @unchecked
    def solve(self, values: Floats) -> None:
        """Replace a right-hand side by its solution."""
        starts, middles, columns = self._starts, self._middles, self._columns
        entries, inverses = self._entries, self._inverse_pivots
        for i in self._order:
            rest = values[i]
            for at in range(starts[i], middles[i]):
                rest -= entries[at] * values[columns[at]]
            values[i] = rest
        for i in reversed(self._order):
            rest = values[i]
            for at in range(middles[i], starts[i + 1]):
                rest -= entries[at] * values[columns[at]]
            values[i] = rest * inverses[i]
