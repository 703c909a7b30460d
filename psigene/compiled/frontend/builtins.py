"""The functions that are not translated from their own source.

Some become instructions, and the others are replaced by a function of the library.
"""

import bisect
import inspect
import math
import operator
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

from ... import runtime
from ..ir.builder import literal
from ..llvm import symbols
from ..state import cpython
from ..state.sources import TWISTER, Place, Source
from ..state.types import NUMPY_FLOAT, NUMPY_INT, TEXT, Kind, Variant
from . import (
    arithmetic,
    assignments,
    comparisons,
    construction,
    containers,
    heap,
    intrinsics,
    iteration,
    keys,
    members,
    sequences,
    storage,
)
from .context import Context
from .exits import DeadEnd, Obstacle
from .flow import by_variant
from .library import floats, iterables, objects, primitives
from .values import Arguments, Macro, Scalar, ScratchList, Tuple, Value, known, number

Translation = Callable[..., Value]


def translate(cx: Context, function: Any, arguments: Arguments) -> Value | None:
    """None if the function is none of these, or does not take such arguments here."""
    key = getattr(function, "__code__", function)
    replacement = _REPLACEMENTS.get(id(key)) or primitives.forms.get(id(key))
    if replacement := replacement or numpy_replacement(function):
        if _fits(replacement, 0, len(arguments.values), *arguments.keywords):
            return cx.call(replacement, *arguments.values, **arguments.keywords)
        return None
    translation = _TRANSLATIONS.get(id(key)) or _numpy_conversion(function)
    if translation and _fits(
        translation, 1, len(arguments.values), *arguments.keywords
    ):
        return translation(cx, *arguments.values, **arguments.keywords)
    return None


@cache
def _fits(function: Any, extra: int, count: int, *keywords: str) -> bool:
    try:
        inspect.signature(function).bind(
            *range(extra + count), **dict.fromkeys(keywords)
        )
    except TypeError:
        return False
    return True


def _in_c(name: str) -> Translation:
    def of_one(cx: Context, x: Value, /) -> Value:
        return number(arithmetic.c_function(cx, name, arithmetic.as_float(cx, x)))

    def of_two(cx: Context, x: Value, y: Value, /) -> Value:
        reals = [arithmetic.as_float(cx, each) for each in (x, y)]
        return number(arithmetic.c_function(cx, name, *reals))

    return of_two if name in symbols.BINARY else of_one


def _log(cx: Context, x: Value, base: Value | None = None, /) -> Value:
    return cx.call(floats.logarithm, x, base) if base else _in_c("log")(cx, x)


def _sqrt(cx: Context, x: Value, /) -> Value:
    real = arithmetic.as_float(cx, x)
    cx.exit_if(cx.ir.op("lt", real, 0.0))
    return number(cx.ir.op("sqrt", real))


def _copysign(cx: Context, x: Value, y: Value, /) -> Value:
    size, sign = arithmetic.as_float(cx, x), arithmetic.as_float(cx, y)
    cx.exit_if(cx.ir.op("ne", sign, sign))  # The sign of a NaN is not reproducible.
    return number(cx.ir.op("copysign", size, sign))


def _of_real(translation: Callable[[Context, Any], Any]) -> Translation:
    return lambda cx, x, /: number(translation(cx, arithmetic.as_float(cx, x)))


def _rounding(op: str | None) -> Translation:
    return lambda cx, x, /: arithmetic.to_int(cx, x, op)


def _trunc(cx: Context, x: Value, /) -> Value:
    given = arithmetic.as_number(cx, x)
    cx.exit_if(cx.is_any_of(given, [NUMPY_INT]))  # It has no `__trunc__`.
    return arithmetic.to_int(cx, given, "trunc")


def _round(cx: Context, number: Value, ndigits: Value | None = None) -> Value:
    if ndigits is None or known(ndigits) is None:
        return arithmetic.to_int(cx, number, "rint")
    return cx.call(floats.round_to, arithmetic.as_number(cx, number), ndigits)


def _float(cx: Context, x: Value, /) -> Value:
    text = cx.spelled(x)
    is_word = text in ("inf", "+inf", "-inf", "nan")
    return number(
        literal(float(text)) if text and is_word else arithmetic.as_float(cx, x)
    )


def _extreme(is_min: bool) -> Translation:
    def translation(
        cx: Context,
        first: Value,
        /,
        *others: Value,
        key: Value | None = None,
        default: Value | None = None,
    ) -> Value:
        if others and default:
            cx.exit()
        if others and not key:
            choose = iterables.smaller if is_min else iterables.larger
            return reduce(partial(cx.call, choose), others, first)
        keywords = {name: v for name, v in (("key", key), ("default", default)) if v}
        items = Tuple([first, *others]) if others else first
        return cx.call(iterables.extreme, items, number(literal(is_min)), **keywords)

    return translation


