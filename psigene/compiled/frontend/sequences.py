"""Lengths and items of collections and arrays."""

from array import array
from collections import deque
from enum import EnumType
from functools import partial

from ..ir.builder import literal
from ..ir.nodes import Literal, Memory, Operand
from ..state.sources import ITEMS, KEYS, Place, Source
from ..state.types import NONE, NUMBERS, NUMPY, Kind, Variant
from . import arithmetic, records, scratch, storage
from .context import Context
from .exits import Escape, Obstacle
from .flow import branch, by_variant
from .library import dicts
from .values import Scalar, ScratchList, Series, Tuple, Value, known, number

_WRITABLE = (memoryview, array)
_ORDERED = (list, tuple, deque)
_MEMBERS = Source(Place.FIXED, "members", lambda cls, _: tuple(cls))


def series_of(cx: Context, value: Value, source: Source = KEYS) -> Series:
    """What a loop over the value goes through. `source` chooses a dict's keys or values."""
    if isinstance(value := records.opened(cx, value), Series):
        return value
    if isinstance(value, Tuple) and value.cls is dict:
        raise Escape(value.origins)
    if isinstance(value, Tuple) and value.cls is not set:
        members = value.members
        return Series(literal(len(members)), lambda at: _member(cx, members, at), True)
    if isinstance(value, ScratchList):
        return Series(value.length, lambda at: scratch.item(cx, value, at), True)
    if not isinstance(value, Scalar):
        cx.refuse(f"this goes through {value}", "write the values as a tuple or a list")
    scalar = _require_items(cx, _members_of_enum(cx, value))
    by_variant(cx, scalar, lambda v: _has_holes(cx, v) and v, partial(_close_holes, cx))
    is_sequence = all(
        v.kind is Kind.ARRAY or v.subject in _ORDERED for v in scalar.type
    )
    length = _extent(cx, scalar, "length")

    def item(at: Operand) -> Value:
        return by_variant(
            cx, scalar, lambda v: v, lambda one, v: _item(cx, one, v, source, at)
        )

    def has(at: Operand) -> Operand:
        present = _size(cx, scalar)
        if not is_all(scalar, list):  # Python may raise if any other changes in a loop.
            cx.exit_if(cx.ir.op("ne", present, length))
            for part, word in room.items():
                cx.exit_if(cx.ir.op("ne", _extent(cx, scalar, part), word))
        return cx.ir.op("lt", at, present)

    collections = (
        v for v in cx.schema.ordered(scalar.type) if v.kind is Kind.COLLECTION
    )
    if not any(storage.is_written(cx, each, ITEMS) for each in collections):
        return Series(length, item, is_sequence)
    room = {part: _extent(cx, scalar, part) for part in ("start", "length", "capacity")}
    return Series(length, item, is_sequence, has)


def is_all(value: Value, *classes: type) -> bool:
    """Whether a value is sure to be a built-in collection of one of these classes."""
    if isinstance(value, Tuple | ScratchList):
        return value.cls in classes
    return isinstance(value, Scalar) and all(each.cls in classes for each in value.type)


def length(cx: Context, value: Value) -> Operand:
    if isinstance(value, Series) and not value.is_sequence:
        cx.refuse(f"this asks for the length of {value}")
    if isinstance(value, Scalar) and is_dict(value):
        return _size(cx, _require_items(cx, value))
    return series_of(cx, value).length


def item_at(cx: Context, container: Value, index: Value) -> Value:
    """`container[index]`, for a sequence."""
    series = series_of(cx, container)
    if not series.is_sequence or type(known(container)) is EnumType:
        cx.refuse(f"this indexes {container}")
    return series.item(checked_index(cx, container, series.length, index))


def checked_index(
    cx: Context, container: Value, length: Operand, index: Value
) -> Operand:
    ir, at = cx.ir, arithmetic.as_index(cx, index)
    if _is_numpys(container):  # NumPy takes a truth value for a mask.
        cx.require(arithmetic.as_number(cx, index), (NUMBERS[1], NUMBERS[1 | NUMPY]))
    if not (
        cx.frame.is_trusted and isinstance(container, Scalar) and not _is_negative(at)
    ):
        at = ir.select(ir.op("lt", at, 0), ir.op("add", at, length), at)
        cx.exit_if(ir.op("or", ir.op("lt", at, 0), ir.op("le", length, at)))
    return at


def set_number(cx: Context, container: Scalar, index: Value, value: Value) -> None:
    """Only a service changes an array, and only its memoryviews and `array`s."""
    (variant,) = container.type
    if not (
        cx.frame.is_trusted
        and variant.kind is Kind.ARRAY
        and variant.subject in _WRITABLE
    ):
        cx.refuse(f"this changes an item of {container}", "keep what changes in a list")
    word = (
        arithmetic.as_float(cx, value)
        if variant.site == "d"
        else arithmetic.as_index(cx, value)
    )
    start = _extent(cx, container, "start")
    cx.ir.store(_memory(variant), start, arithmetic.as_index(cx, index), word)


