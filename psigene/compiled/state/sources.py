"""Where in Python the values of a column come from."""

import dataclasses
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import partial
from itertools import chain, repeat
from types import FunctionType
from typing import Any, NamedTuple

from ...runtime.backend import unhooked
from .classify import parts_of_bound
from .types import ABSENT, Kind, Variant


class Place(IntEnum):
    """The kinds of place. Machine code can look for changes in those up to `CLASS`."""

    ENTRY = 0
    """An entry of an object's or a module's `__dict__`, or of a function's globals."""

    SLOT = 1
    """One of an object's `__slots__`, named by its descriptor."""

    WIDE = 2
    """Such a slot with an int of 128 bits, which a kernel keeps as two words."""

    CELL = 3
    """The nth variable that a function has captured."""

    CLASS = 4
    """An attribute of a class or of one of its bases."""

    FIXED = 5
    """What a function returns for the object, and always will."""

    ASSOCIATED = 6
    """What one of the runtime's associations returns for the object."""

    ITEMS = 7
    """The items of collections, one after another. Those of a dict are its values."""

    KEYS = 8
    """The keys of dicts, beside their values."""


class Source(NamedTuple):
    """A place in each object of a table. A `function` gets the object and the name."""

    place: Place
    name: Any = None
    function: Callable[[Any, Any], Any] | None = None

    def __str__(self) -> str:
        return str(getattr(self.name, "__name__", self.name))


ITEMS, KEYS = Source(Place.ITEMS, "items"), Source(Place.KEYS, "keys")


Fetch = Callable[[list[Any]], list[Any]]


def part_source(index: int) -> Source:
    """That of a field of a named tuple, or of a part of a bound function."""
    return Source(Place.FIXED, index, _part)


def _part(value: Any, index: int) -> Any:
    is_tuple = isinstance(value, tuple)
    return tuple.__getitem__(value, index) if is_tuple else parts_of_bound(value)[index]


def _unless_none(function: FunctionType, descriptor: Any) -> Any:
    """A scan finds nothing where Python shows None."""
    return ABSENT if (part := descriptor.__get__(function)) is None else part


def _address(obj: object, name: str) -> int:
    return id(obj)


DEFAULTS, KEYWORD_DEFAULTS = (
    Source(Place.SLOT, vars(FunctionType)[name], _unless_none)
    for name in ("__defaults__", "__kwdefaults__")
)
MAXLEN = Source(Place.FIXED, "maxlen", getattr)
TWISTER = Source(Place.FIXED, "address", _address)
"""Where a `random.Random` is, whose state a kernel changes in place."""


def fetcher(table: Variant, source: Source) -> Fetch:
    """The function that reads a place for some rows. No code of the user's runs in it."""
    place, name, function = source
    if place is Place.ENTRY:
        return _entry_fetcher(table, name)
    if place is Place.ITEMS and table.is_dict:
        return lambda dicts: list(chain.from_iterable(map(dict.values, dicts)))
    if place in (Place.ITEMS, Place.KEYS):
        return lambda collections: list(chain.from_iterable(collections))
    read = function or _READERS[place]
    if place is Place.ASSOCIATED:
        read = partial(_answer, read)
    return lambda objects: [read(each, name) for each in objects]


def dicts_of(table: Variant, objects: list[Any]) -> Iterable[dict[str, Any]]:
    """The dicts that hold the entries of some rows."""
    if table.cls is FunctionType:
        return [each.__globals__ for each in objects]
    return map(object.__getattribute__, objects, repeat("__dict__"))


def class_member(cls: type, name: str, after: type | None = None) -> Any:
    """What Python finds in a class and its bases, or in those that follow `after`."""
    bases = cls.__mro__
    for base in bases[bases.index(after) + 1 :] if after else bases:
        if name in base.__dict__:
            return base.__dict__[name]
    return ABSENT


def is_data_descriptor(member: object) -> bool:
    """Whether a class's member takes over the assignments to an attribute."""
    return hasattr(type(member), "__set__") or hasattr(type(member), "__delete__")


def cell_contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return ABSENT


def _answer(association: Callable[[Any, Any], Any], obj: object, key: object) -> Any:
    try:
        return association(obj, key)
    except TypeError:  # Python raises it again, if a call ever asks.
        return ABSENT


def _slot(obj: object, descriptor: Any) -> Any:
    try:
        return descriptor.__get__(obj)
    except AttributeError:
        return ABSENT


_READERS: dict[Place, Callable[[Any, Any], Any]] = {
    Place.SLOT: _slot,
    Place.WIDE: _slot,
    Place.CELL: lambda function, index: cell_contents(function.__closure__[index]),
    Place.CLASS: lambda cls, name: unhooked(class_member(cls, name), ABSENT),
}


def _entry_fetcher(table: Variant, name: str) -> Fetch:
    """CPython slows an object down for good once its `__dict__` has been asked for.

    So this makes a good guess where it can, for the sake of models that stay in Python.
    Before a kernel runs, the exchange compares each value with the `__dict__` itself.
    """
    if table.kind is Kind.OBJECT:
        cls = table.subject
        member = unhooked(class_member(cls, name), ABSENT)
        if type(member) in (FunctionType, staticmethod, classmethod):
            return lambda objects: [ABSENT] * len(objects)
        is_own = member is ABSENT or (
            _is_field(cls, name) and not hasattr(type(member), "__get__")
        )
        if is_own and not hasattr(cls, "__getattr__"):
            return lambda objects: [getattr(each, name, ABSENT) for each in objects]
    return lambda objects: [each.get(name, ABSENT) for each in dicts_of(table, objects)]


def _is_field(cls: type, name: str) -> bool:
    field = getattr(cls, "__dataclass_fields__", {}).get(name)
    return bool(field and field.init and field in dataclasses.fields(cls))
