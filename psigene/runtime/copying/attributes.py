"""Keepers for the attributes of objects.

They write straight to `__dict__`s and slots, so no setter, validator or observer runs.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import compress
from operator import is_not, ne
from typing import Any

from .classes import layout_of
from .keepers import Dicts, Keeper, Place, exhaust

_UNSET: Any = object()
_set_class = vars(object)["__class__"].__set__


def attributes_of(obj: Any) -> list[tuple[str, Any]]:
    """The names and values of the attributes that are set and not transient."""
    layout = layout_of(type(obj))
    found = [(slot.__name__, _read_slot(slot, obj)) for slot in layout.slots]
    found += vars(obj).items() if layout.has_dict else ()
    return [
        (name, value)
        for name, value in found
        if value is not _UNSET and name not in layout.transient
    ]


def keep_attributes(objects: list[Any]) -> list[Keeper]:
    """Keepers for all attributes that are not transient."""
    whole, partly, by_slot = [], [], defaultdict(list)
    for obj in objects:
        layout = layout_of(type(obj))
        if layout.has_dict and layout.transient:
            partly.append((vars(obj), layout.transient))
        elif layout.has_dict:
            whole.append(vars(obj))
        for slot in layout.slots:
            by_slot[slot].append(obj)
    return [
        _Classes(objects),
        _Owners([obj for obj in objects if layout_of(type(obj)).has_dict]),
        _Namespaces(whole),
        _PartialNamespaces(partly),
        *(_Slot(slot, owners) for slot, owners in by_slot.items()),
    ]


class _Classes(Keeper):
    """Keeps the class of each object, since a model may assign `__class__`."""

    def read(self, value: Any) -> Any:
        return type(value)

    def restore(self) -> None:
        if list(map(type, self.values)) != self.saved:
            super().restore()

    def write(self, value: Any, saved: Any) -> None:
        if type(value) is not saved:
            _set_class(value, saved)


class _Owners(Keeper):
    """Keeps which dict is each object's `__dict__`. pydantic's validation replaces it."""

    def read(self, value: Any) -> Any:
        return vars(value)

    def restore(self) -> None:
        replaced = map(is_not, map(vars, self.values), self.saved)
        for at in compress(range(len(self.values)), replaced):
            object.__setattr__(self.values[at], "__dict__", self.saved[at])


class _Namespaces(Dicts):
    """Keeps `__dict__`s. Their keys are strings, which makes comparing them quicker."""

    def have_other_keys(self) -> Iterable[bool]:
        return map(ne, map(tuple, self.values), self.keys)


class _PartialNamespaces(Keeper):
    """Keeps `__dict__`s, each paired with names that it leaves alone."""

    def places(self) -> Iterator[Place]:
        for (namespace, _), saved in zip(self.values, self.saved, strict=True):
            for name, item in saved.items():
                yield partial(namespace.__setitem__, name), item

    def read(self, value: Any) -> Any:
        namespace, skipped = value
        return {name: item for name, item in namespace.items() if name not in skipped}

    def write(self, value: Any, saved: Any) -> None:
        namespace, skipped = value
        namespace.update(saved)
        for name in set(namespace).difference(saved, skipped):
            del namespace[name]


class _Slot(Keeper):
    """Keeps one slot of all the objects that have it."""

    def __init__(self, slot: Any, owners: list[Any]) -> None:
        self._slot = slot
        self._unset = [each for each in owners if self.read(each) is _UNSET]
        super().__init__([each for each in owners if self.read(each) is not _UNSET])

    def places(self) -> Iterator[Place]:
        for owner, saved in zip(self.values, self.saved, strict=True):
            yield partial(self._slot.__set__, owner), saved

    def read(self, value: Any) -> Any:
        return _read_slot(self._slot, value)

    def restore(self) -> None:
        exhaust(map(self._slot.__set__, self.values, self.saved))
        for owner in self._unset:
            with suppress(AttributeError):
                self._slot.__delete__(owner)


def _read_slot(slot: Any, obj: object) -> Any:
    try:
        return slot.__get__(obj)
    except AttributeError:
        return _UNSET
