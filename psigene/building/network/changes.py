"""One quick look at all that seldom changes: links, capacities and conductances.

Each object is visited once. In a large network, fetching it costs more than comparing.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...runtime import formulas
from .layout import Layout

_Test = tuple[
    str, Sequence[Any]
]  # code that an old value completes, and the old values


class Sentry:
    def __init__(self, layout: Layout) -> None:
        """Remember what the layout has last read."""
        groups: dict[int, tuple[Any, ...]] = {}
        tests: dict[int, list[_Test]] = defaultdict(list)
        for links in layout.links:
            groups[id(links.objects)] = links.objects
            for relation, targets in zip(links.relations, links.targets, strict=True):
                tests[id(links.objects)].append(
                    (f"{formulas.spell(relation)} is not", targets)
                )
        for stretch in layout.capacity.stretches + layout.conductance.stretches:
            groups[id(stretch.objects)] = stretch.objects
            tests[id(stretch.objects)].append(
                (f"{formulas.spell(stretch.formula)} !=", stretch.seen or ())
            )
        self._rows = [
            list(zip(objects, *(olds for _, olds in tests[key]), strict=True))
            for key, objects in groups.items()
        ]
        loops = (_loop(at, each) for at, each in enumerate(tests.values()))
        self._look = formulas.loop(
            f"def look(rows):\n{''.join(loops)}    return False\n"
        )

    def sees_change(self) -> bool:
        try:
            return bool(self._look(self._rows))
        except Exception:  # noqa: BLE001 - reading it all anew names the object
            return True


def _loop(at: int, tests: list[_Test]) -> str:
    olds = [f"old_{number}" for number in range(len(tests))]
    differs = " or ".join(
        f"{test} {old}" for (test, _), old in zip(tests, olds, strict=True)
    )
    return (
        f"    for obj, {', '.join(olds)} in rows[{at}]:\n"
        f"        if {differs}:\n"
        "            return True\n"
    )
