"""Sequences of numbers that a kernel reads where they lie, without a copy of its own."""

import ctypes
import sys
from array import array
from typing import Any, NamedTuple

LONG_TUPLE = 64
"""A tuple of at least this many floats is packed once, and shared by all who read it."""

_MOST_PACKED = 256
_FORMATS = {"d": "d", "q": "q", "i": "i", "I": "I", "b": "b", "B": "B", "?": "?"}
_FORMATS["l"] = "q" if ctypes.sizeof(ctypes.c_long) == 8 else "i"

# Each entry holds its tuple, so that no other can take over the id.
_packed: dict[int, tuple[tuple[Any, ...], "array[float] | None"]] = {}


class Extent(NamedTuple):
    """Where the numbers are, for as long as `owner` lives."""

    owner: object
    address: int
    length: int
    stride: int = 1  # in items


def format_of(value: Any) -> str | None:
    """The type code of its items, or None if a kernel cannot read them in place."""
    if type(value) is tuple:
        return "d" if len(value) >= LONG_TUPLE and _pack(value) else None
    if type(value) is array:
        return _FORMATS.get(value.typecode)
    if type(value) is memoryview:
        is_plain = value.ndim == 1 and value.contiguous and not value.readonly
        return _FORMATS.get(value.format) if is_plain else None
    if value.ndim != 1 or not (value.flags.aligned and value.dtype.isnative):
        return None
    format = _FORMATS.get(value.dtype.char)
    is_exact = format in ("d", "?") or value.dtype.type is sys.modules["numpy"].int64
    return format if is_exact else None


def extent_of(value: Any) -> Extent:
    if type(value) is tuple:
        value = _pack(value)
    if type(value) is array:
        return Extent(value, *value.buffer_info())
    if type(value) is memoryview:
        # A view of its own stays valid if the original is released.
        return Extent(value[:], address_of(value), len(value))
    address = value.__array_interface__["data"][0]
    return Extent(value, address, len(value), value.strides[0] // value.itemsize)


def address_of(view: memoryview) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(view)) if view.nbytes else 0


def _pack(items: tuple[Any, ...]) -> "array[float] | None":
    if (known := _packed.get(id(items))) is None:
        are_floats = set(map(type, items)) == {float}
        known = _packed[id(items)] = items, array("d", items) if are_floats else None
        if len(_packed) > _MOST_PACKED:
            _packed.pop(next(iter(_packed)), None)
    return known[1]
