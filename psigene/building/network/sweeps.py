"""The passes over the whole network that every step makes, in the compiled subset.

They take no decision that depends on a value, which `unrolled` relies on.
"""

from .arrays import NetworkValues, Storage
from .factors import Factors
from .sparsity import Sparsity


class Sweeps:
    """Sums the flows of heat, and turns them into changes of temperature."""

    def __init__(
        self,
        sparsity: Sparsity,
        values: NetworkValues,
        factors: Factors,
        storage: Storage,
    ) -> None:
        self.sparsity = sparsity
        self.temperature, self.power = values.temperature, values.power
        self.conductance, self.carried = values.conductance, values.carried
        self.lower, self.upper = factors.lower, factors.upper
        self.inverse_pivots = factors.inverse_pivots
        # What flows into boundaries piles up here unread, which saves a test per flow.
        self.flows = storage.floats(sparsity.node_count)

    def solve(self) -> None:
        """All three in turn, for a step in which nothing comes between them."""
        self.sum_flows()
        self.forward()
        self.backward()

    def sum_flows(self) -> None:
        """Find the net flow into each mass. Across a junction, the two cancel exactly."""
        temperature, flows = self.temperature, self.flows
        conductance, power = self.conductance, self.power
        near, far, heated = self.sparsity.near, self.sparsity.far, self.sparsity.heated
        count = self.sparsity.count
        for node in range(count):
            difference = temperature[far[node]] - temperature[node]
            flows[node] = power[node] + conductance[node] * difference
        for slot in range(count, len(heated)):
            flows[heated[slot]] += power[slot]
        for slot in range(count, len(near)):
            a, b = near[slot], far[slot]
            flow = conductance[slot] * (temperature[b] - temperature[a])
            flows[a] += flow
            flows[b] -= flow
        for stream in range(len(self.sparsity.upstream)):
            a, b = self.sparsity.upstream[stream], self.sparsity.downstream[stream]
            flows[b] += self.carried[stream] * (temperature[a] - temperature[b])

    def forward(self) -> None:
        """Pass each mass's flow on to the later ones: the forward substitution."""
        flows, lower = self.flows, self.lower
        rows, columns = self.sparsity.rows, self.sparsity.columns
        for entry in range(len(rows)):
            flows[rows[entry]] += lower[entry] * flows[columns[entry]]

    def backward(self) -> None:
        """Turn the flows into changes by back substitution, and make those changes."""
        temperature, changes, upper = self.temperature, self.flows, self.upper
        rows, columns = self.sparsity.rows, self.sparsity.columns
        inverse_pivots, count = self.inverse_pivots, self.sparsity.count
        for node in range(count):
            changes[node] *= inverse_pivots[node]
        for entry in reversed(range(len(rows))):
            changes[columns[entry]] += upper[entry] * changes[rows[entry]]
        for node in range(count):
            temperature[node] += changes[node]
