"""The order in which Gaussian elimination takes the nodes of a network.

Eliminating a node joins all its remaining neighbours to each other, and each such link
is an entry of the factors. Taking the nodes with the fewest neighbours first, which is
the minimum degree ordering, keeps the entries few.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

from .dissection import stages

# So many rounds take the walls and the plant of a room, which adds few entries.
_STRICT_ROUNDS = 20
_DELAY = 1.5  # The end of a chain then comes after its middle, and before a fork.
_CLUSTER = 512  # nodes whose numbers fit in a processor's first cache together


def eliminate(
    count: int, links: Iterable[tuple[int, int]], restless: Container[int] = ()
) -> tuple[list[int], list[list[int]]]:
    """The nodes in order, and for each node the neighbours that it has at its turn.

    `restless` nodes wait for the chains beside them, so that their changes leave those alone.
    """
    neighbours: list[set[int]] = [set() for _ in range(count)]
    for a, b in links:
        neighbours[a].add(b)
        neighbours[b].add(a)
    later: list[list[int]] = [[]] * count
    order: list[int] = []

    def take_round(remaining: list[int], is_strict: bool) -> list[int]:
        degrees = {n: len(neighbours[n]) + _DELAY * (n in restless) for n in remaining}
        for node in _independent_nodes(degrees, neighbours, is_strict):
            later[node] = _remove(node, neighbours)
            order.append(node)
            del degrees[node]
        return list(degrees)

    remaining = list(range(count))
    for _ in range(_STRICT_ROUNDS):
        remaining = remaining and take_round(remaining, is_strict=True)
    for stage in stages(remaining, neighbours):
        while stage:
            stage = take_round(stage, is_strict=False)
    return order, later


def _independent_nodes(
    degrees: dict[int, float], neighbours: list[set[int]], is_strict: bool
) -> list[int]:
    """Nodes of the lowest degree, of which no two are neighbours."""
    limit = max(1, min(degrees.values()))
    if not is_strict:
        # A long chain is then halved in each round, and not only shortened at its ends.
        limit += 1
    chosen: list[int] = []
    blocked: set[int] = set()
    candidates = [node for node, degree in degrees.items() if degree <= limit]
    for node in sorted(candidates, key=degrees.__getitem__):
        if node not in blocked:
            chosen.append(node)
            blocked |= neighbours[node]
    return chosen


def _remove(node: int, neighbours: list[set[int]]) -> list[int]:
    """Take a node out of the graph, and return the neighbours that this has joined."""
    around = neighbours[node]
    for other in around:
        joined = neighbours[other]
        joined |= around
        joined.discard(other)
        joined.discard(node)
    found = list(around)
    around.clear()
    return found


def interleaved(order: list[int], later: list[list[int]]) -> list[int]:
    """An order with the same entries, in which a node seldom waits for the one before.

    It finishes a few rooms or buildings before it starts on the next, to keep them in the cache.
    """
    level, place = levels(order, later), _postorder(order, later)
    return sorted(
        range(len(order)), key=lambda node: (place[node] // _CLUSTER, level[node])
    )


def _postorder(order: list[int], later: list[list[int]]) -> list[int]:
    """Places such that each node directly follows all that lie below it in the elimination tree."""
    count = len(order)
    turn = dict(zip(order, range(count), strict=True))
    parents = [min(each, key=turn.__getitem__, default=count) for each in later]
    sizes = [1] * (count + 1)
    for node in order:
        sizes[parents[node]] += sizes[node]
    places, last_free = [0] * count, [0] * count + [count - 1]
    for node in reversed(order):
        places[node] = last_free[parents[node]]
        last_free[parents[node]] -= sizes[node]
        last_free[node] = places[node] - 1
    return places


def by_building(order: list[int], later: list[list[int]]) -> list[list[int]]:
    """The nodes of each part that is joined to no other, in such an order. Small ones first."""
    level, root = levels(order, later), _roots(order, later)
    buildings = defaultdict(list)
    for node in sorted(range(len(order)), key=level.__getitem__):
        buildings[root[node]].append(node)
    return sorted(buildings.values(), key=lambda nodes: (len(nodes), min(nodes)))


def _roots(order: list[int], later: list[list[int]]) -> list[int]:
    """For each node, the one of its building that is eliminated last."""
    root = list(range(len(order)))
    for node in reversed(order):
        if later[node]:
            root[node] = root[later[node][0]]
    return root


def levels(order: Iterable[int], later: Sequence[Sequence[int]]) -> list[int]:
    """For each node, the length of the longest chain of nodes that it must wait for."""
    level = [0] * len(later)
    for node in order:
        above = level[node] + 1
        for other in later[node]:
            level[other] = max(level[other], above)
    return level
