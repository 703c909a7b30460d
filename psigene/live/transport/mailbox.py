"""Handing values to another thread without waiting for it, and without a backlog."""

from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Mailbox(Generic[K, V]):
    """Keeps the latest value of each key. `notify` is called when it stops being empty."""

    def __init__(self, notify: Callable[[], object] = lambda: None) -> None:
        self._notify = notify
        self._lock = Lock()
        self._items: dict[K, V] = {}

    def put(self, key: K, value: V) -> None:
        with self._lock:
            was_empty = not self._items
            self._items.pop(key, None)  # so that the order is that of the latest values
            self._items[key] = value
        if was_empty:
            self._notify()

    def take(self) -> dict[K, V]:
        with self._lock:
            items, self._items = self._items, {}
        return items
