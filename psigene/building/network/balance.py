"""One step of the heat balance, by the implicit Euler method, in the compiled subset.

It solves for the change of temperature, from flows that cancel exactly between two
nodes. That keeps a closed network's energy, where solving for the temperature drifts.
"""

from collections.abc import Callable

from .arrays import NetworkValues, Storage
from .circuits import Circuits
from .factors import Factors
from .ideal import IdealLoads
from .sparsity import Sparsity
from .sweeps import Sweeps


class Balance:
    """A network as numbers alone. Fill its `values`, call `step`, and read them back.

    All else that it holds follows from those values, even after a step that failed.
    """

    def __init__(
        self,
        sparsity: Sparsity,
        storage: Storage,
        sweeps_form: type[Sweeps] = Sweeps,
        factors_form: type[Factors] = Factors,
    ) -> None:
        self.values = values = NetworkValues(sparsity, storage)
        self.factors = factors = factors_form(sparsity, values, storage)
        self.sweeps = sweeps_form(sparsity, values, factors, storage)
        self.before = storage.floats(sparsity.count)  # the temperatures, while refining
        self.solver: Callable[[Sweeps, tuple[int, ...]], None] | None = None
        """If set, it does all the sweeps of a plain step at once, and takes `counts` too."""

        self.counts = tuple(count for _, count in sparsity.designs)
        self.ideal = (
            IdealLoads(sparsity, values, factors, self.sweeps.flows, storage)
            if sparsity.control_paths
            else None
        )
        self.circuits = (
            Circuits(sparsity, values, factors, storage) if sparsity.flow_a else None
        )

    def step(self, dt: float) -> None:
        """Advance the temperatures and find the ideal loads, or raise a StepFault."""
        sweeps, ideal = self.sweeps, self.ideal
        if self.circuits is not None:
            self.circuits.update()
        refinements = self.factors.update(dt)
        if self.solver is not None and not refinements:
            self.solver(sweeps, self.counts)
            return
        if ideal is not None:
            ideal.start_step()
        if refinements:
            self._note_temperatures()
        for solve in range(refinements + 1):
            sweeps.sum_flows()
            if solve:
                self._keep_remainder(dt)
            sweeps.forward()
            if ideal is not None:
                ideal.settle()
            sweeps.backward()

    def _note_temperatures(self) -> None:
        for node in range(len(self.before)):
            self.before[node] = self.values.temperature[node]

    def _keep_remainder(self, dt: float) -> None:
        """Reduce the flows to the heat that rounding in a stiff network has left over."""
        flows, values, ideal = self.sweeps.flows, self.values, self.ideal
        if ideal is not None:
            ideal.add_loads()
        for node in range(len(self.before)):
            change = values.temperature[node] - self.before[node]
            flows[node] -= values.capacity[node] * change / dt
