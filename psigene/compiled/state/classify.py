"""Which variant a Python value belongs to."""

import sys
from array import array
from collections import deque
from collections.abc import Callable, Hashable
from functools import cache, lru_cache, partial
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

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
    BOUND,
    DICTS,
    FLOAT,
    INT,
    MISSING,
    NONE,
    NUMBERS,
    Home,
    Kind,
    Typing,
    Variant,
    Watched,
    constant,
    key_of,
)

Classifier = Variant | Callable[[Any], Variant]

_PLAIN = {float: FLOAT, int: INT, bool: BOOL, type(None): NONE, type(ABSENT): MISSING}
_COLLECTIONS: dict[type, type] = {
    **{cls: cls for cls in (list, tuple, set, frozenset, deque, *DICTS)},
    SetInOrder: set,
    FrozenSetInOrder: frozenset,
}
_NUMPY_FUNCTIONS = ("ufunc", "_ArrayFunctionDispatcher")
_holders: WeakValueDictionary[int, FunctionType] = WeakValueDictionary()


def is_constant(value: object) -> bool:
    """Whether the code that uses a value depends on exactly which one it is."""
    cls = type(value)
    if cls is BuiltinFunctionType:
        return isinstance(value.__self__, ModuleType | None)  # type: ignore[attr-defined]
    return _has_only_constants(cls)


def _has_only_constants(cls: type) -> bool:
    is_marked = cls is ModuleType or cls in marks.constant_classes
    return is_marked or issubclass(cls, type) or cls.__name__ in _NUMPY_FUNCTIONS


def classifier(cls: type, site: Hashable) -> Classifier:
    """The variant of all values of a class, or else a function that tells it for each."""
    if cls in _PLAIN:
        return _PLAIN[cls]
    if cls is FunctionType:
        return lambda function: _of_function(function, site)
    if cls in BOUND:
        return _of_bound
    if cls in (tuple, memoryview, array) or cls is _numpy("ndarray"):
        return lambda value: _of_sequence(value, site)
    if (plain := plain_class(cls)) in _COLLECTIONS:
        own = site if plain is cls else Watched(site)
        return Variant(Kind.COLLECTION, _COLLECTIONS[plain], own)
    if cls.__module__ == "numpy":
        for variant in NUMBERS.values():
            if variant.cls is cls:
                return variant
    if _has_only_constants(cls):
        return constant
    if names := marks.typing_attributes.get(cls):
        return lambda obj: _typed(cls, [getattr(obj, name) for name in names])
    return Variant(
        Kind.OBJECT, cls, site if cls in marks.classes_typed_by_site else None
    )


def variant_of(value: object) -> Variant:
    """Of a value that stands in no column."""
    cls: Any = type(value)
    way = _classifier_without_site(cls)
    return way if isinstance(way, Variant) else way(value)


@lru_cache(maxsize=256)
def _classifier_without_site(cls: Any) -> Classifier:
    return classifier(cls, None)


def closure_variant(
    code: CodeType, namespace: dict[str, Any], site: Hashable = None
) -> Variant:
    if (holder := _holders.get(id(namespace))) is None:
        holder = FunctionType((lambda: None).__code__, namespace, "globals")
        _holders[id(namespace)] = holder
    return Variant(Kind.FUNCTION, code, Home(holder, site))


def parts_of_bound(function: Any) -> tuple[Any, ...]:
    """The function, unless it is built in, and then the arguments that go with it."""
    if type(function) is partial:
        return function.func, *function.args, *function.keywords.values()
    if type(function) is MethodType:
        return function.__func__, function.__self__
    return (function.__self__,)


def _of_function(function: FunctionType, site: Hashable) -> Variant:
    """One that is made anew in each call of another is data, and any other a constant."""
    *owners, name = function.__qualname__.split(".")
    if name != "<lambda>" and owners[-1:] != ["<locals>"]:
        return constant(function)
    # A service makes loops for several kinds of object from one piece of code.
    is_loop = function.__code__.co_filename.startswith("<psigene")
    return closure_variant(
        function.__code__, function.__globals__, site if is_loop else None
    )


def _of_bound(function: Any) -> Variant:
    cls = type(function)
    if is_constant(function):
        return constant(function)
    names = [function.__name__] if cls is BuiltinFunctionType else []
    keywords = function.keywords if cls is partial else ()
    return _typed(cls, parts_of_bound(function), *names, *keywords)


def _typed(cls: type, values: Any, *names: str) -> Variant:
    return _holding(cls, names, *map(variant_of, values))


@lru_cache(maxsize=256)
def _holding(cls: type, names: tuple[str, ...], *parts: Variant) -> Variant:
    return Variant(Kind.OBJECT, cls, Typing(tuple(map(key_of, parts)), names))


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
