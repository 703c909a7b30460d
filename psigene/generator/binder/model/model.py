"""The checked model: the user's classes, the bindings, and what each adds to which."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from types import ModuleType

from ....support.diagnostics import Mistake, suggest
from ...pedit import BindingFile, Text
from ..reflection.spelling import Speller
from .inspection import Inspector
from .records import Addition, Binding, ClassMember, Statement, UserClass


class Model:
    """All the classes and bindings of one binding file, with ways to look them up."""

    def __init__(self, file: BindingFile, modules: list[ModuleType]) -> None:
        self.path, self.packaged = file.path, file.packaged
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
        self.mypy_disabled: set[str] = set()  # error codes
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

    def siblings(self, binding: Binding) -> list[Binding]:
        """The other blocks of the file that bind the same pattern to the same class."""
        alike = self._alike[binding.pattern.name, binding.target]
        return [each for each in alike if each is not binding]

    @cached_property
    def _alike(self) -> dict[tuple[str, UserClass], list[Binding]]:
        alike = defaultdict(list)
        for each in self.bindings:
            if each.parent is None:
                alike[each.pattern.name, each.target].append(each)
        return alike

    def add(self, base: UserClass, addition: Addition) -> None:
        for each in self.family(base, addition.binding):
            each.additions.append(addition)

    def lookup(self, cls: UserClass, name: str) -> ClassMember | None:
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
