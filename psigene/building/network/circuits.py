"""The flows of water and air: their rates, their balance, and the heat that they carry.

A flow that enters a mass is a *stream*. It draws the mass towards the temperature that it
comes from, as a junction would, but has no effect upstream. A passive flow has a stream in
each direction, of which one at most carries anything.
"""

from .arrays import NetworkValues, Storage
from .factors import Factors
from .faults import Unbalanced
from .sparsity import Sparsity

_TOLERANCE = 1e-12  # of all the rates that went into a balance


class Circuits:
    """Turns the rates and shares that were read into streams, in the compiled subset."""

    def __init__(
        self,
        sparsity: Sparsity,
        values: NetworkValues,
        factors: Factors,
        storage: Storage,
    ) -> None:
        self.sparsity, self.values, self.factors = sparsity, values, factors
        # For each node: how much more leaves it than enters, and the size of those terms.
        self.lack = storage.floats(sparsity.node_count)
        self.turnover = storage.floats(sparsity.node_count)

    def update(self) -> None:
        """Find all rates and tell the factors of those that differ, or raise Unbalanced."""
        sparsity, lack, turnover = self.sparsity, self.lack, self.turnover
        for node in sparsity.flow_nodes:
            lack[node] = turnover[node] = 0.0
        for flow in range(len(sparsity.flow_a) - len(sparsity.derived)):
            self._enter(flow, self.values.rate[flow])
        for at in range(len(sparsity.derived)):
            self._derive(sparsity.derived[at], sparsity.derived_at[at])
        for node in sparsity.flow_nodes:
            is_balanced = abs(lack[node]) <= _TOLERANCE * turnover[node]
            if node < sparsity.count and not is_balanced:
                raise Unbalanced(node)
        self._fill_streams()

    def _enter(self, flow: int, size: float) -> None:
        a, b = self.sparsity.flow_a[flow], self.sparsity.flow_b[flow]
        self.lack[a] += self.values.rate[flow]
        self.lack[b] -= self.values.rate[flow]
        self.turnover[a] += size
        self.turnover[b] += size

    def _derive(self, flow: int, node: int) -> None:
        needed = self.values.share[flow] * self.lack[node]
        is_inlet = self.sparsity.flow_b[flow] == node
        # Starting from zero never gives -0.0.
        self.values.rate[flow] = 0.0 + needed if is_inlet else 0.0 - needed
        # The rounding errors of this balance go on to the other end.
        self._enter(flow, self.turnover[node])

    def _fill_streams(self) -> None:
        sparsity, carried = self.sparsity, self.values.carried
        for stream in range(len(carried)):
            flow, into = sparsity.stream_flows[stream], sparsity.downstream[stream]
            rate = self.values.rate[flow]
            inflow = max(0.0, rate if sparsity.flow_b[flow] == into else -rate)
            if inflow != carried[stream]:
                self.factors.invalidate(min(into, sparsity.upstream[stream]))
                carried[stream] = inflow
