"""Changing lists, deques and dicts, and the library's primitives for that."""

import ast
from collections import deque
from collections.abc import Callable
from typing import Any

from ..ir.builder import literal
from ..ir.nodes import Literal
from ..state.layout import Count
from ..state.sources import ITEMS, KEYS, Source
from ..state.types import INT, NONE, Kind, Variant
from . import arithmetic, heap, iteration, sequences, storage
from .context import Context
from .exits import Escape
from .flow import by_variant
from .library import dicts, lists, primitives
from .values import Scalar, Tuple, Value, number


def set_item(cx: Context, container: Value, index: Value, value: Value) -> None:
    def act(one: Scalar, variant: Variant) -> None:
        if variant.kind is not Kind.COLLECTION:
            sequences.set_number(cx, one, index, value)
            return
        heap.allow_changes(cx, one)
        if variant.is_dict:
            cx.call(dicts.set_entry, one, index, value)
        else:
            at = sequences.checked_index(cx, one, sequences.length(cx, one), index)
            cx.call(lists.set_item, one, number(at), value)

    _each_collection(cx, container, act)


def delete_item(cx: Context, container: Value, index: Value) -> None:
    def act(one: Scalar, variant: Variant) -> None:
        heap.allow_changes(cx, one)
        cx.call(dicts.pop if variant.is_dict else lists.pop, one, index)

    _each_collection(cx, container, act)


def _each_collection(
    cx: Context, container: Value, act: Callable[[Scalar, Variant], None]
) -> None:
    scalar = heap.kept(cx, container)
    by_variant(cx, cx.require(scalar, scalar.type - {NONE}), lambda each: each, act)


def sliced(cx: Context, container: Value, start: Value, stop: Value) -> Value:
    if not sequences.is_all(container, list, tuple):
        cx.refuse(
            f"this takes a slice of {container}", "loop over a `range` of indices"
        )
    return cx.call(lists.sliced, container, start, stop)


def binary(cx: Context, operator: ast.operator, left: Value, right: Value) -> Value:
    if sequences.is_all(left, list):
        if isinstance(operator, ast.Mult):
            return cx.call(lists.repeated, left, right)
        if isinstance(operator, ast.Add) and sequences.is_all(right, list):
            return cx.call(lists.joined, left, right)
    return arithmetic.binary(cx, operator, left, right)


def in_place(cx: Context, operator: ast.operator, left: Value, right: Value) -> Value:
    if not (isinstance(operator, ast.Add) and sequences.is_all(left, list, deque)):
        return arithmetic.binary(cx, operator, left, right)

    def extend(one: Scalar, _: Variant) -> None:
        cx.call(lists.extend, one, right)

    _each_collection(cx, left, extend)
    return left


def collect(cx: Context, iterable: Value, cls: type = list) -> Value:
    """A new list, deque or tuple of the items."""
    site = heap.home_of_new(cx) if cls is not tuple else None
    if site is None or isinstance(iterable, Tuple):
        return heap.fresh(cx, iteration.collect(cx, iterable, cls))
    return _appended(cx, heap.new_collection(cx, cls, site, literal(0)), iterable)


def _appended(cx: Context, new: Scalar, iterable: Value) -> Scalar:
    def append(item: Value, _: object) -> None:
        cx.call(lists.append, new, item)

    iteration.for_each(
        cx, iterable, iteration.Consumer(cx.frame.inner_scope(), [], append)
    )
    return new


def _deque(
    cx: Context, iterable: Value | None = None, maxlen: Value | None = None
) -> Value:
    if maxlen is None:
        return collect(cx, iterable or Tuple([]), deque)
    if (site := heap.home_of_new(cx)) is None:
        raise Escape(frozenset([cx.origin()]))
    limit = cx.require(heap.kept(cx, maxlen), [INT, NONE])
    cx.exit_if(cx.ir.op("lt", limit.number, 0))
    new = heap.new_collection(cx, deque, site, literal(0), limit)
    return _appended(cx, new, iterable or Tuple([]))


# The primitives


def _source(is_key: Scalar | None) -> Source:
    return (
        KEYS
        if is_key and isinstance(is_key.number, Literal) and is_key.number.value
        else ITEMS
    )


def _extent(cx: Context, collection: Scalar, part: Value) -> Value:
    name = cx.spelled(part) or ""
    sequences.note_reading(cx, collection.only)
    return number(storage.extent(cx, collection.only, name, collection.row))


def _set_extent(cx: Context, collection: Scalar, part: Value, value: Scalar) -> Value:
    _allow_unless_tuple(cx, collection)
    heap.set_extent(cx, collection, cx.spelled(part) or "", value.number)
    return cx.constant(None)


def _claim(cx: Context, collection: Scalar, count: Scalar) -> Value:
    return number(heap.claim(cx, collection.only, Count.ITEMS, count.number))


def _put(
    cx: Context,
    collection: Scalar,
    at: Scalar,
    value: Value,
    is_key: Scalar | None = None,
) -> Value:
    _allow_unless_tuple(cx, collection)
    heap.put(cx, collection, _source(is_key), value, row=at.number)
    return cx.constant(None)


def _item_at(
    cx: Context, collection: Scalar, at: Scalar, is_key: Scalar | None = None
) -> Value:
    source = _source(is_key) if collection.only.is_dict else ITEMS
    return storage.item(cx, collection.only, source, at.number)


def _allow_unless_tuple(cx: Context, collection: Scalar) -> None:
    """The library stores into a tuple only to fill a new one."""
    if not sequences.is_all(collection, tuple):
        heap.allow_changes(cx, collection)


TRANSLATIONS: dict[object, Callable[..., Any]] = {
    list: lambda cx, items=None, /: collect(cx, items or Tuple([])),
    tuple: lambda cx, items=None, /: collect(cx, items or Tuple([]), tuple),
    dict: lambda cx: heap.fresh(cx, Tuple([], dict)),
    deque: _deque,
    primitives.extent: _extent,
    primitives.set_extent: _set_extent,
    primitives.claim: _claim,
    primitives.put: _put,
    primitives.item_at: _item_at,
}
