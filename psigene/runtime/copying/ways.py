"""Which way of copying gives an exact copy for each class."""

import gc
import itertools
import queue
import weakref
from array import array
from collections import OrderedDict
from operator import is_, length_hint
from types import (
    BuiltinMethodType,
    CellType,
    FunctionType,
    MappingProxyType,
    MethodType,
    MethodWrapperType,
)
from typing import Any

from ..objects.containers import plain_class
from ..objects.ordered_sets import FrozenSetInOrder, SetInOrder
from . import arrays, caches, functions, sets, weak
from .classes import ATOMS, RECURSING, SHARED, layout_of, package_of, per_class
from .copier import Copier, Way
from .custom import copy_by_own_method

_PROTOCOL = (
    "__reduce_ex__",
    "__reduce__",
    "__getstate__",
    "__setstate__",
    "__getnewargs__",
)
_WEAK_CONTAINERS = (
    weakref.WeakSet,
    weakref.WeakKeyDictionary,
    weakref.WeakValueDictionary,
)
_LOCKS_OF_QUEUE = ("mutex", "not_empty", "not_full", "all_tasks_done")
_DICT_VIEWS: dict[type, Any] = {
    type(view(kind())): view
    for kind in (dict, OrderedDict)
    for view in (kind.keys, kind.values, kind.items)
}
DICT_ITERATORS: dict[type, Any] = {
    type(direction(view({}))): (direction, view)
    for direction in (iter, reversed)
    for view in (dict.values, dict.items)
}
"""Their own recipe is a list of what is left, which misses later changes of a value."""


@per_class
def way_of(cls: Any) -> Way:
    if cls is object or issubclass(cls, SHARED):  # A bare object is only a marker.
        return Copier.share
    for base in cls.__mro__:
        if way := _BY_BASE.get(base) or arrays.way_of(base):
            return way
    # The copy of a watched container is plain until the copy of its watch is complete.
    if way := _BY_CLASS.get(plain_class(cls)):
        return way
    if own := getattr(cls, "__deepcopy__", None):
        if getattr(own, "__module__", None) in RECURSING:
            return Copier.by_state
        return _unchecked if package_of(cls) == "psigene" else copy_by_own_method
    if issubclass(cls, tuple) and hasattr(cls, "_fields") and not cls.__dictoffset__:
        return _tuple
    return _way_by_attributes(cls) or Copier.reduced


def _way_by_attributes(cls: Any) -> Way | None:
    """The quick way for a class that has nothing but attributes, if there is one."""
    is_usual = all(
        getattr(cls, name, None) is getattr(object, name, None) for name in _PROTOCOL
    )
    if not is_usual or cls.__new__ is not object.__new__:
        return None
    has_slots = any(vars(base).get("__slots__") for base in cls.__mro__)
    layout = layout_of(cls)
    if layout.has_dict:
        return None if has_slots else Copier.plain
    return None if layout.transient or layout.is_native else _slotted


def _slotted(copier: Copier, value: Any) -> Any:
    result = object.__new__(type(value))

    def fill() -> None:
        for slot in layout_of(type(value)).slots:
            try:
                item = slot.__get__(value)
            except AttributeError:
                continue
            slot.__set__(result, copier.copy(item))

    copier.fill_soon(fill)
    return result


def _unchecked(copier: Copier, value: Any) -> Any:
    return value.__deepcopy__(copier.memo)


def _tuple(copier: Copier, value: tuple[Any, ...]) -> Any:
    if ATOMS.issuperset(map(type, value)):
        return value
    parts = copier.copies(value)
    return value if all(map(is_, parts, value)) else tuple.__new__(type(value), parts)


def _dict_view(copier: Copier, view: Any) -> Any:
    (mapping,) = gc.get_referents(view)
    return _DICT_VIEWS[type(view)](copier.copy(mapping))


def _mapping_proxy(copier: Copier, proxy: Any) -> Any:
    (mapping,) = gc.get_referents(proxy)
    return MappingProxyType(copier.copy(mapping))


def _dict_iterator(copier: Copier, iterator: Any) -> Any:
    if not (left := length_hint(iterator)):
        return iter(())
    mapping = gc.get_referents(iterator)[0]
    direction, view = DICT_ITERATORS[type(iterator)]
    keys = copier.copies(list(direction(mapping))[-left:])
    values = map(copier.copy(mapping).__getitem__, keys)
    return values if view is dict.values else zip(keys, values, strict=True)


def _count(copier: Copier, counter: Any) -> Any:
    """From Python 3.14 on it has no recipe, and only its text shows a small count."""
    numbers = [each for each in gc.get_referents(counter) if each is not type(counter)]
    if len(numbers) == 1:
        numbers.insert(0, int(repr(counter).removeprefix("count(").removesuffix(")")))
    return itertools.count(*numbers)


def _queue(copier: Copier, value: Any) -> Any:
    unused: Any = queue.Queue()
    for name in _LOCKS_OF_QUEUE:
        copier.memo[id(getattr(value, name))] = getattr(unused, name)
    return copier.reduced(value)


_BY_CLASS: dict[type, Way] = {
    list: Copier.container,
    dict: Copier.container,
    tuple: _tuple,
    array: _unchecked,
    FunctionType: functions.copy_function,
    CellType: functions.copy_cell,
    MethodType: functions.copy_method,
    MethodWrapperType: functions.copy_builtin_method,
    BuiltinMethodType: functions.copy_builtin_method,
    caches.Cache: caches.copy_cache,
    memoryview: arrays.copy_memoryview,
    MappingProxyType: _mapping_proxy,
    itertools.count: _count,
    **dict.fromkeys([set, SetInOrder], sets.copy_set),
    **dict.fromkeys([frozenset, FrozenSetInOrder], sets.copy_frozenset),
    **dict.fromkeys(weakref.ProxyTypes, weak.copy_proxy),
    **dict.fromkeys(_DICT_VIEWS, _dict_view),
    **dict.fromkeys(DICT_ITERATORS, _dict_iterator),
}
_BY_BASE: dict[type, Way] = {
    weakref.ref: weak.copy_reference,
    queue.Queue: _queue,
    **dict.fromkeys(_WEAK_CONTAINERS, Copier.plain),
}
