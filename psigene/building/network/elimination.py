"""A step as one flat list of `work[row] += weight * work[column]`.

The kernel in `offer.py` does the same sums in the same order, so both back ends round
alike, and a result does not depend on when `auto` changes from one to the other.
"""

from typing import Any

import numpy as np
from scipy.sparse import _sparsetools

from .columns import Floats, Indices
from .layout import Layout
from .solver import Solver

# SciPy has no public sparse product that may work in place, as a substitution must.
_multiply_in_turn: Any = _sparsetools.coo_matvec


class Elimination:
    def __init__(self, solver: Solver) -> None:
        layout = solver.layout
        nodes, state, masses = len(layout.nodes), len(layout.state), layout.mass_count
        # After the state come each junction's difference, the flows, and the changes.
        flows = state + len(layout.a)
        changes = flows + nodes
        self._work = layout.work
        self._scratch, self._flows = (
            self._work[state:],
            self._work[flows : flows + masses],
        )
        self._changes = self._work[changes:]

        ones, every = np.ones(len(layout.heated)), np.arange(masses)
        sources = flows + layout.heated, nodes + np.arange(len(ones)), ones
        rows, columns, weights = solver.multipliers()
        solving = [
            (flows + rows, flows + columns, weights),
            (changes + every, flows + every, solver.inverse_pivots),
            (changes + columns[::-1], changes + rows[::-1], weights[::-1]),
        ]
        parts = [sources, *_junction_terms(layout, state, flows), *solving]
        terms = [np.concatenate(each) for each in zip(*parts, strict=True)]
        count, work = 2 * len(rows) + masses, self._work
        self._step = len(terms[0]), *terms, work, work
        self._solve = count, *(each[-count:] for each in terms), work, work

    def change(self) -> Floats:
        """By how much each mass's temperature changes in a step."""
        self._scratch.fill(0.0)
        _multiply_in_turn(*self._step)
        return self._changes

    def response(self, flows: Floats) -> Floats:
        """The changes of temperature that these flows into the masses bring about."""
        self._scratch.fill(0.0)
        self._flows[:] = flows
        _multiply_in_turn(*self._solve)
        return self._changes


def _junction_terms(
    layout: Layout, differences: int, flows: int
) -> list[tuple[Indices, Indices, Floats]]:
    """What one end loses is exactly what the other gains."""
    near, far, g = layout.near, layout.far, layout.conductance.values[layout.acting]
    each, ones = differences + np.arange(len(g)), np.ones(len(g))
    inner = slice(layout.inner_count)
    outer = slice(layout.inner_count, None)
    both_ends = np.column_stack([near[inner], far[inner]]).ravel()
    signed = np.column_stack([-g[inner], g[inner]]).ravel()
    return [
        (each, near, ones),
        (each, far, -ones),
        (flows + both_ends, each[inner].repeat(2), signed),
        (flows + near[outer], each[outer], -g[outer]),
    ]
