"""Ideal control: the powers that put temperatures on their set points after a step."""

from typing import Any

import numpy as np

from ...runtime import describe
from .columns import Floats
from .layout import Layout
from .solver import Solver, members

_MOST_SWEEPS = 10_000
_TOLERANCE = 1e-12  # K
_NEGLIGIBLE = 1e-16  # of a controller's effect on its own sensor


class IdealLoads:
    """How far a watt from each controller moves each sensor, and the search that uses it.

    The fields that `settle` reads are memoryviews, whose items are plain numbers.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.count = count = len(layout.sensor)
        self.free = np.zeros(count).data  # the sensors' temperatures without any load
        self.load: Any = layout.load.values.data
        self.heat_below = layout.heat_below.values.data
        self.cool_above = layout.cool_above.values.data
        self.max_heating = layout.max_heating.values.data
        self.max_cooling = layout.max_cooling.values.data

    def couple(self, solver: Solver) -> None:
        layout, component = self.layout, solver.component
        for nodes in (layout.heats, layout.cools):
            self._refuse_powerless(component[nodes] != component[layout.sensor])
        labels = component[layout.sensor]
        teams = [each for each in members(labels, labels.max() + 1) if len(each)]
        # Components do not affect each other, so one solve serves a controller of each.
        turn = np.zeros(self.count, dtype=np.int64)
        for team in teams:
            turn[team] = np.arange(len(team))
        sensors = np.concatenate([np.repeat(team, len(team)) for team in teams])
        actors = np.concatenate([np.tile(team, len(team)) for team in teams])
        effects = []
        for nodes in (layout.heats, layout.cools):
            watts = np.zeros((layout.mass_count, turn.max() + 1))
            watts[nodes, turn] = 1.0
            effects.append(solver.solve(watts)[layout.sensor[sensors], turn[actors]])
        own = [np.zeros(self.count), np.zeros(self.count)]
        for mine, effect in zip(own, effects, strict=True):
            mine[sensors[sensors == actors]] = effect[sensors == actors]
            self._refuse_powerless(mine <= 0)
        matters = np.maximum(*effects) > _NEGLIGIBLE * own[0][sensors]
        kept = np.flatnonzero(matters & (sensors != actors))
        kept = kept[np.argsort(sensors[kept], kind="stable")]
        self.starts = np.searchsorted(sensors[kept], np.arange(self.count + 1)).data
        self.others = actors[kept].data
        self.by_heating, self.by_cooling = (effect[kept].data for effect in effects)
        self.own_heating, self.own_cooling = (mine.data for mine in own)

    def _refuse_powerless(self, powerless: Any) -> None:
        for at in np.flatnonzero(powerless)[:1]:
            sensor = self.layout.nodes[self.layout.sensor[at]]
            raise ValueError(
                f"{describe(self.layout.load.objects[at])} cannot control "
                f"{describe(sensor)}: no junction leads there from where it acts"
            )

    def flows(self, free: Floats) -> Floats:
        """Find the loads for the masses' temperatures without them; return them by node."""
        layout = self.layout
        np.take(free, layout.sensor, out=np.asarray(self.free))
        unsettled = self.settle()
        if unsettled >= 0:
            raise ValueError(
                f"{describe(layout.load.objects[unsettled])} finds no power: its heating "
                "set point is above its cooling set point, or another controller fights it"
            )
        load = layout.load.values
        nodes = np.where(load > 0, layout.heats, layout.cools)
        flows: Any = np.bincount(nodes, load, layout.mass_count)
        return flows  # type: ignore[no-any-return]

    def settle(self) -> int:
        """Let each controller answer the others in turn; -1 once none changes its mind."""
        for at in range(self.count):
            self.load[at] = 0.0
            if self.heat_below[at] > self.cool_above[at]:
                return at
        restless = -1
        for _ in range(_MOST_SWEEPS):
            restless = -1
            for at in range(self.count):
                load = self._best_load(at)
                if abs(load - self.load[at]) * self.own_heating[at] > _TOLERANCE:
                    restless = at
                self.load[at] = load
            if restless < 0:
                break
        return restless

    def _best_load(self, at: int) -> float:
        temperature: float = self.free[at]
        for entry in range(self.starts[at], self.starts[at + 1]):
            load = self.load[self.others[entry]]
            temperature += load * (
                self.by_heating[entry] if load > 0 else self.by_cooling[entry]
            )
        if temperature < self.heat_below[at]:
            needed = (self.heat_below[at] - temperature) / self.own_heating[at]
            return min(needed, self.max_heating[at])
        if temperature > self.cool_above[at]:
            needed = (temperature - self.cool_above[at]) / self.own_cooling[at]
            return 0.0 - min(needed, self.max_cooling[at])
        return 0.0
