"""Reading all points at once."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping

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
                alike[point.member, point.type, *(point.choices or ())].append(point)
        self._groups = [
            (group, [each.name for each in group], [each.source for each in group])
            for group in alike.values()
        ]
        self._numeric = [each for each in self._groups if _is_numeric(each[0][0])]
        self.numeric = [point for group, _, _ in self._numeric for point in group]
        """The points that are not free text, in the order of `numbers`."""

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
        """A choice is given by its index, and NaN stands for what cannot be read."""
        numbers = array("d")
        for group, _, objects in self._numeric:
            point = group[0]
            try:
                found = formulas.reader(point.member)(objects)
                if point.choices:
                    found = _numbers(point, map(point.plain, found))
                numbers.fromlist(found)
            except Exception:  # noqa: BLE001 - one by one, each reports its failure
                numbers.fromlist(_numbers(point, map(Point.read, group)))
        return numbers

    def priorities(self) -> dict[str, int]:
        """For each overridden point, the priority of the write that holds it."""
        return {p.name: at for p in self._writable if (at := p.priority) is not None}


def _is_numeric(point: Point) -> bool:
    return point.type != "str" or bool(point.choices)


def _numbers(point: Point, values: Iterable[Value]) -> list[float]:
    if point.choices:
        indices: dict[Value, int] = {each: at for at, each in enumerate(point.choices)}
        values = map(indices.get, values)
    return [math.nan if each is None else float(each) for each in values]
