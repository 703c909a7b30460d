"""The derivatives of the rates by the states, from differences, on a pattern that grows."""

from contextlib import suppress

from ..objects.marks import unchecked
from .factors import Factors
from .groups import Floats
from .sparsity import Pattern, colours_of, find_pattern
from .steps import Step
from .system import System

_SMALL = 6  # Up to so many states, every rate is taken to depend on all.
_COARSE = 1e4  # times the usual nudge, so that weak links show too
_MODULUS = 2**31 - 1  # of Park and Miller's random numbers


class Jacobian:
    """`entries` go row by row. `norm` is a bound on the fastest rate of change, in 1/s."""

    def __init__(self, system: System) -> None:
        size = system.size
        self.norm = 0.0
        self.looks_down = False  # whether the states are nudged towards zero
        self._is_known = size <= _SMALL
        self._nudges: Floats = [0.0] * size
        self._trial: Floats = [0.0] * size
        self._rates: Floats = [0.0] * size
        self._random = 1
        self._adopt([list(range(size)) if self._is_known else [] for _ in range(size)])

    def _adopt(self, pattern: Pattern) -> None:
        self._pattern, self.factors = pattern, Factors(pattern)
        self._rows = [i for i, row in enumerate(pattern) for _ in row]
        self._columns = [column for row in pattern for column in row]
        self.entries: Floats = [0.0] * len(self._rows)
        colours = colours_of(pattern, len(pattern))
        self._states_by_colour: Pattern = [[] for _ in range(max(colours) + 1)]
        self._entries_by_colour: Pattern = [[] for _ in self._states_by_colour]
        for column, colour in enumerate(colours):
            self._states_by_colour[colour].append(column)
        for at, column in enumerate(self._columns):
            self._entries_by_colour[colours[column]].append(at)
        # This is about the work of a stiff step, in explicit steps.
        self.cost = (12 + max(colours) + self.factors.work / 10 / len(pattern)) / 6

    def _extend(self, system: System, step: Step) -> None:
        """Add the links that exist here, and those close by, such as a product with zero."""
        found = [
            self._pattern,
            find_pattern(system, step.start, step.old, self._nudges),
        ]
        coarse = [_COARSE * each for each in self._nudges]
        nearby = [sum(pair) for pair in zip(step.old, coarse, strict=True)]
        with suppress(Exception):  # The rates may not be defined that far away.
            found.append(find_pattern(system, step.start, nearby, coarse))
        self._adopt([sorted(set().union(*rows)) for rows in zip(*found, strict=True)])
        self._is_known = True

    @unchecked
    def update(self, system: System, step: Step) -> None:
        """Take the derivatives at the start of `step`."""
        values, nudges = step.old, self._nudges
        for i in range(system.size):
            value = values[i]
            nudge = max(1.5e-8 * abs(value), 1e-3 * system.absolute[i])
            if self.looks_down and value > 2.0 * nudge:
                nudge = -nudge
            nudges[i] = (value + nudge) - value
        if not self._is_known or (
            system.size > _SMALL and self._misses_a_link(system, step)
        ):
            self._extend(system, step)
        self._differentiate(system, step)
        self._measure()

    @unchecked
    def _misses_a_link(self, system: System, step: Step) -> bool:
        """Nudge some states by lot, and see if a rate changes that should not."""
        values, trial, rates = step.old, self._trial, self._rates
        odds = _MODULUS * system.size // (len(self.entries) + 2 * system.size)
        for i in range(system.size):
            self._random = self._random * 48271 % _MODULUS
            trial[i] = values[i] + (self._nudges[i] if self._random < odds else 0.0)
        system.rates(step.start, trial, rates)
        for at in range(len(self.entries)):
            row, column = self._rows[at], self._columns[at]
            if trial[column] != values[column]:
                rates[row] = step.old_rates[row]
        for i in range(system.size):
            # A change within rounding could not be found again.
            if abs(rates[i] - step.old_rates[i]) > 1e-13 * abs(rates[i]):
                return True
        return False

    @unchecked
    def _differentiate(self, system: System, step: Step) -> None:
        values, before, trial, rates = (
            step.old,
            step.old_rates,
            self._trial,
            self._rates,
        )
        entries, rows, columns = self.entries, self._rows, self._columns
        nudges = self._nudges
        for i in range(system.size):
            trial[i] = values[i]
        for colour in range(len(self._states_by_colour)):
            for i in self._states_by_colour[colour]:
                trial[i] += nudges[i]
            system.rates(step.start, trial, rates)
            for at in self._entries_by_colour[colour]:
                entries[at] = (rates[rows[at]] - before[rows[at]]) / nudges[columns[at]]
            for i in self._states_by_colour[colour]:
                trial[i] = values[i]

    @unchecked
    def _measure(self) -> None:
        sums = self._rates
        for i in range(len(sums)):
            sums[i] = 0.0
        for at in range(len(self.entries)):
            sums[self._rows[at]] += abs(self.entries[at])
        self.norm = max(sums)
