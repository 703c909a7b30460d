"""A column: one attribute of many objects, as Python values and as arrays."""

import ctypes
from array import array
from collections import deque
from collections.abc import Collection, Hashable, Iterable
from datetime import timedelta
from enum import Enum
from itertools import chain, repeat
from numbers import Number
from types import BuiltinFunctionType, FunctionType, ModuleType, NoneType
from typing import TYPE_CHECKING, Any

from . import kinds
from .guards import MISSING
from .kinds import Buffer, Items, Kind, Known, Link, Scalar, Symbol, Tag
from .refusal import Refusal

if TYPE_CHECKING:
    from .store import Store

_SCALARS: dict[type, Kind] = {
    float: kinds.FLOAT,
    int: kinds.INT,
    bool: kinds.BOOL,
    timedelta: kinds.SPAN,
    NoneType: kinds.NONE,
}
_TAGS = {float: Tag.FLOAT, int: Tag.INT, bool: Tag.BOOL, timedelta: Tag.FLOAT}
_FROM_TAG = (float, int, bool, lambda _: None)
_COLLECTIONS = (tuple, frozenset, list, set, deque, dict)
_BUFFERS = {("d", 8): "d", ("q", 8): "q", ("l", 8): "q", ("i", 4): "i", ("l", 4): "i"}
_KNOWN = (type, ModuleType, FunctionType, BuiltinFunctionType)


