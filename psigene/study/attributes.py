"""What a class tells about its attributes, before any object of it is made."""

import builtins
import dis
import inspect
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import InitVar
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from ..generator.binder.reflection.hints import unwrapped
from ..generator.binder.reflection.scopes import Scope
from ..support.annotations import annotations_of, signature_of


@cache
def parameters_of(cls: type) -> Mapping[str, inspect.Parameter]:
    """What the constructor takes by name."""
    try:
        every = signature_of(cls).parameters.values()
    except ValueError:  # a built-in base
        return {}
    return {p.name: p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


@cache
def attributes_of(cls: type) -> Mapping[str, Any]:
    """The hint of each public attribute and constructor argument; Any if it has none."""
    hints: dict[str, Any] = {}
    for base in reversed(cls.__mro__[:-1]):
        if base.__module__.startswith("pydantic"):
            continue
        for name, annotation in _declared(base):
            hint = _evaluated(annotation, base.__module__)
            if hint is not Any or name not in hints:
                hints[name] = hint
    for name, parameter in parameters_of(cls).items():
        if hints.get(name, Any) is Any:
            hints[name] = hint_from(parameter.default)
    return {name: hint for name, hint in hints.items() if not name.startswith("_")}


def result_of(method: Any) -> Any:
    """The hint of what a method returns; Any if it has none."""
    function = inspect.unwrap(getattr(method, "__func__", method))
    if not inspect.isfunction(function):
        return Any
    return _evaluated(annotations_of(function).get("return", Any), function.__module__)


def hint_from(value: object) -> Any:
    """What may replace a value that has no annotation."""
    # Dataclasses and attrs show a default that a factory makes as a private marker.
    is_marker = type(value).__name__.startswith("_")
    if value is None or value is inspect.Parameter.empty or is_marker:
        return Any
    return int | float if type(value) is int else type(value)


def split(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """The type, and what `Annotated` adds to it."""
    if get_origin(hint) is Annotated:
        return get_args(hint)[0], get_args(hint)[1:]
    return hint, ()


def is_read_only(cls: type, name: str) -> bool:
    member = getattr(cls, name, None)
    is_computed = isinstance(member, property) and member.fset is None
    return is_computed and name not in parameters_of(cls)


def _declared(cls: type) -> Iterator[tuple[str, Any]]:
    if inspect.isfunction(constructor := vars(cls).get("__init__")):
        steps = dis.get_instructions(constructor)
        yield from ((step.argval, Any) for step in steps if step.opname == "STORE_ATTR")
        if "__dataclass_fields__" not in vars(cls):
            annotations = annotations_of(constructor).items()
            yield from (each for each in annotations if each[0] != "return")
    for name, member in vars(cls).items():
        if isinstance(member, property):
            yield name, result_of(member.fget)
        elif not callable(member) and not isinstance(member, classmethod):
            yield name, Any
    yield from annotations_of(cls).items()


def _evaluated(annotation: Any, home: str) -> Any:
    """The hint for an annotation in the module `home`; Any if it cannot be found out."""
    holder = SimpleNamespace(__annotations__={"it": annotation})
    for names in _namespaces(sys.modules.get(home, builtins)):
        with suppress(NameError, AttributeError, TypeError):
            # With locals of its own, `typing` does not reuse what a name once meant.
            hint = get_type_hints(holder, names, {}, include_extras=True)["it"]
            return hint.type if isinstance(hint, InitVar) else unwrapped(hint)
    return Any


def _namespaces(module: ModuleType) -> Iterator[dict[str, Any]]:
    """What a module imports only for type checkers comes last, as it may be slow."""
    yield vars(module)
    yield _scope_of(module).names


@cache
def _scope_of(module: ModuleType) -> Scope:
    return Scope(module, {})
