"""Containers that report their changes.

A watched list is given a subclass in place, so it stays the same object. A copy in a
subclass would be simpler, but would silently part from whoever else holds the list.
"""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, MutableMapping, MutableSequence, MutableSet
from functools import wraps
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from .ordered_sets import SetInOrder


class Change(NamedTuple):
    """The items that have come into a container, and those that have left it."""

    added: tuple[Any, ...] = ()
    removed: tuple[Any, ...] = ()


Listener = Callable[[Change | None], None]
"""Gets None if anything may have changed."""

_ADDING = {"__setitem__", "add", "append", "appendleft", "insert"}
_POPPING = {"pop", "popleft"}
_CHANGING = {
    *_ADDING,
    *_POPPING,
    *("__delitem__", "__iadd__", "__iand__", "__imul__", "__ior__", "__isub__"),
    *("__ixor__", "clear", "difference_update", "discard", "extend", "extendleft"),
    *("intersection_update", "popitem", "remove", "setdefault"),
    *("symmetric_difference_update", "update"),
}
_MUTABLE = (MutableSequence, MutableSet, MutableMapping)

_watches: WeakValueDictionary[int, "Watch"] = WeakValueDictionary()
"""By the id of the container, which each keeps alive."""


class Watch:
    """The listeners of one container. They are told for as long as someone holds this."""

    def __init__(self, container: object) -> None:
        self.__setstate__({"container": container, "listeners": []})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.container: Any = state["container"]
        self.listeners: list[Listener] = state["listeners"]
        self.__restore__(None)

    def __restore__(self, state: None) -> None:
        _watches[id(self.container)] = self
        if subclass := _SUBCLASSES.get(type(self.container)):
            _set_class(self.container, subclass)


def watch(value: object) -> Watch | None:
    """The watch on a container; None for a value whose contents cannot change.

    Raises TypeError for a container of a class that cannot be watched.
    """
    if plain_class(type(value)) in _SUBCLASSES:
        return _watches.get(id(value)) or Watch(value)
    if isinstance(value, _MUTABLE):
        kinds = ", ".join(
            each.__name__ for each in _SUBCLASSES if each is not SetInOrder
        )
        raise TypeError(
            f"changes to a {type(value).__name__} cannot be seen; use a tuple, {kinds}"
        )
    return None


def plain_class(cls: type) -> type:
    """The class that a container had before it was watched."""
    return cls.__bases__[0] if cls.__module__ == __name__ else cls


def _reporting(method: Any) -> Any:
    name = method.__name__

    @wraps(method)
    def report(container: Any, /, *arguments: Any, **keywords: Any) -> Any:
        size, change = len(container), None
        replaced = _item_at(container, arguments[0]) if name == "__setitem__" else ()
        try:
            result = method(container, *arguments, **keywords)
            growth = len(container) - size
            if name in _POPPING and growth == -1:
                change = Change(removed=(result,))
            elif (
                name in _ADDING and replaced is not None and growth + len(replaced) == 1
            ):
                change = Change(arguments[-1:], replaced)
            return result
        finally:  # A call that fails may have made some of its changes.
            if found := _watches.get(id(container)):
                for listener in tuple(found.listeners):
                    listener(change)

    return report


def _item_at(container: Any, key: Any) -> tuple[Any, ...] | None:
    """What an assignment is about to replace, or None if that is a slice."""
    if isinstance(container, dict):
        return (container[key],) if key in container else ()
    return None if isinstance(key, slice) else (container[key],)


def _subclass(cls: type, name: str) -> type:
    """It has the same layout in memory, and a pickle finds it under `name`."""
    methods = {n: _reporting(getattr(cls, n)) for n in _CHANGING if hasattr(cls, n)}
    members = {"__slots__": (), "__module__": __name__, "__qualname__": name}
    return type(cls.__name__, (cls,), members | methods)


def _set_class(obj: object, cls: type) -> None:
    """Assign `__class__`, which Python itself allows only among classes of its users."""
    import ctypes

    old = type(obj)
    # The class is the last word of the head that all objects begin with.
    address = id(obj) + object.__basicsize__ - ctypes.sizeof(ctypes.c_void_p)
    word = ctypes.c_void_p.from_address(address)
    if word.value != id(old) or cls.__basicsize__ != old.__basicsize__:
        raise TypeError(f"this Python cannot watch a {old.__name__}; use a tuple")
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(cls))
    word.value = id(cls)


_List = _subclass(list, "_List")
_Set = _subclass(set, "_Set")
_Dict = _subclass(dict, "_Dict")
_Deque = _subclass(deque, "_Deque")
_DefaultDict = _subclass(defaultdict, "_DefaultDict")
_OrderedDict = _subclass(OrderedDict, "_OrderedDict")
_SetInOrder = _subclass(SetInOrder, "_SetInOrder")
_SUBCLASSES = {
    each.__bases__[0]: each
    for each in (_List, _Set, _Dict, _Deque, _DefaultDict, _OrderedDict, _SetInOrder)
}
