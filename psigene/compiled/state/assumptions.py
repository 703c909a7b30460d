"""What a program takes for granted about classes and functions.

Machine code checks before each stretch that every such place still holds the same object.
If one does not, Python decides whether the difference matters.
"""

import sys
from array import array
from enum import IntEnum
from types import FunctionType
from typing import Any

from ...runtime.backend import unhooked
from .classify import is_constant
from .sources import cell_contents, class_member, is_data_descriptor
from .types import ABSENT

DATA: Any = object()
"""The meaning of any value that a kernel reads from a column, and so may change."""


class Lookup(IntEnum):
    """The ways to get from an owner and a name to an object."""

    ENTRY = 0
    CLASS = 1
    CELL = 2
    CODE = 3
    DEFAULTS = 4
    KEYWORD_DEFAULT = 5


class Record(IntEnum):
    """The words of an assumption, for machine code."""

    LOOKUP = 0
    OWNER = 1  # This and the next two are addresses.
    NAME = 2
    CONTENT = 3
    VERSION = 4  # A class had this when the content was last found, or else it is -1.
    SIZE = 5


class Assumptions:
    """The places that the front end has looked at, and what it found in each."""

    def __init__(self) -> None:
        self._places: dict[tuple[Lookup, int, str], tuple[Any, Any]] = {}
        self.records = array("q")
        """A `Record` for each place."""

        self._found: list[Any] = []  # It keeps alive what the records point to.

    def meaning(self, lookup: Lookup, owner: Any, name: str = "") -> Any:
        """What a place holds, or `DATA` if that is no function, class or the like."""
        key = lookup, id(owner), (name := sys.intern(name))
        if key not in self._places:
            self._found.append(value := _find(lookup, owner, name))
            self._places[key] = owner, _meaning(lookup, value)
            self.records.extend([lookup, id(owner), id(name), _address(value), -1])
        return self._places[key][1]

    def hold(self) -> bool:
        """Whether all places mean what they did. If so, the records are up to date."""
        for at, ((lookup, _, name), (owner, meaning)) in enumerate(
            self._places.items()
        ):
            if (value := _find(lookup, owner, name)) is not self._found[at]:
                if _meaning(lookup, value) is not meaning:
                    return False
                self._found[at], first = value, Record.SIZE * at
                self.records[first + Record.CONTENT] = _address(value)
                self.records[first + Record.VERSION] = -1
        return True


def _address(value: object) -> int:
    return 0 if value is ABSENT else id(value)


def _find(lookup: Lookup, owner: Any, name: str) -> Any:
    match lookup:
        case Lookup.ENTRY:
            return owner.get(name, ABSENT)
        case Lookup.CLASS:
            return class_member(owner, name)
        case Lookup.CELL:
            return cell_contents(owner)
        case Lookup.CODE:
            return owner.__code__
        case Lookup.DEFAULTS:
            return ABSENT if owner.__defaults__ is None else owner.__defaults__
    return (owner.__kwdefaults__ or {}).get(name, ABSENT)


def _meaning(lookup: Lookup, value: Any) -> Any:
    if lookup is Lookup.CLASS:
        value = unhooked(value, ABSENT)
        if hasattr(type(value), "__get__") or is_data_descriptor(value):
            return value
    is_fixed = lookup >= Lookup.CODE or value is ABSENT or type(value) is FunctionType
    return value if is_fixed or is_constant(value) else DATA
