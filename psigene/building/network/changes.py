"""One quick look at all that seldom changes: links, capacities and conductances.

Each object is visited once. In a large network, fetching it costs more than comparing.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from ...runtime import define, formulas
from .layout import BoundLinks
from .transfers import Transfer


class ChangeDetector:
    """Watches some objects, and reads their values again if need be."""

    def __init__(self, links: BoundLinks, transfers: Sequence[Transfer]) -> None:
        self._links, self._transfers = links, transfers
        tests = [f"{formulas.spell(relation)} is not" for relation in links.targets]
        tests += [f"{formulas.spell(number)} !=" for number in links.numbers]
        tests += [f"{formulas.spell(each.bound.formula)} !=" for each in transfers]
        self._differs = _comparison(tuple(tests))
        self._rows: list[tuple[Any, ...]] = []  # each object, and what it held

    def refresh(self) -> bool:
        """Read what has changed. False if a link has moved, which needs a new layout."""
        try:
            if self._rows and not self._differs(self._rows):
                return True
        except Exception:  # noqa: BLE001, S110 - reading it all anew names the object
            pass
        self._rows = []
        if self._links.have_moved():
            return False
        for transfer in self._transfers:
            transfer.read()
        seen = (each.seen for each in self._transfers)
        objects, targets, numbers = self._links
        columns = objects, *targets.values(), *numbers.values(), *seen
        self._rows = list(zip(*columns, strict=True))
        return True


def detectors_for(
    links: Sequence[BoundLinks], transfers: Sequence[Transfer]
) -> list[ChangeDetector]:
    """Bindings of the same objects, such as a wall's mass and faces, share one."""
    watched: dict[tuple[int, ...], tuple[BoundLinks, list[Transfer]]] = {}

    def watch(objects: tuple[Any, ...]) -> tuple[BoundLinks, list[Transfer]]:
        return watched.setdefault(
            tuple(map(id, objects)), (BoundLinks(objects, {}, {}), [])
        )

    for each in links:
        joint, _ = watch(each.objects)
        joint.targets.update(each.targets)
        joint.numbers.update(each.numbers)
    for transfer in transfers:
        if transfer.bound.quantity.is_factored:
            watch(transfer.bound.objects)[1].append(transfer)
    return [ChangeDetector(*each) for each in watched.values()]


@cache
def _comparison(tests: tuple[str, ...]) -> Callable[..., bool]:
    """A loop over rows. Each test is code that the row's old value completes."""
    olds = [f"old_{at}" for at in range(len(tests))]
    differs = " or ".join(map(" ".join, zip(tests, olds, strict=True)))
    source = (
        "def differs(rows):\n"
        f"    for obj, {', '.join(olds)} in rows:\n"
        f"        if {differs}:\n"
        "            return True\n"
        "    return False\n"
    )
    return define(source, {})
