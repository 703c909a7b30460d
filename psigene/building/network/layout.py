"""The objects of a network, numbered: who is which node, and what joins them."""

from itertools import chain
from operator import eq, is_
from typing import Any, NamedTuple

from ...runtime import Piece, describe, find_member, formulas
from . import quantities
from .parts import (
    Boundary,
    Check,
    Flow,
    IdealController,
    Junction,
    Mass,
    Part,
    PassiveFlow,
    Premise,
    Source,
)
from .passive import Flows
from .quantities import BoundQuantity
from .sparsity import Topology, analyse

Groups = tuple[tuple[Part, tuple[Any, ...]], ...]
"""Each part that a binding declares, with the objects that play it."""

# The fields of each part that are read, in the order of `Sparsity.slots`.
_READ = {
    Mass: {"temperature": quantities.TEMPERATURE, "capacity": quantities.CAPACITY},
    Boundary: {"temperature": quantities.TEMPERATURE},
    Junction: {"conductance": quantities.CONDUCTANCE},
    Source: {"power": quantities.POWER},
    IdealController: {
        "heat_below": quantities.HEAT_BELOW,
        "cool_above": quantities.COOL_ABOVE,
        "max_heating": quantities.MAX_HEATING,
        "max_cooling": quantities.MAX_COOLING,
        "forced": quantities.FORCED,
    },
    Flow: {"rate": quantities.RATE},
    PassiveFlow: {"share": quantities.SHARE},
    Check: {},
    Premise: {},
}
# The field that gets a result, other than a temperature.
_WRITTEN = {
    IdealController: ("power", quantities.LOAD),
    PassiveFlow: ("rate", quantities.PASSIVE_RATE),
}


class BoundLinks(NamedTuple):
    """The relations of one binding's objects, and where they led when laid out."""

    objects: tuple[Any, ...]
    targets: dict[str, tuple[Any, ...]]  # by relation
    numbers: dict[str, tuple[Any, ...]]  # by formula, for those that a layout rests on

    def have_moved(self) -> bool:
        return self._differ(self.targets, is_) or self._differ(self.numbers, eq)

    def _differ(self, known: dict[str, tuple[Any, ...]], is_same: Any) -> bool:
        found = (formulas.read(self.objects, formula) for formula in known)
        return not all(map(is_same, chain(*found), chain(*known.values())))


