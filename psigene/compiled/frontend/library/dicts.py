"""Dicts, and looking for an item of a set.

The entries are side by side in their order, as a list's items are. Deleting one leaves a
*hole*, until the entries are moved together. A large collection also gets an *index* when
it is first searched: a hash table whose chains lead through the entries. Whatever moves
entries or objects drops the index, by setting the number of its buckets to zero.
"""

from typing import Any

from ....runtime.backend import marks
from .iterables import NotGiven
from .lists import mark_for_loops
from .primitives import (
    cell,
    claim,
    extent,
    hash_of,
    is_changed,
    item_at,
    may_be_large,
    put,
    set_cell,
    set_extent,
)

unchecked = marks.unchecked

FEW = 8
"""Up to so many keys are tried in turn."""

# A link is the position of the next entry of a chain, plus one.
_END, HOLE = 0, -1
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64


@unchecked
def find(keys: Any, key: Any) -> int:
    """The position of a key, or -1."""
    code = hash_of(key)  # Python refuses a key without a hash, however few there are.
    assert key == key  # noqa: PLR0124 - Python finds a NaN only by its identity.
    start, length = extent(keys, "start"), extent(keys, "length")
    if may_be_large(keys) and length > FEW:
        if not cell(keys, "buckets"):
            _make_index(keys)
        link: int = cell(keys, "heads", _bucket(keys, code))
        while link != _END and not item_at(keys, link - 1, True) == key:  # noqa: SIM201
            link = cell(keys, "links", link - 1)
        return link - 1
    for at in range(start, start + length):
        if not _is_hole(keys, at) and item_at(keys, at, True) == key:
            return at
    return -1


def value_of(mapping: Any, key: Any, default: Any = NotGiven, /) -> Any:
    if (at := find(mapping, key)) >= 0:
        return item_at(mapping, at)
    if default is NotGiven:
        raise KeyError
    return default


def get(mapping: Any, key: Any, default: Any = None, /) -> Any:
    return value_of(mapping, key, default)


def set_entry(mapping: Any, key: Any, value: Any) -> None:
    if (at := find(mapping, key)) < 0:
        at = _add(mapping, key)
    put(mapping, at, value)


def setdefault(mapping: Any, key: Any, default: Any = None, /) -> Any:
    if (at := find(mapping, key)) < 0:
        put(mapping, at := _add(mapping, key), default)
    return item_at(mapping, at)


def pop(mapping: Any, key: Any, default: Any = NotGiven, /) -> Any:
    if (at := find(mapping, key)) < 0:
        if default is NotGiven:
            raise KeyError
        return default
    set_extent(mapping, "holes", extent(mapping, "holes") + 1)
    if cell(mapping, "buckets"):
        _unlink(mapping, at, hash_of(key))
    set_cell(mapping, "links", HOLE, at)
    return item_at(mapping, at)


def clear(mapping: Any, /) -> None:
    set_extent(mapping, "length", 0)
    set_extent(mapping, "holes", 0)
    set_cell(mapping, "buckets", 0)
    mark_for_loops(mapping)


def close_holes(mapping: Any) -> None:
    if extent(mapping, "holes"):
        _move_together(mapping)


@unchecked
def hash_of_items(items: Any) -> int:
    code = 0
    for each in items:
        code = hash_with(code, each)
    return code


@unchecked
def hash_with(code: int, item: Any) -> int:
    return _mixed(code ^ hash_of(item)) + 1


# Room


@unchecked
def _add(mapping: Any, key: Any) -> int:
    """Return the position of a new last entry, which has no value yet."""
    if extent(mapping, "length") == extent(mapping, "capacity"):
        _move_together(mapping)
    at: int = extent(mapping, "start") + extent(mapping, "length")
    set_extent(mapping, "length", extent(mapping, "length") + 1)
    put(mapping, at, key, True)
    set_cell(mapping, "links", _END, at)
    if cell(mapping, "buckets"):
        _link(mapping, at, _bucket(mapping, hash_of(key)))
    return at


@marks.apart
@unchecked
def _move_together(mapping: Any) -> None:
    old, capacity = extent(mapping, "start"), 2 * len(mapping) + 4
    start = end = claim(mapping, capacity)
    for at in range(old, old + extent(mapping, "length")):
        if not _is_hole(mapping, at):
            put(mapping, end, item_at(mapping, at, True), True)
            put(mapping, end, item_at(mapping, at))
            set_cell(mapping, "links", _END, end)
            end += 1
    set_extent(mapping, "start", start)
    set_extent(mapping, "length", end - start)
    set_extent(mapping, "capacity", capacity)
    set_extent(mapping, "holes", 0)
    set_cell(mapping, "buckets", 0)


def _is_hole(keys: Any, at: int) -> bool:
    return is_changed(keys) and cell(keys, "links", at) == HOLE  # type: ignore[no-any-return]


# The index


@marks.apart
@unchecked
def _make_index(keys: Any) -> None:
    """The heads of the chains stand beside the first entries."""
    start, buckets = extent(keys, "start"), 1
    while 2 * buckets <= extent(keys, "capacity"):
        buckets *= 2
    for at in range(start, start + buckets):
        set_cell(keys, "heads", _END, at)
    for at in range(start, start + extent(keys, "length")):
        if not _is_hole(keys, at):
            code = hash_of(item_at(keys, at, True))
            _link(keys, at, start + (_mixed(code) & buckets - 1))
    set_cell(keys, "buckets", buckets)  # Not sooner, since a key may need Python.


@unchecked
def _bucket(keys: Any, code: int) -> Any:
    return extent(keys, "start") + (_mixed(code) & cell(keys, "buckets") - 1)


@unchecked
def _mixed(code: int) -> int:
    """Small floats differ only in their upper bits, and rows only in their lower ones."""
    product = (code ^ code >> 32) * _GOLDEN
    return product ^ product >> 32


@unchecked
def _link(keys: Any, at: int, bucket: int) -> None:
    set_cell(keys, "links", cell(keys, "heads", bucket), at)
    set_cell(keys, "heads", at + 1, bucket)


@unchecked
def _unlink(keys: Any, at: int, code: int) -> None:
    bucket, following = _bucket(keys, code), cell(keys, "links", at)
    if (link := cell(keys, "heads", bucket)) == at + 1:
        set_cell(keys, "heads", following, bucket)
        return
    while cell(keys, "links", link - 1) != at + 1:
        link = cell(keys, "links", link - 1)
    set_cell(keys, "links", following, link - 1)


METHODS = {each.__name__: each for each in (clear, get, pop, setdefault)}