def is_dict(value: Value) -> bool:
    if isinstance(value, Tuple) and value.cls is dict:
        raise Escape(value.origins)
    return isinstance(value, Scalar) and any(v.is_dict for v in value.type)


def require_dict(cx: Context, value: Value) -> Scalar:
    assert isinstance(value, Scalar)
    return cx.require(
        value,
        (v for v in value.type if v.is_dict),
    )


def _is_negative(index: Operand) -> bool:
    return isinstance(index, Literal) and index.value < 0


def _is_numpys(value: Value) -> bool:
    return isinstance(value, Scalar) and any(
        v.cls.__name__ == "ndarray" for v in value.type
    )


def _members_of_enum(cx: Context, value: Scalar) -> Scalar:
    """Any other value stays as it is."""
    is_enum = type(known(value)) is EnumType
    return storage.read(cx, value, _MEMBERS) if is_enum else value


def _require_items(cx: Context, value: Scalar) -> Scalar:
    readable = [v for v in value.type if v.kind in (Kind.COLLECTION, Kind.ARRAY)]
    others = cx.schema.ordered(value.type.difference(readable, [NONE]))
    if not others:
        return cx.require(value, readable)
    remedy = (
        "keep the values in a list, a tuple or a dict, "
        "or in an array of one dimension and of float64 or int64"
    )
    return cx.require(
        value, readable, Obstacle(f"this takes items from {others[0]}", remedy)
    )


def note_reading(cx: Context, variant: Variant) -> None:
    """A collection is in the image only if its table has columns."""
    if variant.kind is Kind.COLLECTION:
        for source in (KEYS, ITEMS) if variant.is_dict else (ITEMS,):
            storage.type_of(cx, variant, source)


def _has_holes(cx: Context, variant: Variant) -> bool:
    return variant.is_dict and storage.is_written(cx, variant, ITEMS)


def _close_holes(cx: Context, one: Scalar, has_holes: object) -> None:
    if has_holes:  # A model cannot see this change, so even a service may make it.
        was_service, cx.is_service = cx.is_service, False
        try:
            cx.call(dicts.close_holes, one)
        finally:
            cx.is_service = was_service


def _size(cx: Context, value: Scalar) -> Operand:
    def holes(one: Scalar, variant: Variant | None) -> Value:
        return number(
            storage.extent(cx, variant, "holes", one.row) if variant else literal(0)
        )

    missing = by_variant(cx, value, lambda v: v if _has_holes(cx, v) else None, holes)
    return cx.ir.op(
        "sub", _extent(cx, value, "length"), arithmetic.as_index(cx, missing)
    )


def _extent(cx: Context, value: Scalar, part: str) -> Operand:
    def act(one: Scalar, variant: Variant) -> Value:
        note_reading(cx, variant)
        return number(storage.extent(cx, variant, part, one.row))

    result = by_variant(cx, value, lambda variant: variant, act)
    assert isinstance(result, Scalar)
    return result.number


def _item(
    cx: Context,
    one: Scalar,
    variant: Variant,
    source: Source,
    at: Operand,
) -> Value:
    start = storage.extent(cx, variant, "start", one.row)
    if variant.kind is Kind.COLLECTION:
        source = source if variant.is_dict else ITEMS
        return storage.item(cx, variant, source, cx.ir.op("add", start, at))
    cx.reads_arrays |= variant.subject is not tuple and not (
        variant.subject in _WRITABLE and cx.frame.is_trusted
    )
    if not _is_numpys(one):
        return number(cx.ir.load(_memory(variant), start, at))
    index = cx.ir.op("mul", at, storage.extent(cx, variant, "capacity", one.row))
    plain = number(cx.ir.load(_memory(variant), start, index))
    assert plain.variant
    return cx.single(NUMBERS[plain.variant.subject | NUMPY], plain.number)


def _memory(variant: Variant) -> Memory:
    """Two arrays with the same type of item may be views of the same memory."""
    region = (
        "constants" if variant.subject is tuple else f"arrays of {variant.site.lower()}"
    )
    return Memory(variant.site, region)


def _member(cx: Context, members: list[Value], at: Operand, first: int = 0) -> Value:
    if isinstance(at, Literal) and 0 <= at.value < len(members):
        return members[at.value]  # type: ignore[no-any-return]
    if first >= len(members) - 1:
        return members[first] if members else cx.exit()
    test = cx.ir.op("eq", at, first)
    return branch(
        cx, test, lambda: members[first], lambda: _member(cx, members, at, first + 1)
    )