class Layout:
    """Ties the objects to their slots. It holds until a member or a link changes."""

    def __init__(self, groups: Groups) -> None:
        self._groups: dict[type, list[tuple[Any, tuple[Any, ...]]]] = {
            kind: [] for kind in _READ
        }
        for part, objects in _without_overruled_masses(groups):
            self._groups[type(part)].append((part, objects))
        masses = self.objects(Mass)
        self.nodes = masses + self.objects(Boundary)
        self._numbers = _numbered(self.nodes)
        self.links: list[BoundLinks] = []
        self.topology = self._topology(len(masses))
        self._check_ends()
        self.sparsity = analyse(self.topology)
        self._check_passive_flows()
        self.checks = [(objects, part.call) for part, objects in self._groups[Check]]
        self.inputs: list[BoundQuantity] = []
        self.outputs: list[BoundQuantity] = []
        self._bind_quantities()
        self.links += [_premises(*group) for group in self._groups[Premise]]

    def objects(self, kind: type) -> list[Any]:
        """All that play one kind of part, in the order of the topology."""
        return list(chain.from_iterable(objects for _, objects in self._groups[kind]))

    def flows(self) -> list[Any]:
        """The objects of all flows, in the order of the topology."""
        return self.objects(Flow) + self.objects(PassiveFlow)

    def is_rewired(self) -> bool:
        return any(map(BoundLinks.have_moved, self.links))

    def _bind_quantities(self) -> None:
        first = 0
        for kind, fields in _READ.items():
            for part, objects in self._groups[kind]:
                for field, quantity in fields.items():
                    is_computed = kind is Mass and field == "temperature"
                    if formula := getattr(part, field):
                        self.inputs.append(
                            BoundQuantity(
                                quantity, objects, formula, first, is_computed
                            )
                        )
                if kind in _WRITTEN:
                    field, quantity = _WRITTEN[kind]
                    if formula := getattr(part, field):
                        self.outputs.append(
                            BoundQuantity(quantity, objects, formula, first, True)
                        )
                first += len(objects)
        self.outputs[:0] = [each for each in self.inputs if each.is_computed]

    def _ends(self, kind: type, *fields: str) -> list[tuple[int, ...]]:
        """For each field, the nodes that the objects' relations lead to."""
        ends: list[list[Any]] = [[] for _ in fields]
        for part, objects in self._groups[kind]:
            links = BoundLinks(objects, {}, {})
            for nodes, field in zip(ends, fields, strict=True):
                relation, targets = getattr(part, field), objects
                if relation != "self":
                    targets = tuple(formulas.read(objects, relation))
                    links.targets[relation] = targets
                found = list(map(self._numbers.get, map(id, targets)))
                if None in found:
                    at = found.index(None)
                    raise ValueError(_not_a_node(objects[at], relation, targets[at]))
                nodes += found
            if links.targets:
                self.links.append(links)
        return list(map(tuple, ends))

    def _topology(self, mass_count: int) -> Topology:
        a, b = self._ends(Junction, "a", "b")
        (heated,) = self._ends(Source, "mass")
        sensors, heats, cools = self._ends(IdealController, "sensor", "heats", "cools")
        return Topology(
            mass_count,
            len(self.nodes),
            a,
            b,
            heated,
            sensors,
            heats,
            cools,
            self._flows(),
        )

    def _flows(self) -> Flows:
        a, b = self._ends(Flow, "a", "b")
        passive_a, passive_b = self._ends(PassiveFlow, "a", "b")
        groups = self._groups[PassiveFlow]
        shares = (part.share for part, objects in groups for _ in objects)
        shared = frozenset(at for at, share in enumerate(shares, len(a)) if share)
        return Flows(a + passive_a, b + passive_b, len(a), shared)

    def _check_passive_flows(self) -> None:
        flows, derived = self.topology.flows, set(self.sparsity.derived)
        for at in range(flows.given, len(flows.a)):
            if at not in derived:
                a, b = (describe(self.nodes[ends[at]]) for ends in (flows.a, flows.b))
                raise ValueError(
                    f"{describe(self.flows()[at])}: no balance tells how much flows from "
                    f"{a} to {b}, since passive flows form a loop there, or join two "
                    "boundaries; give one of them a rate, or a share"
                )

    def _check_ends(self) -> None:
        topology = self.topology
        if any(is_loop := list(map(eq, topology.a, topology.b))):
            at = is_loop.index(True)
            junction, node = self.objects(Junction)[at], self.nodes[topology.a[at]]
            raise ValueError(f"{describe(junction)} joins {describe(node)} to itself")
        for nodes in (topology.sensors, topology.heats, topology.cools):
            for at, node in enumerate(nodes):
                if node >= topology.mass_count:
                    raise ValueError(
                        f"{describe(self.objects(IdealController)[at])} cannot control "
                        f"{describe(self.nodes[node])}, whose temperature is given"
                    )


def _premises(part: Premise, objects: tuple[Any, ...]) -> BoundLinks:
    links, numbers = (
        {each: tuple(formulas.read(objects, each)) for each in texts} for texts in part
    )
    return BoundLinks(objects, links, numbers)


def _without_overruled_masses(groups: Groups) -> list[tuple[Part, tuple[Any, ...]]]:
    """An outside that derives from a room inherits its mass, but is a boundary."""
    given = {
        id(obj) for part, objects in groups if type(part) is Boundary for obj in objects
    }
    kept = []
    for part, objects in groups:
        if type(part) is Mass and not given.isdisjoint(map(id, objects)):
            objects = tuple(obj for obj in objects if id(obj) not in given)
        if objects:
            kept.append((part, objects))
    return kept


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
    if isinstance(target, Piece):
        target = target.owner
    if hasattr(target, "__dict__") and not find_member(target):
        return f"{link} leads to {describe(target)} that was never added to the simulation, or has left it"
    return (
        f"{link} leads to {describe(target)}, which has no temperature in this "
        "simulation; bind ThermalMass or ThermalBoundary to its class"
    )
