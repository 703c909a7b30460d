"""The records that a model is made of: classes, their members, and bindings.

They refer to one another, since a binding names classes and generates their members.
"""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ....support.diagnostics import Place
from ...pedit import Assignment, Pattern, Role, Text
from ..reflection.construction import constructor_parameters, frozen_by
from ..reflection.scopes import Scope

MemberKind = Literal["attribute", "property", "method"]


@dataclass(eq=False)
class ClassMember:
    name: str
    kind: MemberKind
    place: Place | None = None
    hint: Any = Any  # of the value, or of what a method returns
    signature: inspect.Signature | None = None  # without self, with evaluated hints
    read_only: str | None = None  # the reason
    declared: bool = False  # only announced, for a pattern to fill
    fillable: bool = False  # a field without a value, which an explicit name may fill
    suspends: bool = False  # a generator or a coroutine: a call does not run its body
    untyped: bool = False
    inferred: bool = False  # the hint is a guess from a first value

    # For generated members:
    owner: "Binding | None" = None
    stub: "ClassMember | None" = None  # the user's declaration that it fills
    shared: bool = False
    defined: bool = False
    annotation: str | None = None  # as the template wrote it
    initial: str | None = None  # source of the value that it starts with
    callees: list["ClassMember"] = field(default_factory=list)  # that it forwards to


@dataclass(eq=False)
class UserClass:
    cls: type
    scope: Scope
    members: dict[str, ClassMember]  # the user's, inherited ones included
    generated: dict[str, ClassMember] = field(default_factory=dict)
    additions: list["Addition"] = field(default_factory=list)
    excepted: bool = False

    @property
    def name(self) -> str:
        return self.cls.__name__

    @cached_property
    def frozen_by(self) -> str | None:
        return frozen_by(self.cls)

    @cached_property
    def unkept_parameters(self) -> set[str]:
        """What its constructor takes without keeping it under the same name."""
        return constructor_parameters(self.cls) - self.members.keys()

    def find(self, name: str) -> ClassMember | None:
        """The member that an object of the twin has under this name."""
        own = self.members.get(name)
        if own and not (own.declared or own.fillable):
            return own
        return self.generated.get(name, own)

    def member_names(self) -> list[str]:
        return [n for n in {**self.members, **self.generated} if not n.startswith("__")]


class Mention(NamedTuple):
    """Something that a service runs on a binding's behalf."""

    priority: str
    what: str
    when: str


@dataclass(eq=False)
class Binding:
    pattern: Pattern
    place: Place | None
    name: str | None
    order: int
    parent: "Binding | None" = None  # the binding that applied it
    given: dict[str, Assignment] = field(default_factory=dict)
    mistaken: set[str] = field(default_factory=set)  # roles whose line has a mistake
    classes: dict[str, UserClass] = field(default_factory=dict)  # by role
    excepted: list[UserClass] = field(default_factory=list)
    names: dict[str, Text] = field(
        default_factory=dict
    )  # what member roles are bound to
    fillings: dict[str, Any] = field(default_factory=dict)  # what the template sees
    guards: dict[str, list[str]] = field(
        default_factory=dict
    )  # asserts, by dotted path
    applied: list["Binding"] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    started: bool = False
    failed: bool = False

    @property
    def target(self) -> UserClass:
        return self.classes[self.pattern.target.name]

    def class_of(self, role: Role) -> UserClass | None:
        """None for a role at a relation, or at an optional class that is unbound."""
        return self.classes.get(role.at.text) if role.at else self.target

    def lineage(self) -> Iterator["Binding"]:
        """This binding, and those that applied it."""
        yield self
        if self.parent:
            yield from self.parent.lineage()


class Part(Enum):
    FIELD = auto()
    CODE = auto()
    INIT = auto()
    LINK = auto()
    UNIT = auto()
    DECORATOR = auto()


@dataclass(eq=False)
class Addition:
    """Something that a binding adds to a class and its subclasses."""

    binding: Binding
    part: Part
    name: str
    text: str = ""  # the code, a field's default, or a unit
    annotation: str = ""  # of a field


class Statement(NamedTuple):
    """Code for the module level."""

    order: int
    text: str
