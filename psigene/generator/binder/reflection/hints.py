"""What a type hint says about a value: is it optional, many, a number, a relation."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from enum import Enum
from numbers import Number
from types import NoneType, UnionType
from typing import Any, ClassVar, Final, NamedTuple, Union, get_args, get_origin


class Shape(NamedTuple):
    """What a type hint says about a relation: its classes, and how many objects it has."""

    classes: tuple[type, ...] = ()  # none if the hint does not tell
    many: bool = False
    optional: bool = False
    keyed: bool = False  # a mapping, whose values are the objects
    # This is true if the collection may contain None.
    gaps: bool = False


def is_union(hint: Any) -> bool:
    return get_origin(hint) in (Union, UnionType)


def unwrapped(hint: Any) -> Any:
    if hint in (ClassVar, Final):
        return Any
    return get_args(hint)[0] if get_origin(hint) in (ClassVar, Final) else hint


def alternatives(hint: Any) -> list[Any]:
    """What the value may be, other than None."""
    every = get_args(hint) if is_union(hint) else (hint,)
    return [each for each in every if each is not NoneType]


def is_optional(hint: Any) -> bool:
    return hint is NoneType or (is_union(hint) and NoneType in get_args(hint))


def shape_of(hint: Any) -> Shape:
    options = alternatives(hint)
    container = next((each for each in options if _is_container(each)), None)
    if container is None:
        return Shape(_classes(options), optional=is_optional(hint))
    keyed = issubclass(get_origin(container) or container, Mapping)
    arguments = get_args(container)[1 if keyed else 0 :]
    elements = [each for argument in arguments for each in alternatives(argument)]
    gaps = any(map(is_optional, arguments))
    return Shape(_classes(elements), True, is_optional(hint), keyed, gaps)


def type_variables(cls: type) -> tuple[Any, ...]:
    """Those of a generic class, unless subscripting it would make another class."""
    is_subclassed = hasattr(cls, "__pydantic_generic_metadata__")
    variables = () if is_subclassed else getattr(cls, "__parameters__", ())
    return variables if isinstance(variables, tuple) else ()


def is_plain_value(cls: type) -> bool:
    return issubclass(cls, Number | str | bytes | Enum | timedelta)


def cannot_be_number(hint: Any) -> bool:
    shape = shape_of(hint)
    numeric = [c for c in shape.classes if hasattr(c, "__float__") or c is timedelta]
    return shape.many or (bool(shape.classes) and not numeric)


def _is_container(hint: Any) -> bool:
    cls = get_origin(hint) or hint
    if not isinstance(cls, type) or not issubclass(cls, Iterable):
        return False
    # A user's class may be iterable too, and is one object all the same.
    standard = cls.__module__.partition(".")[0] in ("builtins", "collections")
    return standard and not issubclass(cls, str | bytes)


def _classes(hints: list[Any]) -> tuple[type, ...]:
    classes = (get_origin(hint) or hint for hint in hints if hint not in (Any, object))
    return tuple(dict.fromkeys(cls for cls in classes if isinstance(cls, type)))
