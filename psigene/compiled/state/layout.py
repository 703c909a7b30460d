"""The layout of a state image: where each table and column is, and what it starts with.

A layout is made from one census, but holds none of its objects. Any simulation whose objects
are linked in the same way can use it, as a fork or a sweep's variant usually is.

Each table and column has spare rows behind those in use, so that objects can join without
anything moving. All that a kernel changes comes first, in one piece.
"""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, repeat
from typing import Any, NamedTuple

from .census import Census, grouped, keys_of
from .schema import CONTROL, SCRATCH, Column, Schema, Slot
from .sources import ITEMS, Place
from .types import TEXT, Kind, Variant, formats_of

USED = "used"
"""The part of a table that counts its rows in use, and then its items in use."""

_SCRATCH_WORDS = 1 << 14


class Misfit(Exception):
    """The data is not what the program was made for. The type profile now tells how."""


def misfit(schema: Schema, surprises: dict[Column, frozenset[Variant]]) -> Misfit:
    for column, variants in surprises.items():
        schema.profile.note(column, variants)
    column, variants = next(iter(surprises.items()))
    return Misfit(f"`{column}` now holds {' or '.join(sorted(map(str, variants)))}")


class Span(NamedTuple):
    """A table's or a column's place in a list: it has `used` items, and room up to `stop`."""

    start: int
    used: int
    stop: int


class Layout:
    """Raises Misfit if the census has found a value that does not fit its column."""

    def __init__(self, census: Census, control_words: int, has_scratch: bool) -> None:
        self.schema = schema = census.schema
        if census.surprises:
            raise misfit(schema, census.surprises)
        variants = [*schema.tags, *census.tables, *schema.tables]
        tables = [
            census.tables[each]
            for each in dict.fromkeys(variants)
            if each.kind is not Kind.NUMBER
        ]
        sizes = [
            (len(each.objects), _room_for(each.variant, len(each.objects)))
            for each in tables
        ]
        self.tables = dict(
            zip((each.variant for each in tables), _spans(sizes), strict=True)
        )
        """The place of each table's rows in an image's list of objects."""

        self.columns = _spans(map(self._column_size, schema.columns, census.values))
        """The place of each column's values in an image's list of values."""

        self.size = sum(each.used for each in self.columns)
        self.written = [each for each in schema.columns if each.is_written]
        self.arrays = [each for each in self.tables if each.kind is Kind.ARRAY]
        self.dict_tables = [
            each
            for each in self.tables
            if each.subject is dict and schema.columns_of(each)
        ]
        self.namespaces = dict.fromkeys(
            each.table for each in schema.columns if each.source.place is Place.ENTRY
        )
        """The tables with columns that are entries of dicts."""

        self.offsets: dict[Slot, int] = {}
        self.memory = bytearray(8 * len(schema.slots))
        self._allot(CONTROL, "q", control_words, ())
        for column in self.written:
            self._pack(census, column)
        self.changing = range(self.offsets[CONTROL], len(self.memory))
        """The bytes that a checkpoint must cover."""

        self._pack_constants(
            census, _SCRATCH_WORDS + 4 * self.size if has_scratch else 0
        )
        directory = array("q", map(self.offsets.get, schema.slots, repeat(0)))
        self.memory[: 8 * len(directory)] = directory.tobytes()

    def _column_size(self, column: Column, values: list[Any]) -> tuple[int, int]:
        if column.table.kind is Kind.COLLECTION and column.source.place >= Place.ITEMS:
            return len(values), len(values) + (
                len(values) // 2 + 64 if column.table.subject is not tuple else 0
            )
        start, used, stop = self.tables[column.table]
        return used, stop - start

    def _pack_constants(self, census: Census, scratch_words: int) -> None:
        for column in self.schema.columns:
            if not column.is_written:
                self._pack(census, column)
        for variant, (start, used, stop) in self.tables.items():
            is_read = ITEMS in self.schema.tables.get(variant, ())
            lengths = list(map(len, census.tables[variant].objects)) if is_read else []
            self._allot((variant, USED), "q", 2, [used, sum(lengths)])
            if is_read or variant.kind is Kind.ARRAY:
                self._allot(
                    (variant, "start"),
                    "q",
                    stop - start,
                    [*accumulate(lengths, initial=0)][:-1],
                )
                self._allot((variant, "length"), "q", stop - start, lengths)
                self._allot((variant, "stride"), "q", stop - start, ())
        self._allot(SCRATCH, "q", scratch_words + 2, [0, scratch_words])

    def _pack(self, census: Census, column: Column) -> None:
        start, _, stop = self.columns[column.number]
        words = _encode(census, column, census.values[column.number])
        for part, format in formats_of(column.type).items():
            self._allot((column, part), format, stop - start, words[part])

    def _allot(self, slot: Slot, format: str, count: int, words: Iterable[Any]) -> None:
        packed = array("B" if format == "?" else format, words)
        self.offsets[slot] = len(self.memory)
        self.memory += packed.tobytes().ljust(
            -(-count * packed.itemsize // 8) * 8, b"\0"
        )


def _room_for(variant: Variant, rows: int) -> int:
    if variant.kind is Kind.CONSTANT:
        return 1
    return rows + rows // 8 + (256 if variant is TEXT else 2)


def _spans(sizes: Iterable[tuple[int, int]]) -> list[Span]:
    spans = [Span(0, 0, 0)]
    for used, room in sizes:
        spans.append(Span(spans[-1].stop, used, spans[-1].stop + room))
    return spans[1:]


def _encode(
    census: Census, column: Column, values: Sequence[Any]
) -> dict[str, Iterable[Any]]:
    """The words of each part. A column of one variant needs no loop in Python."""
    # NumPy's truth values refuse to be taken as integers unless they are asked.
    convert = float if formats_of(column.type).get("number") == "d" else int
    if len(column.type) == 1:
        (variant,) = column.type
        rows = census.tables[variant].rows if variant.has_rows else {}
        return {
            "number": map(convert, values),
            "row": map(rows.__getitem__, keys_of(variant, values)),
        }
    words: dict[int, tuple[int, Any, int]] = {}
    for variant, alike in grouped(column, list(values)).items():
        numbers = map(convert, alike) if variant.kind is Kind.NUMBER else repeat(0)
        places = (
            map(census.tables[variant].rows.__getitem__, keys_of(variant, alike))
            if variant.has_rows
            else repeat(0)
        )
        words.update(
            zip(
                map(id, alike),
                zip(repeat(census.schema.tags[variant]), numbers, places),
                strict=False,
            )
        )
    parts = list(zip(*map(words.__getitem__, map(id, values)), strict=True)) or [
        (),
        (),
        (),
    ]
    return dict(zip(("tag", "number", "row"), parts, strict=True))
