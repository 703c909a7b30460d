"""The checked model: the user's classes, the bindings, and what each adds to which."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from types import ModuleType
from typing import Any, NamedTuple

from ...support.diagnostics import Mistake, Place, suggest
from ..pedit import Assignment, Pattern, Role, Text
from .inspection import Inspector, constructor_parameters, frozen_by
from .members import Member
from .scopes import Scope
from .spelling import Speller


@dataclass(eq=False)
class UserClass:
    cls: type
    scope: Scope
    members: dict[str, Member]  # the user's, inherited ones included
    generated: dict[str, Member] = field(default_factory=dict)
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

    def find(self, name: str) -> Member | None:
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


class Model:
    def __init__(self, modules: list[ModuleType]) -> None:
        declared = list(
            dict.fromkeys(c for module in modules for c in _classes_in(module))
        )
        self._by_name: dict[str, list[type]] = defaultdict(list)
        for cls in declared:
            self._by_name[cls.__name__].append(cls)
        self.exported = {n: c[0] for n, c in self._by_name.items() if len(c) == 1}
        self._inspector = Inspector(self.exported)
        self._described: dict[type, UserClass] = {}
        self.classes = [self.describe(cls) for cls in declared]
        self._families: dict[type, list[UserClass]] = defaultdict(list)
        for each in self.classes:
            for base in each.cls.__mro__:
                self._families[base].append(each)
        names = (name for each in self.classes for name in each.members)
        self.speller = Speller(self.exported, names)
        self.bindings: list[Binding] = []
        self.statements: list[Statement] = []
        self.mypy_flags: set[str] = set()
        self.complete: Callable[[Binding], None] = lambda binding: None

    def describe(self, cls: type) -> UserClass:
        if cls not in self._described:
            scope, members = self._inspector.scope(cls), self._inspector.members(cls)
            self._described[cls] = UserClass(cls, scope, members)
        return self._described[cls]

    def class_named(self, name: Text) -> UserClass:
        module, _, last = name.text.rpartition(".")
        found = [c for c in self._by_name.get(last, ()) if module in ("", c.__module__)]
        if not found:
            help = (
                suggest(last, self._by_name, "classes")
                or "name its module in `Classes`"
            )
            raise Mistake(f"there is no class `{name.text}`", name.place, help)
        if last not in self.exported:
            homes = " and ".join(cls.__module__ for cls in self._by_name[last])
            help = "rename one, or bind the modules in separate files"
            raise Mistake(
                f"there are classes named `{last}` in {homes}", name.place, help
            )
        return self.describe(found[0])

    def descendants(self, cls: type) -> list[UserClass]:
        """The model's classes that are `cls` or derive from it."""
        return self._families.get(cls, [])

    def family(self, base: UserClass, binding: Binding) -> list[UserClass]:
        """The classes that get what `binding` adds to `base`."""
        excepted = tuple(c.cls for c in binding.excepted if c is not base)
        return [
            each
            for each in self.descendants(base.cls)
            if not any(
                issubclass(each.cls, c) and not issubclass(base.cls, c)
                for c in excepted
            )
        ]

    def add(self, base: UserClass, addition: Addition) -> None:
        for each in self.family(base, addition.binding):
            each.additions.append(addition)

    def lookup(self, cls: UserClass, name: str) -> Member | None:
        """Find a member. If it is generated, that is done first, to learn its type."""
        member = cls.find(name)
        if member and member.owner and not member.defined:
            self.complete(member.owner)
        return member


def _classes_in(module: ModuleType) -> Iterator[type]:
    """The classes that a module defines, or that a package gathers from its modules."""
    for name, value in vars(module).items():
        is_class = isinstance(value, type) and value.__name__ == name
        if is_class and f"{value.__module__}.".startswith(f"{module.__name__}."):
            yield value