def _len(cx: Context, value: Value, /) -> Value:
    return number(sequences.length(cx, value))


def _isinstance(cx: Context, value: Value, options: Value, /) -> Value:
    if isinstance(options, Scalar) and len(options.type) > 1:
        return by_variant(
            cx, options, lambda v: v, lambda one, _: _isinstance(cx, value, one)
        )
    classes = tuple(
        map(known, options.members if isinstance(options, Tuple) else [options])
    )
    if not all(type(cls).__name__ in _PLAIN_METACLASSES for cls in classes):
        cx.refuse(
            "this asks for a class that is not written out, or that decides for itself",
            "name ordinary classes in the call",
        )
    return number(comparisons.is_instance(cx, value, classes))


_PLAIN_METACLASSES = ("type", "ABCMeta", "EnumType", "ModelMetaclass")


def _type(cx: Context, value: Value, /) -> Value:
    if isinstance(value, Tuple | ScratchList):
        return cx.constant(value.cls)
    return by_variant(
        cx,
        heap.kept(cx, value),
        lambda variant: variant.cls,
        lambda _, cls: cx.constant(cls),
    )


def _name(cx: Context, name: Value) -> str:
    return cx.spelled(name) or cx.refuse(
        "this works out an attribute's name", "write the name out"
    )


def _getattr(
    cx: Context, obj: Value, name: Value, default: Value | None = None, /
) -> Value:
    if default is None:
        return members.get(cx, obj, _name(cx, name))
    return members.get_or(cx, obj, _name(cx, name), default, lambda found: found)


def _hasattr(cx: Context, obj: Value, name: Value, /) -> Value:
    yes, no = number(literal(True)), number(literal(False))
    return members.get_or(cx, obj, _name(cx, name), no, lambda _: yes)


def _setattr(cx: Context, obj: Value, name: Value, value: Value, /) -> Value:
    assignments.assign(cx, obj, _name(cx, name), value)
    return cx.constant(None)


def _store(cx: Context, obj: Scalar, name: Value, value: Value) -> Value:
    assignments.store(cx, obj, _name(cx, name), value)
    return cx.constant(None)


def _force(cx: Context, obj: Value, name: Value, value: Value, /) -> Value:
    assignments.force(cx, heap.kept(cx, obj), _name(cx, name), value)
    return cx.constant(None)


def _callable(cx: Context, value: Value, /) -> Value:
    if not isinstance(value, Scalar):
        return number(literal(isinstance(value, Macro)))
    return number(
        cx.is_any_of(value, (each for each in value.type if each.is_callable))
    )


def _str(cx: Context, value: Value, /) -> Value:
    making = Obstacle(
        "this makes text",
        "keep numbers or enum members, and make the text where it is shown",
    )
    return cx.require(heap.kept(cx, value), [TEXT], making)


def _partial(
    cx: Context, function: Value, /, *values: Value, **keywords: Value
) -> Value:
    cx.exit_unless(comparisons.truth(cx, _callable(cx, function)))

    def expand(more: Arguments) -> Value:
        return cx.call(function, *values, *more.values, **keywords | more.keywords)

    parts = function, *values, *keywords.values()
    return Macro(expand, lambda: heap.new_bound(cx, partial, parts, *keywords))


# The library's primitives


def _address_of_twister(cx: Context, generator: Scalar) -> Value:
    if not cpython.has_plain_twister():
        cx.refuse("this Python has a `random.Random` of its own")
    heap.refuse_in_readings(cx, "draws a random number")
    address = storage.read(cx, generator, TWISTER).number
    return number(cx.ir.op("add", address, cpython.TWISTER_OFFSET))


def _wide(cx: Context, obj: Scalar, slot: Value) -> Source:
    return Source(Place.WIDE, getattr(next(iter(obj.type)).cls, _name(cx, slot)))


def _halves(cx: Context, obj: Scalar, slot: Value) -> Value:
    places = (
        storage.half_of(cx, obj, _wide(cx, obj, slot), part)
        for part in ("number", "high")
    )
    return Tuple([number(cx.ir.load(*each, obj.row)) for each in places])


def _set_halves(
    cx: Context, obj: Scalar, slot: Value, low: Scalar, high: Scalar
) -> Value:
    heap.refuse_in_readings(cx, "draws a random number")
    source = _wide(cx, obj, slot)
    assignments.note_store(cx, obj, source)
    for part, word in ("number", low), ("high", high):
        cx.ir.store(*storage.half_of(cx, obj, source, part), obj.row, word.number)
    return cx.constant(None)


