"""Looking for keys in dicts and sets, and the library's primitives for that."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..ir.builder import literal
from ..ir.nodes import F64, Operand
from ..state.sources import ITEMS, KEYS
from ..state.types import NONE, Kind, Variant
from . import arithmetic, comparisons, records, sequences, storage
from .context import Context
from .flow import by_variant
from .library import dicts, primitives
from .values import Scalar, Tuple, Value, number


def has_keys(value: Value) -> bool:
    return isinstance(value, Scalar) and all(each.is_keyed for each in value.type)


def holds(cx: Context, keys: Scalar, key: Value) -> Operand:
    found = by_variant(cx, keys, _itself, lambda one, _: cx.call(dicts.find, one, key))
    return cx.ir.op("le", 0, arithmetic.as_index(cx, found))


def look_up(cx: Context, mapping: Scalar, key: Value) -> Value:
    """`mapping[key]`. Python gives a `defaultdict` a key that it lacks."""

    def act(one: Scalar, variant: Variant) -> Value:
        default = [number(literal(0))] if variant.subject is Counter else []
        return cx.call(dicts.value_of, one, key, *default)

    return by_variant(cx, mapping, _itself, act)


def view(cx: Context, mapping: Scalar, name: str) -> Value:
    """What `keys()`, `values()` or `items()` gives."""
    keys, values = (sequences.series_of(cx, mapping, each) for each in (KEYS, ITEMS))
    if name == "items":
        return replace(keys, item=lambda at: Tuple([keys.item(at), values.item(at)]))
    return keys if name == "keys" else values


def _itself(variant: Variant) -> Variant:
    return variant


# The primitives


def _hash_of(cx: Context, key: Value) -> Value:
    if isinstance(key, Scalar):
        key = arithmetic.unwrapped(cx, key, comparisons.EQUALITY)
        return by_variant(cx, key, _itself, lambda one, _: _hash_of_one(cx, one))
    if not sequences.is_all(key, tuple):
        cx.refuse(f"this has {key} as a key")
    if not isinstance(key, Tuple):
        return cx.call(dicts.hash_of_items, key)
    code: Value = number(literal(0))
    for each in key.members:
        code = cx.call(dicts.hash_with, code, each)
    return code


def _hash_of_one(cx: Context, key: Scalar) -> Value:
    variant = key.only
    if variant.kind is Kind.NUMBER:  # Adding zero makes the two zeros one.
        real = cx.ir.op("add", cx.ir.convert(key.number, F64), 0.0)
        return number(cx.ir.op("bits", real))
    if variant is not NONE and comparisons.special(cx, variant, "__hash__") is None:
        cx.exit()
    if variant.cls is tuple:
        return cx.call(dicts.hash_of_items, key)
    if records.is_named_tuple(variant, *comparisons.EQUALITY):
        return _hash_of(cx, records.opened(cx, key))
    if names := records.compared_fields(cx, variant, "__eq__"):
        return _hash_of_dataclass(cx, key, names)
    return number(key.row if variant.has_rows else literal(0))


def _hash_of_dataclass(cx: Context, key: Scalar, names: list[str]) -> Value:
    if not key.only.cls.__dataclass_params__.frozen:
        cx.refuse(f"this has {key} as a key, which may change", "make it `frozen`")
    return cx.call(dicts.hash_of_items, comparisons.fields_of(cx, key, names))


def _is_changed(cx: Context, keys: Scalar) -> Value:
    sequences.note_reading(cx, keys.only)
    return number(literal(storage.is_written(cx, keys.only, ITEMS)))


def _may_be_large(cx: Context, keys: Scalar) -> Value:
    """Code for an index would only be in the way of a small constant table."""
    present = cx.unit.census.tables[keys.only].objects
    is_large = max(map(len, present), default=0) > dicts.FEW
    return number(literal(True)) if is_large else _is_changed(cx, keys)


def _cell(cx: Context, keys: Scalar, part: Value, at: Scalar | None = None) -> Value:
    place = storage.place_of(cx, keys.only, cx.spelled(part) or "")
    return number(cx.ir.load(*place, at.number if at else keys.row))


def _set_cell(
    cx: Context, keys: Scalar, part: Value, word: Scalar, at: Scalar | None = None
) -> Value:
    place = storage.place_of(cx, keys.only, cx.spelled(part) or "")
    cx.ir.store(*place, at.number if at else keys.row, word.number)
    return cx.constant(None)


TRANSLATIONS: dict[object, Callable[..., Any]] = {
    primitives.hash_of: _hash_of,
    primitives.is_changed: _is_changed,
    primitives.may_be_large: _may_be_large,
    primitives.cell: _cell,
    primitives.set_cell: _set_cell,
}
