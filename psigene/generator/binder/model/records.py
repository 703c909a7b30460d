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
from ..reflection.hints import type_variables
from ..reflection.scopes import Scope

MemberKind = Literal["attribute", "property", "method"]


@dataclass(eq=False)
class ClassMember:
    """An attribute, property or method, either the user's or a generated one."""

    name: str
    kind: MemberKind
    place: Place | None = None
    hint: Any = Any  # of the value, or of what a method returns
    signature: inspect.Signature | None = None  # without self, with evaluated hints
    read_only: str | None = None  # the reason
    # A declared member is only announced by the user, for a pattern to define.
    declared: bool = False
    # An empty method is a declaration in the class that is bound. In a subclass of that,
    # it is an override which does nothing.
    empty: bool = False
    # A fillable field has no value. A binding may define it by naming it explicitly.
    fillable: bool = False
    # Calling a generator or a coroutine does not run its body.
    suspends: bool = False
    untyped: bool = False
    inferred: bool = False  # the hint is a guess from a first value
    values: list[Any] | None = None  # all that it can hold, if a pattern has said so

    # The remaining fields apply to generated members only.
    owner: "Binding | None" = None
    stub: "ClassMember | None" = None  # the user's declaration that it fills
    shared: bool = False
    joins: bool = False  # It is the shared method that runs on joining.
    defined: bool = False
    annotation: str | None = None  # as the template wrote it
    initial: str | None = None  # source of the value that it starts with
    callees: list["ClassMember"] = field(default_factory=list)  # that it forwards to
    # These are the only values that its parameters accept, by parameter.
    choices: dict[str, list[Any]] = field(default_factory=dict)

    @property
    def is_blank(self) -> bool:
        """Whether it declares a member for the patterns that are bound to its class."""
        return self.declared or self.empty


@dataclass(eq=False)
class UserClass:
    """One of the user's classes, with its own members and what bindings add to it."""

    cls: type
    scope: Scope
    members: dict[str, ClassMember]  # the user's, inherited ones included
    generated: dict[str, ClassMember] = field(default_factory=dict)
    additions: list["Addition"] = field(default_factory=list)
    # These are the user's attributes that a binding keeps its own state in.
    adopted: dict[str, "Binding"] = field(default_factory=dict)
    excepted: bool = False

    @property
    def name(self) -> str:
        return self.cls.__name__

    @property
    def annotation(self) -> str:
        """Its twin as a type, with the arguments that a generic class needs."""
        arguments = ", ".join("Any" for _ in type_variables(self.cls))
        return f"{self.name}[{arguments}]" if arguments else self.name

    @cached_property
    def frozen_by(self) -> str | None:
        return frozen_by(self.cls)

    @cached_property
    def unkept_parameters(self) -> set[str]:
        """What its constructor takes without keeping it under the same name."""
        return constructor_parameters(self.cls) - self.members.keys()

    def find(self, name: str) -> ClassMember | None:
        """The member that an object of the twin has under this name."""
        own, made = self.members.get(name), self.generated.get(name)
        if own and made and (own.declared or own.fillable or made.stub is own):
            return made
        return own or made

    def member_names(self) -> list[str]:
        return [n for n in {**self.members, **self.generated} if not n.startswith("__")]


class Mention(NamedTuple):
    """A note for `psigene explain` of something that a service runs for a binding."""

    priority: str
    what: str
    when: str


@dataclass(eq=False)
class Binding:
    """One use of a pattern: what fills each role, and how far binding has got."""

    pattern: Pattern
    place: Place | None
    name: str | None
    order: int
    parent: "Binding | None" = None  # the binding that applied it
    given: dict[str, Assignment] = field(default_factory=dict)
    mistaken: set[str] = field(default_factory=set)  # roles whose line has a mistake
    classes: dict[str, UserClass] = field(default_factory=dict)  # by role
    excepted: list[UserClass] = field(default_factory=list)
    # This holds the member name that each role is bound to.
    names: dict[str, Text] = field(default_factory=dict)
    # For each role whose name was taken, this holds that name and the member made.
    displaced: dict[str, tuple[str, ClassMember]] = field(default_factory=dict)
    fillings: dict[str, Any] = field(default_factory=dict)  # what the template sees
    # These are the asserts that must precede the use of each dotted path.
    guards: dict[str, list[str]] = field(default_factory=dict)
    applied: list["Binding"] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    dropped: set[str] = field(default_factory=set)  # members that nobody asked for
    started: bool = False
    failed: bool = False

    @property
    def target(self) -> UserClass:
        return self.classes[self.pattern.target.name]

    @property
    def written(self) -> "Binding":
        """The one that stands in the binding file: itself, or what has applied it."""
        return self.parent.written if self.parent else self

    def class_of(self, role: Role) -> UserClass | None:
        """None for a role at a relation, or at an optional class that is unbound."""
        return self.classes.get(role.at.text) if role.at else self.target

    def lineage(self) -> Iterator["Binding"]:
        """This binding, and those that applied it."""
        yield self
        if self.parent:
            yield from self.parent.lineage()


class Part(Enum):
    """The kinds of thing that a binding can add to a class."""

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
    """Code that a template puts at the top level of the generated module."""

    order: int
    text: str