def _the(cx: Context, cls: Value) -> Value:
    cx.notes["roots"].add(known(cls))
    return cx.single(Variant(Kind.OBJECT, known(cls)))


def _note(cx: Context, topic: Value, value: Scalar) -> Value:
    subjects = (v.subject if v.kind is Kind.CONSTANT else v.cls for v in value.type)
    cx.notes[_name(cx, topic)].update(subjects)
    return cx.constant(None)


def _give_up(cx: Context, status: Any) -> Value:
    cx.ir.effect("exit", detail=status.number.value)
    raise DeadEnd


def _for_each_variant(cx: Context, function: Value, value: Scalar) -> Value:
    return by_variant(
        cx, value, lambda variant: variant, lambda one, _: cx.call(function, one)
    )


def numpy_replacement(function: Any) -> Any:
    if type(function).__name__ not in ("ufunc", "_ArrayFunctionDispatcher"):
        return None
    from .library.numpy_functions import replacement_for

    return replacement_for(function)


def _numpy_conversion(function: Any) -> Translation | None:
    if function is NUMPY_FLOAT.cls:
        return _to_numpy_float
    return _to_numpy_int if function is NUMPY_INT.cls else None


def _to_numpy_float(cx: Context, x: Value, /) -> Value:
    return cx.single(NUMPY_FLOAT, arithmetic.as_float(cx, x))


def _to_numpy_int(cx: Context, x: Value, /) -> Value:
    return cx.single(NUMPY_INT, arithmetic.to_int(cx, x, None).number)


def _by_identity(table: dict[Any, Any]) -> dict[int, Any]:
    return {id(getattr(key, "__code__", key)): value for key, value in table.items()}


_TRANSLATIONS = _by_identity(
    {
        **{getattr(math, name): _in_c(name) for name in symbols.UNARY + symbols.BINARY},
        **intrinsics.TRANSLATIONS,
        math.log: _log,
        math.sqrt: _sqrt,
        math.copysign: _copysign,
        math.fabs: _of_real(lambda cx, x: cx.ir.op("abs", x)),
        math.isnan: _of_real(lambda cx, x: cx.ir.op("ne", x, x)),
        math.isinf: _of_real(
            lambda cx, x: cx.ir.op("eq", cx.ir.op("abs", x), math.inf)
        ),
        math.isfinite: _of_real(arithmetic.is_finite),
        math.floor: _rounding("floor"),
        math.ceil: _rounding("ceil"),
        math.trunc: _trunc,
        int: _rounding(None),
        round: _round,
        float: _float,
        bool: lambda cx, x, /: number(comparisons.truth(cx, x)),
        abs: lambda cx, x, /: arithmetic.unary(cx, "abs", x),
        min: _extreme(is_min=True),
        max: _extreme(is_min=False),
        len: _len,
        isinstance: _isinstance,
        type: _type,
        getattr: _getattr,
        hasattr: _hasattr,
        setattr: _setattr,
        range: iteration.range_,
        enumerate: iteration.enumerate_,
        reversed: iteration.reversed_,
        zip: iteration.zip_,
        **containers.TRANSLATIONS,
        **keys.TRANSLATIONS,
        primitives.are_fields_equal: comparisons.are_fields_equal,
        object.__setattr__: _force,
        callable: _callable,
        str: _str,
        partial: _partial,
        operator.index: lambda cx, x, /: number(arithmetic.as_index(cx, x)),
        primitives.address_of_twister: _address_of_twister,
        primitives.halves: _halves,
        primitives.set_halves: _set_halves,
        primitives.high_product: lambda cx, a, b: number(
            cx.ir.op("mul_high", a.number, b.number)
        ),
        primitives.new: construction.new_with,
        primitives.the: _the,
        primitives.note: _note,
        primitives.give_up: _give_up,
        primitives.for_each_variant: _for_each_variant,
        objects.store: _store,
    }
)
_REPLACEMENTS = _by_identity(
    {
        sum: iterables.total,
        any: iterables.is_any,
        all: iterables.are_all,
        bisect.bisect_right: iterables.bisect_right,
        bisect.bisect_left: iterables.bisect_left,
        divmod: floats.quotient_and_rest,
        pow: floats.power,
        math.isclose: floats.is_close,
        math.radians: floats.radians,
        math.degrees: floats.degrees,
        runtime.seconds: objects.seconds,
    }
)
