"""The work on a large network in NumPy, several times as fast as loops in Python.

Each mass receives the same terms in the same order as in the loops, since `np.add.at`
and `cumsum` add one after another. No product is fused with a sum. So the results agree
to the bit.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import NetworkValues, Storage
from .factors import Factors
from .ordering import levels
from .sparsity import Sparsity
from .sweeps import Sweeps

LONG_ROW = 24
"""Entries. For a shorter row of the factors, the loops are faster than NumPy."""


class _Level(NamedTuple):
    """Entries of the factors that do not depend on each other."""

    entries: NDArray[np.intp]
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]


class _Schedule:
    """A network's indices, arranged for whole arrays."""

    def __init__(self, sparsity: Sparsity) -> None:
        count = sparsity.count
        self.near = np.array(sparsity.near, np.intp)
        self.far = np.array(sparsity.far, np.intp)
        self.ends = np.column_stack([self.near[count:], self.far[count:]]).ravel()
        self.heated = np.array(sparsity.heated[count:], np.intp)
        self.upstream = np.array(sparsity.upstream, np.intp)
        self.downstream = np.array(sparsity.downstream, np.intp)
        self.rows = np.array(sparsity.rows, np.intp)
        self.columns = np.array(sparsity.columns, np.intp)
        self.column_starts = np.array(sparsity.column_starts, np.intp)
        self.row_entries = np.array(sparsity.row_entries, np.intp)
        self.upward = _levels_of(sparsity, self.rows, self.columns)
        self.downward = [
            _Level(*(indices[::-1].copy() for indices in level))
            for level in reversed(self.upward)
        ]


_schedule_of = lru_cache(maxsize=8)(_Schedule)


def _levels_of(
    sparsity: Sparsity, rows: NDArray[np.intp], columns: NDArray[np.intp]
) -> list[_Level]:
    later = [sparsity.rows[slice(*ends)] for ends in pairwise(sparsity.column_starts)]
    level = np.array(levels(range(sparsity.count), later), np.intp)[columns]
    order = level.argsort(kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(level[order])) + 1)
    return [_Level(entries, rows[entries], columns[entries]) for entries in groups]


class VectorisedFactors(Factors):
    """Takes the long rows in one go, which arise where zones are joined in a grid."""

    def _absorb_earlier(self, node: int) -> None:
        first, end = self.sparsity.row_starts[node : node + 2]
        if end - first < LONG_ROW:
            super()._absorb_earlier(node)
        else:
            schedule = _schedule_of(self.sparsity)
            self._absorb_row(node, schedule.row_entries[first:end], schedule)

    @np.errstate(all="ignore")
    def _absorb_row(
        self, node: int, entries: NDArray[np.intp], schedule: _Schedule
    ) -> None:
        lower, upper = np.asarray(self.lower), np.asarray(self.upper)
        earlier, shares = schedule.columns[entries], lower[entries]
        for sums, own in (self.leaks, self.leaks[node]), (self.scales, 0.0):
            terms = np.append(own, shares * np.asarray(sums)[earlier])
            sums[node] = terms.cumsum()[-1]
        # These are the entries that follow each of the row's own in its column.
        counts = schedule.column_starts[earlier + 1] - entries - 1
        others = (entries + 1 + counts - counts.cumsum()).repeat(counts)
        others += np.arange(len(others))
        targets = np.asarray(self.places)[schedule.rows[others]]
        pivots = np.asarray(self.pivots)[earlier]
        inward, outward = shares * pivots, upper[entries] * pivots
        np.add.at(upper, targets, inward.repeat(counts) * upper[others])
        np.add.at(lower, targets, outward.repeat(counts) * lower[others])


class VectorisedSweeps(Sweeps):
    """Works in place on a network's values, which must be in buffers."""

    def __init__(
        self,
        sparsity: Sparsity,
        values: NetworkValues,
        factors: Factors,
        storage: Storage,
    ) -> None:
        super().__init__(sparsity, values, factors, storage)
        self._schedule = _schedule_of(sparsity)
        self._temperature = np.asarray(self.temperature)
        self._flows, self._power = np.asarray(self.flows), np.asarray(self.power)
        self._conductance = np.asarray(self.conductance)
        self._carried = np.asarray(self.carried)
        self._lower, self._upper = np.asarray(self.lower), np.asarray(self.upper)
        self._inverse_pivots = np.asarray(self.inverse_pivots)
        self._gains = np.zeros(len(self._schedule.ends))  # of each end in turn

    # An overflow is reported after the step, with the name of the mass.
    @np.errstate(all="ignore")
    def sum_flows(self) -> None:
        schedule, count = self._schedule, self.sparsity.count
        flow = self._temperature[schedule.far] - self._temperature[schedule.near]
        flow *= self._conductance
        np.add(self._power[:count], flow[:count], out=self._flows[:count])
        np.add.at(self._flows, schedule.heated, self._power[count:])
        self._gains[::2] = flow[count:]
        np.negative(flow[count:], out=self._gains[1::2])
        np.add.at(self._flows, schedule.ends, self._gains)
        if len(self._carried):
            heat = self._temperature[schedule.upstream]
            heat -= self._temperature[schedule.downstream]
            np.add.at(self._flows, schedule.downstream, self._carried * heat)

    @np.errstate(all="ignore")
    def forward(self) -> None:
        flows, lower = self._flows, self._lower
        for entries, rows, columns in self._schedule.upward:
            np.add.at(flows, rows, lower[entries] * flows[columns])

    @np.errstate(all="ignore")
    def backward(self) -> None:
        changes, upper = self._flows[: self.sparsity.count], self._upper
        changes *= self._inverse_pivots
        for entries, rows, columns in self._schedule.downward:
            np.add.at(changes, columns, upper[entries] * changes[rows])
        self._temperature[: len(changes)] += changes
