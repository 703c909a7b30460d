"""Records: named tuples and dataclasses, which are compared and hashed by their fields."""

import dataclasses
from typing import Any

from ..state.assumptions import Lookup
from ..state.sources import part_source
from ..state.types import Kind, Variant
from . import storage
from .context import Context
from .values import Scalar, Tuple, Value


def is_named_tuple(variant: Variant, *methods: str) -> bool:
    """Whether it is one that has these methods from `tuple`, and those that give its items."""
    cls = variant.subject
    if variant.kind is not Kind.OBJECT or not hasattr(cls, "_fields"):
        return False
    return all(
        getattr(cls, name, None) is vars(tuple)[name]
        for name in ("__iter__", "__getitem__", "__len__", *methods)
    )


def opened(cx: Context, value: Value, *methods: str) -> Value:
    """The fields of a named tuple as a plain one, and any other value as it is."""
    variant = value.variant if isinstance(value, Scalar) else None
    if not (
        isinstance(value, Scalar) and variant and is_named_tuple(variant, *methods)
    ):
        return value
    sources = map(part_source, range(len(variant.subject._fields)))
    return Tuple([storage.read(cx, value, each) for each in sources])


def compared_fields(cx: Context, variant: Variant, method: str) -> list[str] | None:
    """Their names, if the method is one that `dataclass` has written."""
    if variant.kind is not Kind.OBJECT or not variant.has_identity:
        return None
    found = cx.schema.assumptions.meaning(Lookup.CLASS, variant.cls, method)
    owner: Any = next((c for c in variant.cls.__mro__ if method in vars(c)), object)
    filename = getattr(getattr(found, "__code__", None), "co_filename", "")
    if filename != "<string>" or "__dataclass_fields__" not in vars(owner):
        return None
    return [each.name for each in dataclasses.fields(owner) if each.compare]
