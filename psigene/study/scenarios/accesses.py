"""Hearing, for a short while, when an attribute of an object is read or assigned.

The object's class gets a `__getattribute__` and a `__setattr__` for that time. Unlike a
descriptor, they work alike for fields, slots and properties.
"""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Protocol

Key = tuple[int, str]
"""The `id` of an object, and the name of one of its attributes."""

_METHODS = ("__getattribute__", "__setattr__")
_IMMUTABLE_TYPE = 1 << 8  # This bit of `__flags__` marks a built-in class.


class Listener(Protocol):
    """Is told of each access before it happens."""

    def note_read(self, key: Key) -> None: ...

    def allows_write(self, key: Key) -> bool: ...


_listeners: dict[Key, Listener] = {}
_counts: Counter[type] = Counter()
_replaced: dict[type, list[tuple[str, Any, Any]]] = {}  # name, its own, ours
_lock = threading.RLock()  # The garbage collector may end the listening in any thread.


def is_audible(obj: object) -> bool:
    return not type(obj).__flags__ & _IMMUTABLE_TYPE


@contextmanager
def listening(cls: type, key: Key, listener: Listener) -> Iterator[None]:
    with _lock:
        if not _counts[cls]:
            _intercept(cls)
        _counts[cls] += 1
        _listeners[key] = listener
    try:
        yield
    finally:
        with _lock:
            _listeners.pop(key, None)
            _counts[cls] -= 1
            if not _counts[cls]:
                del _counts[cls]
                _put_back(cls)


def _intercept(cls: type) -> None:
    read, write = (getattr(cls, name) for name in _METHODS)

    def get(obj: object, name: str) -> Any:
        # Reading `_level` is taken for reading the property `level` that stands for it.
        if listener := _listeners.get(key := (id(obj), name.lstrip("_"))):
            listener.note_read(key)
        return read(obj, name)

    @wraps(write)
    def assign(obj: object, name: str, value: object) -> None:
        listener = _listeners.get(key := (id(obj), name))
        if listener is None or listener.allows_write(key):
            write(obj, name, value)

    _replaced[cls] = []
    for name, ours in zip(_METHODS, (get, assign), strict=True):
        _replaced[cls].append((name, vars(cls).get(name), ours))
        setattr(cls, name, ours)


def _put_back(cls: type) -> None:
    for name, own, ours in _replaced.pop(cls):
        if vars(cls).get(name) is not ours:
            continue  # An observer has wrapped it meanwhile, and must stay.
        if own is None:
            delattr(cls, name)
        else:
            setattr(cls, name, own)
