"""The step of a small network as two dense products, which spares NumPy's overheads."""

import numpy as np

from .columns import Floats
from .solver import Solver

MOST_PARTS = 120


def suits_dense(solver: Solver) -> bool:
    layout = solver.layout
    small = len(layout.state) + len(layout.a) <= MOST_PARTS
    return small and len(solver.blocks) == 1 and not solver.refinements


class DenseStep:
    """One product would do, but taking differences first keeps an equilibrium exact."""

    def __init__(self, solver: Solver) -> None:
        layout = solver.layout
        unit = np.eye(len(layout.state))
        across = unit[layout.a] - unit[layout.b]
        flows = [-across * layout.conductance.values[:, None], unit[layout.heated]]
        self._state = layout.state
        self._causes = np.vstack([across, unit[len(layout.nodes) :]])
        self._effects = solver.solve(np.vstack(flows).T[: layout.mass_count])

    def change(self) -> Floats:
        """By how much each mass's temperature changes in a step."""
        change: Floats = self._effects.dot(self._causes.dot(self._state))
        return change
