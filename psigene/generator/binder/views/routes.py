"""Finding the ways that lead from one class to another through their relations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, Protocol, Self

from ....support.diagnostics import Mistake, Place, suggest
from ...pedit import Text
from ..model import Model, UserClass

MAX_PATHS = 20_000
"""Paths count as one if they end in the same step and have used the same relations."""


class Node(Protocol):
    """A class of the model, seen as a node of the graph that is searched."""

    name: str
    subject: UserClass

    @property
    def place(self) -> Place | None: ...
    @property
    def subclasses(self) -> Sequence[Self]: ...
    @property
    def relations(self) -> Sequence["Edge"]: ...
    def is_a(self, other: Self) -> bool: ...


class Edge(Protocol):
    """A relation, seen as an edge to the classes that its annotation names."""

    name: str

    @property
    def classes(self) -> Sequence[Node]: ...


class Step(NamedTuple):
    """One relation that a route follows, with the class at which it starts."""

    cls: Node
    relation: Edge
    # Each relation that a path must use has a bit. These are the bits of this one.
    mark: int


class _Stop(NamedTuple):
    cls: Node
    marks: int


class Route:
    """The relations on all paths from one class to another.

    Templates use `steps`, `goal`, `avoided`, `cyclic` and `chain`.
    """

    def __init__(
        self,
        model: Model,
        start: Node,
        end: Node,
        avoiding: list[Text],
        using: list[Text],
        avoided: Sequence[Node],
    ) -> None:
        self._start, self._end = start, end
        self._avoiding, self._using, self.avoided = avoiding, using, avoided
        self.goal = 2 ** len(using) - 1
        self._leaving: dict[Node, list[Step]] = {}
        for name in (*avoiding, *using):
            _check_relation(model, name)
        for name in avoiding:
            _refuse_inherited(model, name)
        arrivals = self._explore()
        useful = self._leading_to_end(arrivals)
        if not useful:
            raise self._no_path(arrivals)
        moves = [move for stop in arrivals if stop in useful for move in arrivals[stop]]
        self.steps = _without_inherited(list(dict.fromkeys(s for _, s in moves)))
        self.cyclic = _has_cycle(
            {stop: [origin for origin, _ in arrivals[stop]] for stop in useful}
        )

    @property
    def chain(self) -> list[list[Step]]:
        """The steps class by class, if they form one line that needs no class tested."""
        if self.cyclic or self.goal or self.avoided:
            return []
        chain: list[list[Step]] = []
        cls = self._start
        while steps := [each for each in self.steps if each.cls == cls]:
            reached = {c for each in steps for c in each.relation.classes}
            if len(reached) > 1 or (chain and _may_be(cls, self._end)):
                return []
            chain.append(steps)
            (cls,) = reached
        is_whole = sum(map(len, chain)) == len(self.steps)
        return chain if is_whole and cls.is_a(self._end) else []

    def _explore(self) -> dict[_Stop, list[tuple[_Stop, Step]]]:
        """Every stop that a path reaches, with the ways in which it does."""
        arrivals: dict[_Stop, list[tuple[_Stop, Step]]] = defaultdict(list)
        stops, paths = [_Stop(self._start, 0)], 0
        for stop in stops:
            for step in self._steps_from(stop.cls):
                for cls in filter(self._is_allowed, step.relation.classes):
                    reached = _Stop(cls, stop.marks | step.mark)
                    if reached not in arrivals and reached != stops[0]:
                        stops.append(reached)
                    arrivals[reached].append((stop, step))
                    paths += 1
            if paths > MAX_PATHS:
                raise Mistake(
                    f"there are more than {MAX_PATHS:,} paths from {self._start.name}",
                    self._start.place,
                    "avoid some relations or classes, or name fewer relations to use",
                )
        return dict(arrivals)

    def _leading_to_end(
        self, arrivals: dict[_Stop, list[tuple[_Stop, Step]]]
    ) -> set[_Stop]:
        ends = (stop for stop in arrivals if _may_be(stop.cls, self._end))
        pending = [stop for stop in ends if stop.marks == self.goal]
        useful = set(pending)
        for stop in pending:
            for origin, _ in arrivals[stop]:
                if origin in arrivals and origin not in useful:
                    useful.add(origin)
                    pending.append(origin)
        return useful

    def _steps_from(self, cls: Node) -> list[Step]:
        if cls not in self._leaving:
            kinds = [cls, *filter(self._is_allowed, cls.subclasses)]
            steps = [step for kind in kinds for step in self._own_steps(kind)]
            self._leaving[cls] = _without_inherited(steps)
        return self._leaving[cls]

    def _own_steps(self, cls: Node) -> Iterator[Step]:
        for relation in cls.relations:
            bases = cls.subject.cls.__mro__
            names = {relation.name, *(f"{b.__name__}.{relation}" for b in bases)}
            if not any(each.text in names for each in self._avoiding):
                used = (at for at, each in enumerate(self._using) if each.text in names)
                yield Step(cls, relation, sum(1 << at for at in used))

    def _is_allowed(self, cls: Node) -> bool:
        return not any(map(cls.is_a, self.avoided))

    def _no_path(self, arrivals: dict[_Stop, list[tuple[_Stop, Step]]]) -> Mistake:
        start, end = self._start.name, self._end.name
        message = f"no path leads from {start} to {end}"
        if self._using:
            message += f" through {' and '.join(each.text for each in self._using)}"
        reached = ", ".join(dict.fromkeys(stop.cls.name for stop in arrivals))
        help = f"{start} reaches {reached or 'no class'}"
        if self._avoiding or self.avoided:
            help += " without what is avoided"
        help += "; a relation counts if it is public and annotated with a class"
        return Mistake(message, self._end.place, help)


def _may_be(cls: Node, other: Node) -> bool:
    return any(each.is_a(other) for each in (cls, *cls.subclasses)) or other.is_a(cls)


def _without_inherited(steps: list[Step]) -> list[Step]:
    """A base's step serves for its subclasses too."""
    unique = {(each.cls, each.relation.name): each for each in steps}
    marks = {(c.subject.cls, name): each.mark for (c, name), each in unique.items()}
    return [
        each
        for (cls, name), each in unique.items()
        if all(marks.get((b, name)) != each.mark for b in cls.subject.cls.__mro__[1:])
    ]


def _has_cycle(origins: dict[_Stop, list[_Stop]]) -> bool:
    try:
        TopologicalSorter(origins).prepare()
    except CycleError:
        return True
    return False


def _refuse_inherited(model: Model, name: Text) -> None:
    """A step serves all subclasses, so one of them cannot be left out of it."""
    owner, _, last = name.text.rpartition(".")
    bases = model.class_named(Text(owner, name.place)).cls.__mro__[1:] if owner else ()
    for base in model.classes:
        if base.cls in bases and base.find(last):
            message = f"{owner} inherits `{last}`, so it cannot be avoided there alone"
            raise Mistake(message, name.place, f"avoid `{base.name}.{last}`")


def _check_relation(model: Model, name: Text) -> None:
    owner, _, last = name.text.rpartition(".")
    classes = [model.class_named(Text(owner, name.place))] if owner else model.classes
    known = {
        each
        for cls in classes
        for each in cls.member_names()
        if (member := cls.find(each)) and member.kind != "method"
    }
    if last not in known:
        message = f"there is no relation `{name.text}`"
        raise Mistake(message, name.place, suggest(last, sorted(known)))
