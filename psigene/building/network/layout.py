"""The objects of a network, numbered: who is which node, and what joins them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...runtime import describe, find_member
from . import columns
from .columns import Column, Indices, Links, Quantity
from .parts import Boundary, IdealController, Junction, Mass, Part, Source

Groups = Mapping[tuple[type, Part], list[Any]]
"""The objects of each part. The type is in the key because parts compare as tuples."""


class Layout:
    """Masses are the first nodes, and boundaries the rest."""

    def __init__(self, groups: Groups) -> None:
        self._groups = _without_overruled_masses(groups)
        self.nodes = [obj for kind in (Mass, Boundary) for obj in self._objects(kind)]
        self.mass_count = count = len(self._objects(Mass))
        self._numbers = _numbered(self.nodes)
        self.links: list[Links] = []

        # All that drives a step, the temperatures and then the powers; and room to work.
        size = len(self.nodes) + len(self._objects(Source))
        self.work = np.zeros(
            size + len(self._objects(Junction)) + len(self.nodes) + count
        )
        self.state = self.work[:size]
        self.temperature, powers = np.split(self.state, [len(self.nodes)])
        given, computed = self.temperature[count:], self.temperature[:count]
        self.masses = self._column(Mass, "temperature", columns.TEMPERATURE, computed)
        self.boundaries = self._column(
            Boundary, "temperature", columns.TEMPERATURE, given
        )
        self.capacity = self._column(Mass, "capacity", columns.CAPACITY)

        self.a, self.b = self._ends(Junction, "a", "b")
        self.conductance = self._column(Junction, "conductance", columns.CONDUCTANCE)

        self._sort_junctions()

        (self.heated,) = self._ends(Source, "mass")
        self.power = self._column(Source, "power", columns.POWER, powers)

        ideal = IdealController
        self.sensor, self.heats, self.cools = self._ends(
            ideal, "sensor", "heats", "cools"
        )
        self.heat_below = self._column(ideal, "heat_below", columns.SETPOINT)
        self.cool_above = self._column(ideal, "cool_above", columns.SETPOINT)
        self.max_heating = self._column(ideal, "max_heating", columns.LIMIT)
        self.max_cooling = self._column(ideal, "max_cooling", columns.LIMIT)
        self.load = self._column(ideal, "power", columns.POWER)

        settings = [
            self.heat_below,
            self.cool_above,
            self.max_heating,
            self.max_cooling,
        ]
        every = [self.masses, self.boundaries, self.power, *settings]
        self.inputs = [column for column in every if column.stretches]
        self._check_ends()

    def _of_kind(self, kind: type) -> list[tuple[Any, tuple[Any, ...]]]:
        return [(part, objects) for part, objects in self._groups if type(part) is kind]

    def _objects(self, kind: type) -> list[Any]:
        return [obj for _, objects in self._of_kind(kind) for obj in objects]

    def _column(
        self, kind: type, field: str, quantity: Quantity, values: Any = None
    ) -> Column:
        sources = [
            (objects, getattr(part, field)) for part, objects in self._of_kind(kind)
        ]
        return Column(quantity, sources, values)

    def _ends(self, kind: type, *fields: str) -> list[Indices]:
        """For each field, the nodes that the objects' relations lead to."""
        ends: list[list[int]] = [[] for _ in fields]
        for part, objects in self._of_kind(kind):
            links = Links(objects, [getattr(part, field) for field in fields])
            if set(links.relations) != {"self"}:
                self.links.append(links)
            for nodes, relation, targets in zip(
                ends, links.relations, links.targets, strict=True
            ):
                found = [self._numbers.get(id(target), -1) for target in targets]
                if -1 in found:
                    at = found.index(-1)
                    raise ValueError(_not_a_node(objects[at], relation, targets[at]))
                nodes += found
        return [np.array(nodes, dtype=np.int64) for nodes in ends]

    def _sort_junctions(self) -> None:
        """Those between two masses, then those from a mass to a boundary."""
        near, far = np.minimum(self.a, self.b), np.maximum(self.a, self.b)
        is_inner = far < self.mass_count
        outer = np.flatnonzero(~is_inner & (near < self.mass_count))
        self.acting = np.concatenate([np.flatnonzero(is_inner), outer])
        self.inner_count = int(is_inner.sum())
        self.near, self.far = near[self.acting], far[self.acting]

    def _check_ends(self) -> None:
        for at in np.flatnonzero(self.a == self.b)[:1]:
            junction, node = self.conductance.objects[at], self.nodes[self.a[at]]
            raise ValueError(f"{describe(junction)} joins {describe(node)} to itself")
        for nodes in (self.sensor, self.heats, self.cools):
            for at in np.flatnonzero(nodes >= self.mass_count)[:1]:
                raise ValueError(
                    f"{describe(self.load.objects[at])} cannot control "
                    f"{describe(self.nodes[nodes[at]])}, whose temperature is given"
                )


def _without_overruled_masses(groups: Groups) -> list[tuple[Part, tuple[Any, ...]]]:
    """An outside that derives from a room inherits its mass, but is a boundary."""
    given = {
        id(o)
        for (kind, _), objects in groups.items()
        if kind is Boundary
        for o in objects
    }
    kept = [
        (part, tuple(o for o in objects if kind is not Mass or id(o) not in given))
        for (kind, part), objects in groups.items()
    ]
    return [(part, objects) for part, objects in kept if objects]


def _numbered(nodes: list[Any]) -> dict[int, int]:
    numbers = {id(obj): at for at, obj in enumerate(nodes)}
    if len(numbers) < len(nodes):
        twice = next(obj for at, obj in enumerate(nodes) if numbers[id(obj)] != at)
        raise ValueError(
            f"{describe(twice)} has two temperatures; an object is one node"
        )
    return numbers


def _not_a_node(obj: object, relation: str, target: object) -> str:
    link = describe(obj) if relation == "self" else f"{describe(obj)}.{relation}"
    if target is None:
        return f"{link} is None, but must lead to a thermal mass or boundary"
    if hasattr(target, "__dict__") and not find_member(target):
        return f"{link} leads to {describe(target)} that was never added to the simulation, or has left it"
    return (
        f"{link} leads to {describe(target)}, which has no temperature in this "
        "simulation; bind ThermalMass or ThermalBoundary to its class"
    )
