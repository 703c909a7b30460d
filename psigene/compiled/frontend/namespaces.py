"""Names that no function call holds: globals, closures, defaults, and those of classes.

Functions, classes and modules found there become constants of the program, under an
assumption. Anything else is data, which is read from a column and may change.
"""

import builtins
import sys
from abc import ABCMeta
from collections.abc import Callable
from enum import EnumType
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any

from ...runtime.backend import marks
from ..ir.builder import literal
from ..state.assumptions import DATA, Lookup
from ..state.classify import is_constant
from ..state.sources import Place, Source
from ..state.types import ABSENT, MISSING, Kind
from . import heap, storage
from .context import PACKAGE, Context, is_ours
from .exits import NUMPY_DRAW
from .flow import by_variant
from .values import Arguments, Macro, Scalar, Tuple, Value, known, number


def embedded(cx: Context, value: Any) -> Value | None:
    """A value that can never change, as part of the code. None if it has no such form."""
    if isinstance(value, bool | float) or (
        isinstance(value, int) and abs(value) < 2**63
    ):
        return number(literal(value))
    if type(value) is str:
        return cx.text(value)
    if type(value) is tuple:
        members = [embedded(cx, each) for each in value]
        return Tuple([each for each in members if each]) if all(members) else None
    return cx.constant(None) if value is None else None


def global_name(cx: Context, name: str) -> Value:
    """A name that the present function has captured, or finds in its module."""
    function, code = cx.frame.function, cx.frame.code
    subject, name = known(function), sys.intern(name)
    if name in code.co_freevars:
        source = Source(Place.CELL, code.co_freevars.index(name))
        if subject is NotImplemented:
            return present(cx, storage.read(cx, function, source))
        cell = subject.__closure__[source.name]
        meaning = cx.schema.assumptions.meaning(Lookup.CELL, cell)
        return _resolved(cx, meaning, function, source) or cx.exit()
    source = Source(Place.ENTRY, name)
    subject = holder_of(function)
    function = cx.constant(subject)
    # Nobody rebinds the names of psigene itself.
    if code.co_filename.startswith(PACKAGE):
        value = subject.__globals__.get(name, vars(builtins).get(name))
        if (fixed := _own(cx, value)) is not None:
            return fixed
    meaning = cx.schema.assumptions.meaning(Lookup.ENTRY, subject.__globals__, name)
    return _resolved(cx, meaning, function, source) or _builtin(cx, name)


def holder_of(function: Scalar) -> Any:
    """A function that is a constant, and has the same globals as this one."""
    (variant,) = function.type
    return variant.site.holder if variant.kind is Kind.FUNCTION else variant.subject


def default(cx: Context, function: Scalar, name: int | str) -> Value:
    """A default value: that of a keyword, or one counted back from the last parameter."""
    subject = known(function)
    if subject is not NotImplemented:
        if subject.__code__.co_filename.startswith(PACKAGE) and (
            fixed := _own(cx, _default(subject, name))
        ):
            return fixed
        cx.schema.assumptions.meaning(Lookup.DEFAULTS, subject)
        if isinstance(name, str):
            cx.schema.assumptions.meaning(Lookup.KEYWORD_DEFAULT, subject, name)
        if (fixed := _exactly(cx, _default(subject, name))) is not None:
            return fixed
    return present(cx, storage.read(cx, function, Source(Place.FIXED, name, _default)))


def member_of_namespace(cx: Context, holder: Scalar, name: str) -> Value:
    """An attribute of a module or of a class."""
    subject, assume = known(holder), cx.schema.assumptions.meaning
    if isinstance(subject, ModuleType):
        if subject.__name__ == "numpy.random":
            cx.exit(NUMPY_DRAW)
        if is_ours(cx.frame.code) and (
            fixed := _own(cx, vars(subject).get(name, ABSENT))
        ):
            return fixed
        meaning = assume(Lookup.ENTRY, vars(subject), name)
        found = _resolved(cx, meaning, holder, Source(Place.ENTRY, name))
        return found or cx.refuse(
            f"this uses `{subject.__name__}.{name}`, which the module makes on request"
        )
    if isinstance(subject, EnumType) and name in subject.__members__:
        member: Any = subject[name]
        if is_ours(cx.frame.code) and isinstance(member, int):
            return number(literal(member))
        return storage.read(cx, holder, Source(Place.FIXED, name, EnumType.__getitem__))
    if name == "__name__" and type(subject) in (type, ABCMeta):
        return cx.text(subject.__name__)
    meaning = assume(Lookup.CLASS, subject, name)
    if subject is object and name == "__setattr__":
        return cx.constant(meaning)
    if (
        assume(Lookup.CLASS, type(subject), name) is not ABSENT
        or assume(Lookup.CLASS, type(subject), "__getattribute__")
        is not vars(type)["__getattribute__"]
    ):
        meaning = ABSENT
    if type(meaning) is classmethod:
        return bound(cx, meaning.__func__, holder)
    if type(meaning) in (staticmethod, FunctionType):
        return cx.constant(getattr(meaning, "__func__", meaning))
    if meaning is ABSENT or hasattr(type(meaning), "__get__"):
        cx.refuse(f"this uses `{subject.__name__}.{name}`")
    return _resolved(cx, meaning, holder, Source(Place.CLASS, name)) or cx.exit()


def bound(cx: Context, function: Any, receiver: Value) -> Macro:
    """A method, bound to its first argument."""

    def expand(arguments: Arguments) -> Value:
        return cx.call(function, receiver, *arguments.values, **arguments.keywords)

    parts = cx.constant(function), receiver
    return Macro(expand, lambda: heap.new_bound(cx, MethodType, parts), parts)


def built_in_method(
    cx: Context, owner: Scalar, name: str, expand: Callable[[Arguments], Value]
) -> Macro:
    return Macro(expand, lambda: heap.new_bound(cx, BuiltinMethodType, [owner], name))


def present(cx: Context, value: Scalar) -> Scalar:
    """Leave to Python if there is no such value, so that it raises."""
    return cx.require(value, value.type - {MISSING})


def or_else(cx: Context, value: Scalar, fallback: Callable[[], Value]) -> Value:
    """The value, or the fallback where there is none."""
    return by_variant(
        cx,
        value,
        lambda v: v is MISSING,
        lambda found, lacks: fallback() if lacks else found,
    )


def _resolved(
    cx: Context, meaning: Any, holder: Scalar, source: Source
) -> Value | None:
    if meaning is DATA:
        return present(cx, storage.read(cx, holder, source))
    return None if meaning is ABSENT else cx.constant(meaning)


def _builtin(cx: Context, name: str) -> Value:
    meaning = cx.schema.assumptions.meaning(Lookup.ENTRY, vars(builtins), name)
    if meaning is DATA:
        cx.refuse(f"this uses `{name}`")
    return cx.exit() if meaning is ABSENT else cx.constant(meaning)


def _own(cx: Context, value: Any) -> Value | None:
    is_pure = callable(value) and value in marks.pure_functions
    if isinstance(value, FunctionType) or is_constant(value) or is_pure:
        return cx.constant(value)
    return embedded(cx, value)


def _exactly(cx: Context, value: Any) -> Value | None:
    """As `embedded`, for a user's value, whose class must be kept."""
    is_plain = type(value) in (bool, int, float, str, type(None))
    return embedded(cx, value) if is_plain else None


def _default(function: FunctionType, name: int | str) -> Any:
    defaults: Any = (
        function.__kwdefaults__ if isinstance(name, str) else function.__defaults__
    )
    try:
        return defaults[name]
    except (LookupError, TypeError):
        return ABSENT
