"""Ideal control: the powers that put temperatures on their set points after a step.

The controllers act between the forward and the back substitution. There, a watt into a
mass changes only the flows on its path up the elimination tree, and a mass's temperature
depends only on the flows on its path. So each controller looks at a few numbers, and no
matrix of the effect of each on each is needed.
"""

import math

from .arrays import NetworkValues, Storage, Vector
from .factors import Factors
from .faults import OutOfReach, Unsettled
from .sparsity import Sparsity

_MOST_SWEEPS = 10_000
_TOLERANCE = 1e-12  # K, or relative to a load's effect where that is larger


class IdealLoads:
    """Finds the loads of all ideal controllers, in the compiled subset."""

    def __init__(
        self,
        sparsity: Sparsity,
        values: NetworkValues,
        factors: Factors,
        flows: Vector[float],
        storage: Storage,
    ) -> None:
        self.sparsity, self.values, self.factors = sparsity, values, factors
        self.flows = flows
        # Along each path: the share of a watt into its first mass that arrives here, and
        # how far a watt that has arrived here moves its first mass, in K/W.
        self.shares = storage.floats(len(sparsity.path_nodes))
        self.effects = storage.floats(len(sparsity.path_nodes))
        # How far a watt from each controller moves its own sensor, in K/W.
        self.heating_effect = storage.floats(len(values.load))
        self.cooling_effect = storage.floats(len(values.load))

    def start_step(self) -> None:
        """Follow the factors where they have changed, and switch all loads off."""
        values = self.values
        if self.factors.revised[self.sparsity.count]:
            self.follow_factors()
        for at in range(len(values.load)):
            values.load[at] = 0.0
            if values.heat_below[at] > values.cool_above[at]:
                raise Unsettled(at)

    def add_loads(self) -> None:
        """Add the loads found so far to flows that have just been summed."""
        sparsity, loads = self.sparsity, self.values.load
        for at in range(len(loads)):
            path = sparsity.control_paths[3 * at + (1 if loads[at] > 0.0 else 2)]
            self.flows[sparsity.path_nodes[sparsity.path_starts[path]]] += loads[at]

    def settle(self) -> None:
        """Let each controller answer the others in turn, until none changes its mind."""
        restless = -1
        for _ in range(_MOST_SWEEPS):
            restless = -1
            for at in range(len(self.values.load)):
                if self._adjust(at):
                    restless = at
            if restless < 0:
                break
        if restless >= 0:
            raise Unsettled(restless)

    def _adjust(self, at: int) -> bool:
        """Give a controller its best load. True if that has changed by much."""
        paths, old = self.sparsity.control_paths, self.values.load[at]
        effect = self.heating_effect[at] if old > 0.0 else self.cooling_effect[at]
        load = self._best_load(at, self._outcome(paths[3 * at]) - old * effect)
        if load == old:
            return False
        self.values.load[at] = load
        self._inject(paths[3 * at + 1], max(load, 0.0) - max(old, 0.0))
        self._inject(paths[3 * at + 2], min(load, 0.0) - min(old, 0.0))
        effect = self.heating_effect[at] if load > 0.0 else self.cooling_effect[at]
        return abs(load - old) * effect > _TOLERANCE * (1.0 + abs(load) * effect)

    def _best_load(self, at: int, unaided: float) -> float:
        values = self.values
        if values.forced[at] < math.inf:
            return values.forced[at]
        if unaided < values.heat_below[at]:
            needed = (values.heat_below[at] - unaided) / self.heating_effect[at]
            return min(needed, values.max_heating[at])
        if unaided > values.cool_above[at]:
            needed = (unaided - values.cool_above[at]) / self.cooling_effect[at]
            return 0.0 - min(needed, values.max_cooling[at])
        return 0.0

    def _outcome(self, path: int) -> float:
        """The temperature that a path's first mass would get from the present flows."""
        nodes, starts = self.sparsity.path_nodes, self.sparsity.path_starts
        effects, flows, change = self.effects, self.flows, 0.0
        for at in range(starts[path], starts[path + 1]):
            change += effects[at] * flows[nodes[at]]
        return self.values.temperature[nodes[starts[path]]] + change

    def _inject(self, path: int, watts: float) -> None:
        nodes, starts = self.sparsity.path_nodes, self.sparsity.path_starts
        if watts != 0.0:
            for at in range(starts[path], starts[path + 1]):
                self.flows[nodes[at]] += watts * self.shares[at]

    def follow_factors(self) -> None:
        """Trace the paths in each building whose root was eliminated anew."""
        sparsity, revised = self.sparsity, self.factors.revised
        paths, path_count = sparsity.control_paths, len(sparsity.path_starts) - 1
        for path in range(path_count):
            if revised[self._root(path)]:
                self._trace(path)
        for at in range(len(self.values.load)):
            sensor = paths[3 * at]
            if revised[self._root(sensor)]:
                heating = self._effect_on(sensor, paths[3 * at + 1])
                cooling = self._effect_on(sensor, paths[3 * at + 2])
                if heating == 0.0 or cooling == 0.0:
                    raise OutOfReach(at)
                self.heating_effect[at], self.cooling_effect[at] = heating, cooling
        for path in range(path_count):
            revised[self._root(path)] = 0
        revised[sparsity.count] = 0

    def _root(self, path: int) -> int:
        return self.sparsity.path_nodes[self.sparsity.path_starts[path + 1] - 1]

    def _trace(self, path: int) -> None:
        """Substitute one watt along a path, through L and through U transposed."""
        sparsity, factors = self.sparsity, self.factors
        shares, effects, places = self.shares, self.effects, factors.places
        nodes, starts = sparsity.path_nodes, sparsity.column_starts
        first, end = sparsity.path_starts[path], sparsity.path_starts[path + 1]
        for at in range(first, end):
            places[nodes[at]] = at
            shares[at] = effects[at] = 0.0
        shares[first] = effects[first] = 1.0
        for at in range(first, end):
            node, share, effect = nodes[at], shares[at], effects[at]
            for entry in range(starts[node], starts[node + 1]):
                above = places[sparsity.rows[entry]]
                shares[above] += factors.lower[entry] * share
                effects[above] += factors.upper[entry] * effect
            effects[at] = effect * factors.inverse_pivots[node]

    def _effect_on(self, sensor: int, actor: int) -> float:
        """In K/W. Two paths that meet stay together, so they are compared from the root."""
        nodes, starts = self.sparsity.path_nodes, self.sparsity.path_starts
        here, there, effect = starts[sensor + 1] - 1, starts[actor + 1] - 1, 0.0
        for back in range(min(here - starts[sensor], there - starts[actor]) + 1):
            if nodes[here - back] == nodes[there - back]:
                effect += self.effects[here - back] * self.shares[there - back]
        return effect
