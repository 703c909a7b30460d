"""The objects of one class that have the same equations, and the loops over them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ..objects.hooks import assign_quietly, hooked_at, override_of
from ..objects.marks import compilable, typed_by
from ..objects.parts import Part
from ..objects.registry import Member, member_of
from ..scheduler.timers import FIRST
from .crossings import Crossing
from .definition import Definition

Floats = list[float]
Transfer = Callable[[Any, Floats, int], None]
Evaluation = Callable[[Any, float, Floats, int], None]


@typed_by("definition", "cls")
@compilable
class Group:
    """Each loop takes the list of the whole system, in which the group starts at `first`."""

    def __init__(
        self,
        definition: Definition,
        cls: type,
        read: Transfer,
        write: Transfer,
        rates: Evaluation,
        margins: Evaluation | None,
    ) -> None:
        self.definition, self.cls = definition, cls
        self._read, self._write = read, write
        self._rates, self._margins = rates, margins
        self.width = len(definition.states)
        self.stays: list[Stay] = []
        self.objects: list[Any] = []
        self.first = 0
        self.has_changed = False

    def lay_out(self, first: int) -> None:
        self.stays = [each for each in self.stays if each.member.obj is not None]
        self.objects = [each.member.obj for each in self.stays]
        self.first, self.has_changed = first, False

    def read(self, values: Floats) -> None:
        read, at, width = self._read, self.first, self.width
        for obj in self.objects:
            read(obj, values, at)
            at += width

    def write(self, values: Floats) -> None:
        write, at, width = self._write, self.first, self.width
        for obj in self.objects:
            write(obj, values, at)
            at += width

    def rates(self, now: float, rates: Floats) -> None:
        evaluate, at, width = self._rates, self.first, self.width
        for obj in self.objects:
            evaluate(obj, now, rates, at)
            at += width

    def margins(self, now: float, margins: Floats, at: int) -> int:
        """Fill in those from `at` on, and return where they end."""
        evaluate, width = self._margins, len(self.definition.crossings)
        if evaluate is not None:
            for obj in self.objects:
                evaluate(obj, now, margins, at)
                at += width
        return at

    def report(self, old: Floats, new: Floats) -> None:
        """The states have moved on from `old`, and will stay at `new` for an instant."""


class ObservedGroup(Group):
    """One whose states have observers, which must not hear of trial values."""

    def write(self, values: Floats) -> None:
        for name, places in self._places():
            assign_quietly(self.cls, name, self.objects, values[places])

    def report(self, old: Floats, new: Floats) -> None:
        for name, places in self._places():
            hooked = hooked_at(self.cls, name)
            for obj, before, after in zip(
                self.objects, old[places], new[places], strict=True
            ):
                if hooked and before != after:
                    member = member_of(obj)
                    tell = partial(_tell, member, name, before, after)
                    member.simulation.timers.arm(0, tell, FIRST, 0)

    def _places(self) -> Iterator[tuple[str, slice]]:
        end = self.first + self.width * len(self.objects)
        for at, name in enumerate(self.definition.states, self.first):
            yield name, slice(at, end, self.width)


def _tell(member: Member, name: str, old: float, new: float) -> None:
    if member.obj is not None and (hooked := hooked_at(type(member.obj), name)):
        for hook in hooked.hooks:
            hook(member, name, old, new)


def is_observed(definition: Definition, cls: type) -> bool:
    intercepted = (hooked_at(cls, name) for name in definition.states)
    return any(each and each.hooks for each in intercepted)


@typed_by("group")
@compilable
class Stay(Part):
    """One object's place in its group."""

    __slots__ = ("crossings", "group", "may_be_held", "member")

    def __init__(self, group: Group, member: Member) -> None:
        self.group, self.member = group, member
        self.crossings: list[Crossing] = []
        self.may_be_held = member.extras is not None
        self.next = member.parts

    def leave(self) -> None:
        self.group.has_changed = True

    def keeps(self, attribute: str) -> bool:
        return attribute in self.group.definition.states

    @contextmanager
    def hand_over(self, attribute: str, value: Any, is_held: bool) -> Iterator[None]:
        self.may_be_held = self.group.has_changed = True
        yield


def held_places(stay: Stay, first: int) -> list[int]:
    """Those of the states that an override holds. A kernel leaves this to Python."""
    states = enumerate(stay.group.definition.states, first)
    return [at for at, name in states if override_of(stay.member.obj, name) is not None]
