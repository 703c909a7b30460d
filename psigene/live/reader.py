"""Reading all points at once."""

import math
from array import array
from collections import defaultdict
from collections.abc import Mapping

from ..runtime import formulas
from .points import Point, Value


class Reader:
    """Reads the same member of many objects in one loop."""

    def __init__(self, points: Mapping[str, Point]) -> None:
        self.points = points
        self._writable = [point for point in points.values() if point.writable]
        alike = defaultdict(list)
        for point in points.values():
            if point.readable:
                alike[point.member, point.type].append(point)
        self._groups = [
            (group, [each.name for each in group], [each.source for each in group])
            for group in alike.values()
        ]
        self._numeric = [each for each in self._groups if each[0][0].type != "str"]
        self.numeric = [point for group, _, _ in self._numeric for point in group]
        """The points that are not text, in the order of `numbers`."""

    def values(self) -> dict[str, Value]:
        values: dict[str, Value] = {}
        for group, names, objects in self._groups:
            try:
                found = formulas.read(objects, group[0].member)
                found = list(map(group[0].plain, found))
            except Exception:  # noqa: BLE001 - one by one, each reports its failure
                found = [point.read() for point in group]
            values.update(zip(names, found, strict=True))
        return values

    def numbers(self) -> "array[float]":
        """NaN stands for what cannot be read."""
        numbers = array("d")
        for group, _, objects in self._numeric:
            try:
                numbers.fromlist(formulas.reader(group[0].member)(objects))
            except Exception:  # noqa: BLE001 - one by one, each reports its failure
                found = map(Point.read, group)
                numbers.extend(math.nan if x is None else float(x) for x in found)
        return numbers

    def priorities(self) -> dict[str, int]:
        """For each overridden point, the priority of the write that holds it."""
        return {p.name: at for p in self._writable if (at := p.priority) is not None}
