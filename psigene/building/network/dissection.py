"""Cutting a long building in halves, again and again: George's nested dissection.

Taken from its ends, a row of rooms would give an elimination tree as high as the row is long.
Every change, and every ideal controller, would then work its way through all the rooms.
"""

from collections.abc import Iterator, Sequence

_LONG = 12  # links from end to end; a shorter part is left whole
_HUB = 64  # neighbours, as a tank has that feeds a whole building


def stages(nodes: list[int], neighbours: Sequence[set[int]]) -> list[list[int]]:
    """The nodes in groups, to be eliminated in turn: the uncut parts, and then the cuts."""
    cuts = [[node for node in nodes if len(neighbours[node]) > _HUB]]
    inside, whole = set(nodes).difference(cuts[0]), []
    while inside:
        cuts.append([])
        for fronts in list(_parts(inside, neighbours)):
            if len(fronts) > _LONG:
                third = len(fronts) // 3
                middle = sorted(
                    range(third, 2 * third + 1),
                    key=lambda at: abs(2 * at - len(fronts)),
                )
                cuts[-1] += (taken := min((fronts[at] for at in middle), key=len))
            else:
                whole += (taken := [node for front in fronts for node in front])
            inside.difference_update(taken)
    return [sorted(whole), *reversed(cuts)]


def _parts(
    inside: set[int], neighbours: Sequence[set[int]]
) -> Iterator[list[list[int]]]:
    """Each part that is joined to no other, as the fronts that spread from one of its ends."""
    unseen = set(inside)
    for node in sorted(inside):
        if node in unseen:
            fronts = _fronts(node, unseen, neighbours)
            if 2 * len(fronts) > _LONG:
                part = {each for front in fronts for each in front}
                fronts = _fronts(fronts[-1][0], part, neighbours)
            yield fronts


def _fronts(
    start: int, unseen: set[int], neighbours: Sequence[set[int]]
) -> list[list[int]]:
    """The nodes by their distance from `start`. They are taken out of `unseen`."""
    fronts, front = [], {start}
    while front:
        unseen -= front
        fronts.append(sorted(front))
        front = {
            other for node in front for other in neighbours[node] if other in unseen
        }
    return fronts
