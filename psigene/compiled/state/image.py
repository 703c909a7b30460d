"""The state image: one simulation's columns, in one piece of memory.

It begins with the directory, which gives the offset of each array, so machine code needs
nothing but its address and a checkpoint is a copy of bytes. Beside the memory stand the
Python objects that it mirrors.
"""

import sys
from collections import Counter, deque
from functools import cached_property
from itertools import chain, count
from typing import Any, Self

from .buffers import address_of, extent_of
from .census import Census, keys_of
from .layout import USED, Layout, Misfit, misfit
from .schema import CONTROL, Column, Slot
from .sources import ITEMS, Place, dicts_of
from .types import TEXT, Kind, Variant, formats_of

_SIZES = {"d": 8, "q": 8, "I": 4, "H": 2, "?": 1}


class Outgrown(Exception):
    """The program still fits the objects, but they need a new layout."""


class Image:
    """A change raises Misfit if a value does not fit its column, or else Outgrown."""

    def __init__(self, layout: Layout, objects: list[Any], values: list[Any]) -> None:
        if layout.schema.is_worn_out:
            raise Misfit("Python keeps assigning what the program was not made for")
        self.layout, self.schema = layout, layout.schema
        self.objects = objects
        """The rows of all tables."""

        self.values = values
        """For all columns, the Python objects that they held when last looked at."""

        self.dicts: list[Any] = [None] * len(objects)
        """Beside each row that has entries, the dict that holds them."""

        self.memory = memoryview(bytearray(layout.memory))
        self.address = address_of(self.memory)
        self._views = {format: self.memory.cast(format) for format in _SIZES}  # type: ignore[call-overload]
        self._owners: list[object] = []  # They keep the memory of arrays alive.
        self._rows: dict[Variant, dict[Any, int]] = {}
        self._unread: list[tuple[Variant, int]] = []
        for variant in chain(layout.arrays, layout.namespaces):
            self._attach(variant, range(layout.tables[variant].used))
        self._refuse_shared_dicts()

    @classmethod
    def of_census(cls, census: Census, layout: Layout) -> Self:
        def padded(lists: Any, spans: Any) -> list[Any]:
            pairs = zip(lists, spans, strict=True)
            return [
                *chain.from_iterable(
                    each + [None] * (stop - start - used)
                    for each, (start, used, stop) in pairs
                )
            ]

        tables = (census.tables[variant].objects for variant in layout.tables)
        return cls(
            layout,
            padded(tables, layout.tables.values()),
            padded(census.values, layout.columns),
        )

    @cached_property
    def control(self) -> Any:
        """The words from the control block on."""
        return self._words(CONTROL)

    def rows_of(self, variant: Variant) -> list[Any]:
        start = self.layout.tables[variant].start
        return self.objects[start : start + self._words((variant, USED))[0]]

    def value(self, column: Column, row: int) -> Any:
        return self.values[self.layout.columns[column.number].start + row]

    def update(self, column: Column, row: int, value: Any, seen: object = ...) -> None:
        """Take in a value. `seen` is what a scan finds in its place, if that differs."""
        variant = column.variant_of(value)
        if variant not in column.type:
            # If a call overwrites the value each time, the old program always fits again.
            self.schema.is_worn_out |= variant in self.schema.profile.type_of(column)
            raise misfit(self.schema, {column: frozenset([variant])})
        self.values[self.layout.columns[column.number].start + row] = (
            value if seen is ... else seen
        )
        for part, format in formats_of(column.type).items():
            if part == "tag":
                word: Any = self.schema.tags[variant]
            elif part == "number":
                word = (float if format == "d" else int)(
                    value if variant.kind is Kind.NUMBER else 0
                )
            else:
                word = self._row_of(variant, value) if variant.has_rows else 0
            self._views[format][
                self.layout.offsets[column, part] // _SIZES[format] + row
            ] = word

    def reread(self, variant: Variant, row: int) -> None:
        """Take in a collection's items. If it has grown, they move behind all others."""
        collection = self.objects[self.layout.tables[variant].start + row]
        starts, lengths, used = (
            self._words((variant, part)) for part in ("start", "length", USED)
        )
        columns = self.schema.columns_of(variant)
        if len(collection) > lengths[row]:
            is_last = starts[row] + lengths[row] == used[1]
            starts[row] = starts[row] if is_last else used[1]
            used[1] = starts[row] + len(collection)
            start, _, stop = self.layout.columns[columns[0].number]
            if used[1] > stop - start:
                raise Outgrown
        lengths[row] = len(collection)
        for column in columns:
            for at, value in enumerate(column.fetch([collection]), starts[row]):
                if value is not self.value(column, at) or value is None:
                    self.update(column, at, value)

    def settle(self) -> bool:
        """Read the objects that updates have led to, and say whether there were any."""
        has_new_rows, has_new_dicts = bool(self._unread), False
        while self._unread:
            variant, row = self._unread.pop()
            self._attach(variant, range(row, row + 1))
            has_new_dicts |= (
                variant in self.layout.namespaces or variant.subject is dict
            )
            columns = self.schema.columns_of(variant)
            obj = self.objects[self.layout.tables[variant].start + row]
            if any(column.source is ITEMS for column in columns):
                self.reread(variant, row)
                continue
            for column in columns:
                self.update(column, row, *column.fetch([obj]))
        if has_new_dicts:
            self._refuse_shared_dicts()
        return has_new_rows

    def _words(self, slot: Slot) -> Any:
        return self._views["q"][self.layout.offsets[slot] // 8 :]

    def _row_of(self, variant: Variant, value: object) -> int:
        if variant not in self._rows:
            self._rows[variant] = dict(
                zip(keys_of(variant, self.rows_of(variant)), count())
            )
        rows, key = self._rows[variant], value if variant is TEXT else id(value)
        if key not in rows:
            start, _, stop = self.layout.tables[variant]
            if (row := len(rows)) == stop - start:
                raise Outgrown
            rows[key], self.objects[start + row] = row, value
            self._words((variant, USED))[0] = row + 1
            self._unread.append((variant, row))
        return rows[key]

    def _attach(self, variant: Variant, rows: range) -> None:
        """Note where the dicts or the numbers of some rows are."""
        start = self.layout.tables[variant].start
        places = slice(start + rows.start, start + rows.stop)
        if variant.kind is Kind.ARRAY:
            starts, lengths, strides = (
                self._words((variant, part)) for part in ("start", "length", "stride")
            )
            for row, each in zip(rows, self.objects[places], strict=True):
                owner, starts[row], lengths[row], strides[row] = extent_of(each)
                self._owners.append(owner)
        elif variant in self.layout.namespaces:
            self.dicts[places] = dicts = list(dicts_of(variant, self.objects[places]))
            if variant.kind is Kind.OBJECT:
                _make_quick(dicts)

    def _refuse_shared_dicts(self) -> None:
        """Two rows with one dict would go separate ways in a kernel."""
        spans = self.layout.tables
        written = dict.fromkeys(
            c.table for c in self.layout.written if c.source.place is Place.ENTRY
        )
        collections = (self.rows_of(each) for each in self.layout.dict_tables)
        counts = Counter(map(id, chain(self.dicts, *collections)))
        counts[id(None)] = 0
        shared = [
            v
            for v in written
            if max(
                map(
                    counts.__getitem__,
                    map(id, self.dicts[spans[v].start : spans[v].stop]),
                )
            )
            > 1
        ]
        if shared:
            self.schema.profile.aliased.update(shared)
            raise Misfit("some objects share their `__dict__`")


def _make_quick(dicts: list[dict[str, Any]]) -> None:
    """Give each dict keys of its own, with which CPython finds attributes sooner.

    Taking an item out and putting it back does that. No other thread runs in between.
    """
    if sys.version_info < (3, 13):
        filled = list(filter(None, dicts))
        deque(map(dict.update, filled, zip(map(dict.popitem, filled))), maxlen=0)
