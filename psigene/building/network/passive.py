"""The order in which the rates of passive flows follow from the balance at each mass.

Where all flows but one are known, that one carries what the mass lacks or has to spare.
That makes one more known at its other end, and so on from the leaves to the root.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple


class Flows(NamedTuple):
    """The ends of all flows, by number. Those with a given rate come first."""

    a: tuple[int, ...] = ()
    b: tuple[int, ...] = ()
    given: int = 0
    shared: frozenset[int] = frozenset()  # the passive flows that have a share


def derivations(flows: Flows, mass_count: int) -> Iterator[tuple[int, int]]:
    """Each passive flow in turn, with the mass whose balance gives its rate.

    Those that no balance determines are left out.
    """
    unknown: dict[int, set[int]] = defaultdict(set)
    for flow in range(flows.given, len(flows.a)):
        if flows.a[flow] != flows.b[flow]:
            unknown[flows.a[flow]].add(flow)
            unknown[flows.b[flow]].add(flow)
    pending = list(unknown)
    for node in pending:
        if node < mass_count and len(unknown[node]) <= 2:
            for flow in _determined(flows, node, unknown[node]):
                yield flow, node
                for end in flows.a[flow], flows.b[flow]:
                    unknown[end].remove(flow)
                    pending.append(end)


def _determined(flows: Flows, node: int, unknown: set[int]) -> list[int]:
    """One flow alone, or an inlet with a share and then the inlet that brings the rest."""
    shared, plain = list(unknown & flows.shared), list(unknown - flows.shared)
    if len(shared) > 1 or len(plain) > 1:
        return []
    if shared and any(flows.b[flow] != node for flow in unknown):
        return []
    return shared + plain
