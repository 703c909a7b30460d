"""One step of the heat balance, by the implicit Euler method.

It solves for the change of temperature, from flows that cancel exactly between two
nodes. That keeps a closed network's energy, where solving for the temperature drifts.
"""

import math
from typing import Any

import numpy as np

from ...runtime import describe
from .changes import Sentry
from .columns import Floats, Links
from .elimination import Elimination
from .ideal import IdealLoads
from .layout import Groups, Layout
from .solver import Solver


class Balance:
    def __init__(self, groups: Groups) -> None:
        self.layout = Layout(groups)
        self.solver = Solver(self.layout)
        self.ideal: IdealLoads | None = None
        self.sentry: Sentry | None = None
        self._elimination: Elimination | None = None

    def is_rewired(self) -> bool:
        return any(map(Links.moved, self.layout.links))

    def read(self, dt: float) -> bool:
        """Fetch and check all that a step of `dt` needs; False if links have moved."""
        layout = self.layout
        if self.sentry is None or self.sentry.sees_change() or dt != self.solver.dt:
            self.sentry = None
            if self.is_rewired():
                return False
            layout.capacity.read()
            layout.conductance.read()
            self.refactor(dt)
            self.sentry = Sentry(layout)
        for column in layout.inputs:
            column.read()
        return True

    def refactor(self, dt: float) -> None:
        if not self.solver.refactor(dt):
            return
        self._elimination = None
        if len(self.layout.sensor):
            self.solver.dt = 0.0  # should this fail, it is tried again
            self.ideal = self.ideal or IdealLoads(self.layout)
            self.ideal.couple(self.solver)
            self.solver.dt = dt

    def step(self) -> None:
        layout = self.layout
        elimination = self._elimination = self._elimination or Elimination(self.solver)
        present = layout.masses.values
        following = present + elimination.change()
        if self.solver.refinements:
            self._refine(following, 0.0)
        if self.ideal:
            loads = self.ideal.flows(following)
            following += elimination.response(loads)
            self._refine(following, loads)
        # A short product is quicker than a sum, but a long one waits for BLAS's threads.
        total = following.dot(following) if len(following) < 1000 else following.sum()
        if not math.isfinite(total):
            node = layout.nodes[np.abs(following).argmax()]
            raise ValueError(
                f"the temperature of {describe(node)} has grown without bound"
            )
        present[:] = following
        layout.masses.write()
        if self.ideal:
            layout.load.write()

    def _refine(self, following: Floats, loads: Floats | float) -> None:
        """Solve again for the heat that rounding in a stiff network has left over."""
        layout, solver = self.layout, self.solver
        for _ in range(solver.refinements):
            flows = self._flows(np.append(following, layout.boundaries.values))
            stored = layout.capacity.values * (following - layout.masses.values)
            following += solver.solve(flows + loads - stored / solver.dt)

    def _flows(self, temperature: Floats) -> Floats:
        """The heat that flows into each mass at these temperatures of all nodes."""
        layout, size = self.layout, len(temperature)
        flow = temperature[layout.a] - temperature[layout.b]
        flow *= layout.conductance.values
        flows: Any = np.bincount(layout.b, flow, size)
        flows -= np.bincount(layout.a, flow, size)
        flows = flows + np.bincount(layout.heated, layout.power.values, size)
        # A count of nothing is of integers.
        into: Floats = flows[: layout.mass_count].astype(np.float64, copy=False)
        return into