class Column:
    def __init__(self, store: "Store", name: str, label: str) -> None:
        self.store = store
        self.name = name  # in the kernel
        self.label = label  # for a user
        self.values: list[Any] = []
        self.kind: Kind | None = None  # None while there are no values
        self.lacking = 0  # how many objects do not have the attribute
        self.writers: set[object] = set()
        self.is_pinned = False  # the kernel counts on these very values
        self.arrays: list[array[Any]] = []
        # If some objects have only their class's value, a last array marks the rows
        # that a kernel has assigned to, since only those get a value of their own.
        self.is_inherited = False
        self.family: Hashable = self  # columns of one family keep their items together
        self._extents: dict[int, tuple[int, int]] = {}  # of collections, by id
        self._holders: list[Collection[Any]] = []  # whose items these values are
        self._keys: Column | None = None

    def extend(self, values: list[Any]) -> None:
        self.values += values
        classes = dict.fromkeys(map(type, values))
        for cls in classes:
            alike = (
                values if len(classes) == 1 else [v for v in values if type(v) is cls]
            )
            if alike[0] is MISSING:
                self.lacking += len(alike)
            else:
                self.widen(self._kind_of(cls, alike))
        if self.lacking and self.kind:
            raise Refusal(f"only some objects have {self.label}")

    def keys(self) -> "Column":
        """Of a column of items: the key of each that is in a dict, in the same row."""
        if self._keys is None:
            self._keys = self.store.column(f"{self.name}_key", f"a key of {self.label}")
            self._take_keys(self._holders)
        return self._keys

    def widen(self, kind: Kind) -> None:
        try:
            joined = kinds.join(self.kind, kind)
        except Refusal as refusal:
            raise Refusal(refusal.reason.replace("a value", self.label)) from None
        if joined != self.kind:
            self.kind, self.store.changed = joined, True

    def check_range(self) -> None:
        if self.kind in (kinds.INT, kinds.MIXED, kinds.MAYBE, kinds.SPAN):
            limit = kinds.LARGEST if self.kind == kinds.INT else kinds.EXACT
            if any(type(each) is int and abs(each) >= limit for each in self.values):
                raise Refusal(f"{self.label} holds an int too large for a machine word")

    def pack(self) -> None:
        """Make the arrays, one for each word of the kind."""
        kind, values = self.kind, self.values
        if kind is None or not kind.words:
            return
        if isinstance(kind, Scalar) and len(kind.words) == 1:
            words: Iterable[Iterable[Any]] = [values]
        elif isinstance(kind, Link):
            words = _locate(kind, values)
        else:
            words = zip(*map(self._encode, values), strict=True)
        codes = kinds.formats_of(kind)
        self.arrays = [
            array(code, each) for code, each in zip(codes, words, strict=True)
        ]
        if self.is_inherited and self.writers:
            self.arrays.append(array("b", [0]) * len(values))

    def get(self, row: int) -> Any:
        """What the kernel has left in a row of mixed numbers or of symbols."""
        if isinstance(self.kind, Symbol):
            return self.store.symbols[self.arrays[0][row]]
        return _FROM_TAG[self.arrays[1][row]](self.arrays[0][row])

    def put(self, row: int, value: Any) -> bool:
        """Take over a value that Python may have changed; False if it does not fit."""
        if not self._fits(value):
            return False
        self.values[row] = value  # keeps a buffer alive
        for target, word in zip(self.arrays, self._encode(value), strict=False):
            target[row] = word
        return True

    def _fits(self, value: Any) -> bool:
        kind, cls = self.kind, type(value)
        if isinstance(kind, Symbol):
            return cls in kind.classes or (value is None and kind.optional)
        if isinstance(kind, Buffer):
            return cls is memoryview and _buffer_kind(value) == kind
        odd_one = {kinds.MAYBE: NoneType, kinds.SPAN: timedelta}.get(kind)  # type: ignore[arg-type]
        return cls in (float, bool, odd_one) or (
            cls is int and abs(value) < kinds.EXACT
        )

    def _encode(self, value: Any) -> tuple[Any, ...]:
        match self.kind:
            case Symbol():
                return (self.store.symbol(value),)
            case Items():
                return self._extents[id(value)]
            case Buffer():
                start = ctypes.c_char.from_buffer(value) if len(value) else None
                return 0 if start is None else ctypes.addressof(start), len(value)
        if value is None:
            return 0.0, Tag.NONE
        number = value.total_seconds() if type(value) is timedelta else value
        return number, _TAGS[type(value)]

    def _kind_of(self, cls: type, values: list[Any]) -> Kind:
        first = values[0]
        if cls in _SCALARS:
            return _SCALARS[cls]
        if cls is str or issubclass(cls, Enum):
            return Symbol(frozenset([cls]))
        if cls in _COLLECTIONS:
            return Items(self._take_items(cls, values), frozenset([cls]))
        if cls is memoryview and (buffer := _buffer_kind(first)):
            return buffer
        if isinstance(first, _KNOWN) or first is self.store.simulation:
            if any(each is not first for each in values):
                raise Refusal(f"{self.label} differs from object to object")
            return Known(first)
        if issubclass(cls, Number | str) or cls.__module__ == "numpy":
            name = f"{cls.__module__}.{cls.__name__}".removeprefix("builtins.")
            raise Refusal(f"{self.label} holds a {name}, not a plain Python value")
        if not issubclass(cls, first.__class__):
            raise Refusal(f"{self.label} holds a proxy for an object")
        table = self.store.table(first.__class__)
        table.admit(values)
        return Link((table,))

    def _take_items(self, cls: type, values: list[Any]) -> "Column":
        items = self.store.items_of(self)
        new = {id(each): each for each in values if id(each) not in self._extents}
        contents: list[Collection[Any]] = [
            c.values() if cls is dict else c for c in new.values()
        ]
        start = len(items.values)
        for key, each in zip(new, contents, strict=True):
            self._extents[key] = start, (start := start + len(each))
        if cls not in (tuple, frozenset):
            self.store.guards.contents(contents)
        items.extend(list(chain.from_iterable(contents)))
        items._holders += new.values()
        items._take_keys(new.values())
        return items

    def _take_keys(self, holders: Iterable[Collection[Any]]) -> None:
        if self._keys is not None:
            keys = [c if type(c) is dict else [None] * len(c) for c in holders]
            self.store.guards.contents(keys)
            self._keys.extend(list(chain.from_iterable(keys)))


def _locate(kind: Link, objects: list[Any]) -> list[Iterable[int]]:
    """Their rows, and their tables' numbers if those vary; -1 for None."""
    ids = list(map(id, objects))
    rows, *others = (list(map(t.rows.get, ids, repeat(-1))) for t in kind.tables)
    if not others:
        return [rows]
    numbers = [kind.tables[0].number if row >= 0 else -1 for row in rows]
    for table, found in zip(kind.tables[1:], others, strict=True):
        numbers = [
            table.number if r >= 0 else n for r, n in zip(found, numbers, strict=True)
        ]
    return [map(max, rows, *others), numbers]


def _buffer_kind(view: memoryview) -> Buffer | None:
    code = _BUFFERS.get((view.format, view.itemsize))
    is_plain = view.ndim == 1 and view.contiguous and not view.readonly
    return Buffer(code) if code and is_plain else None
