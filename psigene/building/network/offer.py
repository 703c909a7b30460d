"""The network's step for the compiled back end: the sums of `elimination.py`, as loops."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...runtime import define
from ...runtime.formulas import spell
from ...runtime.offers import Offer, Reading
from .balance import Balance
from .columns import Column, Indices, Links, Stretch

_READ_ALWAYS = """\
def read():
    for at, obj in enumerate(objects):
        value = float({formula})
{checks}
        values[at] = value
"""
_READ_CHANGES = """\
def read():
    for at, obj in enumerate(objects):
        value = float({formula})
        if value != values[at]:
            if not ({test}):
                raise ValueError
            values[at] = value
            changed[0] = 1
"""


class CompiledStep:
    """Its attributes are what the kernel reads: numbers, and memoryviews of arrays."""

    def __init__(self, balance: Balance) -> None:
        self._balance = balance
        layout = balance.layout
        self.changed: Any = np.zeros(1, dtype=np.int64).data
        self.temperature: Any = layout.temperature.data
        self.flows: Any = np.zeros(len(layout.nodes)).data
        self.power: Any = layout.power.values.data
        self.heated, self.near, self.far = map(
            _narrow, (layout.heated, layout.near, layout.far)
        )
        self.sensor, self.heats, self.cools = map(
            _narrow, (layout.sensor, layout.heats, layout.cools)
        )
        self.inner_count = layout.inner_count
        self._take_factors()

    def offer(self) -> Offer:
        names = {"__name__": __name__, "network": self}
        lines = [
            "def step(dt, now):",
            "    if not network.step(dt):",
            "        return False",
        ]
        layout = self._balance.layout
        for at, stretch in enumerate(layout.masses.stretches + layout.load.stretches):
            names |= {
                f"objects_{at}": stretch.objects,
                f"values_{at}": stretch.values.data,
            }
            lines.append(f"    for obj, value in zip(objects_{at}, values_{at}):")
            lines.append(f"        {spell(stretch.formula)} = value")
        step = define("\n".join([*lines, "    return True\n"]), names)
        return Offer(list(self._readings()), step, self._attend, self._leave)

    # In the kernel

    def step(self, dt: float) -> bool:
        if self.changed[0] or dt != self.dt:
            return False
        self._sum_flows()
        self._solve()
        if self.ideal is not None:
            self._hold_set_points(self.ideal)
            self._solve()
        return True

    def _sum_flows(self) -> None:
        temperature, flows = self.temperature, self.flows
        near, far, conductance = self.near, self.far, self.conductance
        for node, power in zip(self.heated, self.power):  # noqa: B905
            flows[node] += power
        for at in range(self.inner_count):
            a, b = near[at], far[at]
            flow = conductance[at] * (temperature[a] - temperature[b])
            flows[a] -= flow
            flows[b] += flow
        for at in range(self.inner_count, len(near)):
            a = near[at]
            flows[a] -= conductance[at] * (temperature[a] - temperature[far[at]])

    def _solve(self) -> None:
        """Change the temperatures as the flows demand, and leave the flows at zero."""
        temperature, flows = self.temperature, self.flows
        rows, columns, weights = self.rows, self.columns, self.weights
        for at in range(len(rows)):
            flows[rows[at]] += weights[at] * flows[columns[at]]
        for at, inverse in enumerate(self.inverse_pivots):
            flows[at] *= inverse
        for at in reversed(range(len(rows))):
            flows[columns[at]] += weights[at] * flows[rows[at]]
        for at in range(len(self.inverse_pivots)):
            following = temperature[at] + flows[at]
            assert abs(following) < 1e150
            temperature[at], flows[at] = following, 0.0

    def _hold_set_points(self, ideal: Any) -> None:
        for at, node in enumerate(self.sensor):
            ideal.free[at] = self.temperature[node]
        assert ideal.settle() < 0
        for at, load in enumerate(ideal.load):
            self.flows[self.heats[at] if load > 0 else self.cools[at]] += load

    # In Python

    def _take_factors(self) -> None:
        layout, solver = self._balance.layout, self._balance.solver
        self.dt, self.ideal = solver.dt, self._balance.ideal
        self.conductance: Any = layout.conductance.values[layout.acting].data
        self.inverse_pivots: Any = solver.inverse_pivots.data
        rows, columns, weights = solver.multipliers()
        self.rows, self.columns, self.weights = (
            _narrow(rows),
            _narrow(columns),
            weights.data,
        )

    def _attend(self, dt: float) -> bool:
        try:
            self._balance.refactor(dt)
        except ValueError:
            return False  # the step in Python raises it again, at the right moment
        self.changed[0] = 0
        self._take_factors()
        return not self._balance.solver.refinements

    def _leave(self) -> None:
        self._balance.sentry = None
        layout = self._balance.layout
        for column in (*layout.inputs, layout.capacity, layout.conductance):
            for stretch in column.stretches:
                stretch.seen = (
                    stretch.values.tolist() if column is layout.masses else None
                )

    def _readings(self) -> Iterator[Reading]:
        layout = self._balance.layout
        yield from (
            Reading(_link_check(links), confirms=True) for links in layout.links
        )
        for column in (*layout.inputs, layout.capacity, layout.conductance):
            for stretch in column.stretches:
                yield Reading(
                    self._reader(column, stretch), mirrors=column is layout.masses
                )

    def _reader(self, column: Column, stretch: Stretch) -> Any:
        layout = self._balance.layout
        _, lowest, may_be_infinite = column.quantity
        tests = ["value <= inf" if may_be_infinite else "abs(value) < inf"]
        tests += [f"value >= {lowest}"] * math.isfinite(lowest)
        is_factored = column in (layout.capacity, layout.conductance)
        source = (
            _READ_CHANGES if is_factored or column is layout.masses else _READ_ALWAYS
        ).format(
            formula=spell(stretch.formula),
            checks="\n".join(f"        assert {test}" for test in tests),
            test=" & ".join(f"({test})" for test in tests),
        )
        changed = self.changed if is_factored else np.zeros(1, dtype=np.int64).data
        names = {
            "objects": stretch.objects,
            "values": stretch.values.data,
            "changed": changed,
        }
        return define(source, {"__name__": __name__, "inf": math.inf, **names})


def _narrow(indices: Indices) -> Any:
    return indices.astype(np.int32).data


def _link_check(links: Links) -> Any:
    names = {"__name__": __name__, "objects": links.objects}
    lines = ["def check():", "    for at, obj in enumerate(objects):"]
    for number, relation in enumerate(links.relations):
        if relation != "self":
            names[f"targets_{number}"] = links.targets[number]
            lines.append(f"        assert {spell(relation)} is targets_{number}[at]")
    return define("\n".join(lines) + "\n", names)
