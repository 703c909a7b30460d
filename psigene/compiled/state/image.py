"""The state image: one simulation's columns, in one piece of memory.

It begins with the directory, which gives the address of each array, so machine code needs
nothing else, and a checkpoint is a copy of bytes. Beside the memory stand the
Python objects that it mirrors.
"""

import sys
from array import array
from collections import deque
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain, count
from typing import Any, Self

from .aliases import (
    refuse_second_rows,
    refuse_shared_collections,
    refuse_shared_dicts,
)
from .buffers import address_of, extent_of
from .census import Census, keys_of
from .layout import COUNTS, EXTENTS, SIZES, Count, Layout, Misfit, Size, Span, misfit
from .packing import blank_memory, halves_of
from .schema import CONTROL, SCRATCH, Column, Slot
from .sources import ITEMS, Place, dicts_of
from .types import TEXT, Kind, Variant

_ROWS, _ITEMS, _ITEM_ROOM, _OLD = map(
    int, (Count.ROWS, Count.ITEMS, Count.ITEM_ROOM, Count.OLD)
)


class Outgrown(Exception):
    """The program still fits the objects, but they need a new layout."""


class Image:
    """A change raises Misfit if a value does not fit its column, or else Outgrown."""

    def __init__(
        self, layout: Layout, memory: memoryview, objects: list[Any], values: list[Any]
    ) -> None:
        if layout.schema.is_worn_out:
            raise Misfit("Python keeps assigning what the program was not made for")
        self.schema = layout.schema
        self.objects = objects
        """The rows of all tables."""

        self.values = values
        """For all columns, the Python objects that they held when last looked at."""

        self.dicts: list[Any] = [None] * len(objects)
        """Beside each row that has entries, the dict that holds them."""

        self._use(layout, memory)
        self._owners: list[object] = []  # They keep the memory of arrays alive.
        self._rows: dict[Variant, dict[Any, int]] = {}
        self._unread: list[tuple[Variant, int]] = []
        for variant in chain(layout.arrays, layout.namespaces):
            self._attach(variant, range(layout.tables[variant].used))
        refuse_second_rows(self.schema, self.rows_of)
        refuse_shared_dicts(layout, self._dicts_in, self.rows_of)
        refuse_shared_collections(self.schema, self._row_numbers)

    @classmethod
    def of_census(cls, census: Census, layout: Layout, memory: memoryview) -> Self:
        tables = (census.tables[variant].objects for variant in layout.tables)
        objects = _padded(tables, layout.tables.values())
        return cls(layout, memory, objects, _padded(census.values, layout.columns))

    def _use(self, layout: Layout, memory: memoryview) -> None:
        self.layout, self.memory = layout, memory
        self.address = address_of(self.memory)
        self._views = {format: self.memory.cast(format) for format in SIZES}  # type: ignore[call-overload]
        directory = array("q", [self.address + each for each in layout.directory])
        self._views["q"][: len(directory)] = directory
        vars(self).pop("control", None)

    @cached_property
    def control(self) -> Any:
        """The words from the control block on."""
        return self.words(CONTROL)

    def words(self, slot: Slot, format: str = "q") -> Any:
        return self._views[format][self.layout.offsets[slot] // SIZES[format] :]

    def counts(self, variant: Variant) -> Any:
        return self.words((variant, COUNTS))

    def rows_of(self, variant: Variant) -> list[Any]:
        start = self.layout.tables[variant].start
        return self.objects[start : start + self.counts(variant)[_OLD]]

    def _dicts_in(self, variant: Variant) -> list[Any]:
        start = self.layout.tables[variant].start
        return self.dicts[start : start + self.counts(variant)[_OLD]]

    def value(self, column: Column, row: int) -> Any:
        return self.values[self.layout.columns[column.number].start + row]

    # Taking in what Python has changed

    def update(self, column: Column, row: int, value: Any, seen: object = ...) -> None:
        """Take in a value. `seen` is what a scan finds in its place, if that differs."""
        variant = column.variant_of(value)
        if variant not in column.type:
            # If a call overwrites the value each time, the old program always fits again.
            self.schema.is_worn_out |= variant in self.schema.profile.type_of(column)
            raise misfit(self.schema, {column: frozenset([variant])})
        place = self.layout.columns[column.number].start + row
        self.values[place] = value if seen is ... else seen
        for part, format in column.formats.items():
            if column.source.place is Place.WIDE:
                word: Any = halves_of(value)[part]
            elif part == "tag":
                word = self.schema.tags[variant]
            elif part == "number":
                convert = float if format == "d" else int
                word = convert(value if variant.kind is Kind.NUMBER else 0)
            else:
                word = self._row_of(variant, value) if variant.has_rows else 0
            first = self.layout.offsets[column, part] // SIZES[format]
            self._views[format][first + row] = word

    def reread(self, variant: Variant, row: int) -> None:
        """Take in a collection's items. If it has grown, they move behind all others."""
        collection = self.objects[self.layout.tables[variant].start + row]
        starts, lengths, capacities = (self.words((variant, each)) for each in EXTENTS)
        counts, known = self.counts(variant), lengths[row]
        if len(collection) > capacities[row]:
            if starts[row] + capacities[row] != counts[_ITEMS]:
                starts[row], known = counts[_ITEMS], 0
            if starts[row] + len(collection) > counts[_ITEM_ROOM]:
                self.schema.profile.outgrown.add(variant)
                raise Outgrown
            counts[_ITEMS] = starts[row] + len(collection)
            capacities[row] = len(collection)
        lengths[row], start = len(collection), starts[row]
        if variant.is_keyed:
            self.words((variant, "buckets"))[row] = 0
            self.words((variant, "holes"))[row] = 0
            links = self.words((variant, "links"))[start : start + len(collection)]
            links[:] = array("q", [0]) * len(links)
        for column in filter(lambda c: c.has_items, self.schema.columns_of(variant)):
            for at, value in enumerate(column.fetch([collection]), start):
                if at >= start + known or value is not self.value(column, at):
                    self.update(column, at, value)

    def settle(self) -> bool:
        """Read the objects that updates have led to, and say whether there were any."""
        tables: set[Variant] = set()
        while self._unread:
            variant, row = self._unread.pop()
            tables.add(variant)
            self._read(variant, row)
        if any(v in self.layout.namespaces or v.is_dict for v in tables):
            refuse_shared_dicts(self.layout, self._dicts_in, self.rows_of)
        if not self.schema.unique.isdisjoint(tables):
            refuse_second_rows(self.schema, self.rows_of)
        if any(each.kind is Kind.COLLECTION for each in tables):
            refuse_shared_collections(self.schema, self._row_numbers)
        return bool(tables)

    def _read(self, variant: Variant, row: int) -> None:
        self._attach(variant, range(row, row + 1))
        obj = self.objects[self.layout.tables[variant].start + row]
        for column in self.schema.columns_of(variant):
            if column.source is ITEMS:
                for part in EXTENTS:  # A kernel may have used the row before.
                    self.words((variant, part))[row] = 0
                self.reread(variant, row)
            elif not column.has_items:
                self.update(column, row, *column.fetch([obj]))

    def _row_numbers(self, variant: Variant) -> dict[Any, int]:
        if variant not in self._rows:
            keys = keys_of(variant, self.rows_of(variant))
            self._rows[variant] = dict(zip(keys, count()))
        return self._rows[variant]

    def _row_of(self, variant: Variant, value: object) -> int:
        rows, key = self._row_numbers(variant), value if variant is TEXT else id(value)
        if key not in rows:
            start, _, stop = self.layout.tables[variant]
            if (row := len(rows)) == stop - start:
                self.schema.profile.outgrown.add(variant)
                raise Outgrown
            rows[key], self.objects[start + row] = row, value
            counts = self.counts(variant)
            counts[_ROWS] = counts[_OLD] = row + 1
            self._unread.append((variant, row))
        return rows[key]

    def _attach(self, variant: Variant, rows: range) -> None:
        """Note where the dicts or the numbers of some rows are."""
        start = self.layout.tables[variant].start
        places = slice(start + rows.start, start + rows.stop)
        if variant.kind is Kind.ARRAY:
            starts, lengths, strides = (self.words((variant, each)) for each in EXTENTS)
            for row, each in zip(rows, self.objects[places], strict=True):
                owner, starts[row], lengths[row], strides[row] = extent_of(each)
                self._owners.append(owner)
        elif variant in self.layout.namespaces:
            self.dicts[places] = dicts = list(dicts_of(variant, self.objects[places]))
            if variant.kind is Kind.OBJECT:
                _make_quick(dicts)

    # Keeping up with a kernel

    def admit_newborn(self, variant: Variant, rows: range) -> None:
        """The rows that a kernel has made now have their objects."""
        self.counts(variant)[_OLD] = rows.stop
        self._attach(variant, rows)
        if variant in self._rows:
            start = self.layout.tables[variant].start
            newborn = self.objects[start + rows.start : start + rows.stop]
            self._rows[variant].update(zip(map(id, newborn), rows, strict=True))

    def enlarge(self, rooms: Mapping[Variant, tuple[int, int]]) -> None:
        """Move to a layout in which some tables have this room for rows and for items."""
        old, sizes = self.layout, {}
        for variant, size in old.sizes.items():
            rows, items = self.counts(variant)[:2]
            sizes[variant] = Size(rows, items, *rooms.get(variant, size[2:]))
        new = old.resized(sizes)
        memory = blank_memory(new)
        for slot, offset in old.offsets.items():
            if slot != SCRATCH:
                start, length = new.offsets[slot], old.lengths[slot]
                memory[start : start + length] = self.memory[offset : offset + length]
        self.objects = _moved(self.objects, old.tables.values(), new.tables.values())
        self.dicts = _moved(self.dicts, old.tables.values(), new.tables.values())
        self.values = _moved(self.values, old.columns, new.columns)
        self._use(new, memory)
        self.schema.rooms |= rooms
        for variant, room in rooms.items():
            self.counts(variant)[Count.ROW_ROOM], self.counts(variant)[_ITEM_ROOM] = (
                room
            )


def _padded(lists: Iterable[list[Any]], spans: Iterable[Span]) -> list[Any]:
    whole: list[Any] = []
    for each, span in zip(lists, spans, strict=True):
        whole += each
        whole += [None] * (span.stop - len(whole))
    return whole


def _moved(whole: list[Any], old: Iterable[Span], new: Iterable[Span]) -> list[Any]:
    return _padded((whole[start:stop] for start, _, stop in old), new)


def _make_quick(dicts: list[dict[str, Any]]) -> None:
    """Give each dict keys of its own, with which CPython finds attributes sooner.

    Taking an item out and putting it back does that. No other thread runs in between.
    """
    if sys.version_info < (3, 13):
        filled = list(filter(None, dicts))
        deque(map(dict.update, filled, zip(map(dict.popitem, filled))), maxlen=0)
