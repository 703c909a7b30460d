"""Turning a census into the first contents of a state image."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, repeat
from mmap import ACCESS_COPY, mmap
from typing import Any

from .census import Census, grouped, keys_of
from .layout import COUNTS, EXTENTS, Layout, Size, misfit
from .schema import SCRATCH, Column, Slot
from .sources import ITEMS, Place
from .types import TEXT, Kind, Variant

# The least and the most spare rows or items that a table starts with, if it is to grow.
LEAST_ROOM, MOST_ROOM = 128, 8192


def sizes_of(census: Census) -> dict[Variant, Size]:
    """Raises Misfit if the census has found a value that does not fit its column."""
    schema = census.schema
    if census.surprises:
        raise misfit(schema, census.surprises)
    variants = dict.fromkeys([*schema.tags, *census.tables, *schema.tables])
    growing = set(schema.growing)
    return {
        each: _size_of(census, each, each in growing)
        for each in variants
        if each.kind is not Kind.NUMBER
    }


def _size_of(census: Census, variant: Variant, is_growing: bool) -> Size:
    schema, rows = census.schema, len(census.tables[variant].objects)
    column = schema.tables.get(variant, {}).get(ITEMS)
    items = len(census.values[column.number]) if column else 0
    spare_rows = rows // 8 + (256 if variant is TEXT else 2)
    spare_items = 0 if variant.subject is tuple else items // 2 + 64
    is_outgrown = variant in schema.profile.outgrown
    busy_rows, busy_items = schema.rooms.get(variant, (0, 0))
    if variant in schema.born or is_outgrown:
        spare_rows = max(2 * rows + LEAST_ROOM, min(busy_rows, MOST_ROOM))
    if is_growing or is_outgrown:
        # Even an empty list takes room for four items when it gets its first.
        spare_items = max(3 * items + 4 * rows + LEAST_ROOM, min(busy_items, MOST_ROOM))
    row_room = 1 if variant.kind is Kind.CONSTANT else rows + spare_rows
    return Size(rows, items, row_room, items + spare_items if column else 0)


def blank_memory(layout: Layout) -> memoryview:
    """With the room of each table filled in."""
    # The system provides a page only once it is used, and most spare room never is.
    memory = memoryview(mmap(-1, layout.end, access=ACCESS_COPY))
    for variant, size in layout.sizes.items():
        _put(memory, layout, (variant, COUNTS), "q", [*size, size.rows])
    _put(memory, layout, SCRATCH, "q", [0, layout.scratch_words])
    return memory


def packed(census: Census, layout: Layout) -> memoryview:
    memory = blank_memory(layout)
    for column, values in zip(layout.schema.columns, census.values, strict=True):
        words = _encode(census, column, values)
        for part, format in column.formats.items():
            _put(memory, layout, (column, part), format, words[part])
        if column.source is ITEMS:
            lengths = list(map(len, census.tables[column.table].objects))
            starts = [*accumulate(lengths, initial=0)][:-1]
            for part, each in zip(EXTENTS, (starts, lengths, lengths), strict=True):
                _put(memory, layout, (column.table, part), "q", each)
    return memory


def halves_of(wide: int) -> dict[str, int]:
    """The words of an int of 128 bits."""
    low, high = array("q", wide.to_bytes(16, "little"))
    return {"number": low, "high": high}


def _put(
    memory: memoryview, layout: Layout, slot: Slot, format: str, words: Iterable[Any]
) -> None:
    data = array("B" if format == "?" else format, words).tobytes()
    memory[layout.offsets[slot] : layout.offsets[slot] + len(data)] = data


def _encode(
    census: Census, column: Column, values: Sequence[Any]
) -> dict[str, Iterable[Any]]:
    """The words of each part. A column of one variant needs no loop in Python."""
    if column.source.place is Place.WIDE:
        halves = list(map(halves_of, values))
        return {part: [each[part] for each in halves] for part in column.formats}
    # NumPy's truth values refuse to be taken as integers unless they are asked.
    convert = float if column.formats.get("number") == "d" else int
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
