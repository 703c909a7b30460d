"""How the generated module spells a module, a type or a value, and what it imports."""

import ast
import builtins
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from itertools import chain, count
from types import ModuleType, NoneType
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

import psigene

from .hints import is_union, type_variables
from .scopes import Scope, evaluate_hint


class SourceText(str):
    """A type or a value that is known only by its source."""


class Import(NamedTuple):
    """One name that the generated module imports."""

    module: str
    name: str | None = None  # None for `import module`
    alias: str | None = None


_ALWAYS_THERE = {
    "psigene": Import("psigene"),
    "Any": Import("typing", "Any"),
    "dataclass": Import("dataclasses", "dataclass"),
    "field": Import("dataclasses", "field"),
}


class Speller:
    """Writes types and values as source, and chooses the module's global names.

    It notes the imports that they need. Those that end up unused are dropped later.
    """

    def __init__(self, classes: dict[str, type], member_names: Iterable[str]) -> None:
        self.imports = dict(_ALWAYS_THERE)  # by the name that each binds
        self.values: dict[str, Any] = {"Any": Any, "psigene": psigene, **classes}
        self.constants: set[str] = set()  # what templates define at module level
        self._classes = classes
        self._hints: dict[str, Any] = {}
        self._variables: tuple[Any, ...] = ()
        self._taken = {*vars(builtins), *classes, *member_names}

    def fresh(self, name: str) -> str:
        """Reserve `name`, or a variant of it if it is taken."""
        return self.reserve(chain([name], (f"{name}_{number}" for number in count(2))))

    def reserve(self, names: Iterable[str]) -> str:
        """Take the first of these that is free."""
        free = next(n for n in names if n not in self._taken and n not in self.imports)
        self._taken.add(free)
        return free

    def adopt(self, wanted: Import) -> bool:
        """Take over a template's import; False if its name means something else."""
        bound = wanted.alias or wanted.name or wanted.module
        if bound in self._classes or self.imports.setdefault(bound, wanted) != wanted:
            return False
        if (module := sys.modules.get(wanted.module)) and "." not in bound:
            self.values[bound] = (
                getattr(module, wanted.name, Any) if wanted.name else module
            )
        return True

    def knows(self, name: str) -> bool:
        """Whether the generated module will have this name."""
        return (
            name in self.imports
            or name in self._classes
            or name in self.constants
            or hasattr(builtins, name)
            or any(bound.startswith(f"{name}.") for bound in self.imports)
        )

    def module(self, name: str) -> str:
        package, _, last = name.rpartition(".")
        wanted = Import(package, last) if package else Import(name)
        return self._import(wanted, last, f"{last}_module", sys.modules.get(name))

    def global_name(self, name: str, scope: Scope) -> str:
        """How to reach a name of the user's module, so that type checkers agree."""
        value = vars(scope.module)[name]
        if isinstance(value, ModuleType):
            return self.module(value.__name__)
        module, name = scope.imported.get(name, (scope.module.__name__, name))
        return f"{self.module(module)}.{name}"

    def cls(self, cls: type) -> str:
        module, name = cls.__module__, cls.__qualname__
        if "<locals>" in name or (module == "builtins" and not hasattr(builtins, name)):
            return "Any"
        if module == "builtins":
            return name
        package = module.partition(".")[0]
        if (
            getattr(sys.modules.get(package), name, None) is cls
            and package == "psigene"
        ):
            return f"psigene.{name}"
        if package in sys.stdlib_module_names and "." not in name:
            module = package if "._" in module else module
            return self._import(Import(module, name), name, f"{name}_", cls)
        return f"{self.module(module)}.{name}"

    def type(self, hint: Any) -> str:
        origin, arguments = get_origin(hint), get_args(hint)
        if isinstance(hint, SourceText):
            return hint
        if hint is NoneType or hint is None:
            return "None"
        if isinstance(hint, TypeVar):
            return self._type_variable(hint)
        if hint is ...:
            return "..."
        if isinstance(hint, list):
            return f"[{', '.join(map(self.type, hint))}]"
        if is_union(hint):
            return " | ".join(dict.fromkeys(map(self.type, arguments)))
        if origin is Literal:
            literal = self._import(
                Import("typing", "Literal"), "Literal", "Literal_", origin
            )
            return f"{literal}[{', '.join(self.value(a) or 'None' for a in arguments)}]"
        cls = origin or hint
        if hint is Any or not isinstance(cls, type):
            return "Any"
        arguments = arguments or _ANYTHING.get(cls) or type_variables(cls)
        inside = ", ".join(map(self.type, arguments))
        return f"{self.cls(cls)}[{inside}]" if inside else self.cls(cls)

    def value(self, value: object) -> str | None:
        """Source for an immutable value, if it has any."""
        if isinstance(value, SourceText):
            return value
        if isinstance(value, Enum) and (value.name or "").isidentifier():
            is_sentinel = type(value).__name__.startswith("_")  # such as attrs' NOTHING
            return None if is_sentinel else f"{self.cls(type(value))}.{value.name}"
        if isinstance(value, float) and math.isinf(value):
            return f"{'-' * (value < 0)}{self.module('math')}.inf"
        if type(value) in (NoneType, bool, int, float, str, bytes, tuple):
            with suppress(ValueError, SyntaxError):
                ast.literal_eval(repr(value))
                return repr(value)
        return None

    def hint(self, annotation: ast.expr | str | None) -> Any:
        """The reverse of `type`. A twin's name stands for the user's class."""
        if not isinstance(annotation, str):
            return Any if annotation is None else evaluate_hint(annotation, self.values)
        # A name that is unknown now may be imported later.
        if self._hints.get(annotation, Any) is Any:
            self._hints[annotation] = evaluate_hint(annotation, self.values)
        return self._hints[annotation]

    @contextmanager
    def inside(self, cls: builtins.type) -> Iterator[None]:
        """A block in which a generic class's type variables keep their names."""
        self._variables = type_variables(cls)
        yield
        self._variables = ()

    def _type_variable(self, variable: TypeVar) -> str:
        home, name = variable.__module__, variable.__name__
        is_reachable = getattr(sys.modules.get(home), name, None) is variable
        if variable in self._variables and is_reachable:
            return f"{self.module(home)}.{name}"
        return "Any"

    def _import(self, wanted: Import, name: str, other_name: str, value: object) -> str:
        for bound in (name, other_name):
            if self.imports.get(bound, Import(""))[:2] == wanted[:2]:
                break
        else:
            is_free = name not in self._taken and name not in self.imports
            bound = name if is_free else self.fresh(other_name)
            self.imports[bound] = wanted._replace(alias=None if is_free else bound)
        self.values[bound] = value
        return bound


# Strict type checkers want the arguments that users may leave out.
_ANYTHING: dict[Any, tuple[Any, ...]] = {
    list: (Any,),
    set: (Any,),
    frozenset: (Any,),
    dict: (Any, Any),
    tuple: (Any, ...),
    Callable: (..., Any),
}
