"""Keepers, which remember what is in containers and later put it back in place.

One keeper serves all values of a type, so that a restore is a few loops in C. The copies
are shallow: whatever a container holds has a keeper of its own.
"""

from array import array
from collections import OrderedDict, deque
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, compress, repeat
from operator import is_, is_not, ne, or_
from random import Random
from types import CellType
from typing import Any

from .caches import entries_for, entries_of
from .copier import Uncopyable

Place = tuple[Callable[[Any], object], Any]
"""A function that stores a value somewhere, and the value that was there."""

_WHOLE = slice(None)


def exhaust(calls: Iterable[object]) -> None:
    """Run a `map` for its effects, without a loop in Python."""
    deque(calls, maxlen=0)


class Keeper:
    """Holds `values` of one type, and what each of them contained when it was made."""

    def __init__(self, values: list[Any]) -> None:
        self.values = values
        self.saved = list(map(self.read, values))

    @staticmethod
    def parts(value: Any) -> Iterable[Any]:
        """What `value` refers to, which the snapshot must also cover."""
        return ()

    @classmethod
    def fixed_parts(cls, value: Any) -> Iterable[Any]:
        """Those of the parts that have no entry in `places`."""
        return cls.parts(value)

    def places(self) -> Iterable[Place]:
        """The places in which one value may be exchanged for another."""
        return ()

    def read(self, value: Any) -> Any:
        raise NotImplementedError

    def write(self, value: Any, saved: Any) -> None:
        raise NotImplementedError

    def obstacle(self) -> tuple[object, str] | None:
        """A value that can no longer be restored, and why."""
        return None

    def restore(self) -> None:
        exhaust(map(self.write, self.values, self.saved))


class Lists(Keeper):
    """Keeps lists. An item that has not changed stays the very same object."""

    @staticmethod
    def parts(value: Any) -> Iterable[Any]:
        return list.__iter__(value)

    @classmethod
    def fixed_parts(cls, value: Any) -> Iterable[Any]:
        return ()

    def places(self) -> Iterator[Place]:
        for value, saved in zip(self.values, self.saved, strict=True):
            for index, item in enumerate(saved):
                yield partial(list.__setitem__, value, index), item

    def read(self, value: Any) -> Any:
        return list.copy(value)

    def restore(self) -> None:
        exhaust(map(list.__setitem__, self.values, repeat(_WHOLE), self.saved))


class Dicts(Keeper):
    """Keeps dicts, with the order of their keys."""

    def __init__(self, values: list[Any]) -> None:
        super().__init__(values)
        self.keys = list(map(tuple, self.saved))
        self._sizes = list(map(len, self.saved))

    @staticmethod
    def parts(value: Any) -> Iterable[Any]:
        return chain(dict.keys(value), dict.values(value))

    @classmethod
    def fixed_parts(cls, value: Any) -> Iterable[Any]:
        return dict.keys(value)

    def places(self) -> Iterator[Place]:
        for value, saved in zip(self.values, self.saved, strict=True):
            for key, item in saved.items():
                yield partial(dict.__setitem__, value, key), item

    def read(self, value: Any) -> Any:
        return dict.copy(value)

    def have_other_keys(self) -> Iterable[bool]:
        # Keys are compared by identity, because 1, 1.0 and True are equal.
        pairs = map(map, repeat(is_not), map(dict.keys, self.values), self.keys)
        sizes = map(dict.__len__, self.values)
        return map(or_, map(ne, sizes, self._sizes), map(any, pairs))

    def restore(self) -> None:
        exhaust(map(dict.clear, compress(self.values, self.have_other_keys())))
        exhaust(map(dict.update, self.values, self.saved))


class OrderedDicts(Dicts):
    """Keeps OrderedDicts, whose order is stored apart from their items."""

    def read(self, value: Any) -> Any:
        return dict(OrderedDict.items(value))

    def write(self, value: Any, saved: Any) -> None:
        if not _is_same(list(OrderedDict.keys(value)), saved):
            OrderedDict.clear(value)
        for key, item in saved.items():
            OrderedDict.__setitem__(value, key, item)

    restore = Keeper.restore


