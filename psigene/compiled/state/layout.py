"""The layout of a state image: where each table and column is.

A layout holds no objects. Any simulation whose objects are linked in the same way can use
it, as a fork or a sweep's variant usually is.

Each table and column has spare rows behind those in use, so that objects can join without
anything moving. All that a kernel changes within a fixed size comes first, in one piece.
"""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

from .schema import CONTROL, SCRATCH, Column, Schema, Slot
from .sources import ITEMS, Place
from .types import Kind, Variant

COUNTS = "counts"
"""The part of a table that has the words of `Count`."""

EXTENTS = ("start", "length", "capacity")
"""The parts of a table of collections. An array has its stride in place of a capacity."""

INDEX = {"buckets": False, "holes": False, "heads": True, "links": True}
"""The further parts of a table of dicts or sets, and whether each has a word for each item."""

SIZES = {"d": 8, "q": 8, "I": 4, "H": 2, "?": 1}

_PAGE, _LINE = 4096, 64  # bytes
_SCRATCH_WORDS = 1 << 14


class Count(IntEnum):
    """How much of a table is in use, and how much room it has."""

    ROWS = 0
    ITEMS = 1
    ROW_ROOM = 2
    ITEM_ROOM = 3
    OLD = 4  # These first rows are objects in Python. A kernel has made the others.
    SIZE = 5


class Misfit(Exception):
    """The data is not what the program was made for. The type profile now tells how."""


def misfit(schema: Schema, surprises: dict[Column, frozenset[Variant]]) -> Misfit:
    for column, variants in surprises.items():
        schema.profile.note(column, variants)
    column, variants = next(iter(surprises.items()))
    return Misfit(f"`{column}` now holds {' or '.join(sorted(map(str, variants)))}")


class Size(NamedTuple):
    """That of a table, in the order of `Count`."""

    rows: int
    items: int
    row_room: int
    item_room: int


class Span(NamedTuple):
    """A table's or a column's place in a list: it has `used` items, and room up to `stop`."""

    start: int
    used: int
    stop: int


class Stretchable(NamedTuple):
    """An array of which only so many items are in use as one of its table's counts says."""

    offset: int
    item_size: int
    table: Variant
    counter: Count


class Layout:
    """Made for tables of some `sizes`, and a control block of so many words."""

    def __init__(
        self,
        schema: Schema,
        sizes: Mapping[Variant, Size],
        control_words: int,
        has_scratch: bool,
    ) -> None:
        self.schema, self.sizes = schema, sizes
        self._others = control_words, has_scratch
        rows = ((each.rows, each.row_room) for each in sizes.values())
        self.tables = dict(zip(sizes, _spans(rows), strict=True))
        """The place of each table's rows in an image's list of objects."""

        self.columns = _spans(map(self._column_size, schema.columns))
        """The place of each column's values in an image's list of values."""

        self.size = sum(each.used for each in self.columns)
        self.written = [each for each in schema.columns if each.is_written]
        self.growing = schema.growing
        self.arrays = [each for each in self.tables if each.kind is Kind.ARRAY]
        self.dict_tables = [
            each for each in self.tables if each.is_dict and schema.columns_of(each)
        ]
        self.namespaces = dict.fromkeys(
            each.table for each in schema.columns if each.source.place is Place.ENTRY
        )
        """The tables with columns that are entries of dicts."""

        self._arrays: dict[tuple[Variant, bool], list[Stretchable]] = {}
        self.offsets: dict[Slot, int] = {}
        self.lengths: dict[Slot, int] = {}  # in bytes
        self.end = 8 * len(schema.slots)
        self._allot(CONTROL, 8 * control_words)
        for variant in self.growing:
            self._allot((variant, COUNTS), 8 * Count.SIZE)
        for column in self.written:
            if column.table not in self.growing:
                self._allot_column(column)
        self.changing = range(self.offsets[CONTROL], self.end)
        """The bytes that a checkpoint must cover, besides the arrays of `stretchable`."""

        self._allot_rest()
        cells = self.columns[-1].stop if self.growing and self.columns else self.size
        self.scratch_words = _SCRATCH_WORDS + 4 * cells if has_scratch else 0
        self._allot(SCRATCH, 8 * (self.scratch_words + 64))
        self.directory = [self.offsets.get(each, 0) for each in schema.slots]

    def resized(self, sizes: Mapping[Variant, Size]) -> "Layout":
        return Layout(self.schema, sizes, *self._others)

    def arrays_of(self, table: Variant, *, only_changing: bool) -> list[Stretchable]:
        """All the arrays of a table, or those that may change in the rows that exist."""
        if (key := (table, only_changing)) not in self._arrays:
            self._arrays[key] = self._list_arrays(table, only_changing)
        return list(self._arrays[key])

    def _list_arrays(self, table: Variant, only_changing: bool) -> list[Stretchable]:
        found = [
            Stretchable(
                self.offsets[column, part],
                SIZES[format],
                table,
                Count.ITEMS if column.has_items else Count.ROWS,
            )
            for column in self.schema.columns_of(table)
            for part, format in column.formats.items()
            if column.is_written or not only_changing
        ]
        if (table, "start") in self.offsets:
            places = (self.offsets[table, part] for part in EXTENTS)
            found += [Stretchable(each, 8, table, Count.ROWS) for each in places]
        if (table, "buckets") in self.offsets:
            found += [
                Stretchable(self.offsets[table, part], 8, table, Count(has_items))
                for part, has_items in INDEX.items()
            ]
        return found

    def _column_size(self, column: Column) -> tuple[int, int]:
        size = self.sizes[column.table]
        return size[1::2] if column.has_items else size[::2]

    def _allot_rest(self) -> None:
        for column in self.schema.columns:
            self._allot_column(column)
        for variant, size in self.sizes.items():
            self._allot((variant, COUNTS), 8 * Count.SIZE)
            if ITEMS in self.schema.tables.get(variant, ()) or variant in self.arrays:
                for part in EXTENTS:
                    self._allot((variant, part), 8 * size.row_room)
                for part, has_items in INDEX.items() if variant.is_keyed else ():
                    room = size.item_room if has_items else size.row_room
                    self._allot((variant, part), 8 * room)

    def _allot_column(self, column: Column) -> None:
        start, _, stop = self.columns[column.number]
        for part, format in column.formats.items():
            self._allot((column, part), (stop - start) * SIZES[format])

    def _allot(self, slot: Slot, length: int) -> None:
        if slot not in self.offsets:
            self.offsets[slot], self.lengths[slot] = self.end, length
            self.end += -(-length // 8) * 8
            if length >= _PAGE // 4 and length % (_PAGE // 4) < _LINE:
                self.end += _LINE  # Otherwise a row's cells would compete for one set of the cache.


def _spans(sizes: Iterable[tuple[int, int]]) -> list[Span]:
    spans = [Span(0, 0, 0)]
    for used, room in sizes:
        spans.append(Span(spans[-1].stop, used, spans[-1].stop + room))
    return spans[1:]
