"""The LU factors of a step's matrix, `C / dt + G`, kept up to date on a fixed pattern.

The matrix has no positive entry off its diagonal, and no row of it has a negative sum, so
it needs no pivoting. Each pivot is built from its row's sum, as Grassmann, Taksar and
Heyman do, and nothing is ever subtracted. The factors are therefore accurate however
stiff the links are, and a pivot is exactly zero if a temperature is undefined.

A changed value affects only the masses above it in the elimination tree. Only those are
eliminated again, and they come out to the bit as if all had been.
"""

from .arrays import NetworkValues, Storage, Vector
from .faults import MasslessIsland, TooStiff
from .sparsity import Sparsity

STALE = -1

_ROUNDING = 2.0**-52
_PRECISION = 1e-11  # of a step's change, after refinement
_WORST_ERROR = 0.1  # beyond this, refinement may not converge


class Factors:
    """The matrix as `(1 - lower) pivots (1 - upper)`, in the compiled subset.

    Whoever changes a capacity, a conductance or a stream calls `invalidate`.
    """

    def __init__(
        self, sparsity: Sparsity, values: NetworkValues, storage: Storage
    ) -> None:
        self.sparsity, self.values = sparsity, values
        count, entries = sparsity.count, len(sparsity.rows)
        self.lower, self.upper = storage.floats(entries), storage.floats(entries)
        self.pivots, self.inverse_pivots = storage.floats(count), storage.floats(count)
        # What a mass loses per kelvin to capacities and boundaries: its row's sum.
        self.leaks = storage.floats(count)
        # The size of the conductances whose rounding errors end up at a mass.
        self.scales = storage.floats(count)
        self.dt = storage.floats(1)
        # For each mass, the further solves that it needs, or STALE. After the masses
        # comes the same for the whole network, and room for marks at boundaries.
        self.refinements = storage.ints(sparsity.node_count + 1)
        # Set for each mass that is eliminated, and cleared by whoever depends on that.
        self.revised = storage.ints(count + 1)
        self.places = storage.ints(count)  # scratch: where each row's number is kept
        # None leaves the code for streams out of a kernel that needs none.
        self.carried = values.carried if sparsity.upstream else None

    def invalidate(self, slot: int) -> None:
        """The conductance at `slot` is changing, or something else of the mass there."""
        self.refinements[self.sparsity.near[slot]] = STALE
        self.refinements[self.sparsity.count] = STALE

    def update(self, dt: float) -> int:
        """Bring the factors up to date, and return how often a step must be refined."""
        refinements, count = self.refinements, self.sparsity.count
        if dt != self.dt[0]:
            for node in range(count + 1):
                refinements[node] = STALE
            self.dt[0] = dt
        if refinements[count] < 0:
            self.revised[count] = 1
            refinements[count] = self._eliminate_stale(dt)
        return refinements[count]

    def _eliminate_stale(self, dt: float) -> int:
        refinements, most = self.refinements, 0
        for node in range(self.sparsity.count):
            if refinements[node]:
                if refinements[node] < 0:
                    # The mark moves on first, so that a fault on the way loses none.
                    refinements[self.sparsity.parents[node]] = STALE
                    self.revised[node] = 1
                    refinements[node] = self._eliminate(node, dt)
                most = max(most, refinements[node])
        return most

    def _eliminate(self, node: int, dt: float) -> int:
        """Compute a mass's column of L and row of U, and the refinements it needs."""
        self._assemble(node, dt)
        if self.carried is not None:
            self._assemble_streams(node, self.carried)
        self._absorb_earlier(node)
        lower, upper, starts = self.lower, self.upper, self.sparsity.column_starts
        pivot = self.leaks[node]
        for entry in range(starts[node], starts[node + 1]):
            pivot += upper[entry]
        if pivot == 0.0:
            raise MasslessIsland(node)
        inverse = 1.0 / pivot
        for entry in range(starts[node], starts[node + 1]):
            lower[entry] *= inverse
            upper[entry] *= inverse
        self.pivots[node], self.inverse_pivots[node] = pivot, inverse
        self.scales[node] += pivot
        error = self.scales[node] * inverse * _ROUNDING
        if not error < _WORST_ERROR:
            raise TooStiff(node)
        return _refinements_for(error)

    def _assemble(self, node: int, dt: float) -> None:
        """Enter a mass's own capacity, and its junctions to later nodes."""
        sparsity, conductance = self.sparsity, self.values.conductance
        lower, upper, places = self.lower, self.upper, self.places
        starts, slots = sparsity.column_starts, sparsity.junction_starts
        for entry in range(starts[node], starts[node + 1]):
            places[sparsity.rows[entry]] = entry
            lower[entry] = upper[entry] = 0.0
        leak = self.values.capacity[node] / dt + conductance[node]
        for slot in range(slots[node], slots[node + 1]):
            far = sparsity.far[slot]
            if far < sparsity.count:
                lower[places[far]] += conductance[slot]
                upper[places[far]] += conductance[slot]
            else:
                leak += conductance[slot]
        self.leaks[node] = leak

    def _assemble_streams(self, node: int, carried: Vector[float]) -> None:
        """Enter the streams between a mass and later nodes, each in the row that it enters."""
        sparsity, places, starts = (
            self.sparsity,
            self.places,
            self.sparsity.stream_starts,
        )
        for stream in range(starts[node], starts[node + 1]):
            origin = sparsity.upstream[stream]
            if origin == node:
                self.lower[places[sparsity.downstream[stream]]] += carried[stream]
            elif origin < sparsity.count:
                self.upper[places[origin]] += carried[stream]
            else:
                self.leaks[node] += carried[stream]

    def _absorb_earlier(self, node: int) -> None:
        """Add the ways that lead through masses which are already eliminated."""
        sparsity, lower, upper = self.sparsity, self.lower, self.upper
        rows, places = sparsity.rows, self.places
        leak, scale = self.leaks[node], 0.0
        for at in range(sparsity.row_starts[node], sparsity.row_starts[node + 1]):
            entry = sparsity.row_entries[at]
            earlier = sparsity.columns[entry]
            share, pivot = lower[entry], self.pivots[earlier]
            leak += share * self.leaks[earlier]
            scale += share * self.scales[earlier]
            inward, outward = share * pivot, upper[entry] * pivot
            for other in range(entry + 1, sparsity.column_starts[earlier + 1]):
                target = places[rows[other]]
                upper[target] += inward * upper[other]
                lower[target] += outward * lower[other]
        self.leaks[node], self.scales[node] = leak, scale


def _refinements_for(error: float) -> int:
    """Each further solve multiplies the relative error by that of the first."""
    refinements, left = 0, error
    while left > _PRECISION:
        refinements += 1
        left *= error
    return refinements
