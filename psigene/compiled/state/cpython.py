"""The few facts about CPython's objects in memory that the exchange relies on.

Each is tried on a real object before it is used. Without the basic ones nothing compiles,
and without a dict's version the exchange compares every attribute.
"""

import ctypes
import sys
from functools import cache
from random import Random
from types import FunctionType
from typing import Any

# The words of an object, counted from its address.
REFERENCES, CLASS = 0, 1
VALUE = 2
"""A float's value, a cell's content, or the length of a list or an `array`."""

ITEMS = 3
"""Where a list or an `array` keeps its items."""

VERSION = 3
"""A number that changes whenever the dict does, in Python 3.11."""

CLASS_VERSION = 48
"""In its low half, a number that is 0, or stays only while a class and its bases do."""

DATA, DIMENSIONS, SHAPE = 2, 3, 4
"""Where a NumPy array has its numbers, and how many it has."""

TWISTER_OFFSET, TWISTER_WORDS = 16, 624
"""In a `random.Random`, the index of its next word and then its words, of 32 bits each."""

_OBJECT_SLOT, _READ_ONLY = 16, 1


def word(address: int, index: int) -> int:
    return ctypes.c_int64.from_address(address + 8 * index).value


@cache
def is_supported() -> bool:
    if sys.implementation.name != "cpython" or object.__basicsize__ != 16:
        return False
    number, items = float(len(sys.argv)) + 0.5, [None, ...]
    return (
        word(id(number), CLASS) == id(float)
        and word(id(number), REFERENCES) == 1
        and ctypes.c_double.from_address(id(number) + 8 * VALUE).value == number
        and word(id(items), VALUE) == 2
        and word(word(id(items), ITEMS), 1) == id(...)
    )


@cache
def has_dict_versions() -> bool:
    """Later Pythons no longer count the changes that are made through an attribute."""
    if sys.version_info >= (3, 12):
        return False
    probe: dict[str, int] = {"x": 0}
    before = word(id(probe), VERSION)
    probe["x"] = 1
    return word(id(probe), VERSION) > before


@cache
def has_class_versions() -> bool:
    base: Any = type("Base", (), {"x": 0})
    probe: Any = type("Probe", (base,), {})
    version = ctypes.c_uint32.from_address(id(probe) + 8 * CLASS_VERSION)
    # A class gets its number when something is looked up in it.
    first = hasattr(probe, "x") and version.value
    base.x = 1
    changed = version.value
    second = hasattr(probe, "x") and version.value
    return changed == 0 < first < second


@cache
def has_plain_twister() -> bool:
    probe = Random(1)
    probe.random()
    *words, index = probe.getstate()[1]
    found = (ctypes.c_uint32 * (1 + TWISTER_WORDS)).from_address(
        id(probe) + TWISTER_OFFSET
    )
    return Random.__basicsize__ > TWISTER_OFFSET + 4 * TWISTER_WORDS and list(
        found
    ) == [index, *words]


@cache
def _dict_pointer() -> Any:
    return ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object)(
        ("_PyObject_GetDictPtr", ctypes.pythonapi)
    )


def dict_offset(obj: object) -> int:
    """How far from each object of this one's class its dict is noted, or 0 if that varies."""
    return 0 if type(obj).__itemsize__ else _dict_pointer()(obj) - id(obj)


def slot_offset(descriptor: Any) -> int:
    """How far from an object one of its `__slots__` is, or 0 for any other kind of member."""
    if descriptor.__objclass__ is FunctionType:
        return _function_offset(descriptor)
    definition = word(id(descriptor), 5)
    kind, flags = (ctypes.c_int.from_address(definition + at).value for at in (8, 24))
    is_slot = kind == _OBJECT_SLOT and not flags & _READ_ONLY
    return word(definition, 2) if is_slot else 0


@cache
def function_place(part: str) -> int:
    """The word in which a function has a part such as its `__code__`."""
    return _function_offset(vars(FunctionType)[part]) // 8


def cell_offset(index: int) -> int:
    """How far from a function's closure, which is a tuple, one of its cells is noted."""
    return tuple.__basicsize__ + 8 * index


def _function_offset(descriptor: Any) -> int:
    """A function keeps its code, its closure and its defaults as if they were in slots."""

    def probe(positional: int = 0, *, keyword: int = 0) -> Any:
        return descriptor

    words = [word(id(probe), at) for at in range(FunctionType.__basicsize__ // 8)]
    return 8 * words.index(id(descriptor.__get__(probe)))
