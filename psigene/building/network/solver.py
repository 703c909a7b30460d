"""The linear system of one implicit step, (C/dt + G) x = heat flows, and its factors.

Nodes that no junction connects are independent. They are factored in separate blocks,
so that an opened window costs the same on a campus as in a street.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csc_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

from ...runtime import describe
from .columns import Floats, Indices
from .layout import Layout

BLOCK_SIZE = 1024
"""Small components share a block of about this many nodes: each solve has its overhead."""

_PRECISION = 1e-11  # of a step's change, after refinement
_WORST_ROUNDING = 0.1  # beyond this, refinement may not converge


class Block:
    def __init__(
        self, layout: Layout, nodes: Indices, junctions: Indices, local: Indices
    ) -> None:
        self.layout = layout
        self.nodes = nodes
        self.junctions = junctions
        self.factors: Any = None
        self.refinements = 0
        a, b = local[layout.a[junctions]], local[layout.b[junctions]]  # -1: a boundary
        self._a, self._b, size = a, b, len(nodes)
        diagonal = np.arange(size)
        rows, cols = np.concatenate([diagonal, a, b, a, b]), np.concatenate(
            [diagonal, a, b, b, a]
        )
        self._inside = (rows >= 0) & (cols >= 0)
        cells, self._slots = np.unique(
            (cols * size + rows)[self._inside], return_inverse=True
        )
        where = (cells % size).astype(np.int32), (cells // size).astype(np.int32)
        self._matrix = csc_array((np.ones(len(cells)), where), shape=(size, size))

    def factor(self, dt: float) -> None:
        capacity = self.layout.capacity.values[self.nodes]
        g = self.layout.conductance.values[self.junctions]
        if not capacity.all():
            self._refuse_islands(capacity, g)
        terms = np.concatenate([capacity / dt, g, g, -g, -g])
        self._matrix.data[:] = np.bincount(self._slots, terms[self._inside])
        try:
            # The matrix is symmetric and positive definite, so it needs no pivoting.
            self.factors = splu(
                self._matrix,
                permc_spec="MMD_AT_PLUS_A",
                diag_pivot_thresh=0.0,
                relax=1,
                panel_size=1,
                options={"SymmetricMode": True},
            )
            rounding = self._rounding()
        except RuntimeError:  # singular
            rounding = math.inf
        if not rounding < _WORST_ROUNDING:
            junction = self.layout.conductance.objects[self.junctions[g.argmax()]]
            raise ValueError(
                f"{describe(junction)}: a conductance of {g.max():g} W/K is too large "
                "beside the others to be solved; make the two nodes one"
            )
        vars(self).pop("triangle", None)
        self.refinements = int(math.log(_PRECISION) / math.log(rounding))

    @cached_property
    def triangle(self) -> tuple[Indices, Indices, Floats]:
        """The entries of -L below its diagonal, by node, in an order for substitution.

        Neighbours in it rarely depend on each other, so a processor overlaps them.
        """
        lower = self.factors.L
        columns = np.arange(len(self.nodes)).repeat(np.diff(lower.indptr))
        below = lower.indices > columns
        rows, columns = lower.indices[below], columns[below]
        levels = [0] * len(self.nodes)
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            levels[row] = max(levels[row], levels[column] + 1)
        node = self.nodes[self.factors.perm_c.argsort()]
        order = np.array(levels)[columns].argsort(kind="stable")
        return node[rows[order]], node[columns[order]], -lower.data[below][order]

    def _rounding(self) -> float:
        """The relative error of one solve: the condition number, in units of rounding."""
        condition = np.abs(self.factors.solve(self._matrix.diagonal())).max()
        return float(condition) * math.ulp(1.0)

    def _refuse_islands(self, capacity: Floats, g: Floats) -> None:
        # One more node stands for all that hold a temperature: boundaries and capacities.
        ground, held = len(self.nodes), np.flatnonzero(capacity)
        a = np.concatenate([self._a[g > 0], held]) % (ground + 1)
        b = np.concatenate([self._b[g > 0], np.full(len(held), ground)]) % (ground + 1)
        labels = components(ground + 1, a, b)
        for at in np.flatnonzero(labels != labels[ground])[:1]:
            raise ValueError(
                f"{describe(self.layout.nodes[self.nodes[at]])} has no heat capacity, and "
                "no junction leads from it to a node that has one or to a boundary, "
                "so its temperature is undefined"
            )


class Solver:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.dt = 0.0
        self.refinements = 0  # further solves a step, where links are very stiff
        count = layout.mass_count
        inner = (layout.a < count) & (layout.b < count)
        self.component = components(count, layout.a[inner], layout.b[inner])
        sizes = np.bincount(self.component)
        _, block = np.unique((np.cumsum(sizes) - 1) // BLOCK_SIZE, return_inverse=True)
        self._of_node = block[self.component]
        # A junction between two boundaries belongs to no block.
        padded = np.append(self._of_node, -1)
        self._of_junction = padded[np.minimum(np.minimum(layout.a, layout.b), count)]
        self.inverse_pivots = np.zeros(count)  # of the factors L D L', by node
        self._capacity = layout.capacity.values.copy()
        self._conductance = layout.conductance.values.copy()

    @cached_property
    def blocks(self) -> list[Block]:
        count = int(self._of_node.max(initial=-1)) + 1
        nodes, junctions = members(self._of_node, count), members(
            self._of_junction, count
        )
        local = np.full(len(self.layout.nodes), -1)
        for each in nodes:
            local[each] = np.arange(len(each))
        return [
            Block(self.layout, *pair, local)
            for pair in zip(nodes, junctions, strict=True)
        ]

    def refactor(self, dt: float) -> list[int]:
        """Factor the blocks whose values have changed, and return their numbers."""
        capacity, conductance = (
            self.layout.capacity.values,
            self.layout.conductance.values,
        )
        stale = set(self._of_node[capacity != self._capacity].tolist())
        stale.update(self._of_junction[conductance != self._conductance].tolist())
        numbers = (
            sorted(stale - {-1}) if dt == self.dt else list(range(len(self.blocks)))
        )
        self.dt = 0.0  # should one fail, all are tried again
        for number in numbers:
            block = self.blocks[number]
            block.factor(dt)
            pivots = block.factors.U.diagonal()[block.factors.perm_c]
            self.inverse_pivots[block.nodes] = 1 / pivots
        self.refinements = max((each.refinements for each in self.blocks), default=0)
        self.dt, self._capacity[:], self._conductance[:] = dt, capacity, conductance
        return numbers

    def multipliers(self) -> tuple[Indices, Indices, Floats]:
        """Rows, columns and weights of the forward substitution."""
        none = np.zeros(0, dtype=np.int64)
        triangles = [
            (none, none, np.zeros(0)),
            *(each.triangle for each in self.blocks),
        ]
        rows, columns, weights = map(np.concatenate, zip(*triangles, strict=True))
        return rows, columns, weights

    def solve(self, flows: Floats) -> Floats:
        """The changes of temperature for each column of flows into the masses."""
        change = np.empty_like(flows)
        for block in self.blocks:
            change[block.nodes] = block.factors.solve(flows[block.nodes])
        return change


def components(size: int, a: Indices, b: Indices) -> Indices:
    graph = coo_array((np.ones(len(a)), (a, b)), shape=(size, size))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def members(labels: Indices, count: int) -> list[Indices]:
    """For each label from 0 to `count`, the positions that have it."""
    order = np.argsort(labels, kind="stable")
    bounds = np.searchsorted(labels[order], np.arange(count + 1))
    return [order[bounds[at] : bounds[at + 1]] for at in range(count)]
