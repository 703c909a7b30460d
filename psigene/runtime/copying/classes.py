"""Where the instances of a class keep their state, as far as a copy must know."""

import os
import site
import struct
import sys
from collections.abc import Callable
from datetime import date, datetime, timedelta
from enum import Enum
from functools import cache, lru_cache
from pathlib import PurePath
from re import Pattern
from types import CodeType, MemberDescriptorType, ModuleType, NoneType
from typing import Any, NamedTuple, TypeVar

from ..objects.hooks import Hooked

T = TypeVar("T")

ATOMS = {NoneType, bool, int, float, complex, str, bytes, range, type}
ATOMS |= {date, datetime, timedelta}
SHARED = (type, Enum, ModuleType, PurePath, Pattern, CodeType, property)
# Their `__deepcopy__` would recurse; the state that they give does not.
RECURSING = ("pydantic.main", "psigene.runtime.simulation")
_POINTER = struct.calcsize("P")
_COPYING = ("__deepcopy__", "__getstate__", "__reduce__", "__reduce_ex__")


class Layout(NamedTuple):
    """What all instances of one class have in common."""

    has_dict: bool
    slots: tuple[Any, ...]
    """The descriptors of the slots that are not transient."""

    transient: frozenset[str]
    """The attributes that the class, or a base, asks snapshots to leave alone."""

    is_native: bool
    """Whether there is state in C, which no attribute shows."""

    copies_itself: bool
    """Whether the class has a say in what a fork takes from it."""


def per_class(function: Callable[[type], T]) -> Callable[[type], T]:
    """Cache a function of a class."""
    return lru_cache(maxsize=1024)(function)


@per_class
def layout_of(cls: type) -> Layout:
    slots = [slot for base in cls.__mro__ for slot in _own_slots(base)]
    transient = frozenset(name for base in cls.__mro__ for name in _own_transient(base))
    pointers = len(slots) + (cls.__dictoffset__ > 0) + (cls.__weakrefoffset__ > 0)
    return Layout(
        has_dict=cls.__dictoffset__ != 0,
        slots=tuple(slot for slot in slots if slot.__name__ not in transient),
        transient=transient,
        is_native=cls.__basicsize__ > object.__basicsize__ + pointers * _POINTER,
        copies_itself=any(overrides(cls, name) for name in _COPYING),
    )


def overrides(cls: type, method: str) -> bool:
    """Whether `cls` has another `method` than `object` has."""
    return getattr(cls, method, None) is not getattr(object, method, None)


def hashes_by_value(cls: Any) -> bool:
    return cls.__hash__ not in (None, object.__hash__)


def package_of(cls: type) -> str:
    return str(cls.__module__).partition(".")[0]


@cache
def is_library(module: str | None) -> bool:
    """Whether a module is psigene's, Python's or installed, and so not a model's own."""
    package = str(module).partition(".")[0]
    if package == "psigene" or package in sys.builtin_module_names:
        return True
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    python = os.path.dirname(os.__file__)
    folders = python, site.getusersitepackages(), *site.getsitepackages()
    return package != "__main__" and file.startswith(tuple(f + os.sep for f in folders))


def _own_slots(cls: type) -> list[Any]:
    members = vars(cls).values() if "__slots__" in vars(cls) else ()
    bare = (each.inherited if isinstance(each, Hooked) else each for each in members)
    return [
        each
        for each in bare
        if isinstance(each, MemberDescriptorType) and each.__objclass__ is cls
    ]


def _own_transient(cls: type) -> tuple[str, ...]:
    # A model may use the word for something else, such as a flag.
    names = vars(cls).get("transient")
    return names if isinstance(names, tuple) else ()