class Deques(Keeper):
    """Keeps deques."""

    @staticmethod
    def parts(value: Any) -> Iterable[Any]:
        return deque.__iter__(value)

    def read(self, value: Any) -> Any:
        return tuple(deque.__iter__(value))

    def write(self, value: Any, saved: Any) -> None:
        if not _is_same(self.read(value), saved):
            deque.clear(value)
            deque.extend(value, saved)


class Sets(Keeper):
    """Keeps sets.

    The order of a set depends on its history, which cannot be read. So a set is filled
    anew when it is saved, in the same way as at each restore.
    """

    @staticmethod
    def parts(value: Any) -> Iterable[Any]:
        return set.__iter__(value)

    def read(self, value: Any) -> Any:
        saved = set(value)
        self.write(value, saved)
        return saved

    def write(self, value: Any, saved: Any) -> None:
        # `pop` goes on from where it last stopped, even after `clear`. Popping the last
        # item makes it start over. 7 takes the last place in the smallest table.
        set.__init__(value, saved or (7,))
        *_, last = set.__iter__(value)
        while set.pop(value) is not last:
            pass
        set.__init__(value, saved)


class Buffers(Keeper):
    """Keeps `array.array`s and bytearrays."""

    def read(self, value: Any) -> Any:
        return bytes(memoryview(value))

    def write(self, value: Any, saved: Any) -> None:
        if self.read(value) != saved:
            is_array = isinstance(value, array)
            value[:] = array(value.typecode, saved) if is_array else saved


class Streams(Keeper):
    """Keeps `random.Random`s."""

    @staticmethod
    def parts(value: Any) -> Iterable[Any]:
        try:
            value.getstate()
        except NotImplementedError:  # A SystemRandom has no state to go back to.
            raise Uncopyable(value) from None
        return ()

    def read(self, value: Random) -> Any:
        return value.getstate()

    def write(self, value: Random, saved: Any) -> None:
        value.setstate(saved)


class Cells(Keeper):
    """Keeps the variables of closures. One that had no value yet is left alone."""

    @staticmethod
    def parts(value: CellType) -> tuple[Any, ...]:
        with suppress(ValueError):
            return (value.cell_contents,)
        return ()

    @classmethod
    def fixed_parts(cls, value: Any) -> Iterable[Any]:
        return ()

    def places(self) -> Iterator[Place]:
        for cell, saved in zip(self.values, self.saved, strict=True):
            if saved:
                yield partial(setattr, cell, "cell_contents"), saved[0]

    def read(self, value: Any) -> Any:
        return self.parts(value)

    def write(self, value: Any, saved: Any) -> None:
        if saved:
            value.cell_contents = saved[0]


class MethodCaches(Keeper):
    """Keeps the results of cached methods, for the objects whose ids are `owners`."""

    def __init__(self, values: list[Any], owners: Container[int]) -> None:
        self._owners = owners
        super().__init__(values)

    def read(self, value: Any) -> Any:
        return entries_for(value, self._owners)

    def write(self, value: Any, saved: Any) -> None:
        if value.cache_info().maxsize is None:
            entries = entries_of(value)
            exhaust(map(entries.pop, self.read(value)))
            entries.update(saved)
        elif self.read(value):
            # It had no results of theirs, and cannot drop just some.
            value.cache_clear()


def _is_same(items: Any, others: Any) -> bool:
    return len(items) == len(others) and all(map(is_, items, others))


KEEPERS: dict[type, type[Keeper]] = {
    list: Lists,
    dict: Dicts,
    OrderedDict: OrderedDicts,
    deque: Deques,
    set: Sets,
    array: Buffers,
    bytearray: Buffers,
    Random: Streams,
    CellType: Cells,
}
