"""Where the instances of a class keep their state, as far as a snapshot must know."""

import struct
from collections.abc import Callable
from functools import lru_cache
from types import MemberDescriptorType
from typing import Any, NamedTuple, TypeVar

from ..objects.hooks import Hooked

T = TypeVar("T")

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
