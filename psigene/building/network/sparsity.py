"""All that follows from a network's links alone: its symbolic analysis.

It holds no value and no object, so forks and the variants of a sweep share it.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

from .designs import LARGEST_DESIGN, Design, designs_of
from .ordering import by_building, eliminate, interleaved
from .passive import Flows, derivations

Indices = Sequence[int]


class Topology(NamedTuple):
    """Who is linked to whom, by number. Masses come first, and then boundaries."""

    mass_count: int
    node_count: int
    a: tuple[int, ...]  # for each junction
    b: tuple[int, ...]
    heated: tuple[int, ...]  # for each source
    sensors: tuple[int, ...]  # for each ideal controller
    heats: tuple[int, ...]
    cools: tuple[int, ...]
    flows: Flows = Flows()


class Sparsity:
    """Arrays of indices, with the masses numbered anew in the order of elimination.

    A list of lists is kept flat, with a second array that tells where each one starts.
    """

    slots: Indices
    """Where each node, junction, source, controller and flow, in turn, has its values."""
    junction_slots: Indices
    source_slots: Indices

    # Slot `k`, for each mass `k`, holds one junction from it to a boundary and one source
    # that heats it, or else zeros. Most flows are thus summed in one pass over the masses.
    near: Indices
    """For each junction's slot, the end with the lower number."""
    far: Indices
    junction_starts: Indices
    """For each mass, the first of the further slots of which it is the near end."""
    heated: Indices
    """For each source's slot, its node."""

    flow_a: Indices
    flow_b: Indices
    flow_nodes: Indices
    """The nodes at which some flow starts or ends."""
    derived: Indices
    """The passive flows, in the order in which their rates are found."""
    derived_at: Indices
    """For each of them, the mass whose balance gives its rate."""

    # A stream is a flow in one direction, into a mass.
    upstream: Indices
    downstream: Indices
    stream_flows: Indices
    stream_starts: Indices
    """For each mass, the first of the streams of which it is the end with the lower number."""

    # An entry of the factors joins its column's mass to a later one, its row.
    rows: Indices
    columns: Indices
    column_starts: Indices
    row_entries: Indices
    """The entries, sorted by row."""
    row_starts: Indices
    parents: Indices
    """Each column's first row, or else the count of masses: the elimination tree."""

    # A path leads up that tree, from a mass at which a controller senses or acts.
    path_nodes: Indices
    path_starts: Indices
    control_paths: Indices
    """For each controller in turn, the paths of its sensor, heating and cooling."""

    designs: tuple[tuple[Design, int], ...] = ()
    """If the network is only small buildings of few designs: each, and how many in a row."""

    def __init__(self, topology: Topology) -> None:
        self.count = count = topology.mass_count
        self.node_count = topology.node_count
        flows = topology.flows
        links = zip(topology.a + flows.a, topology.b + flows.b, strict=True)
        between_masses = ((a, b) for a, b in links if a != b and max(a, b) < count)
        order, later = eliminate(count, between_masses, _outer_faces(topology))
        buildings = by_building(order, later)
        if buildings and len(buildings[-1]) <= LARGEST_DESIGN and not topology.sensors:
            self._arrange(topology, list(chain.from_iterable(buildings)), later)
            self.designs = designs_of(self, map(len, buildings))
        if not self.designs:
            self._arrange(topology, interleaved(order, later), later)

    def _arrange(
        self, topology: Topology, order: list[int], later: list[list[int]]
    ) -> None:
        number = list(range(topology.node_count))
        for at, node in enumerate(order):
            number[node] = at

        def renumbered(nodes: Iterable[int]) -> list[int]:
            return [number[node] for node in nodes]

        self._place_entries([sorted(renumbered(later[node])) for node in order])
        controls = zip(topology.sensors, topology.heats, topology.cools, strict=True)
        self._place_paths(renumbered(chain.from_iterable(controls)))
        self._place_junctions(renumbered(topology.a), renumbered(topology.b))
        self._place_sources(renumbered(topology.heated))
        self._place_flows(topology.flows, number)
        self._place_streams(topology.flows.given)
        controllers, flows = range(len(topology.sensors)), range(len(self.flow_a))
        self.slots = [
            *number,
            *self.junction_slots,
            *self.source_slots,
            *controllers,
            *flows,
        ]

    def _place_entries(self, columns: list[list[int]]) -> None:
        self.rows = list(chain.from_iterable(columns))
        self.columns = [at for at, rows in enumerate(columns) for _ in rows]
        self.column_starts = [0, *accumulate(map(len, columns))]
        self.row_entries = sorted(range(len(self.rows)), key=self.rows.__getitem__)
        self.row_starts = _starts(self.rows, self.count)
        self.parents = [rows[0] if rows else self.count for rows in columns]

    def _place_junctions(self, a: list[int], b: list[int]) -> None:
        count, slots = self.count, [0] * len(a)
        self.near = near = list(range(count))
        self.far = far = list(range(count))
        lows, highs = list(map(min, a, b)), list(map(max, a, b))
        for at in sorted(range(len(a)), key=lows.__getitem__):
            low, high = lows[at], highs[at]
            if low < count <= high and far[low] == low:
                slots[at], far[low] = low, high
            else:
                slots[at] = len(near)
                near.append(low)
                far.append(high)
        starts = _starts(near[count:], self.node_count, first=count)
        self.junction_starts = starts[: count + 1]
        self.junction_slots = slots

    def _place_sources(self, nodes: list[int]) -> None:
        self.heated = heated = list(range(self.count))
        slots, free = [0] * len(nodes), set(heated)
        for at in sorted(range(len(nodes)), key=nodes.__getitem__):
            if (node := nodes[at]) in free:
                free.remove(node)
                slots[at] = node
            else:
                slots[at] = len(heated)
                heated.append(node)
        self.source_slots = slots

    def _place_flows(self, flows: Flows, number: list[int]) -> None:
        self.flow_a = a = [number[node] for node in flows.a]
        self.flow_b = b = [number[node] for node in flows.b]
        self.flow_nodes = sorted({*a, *b})
        order = list(derivations(flows, self.count))
        self.derived = [flow for flow, _ in order]
        self.derived_at = [number[node] for _, node in order]

    def _place_streams(self, given: int) -> None:
        forward = list(
            zip(self.flow_a, self.flow_b, range(len(self.flow_a)), strict=True)
        )
        backward = [(b, a, flow) for a, b, flow in forward[given:]]
        streams = sorted(
            (min(a, b), a, b, flow)
            for a, b, flow in forward + backward
            if a != b and b < self.count
        )
        lows, self.upstream, self.downstream, self.stream_flows = (
            [stream[field] for stream in streams] for field in range(4)
        )
        self.stream_starts = _starts(lows, self.count)

    def _place_paths(self, origins: list[int]) -> None:
        paths = {origin: at for at, origin in enumerate(dict.fromkeys(origins))}
        self.control_paths = [paths[origin] for origin in origins]
        self.path_nodes = nodes = list[int]()
        self.path_starts = starts = [0]
        for node in paths:
            while node < self.count:
                nodes.append(node)
                node = self.parents[node]
            starts.append(len(nodes))


def _outer_faces(topology: Topology) -> set[int]:
    """A mass that meets two boundaries, as air and sky, has conductances that change often."""
    pairs = set(zip(topology.a, topology.b, strict=True))
    exposed = Counter(a for a, b in pairs if a < topology.mass_count <= b)
    return {node for node, boundaries in exposed.items() if boundaries > 1}


def _starts(labels: Indices, count: int, first: int = 0) -> list[int]:
    """Where each label below `count` would start if they were sorted, and their end."""
    sizes = [0] * count
    for label in labels:
        sizes[label] += 1
    return list(accumulate(sizes, initial=first))


@lru_cache(maxsize=8)
def analyse(topology: Topology) -> Sparsity:
    """The analysis with its indices in lists, which Python reads fastest."""
    return Sparsity(topology)


@lru_cache(maxsize=8)
def packed(sparsity: Sparsity) -> Sparsity:
    """The same analysis with its indices in memoryviews, which a kernel can read."""
    result = copy(sparsity)
    for name, indices in vars(sparsity).items():
        if isinstance(indices, list):
            setattr(result, name, memoryview(array("i", indices)))
    return result
