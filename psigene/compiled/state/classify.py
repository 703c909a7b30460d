"""Which variant a Python value belongs to."""

import sys
from array import array
from collections import deque
from collections.abc import Callable, Hashable
from functools import cache
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from ...runtime import Machine
from ...runtime.backend import (
    FrozenSetInOrder,
    SetInOrder,
    marks,
    plain_class,
)
from .buffers import format_of
from .types import (
    ABSENT,
    BOOL,
    FLOAT,
    INT,
    MISSING,
    NONE,
    NUMBERS,
    Kind,
    Variant,
    constant,
)

Classifier = Variant | Callable[[Any], Variant]

_PLAIN = {float: FLOAT, int: INT, bool: BOOL, type(None): NONE, type(ABSENT): MISSING}
_COLLECTIONS: dict[type, type] = {
    **{cls: cls for cls in (list, tuple, set, frozenset, deque, dict)},
    SetInOrder: set,
    FrozenSetInOrder: frozenset,
}
_NUMPY_FUNCTIONS = ("ufunc", "_ArrayFunctionDispatcher")


def is_constant(value: object) -> bool:
    """Whether the code that uses a value depends on exactly which one it is."""
    cls = type(value)
    if cls is BuiltinFunctionType:
        return isinstance(value.__self__, ModuleType | None)  # type: ignore[attr-defined]
    is_numpy_function = cls.__name__ in _NUMPY_FUNCTIONS
    return cls in (ModuleType, Machine) or issubclass(cls, type) or is_numpy_function


def classifier(cls: type, site: Hashable) -> Classifier:
    """The variant of all values of a class, or else a function that tells it for each."""
    if cls in _PLAIN:
        return _PLAIN[cls]
    if cls is FunctionType:
        return lambda function: Variant(Kind.FUNCTION, function.__code__, site)
    if cls in (tuple, memoryview, array) or cls is _numpy("ndarray"):
        return lambda value: _of_sequence(value, site)
    if plain_class(cls) in _COLLECTIONS:
        return Variant(Kind.COLLECTION, _COLLECTIONS[plain_class(cls)], site)
    if cls.__module__ == "numpy":
        for variant in NUMBERS.values():
            if variant.cls is cls:
                return variant
    own = Variant(
        Kind.OBJECT,
        cls,
        site if cls is MethodType or cls in marks.classes_typed_by_site else None,
    )
    if (
        cls in (BuiltinFunctionType, ModuleType, Machine)
        or issubclass(cls, type)
        or cls.__name__ in _NUMPY_FUNCTIONS
    ):
        return lambda value: constant(value) if is_constant(value) else own
    return own


@cache
def int_classifier(whole: Variant, limit: int) -> Callable[[int], Variant]:
    """From the limit on, a number is an object that a kernel can only pass on."""
    huge = Variant(Kind.OBJECT, whole.cls)
    return lambda number: whole if -limit < number < limit else huge


def _of_sequence(value: Any, site: Hashable) -> Variant:
    if format := format_of(value):
        return Variant(Kind.ARRAY, type(value), format)
    if type(value) is tuple:
        return Variant(Kind.COLLECTION, tuple, site)
    return Variant(Kind.OBJECT, type(value))


def _numpy(name: str) -> Any:
    return getattr(sys.modules.get("numpy"), name, None)
