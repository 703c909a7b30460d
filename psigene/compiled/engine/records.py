"""Writing the records that `native.plan` describes, for one layout."""

from array import array
from itertools import accumulate, chain
from typing import Any

from ..state import cpython
from ..state.layout import COUNTS, Layout
from ..state.schema import Column, Schema
from ..state.sources import Place
from ..state.types import DICTS, Kind, Variant, number_class
from .native import plan
from .native.plan import Contents

_IMMUTABLE_TYPE = 1 << 8  # This is a flag of classes that are written in C.
_NUMBER_SIZES = {"d": -8, "q": 8, "?": 1}
_CONTENTS = {
    "list": Contents.LISTS,
    **{each.__name__: Contents.DICTS for each in DICTS},
    "set": Contents.ITERABLES,
    "deque": Contents.ITERABLES,
    "ndarray": Contents.NUMPY_ARRAYS,
    "array": Contents.ARRAYS,
}


def address(words: "array[Any]") -> int:
    return words.buffer_info()[0] if words else 0


class Records:
    """`objects` are those of any image of the layout, as samples of their classes."""

    def __init__(self, layout: Layout, objects: list[Any]) -> None:
        self.layout, schema = layout, layout.schema
        self.associated = [
            c for c in schema.columns if c.source.place is Place.ASSOCIATED
        ]
        variants = [each for each in layout.tables if _can_change(each, schema)]
        groups = [_scanned_columns(each, schema) for each in variants]
        self._columns = array("q", chain(*map(self._column, chain(*groups))))
        sizes = (8 * plan.Column.SIZE * len(each) for each in groups)
        starts = accumulate(sizes, initial=address(self._columns))
        samples = (objects[layout.tables[each].start] for each in variants)
        self.tables = array(
            "q", chain(*map(self._table, variants, groups, starts, samples))
        )
        self.table_count, self._variants = len(variants), variants
        self.selections: dict[frozenset[Variant] | None, tuple[int, int]] = {}
        self._selected: list[array[int]] = []  # The selections point into these.
        self.by_tag = array("q", bytes(16 * (max(schema.tags.values()) + 1)))
        for variant, tag in schema.tags.items():
            start, _, stop = layout.tables.get(variant) or (id(number_class(tag)), 0, 0)
            self.by_tag[2 * tag], self.by_tag[2 * tag + 1] = start, stop - start

    def select(self, variants: frozenset[Variant] | None) -> tuple[int, int]:
        """Return where the records of these tables, or of all, are, and their number."""
        words, size = array("q"), plan.Table.SIZE
        for at, each in enumerate(self._variants):
            if variants is None or each in variants:
                words += self.tables[at * size : (at + 1) * size]
        self._selected.append(words)
        self.selections[variants] = found = address(words), len(words) // size
        return found

    def _column(self, column: Column) -> tuple[int, ...]:
        layout, (place, name, _) = self.layout, column.source
        key = (
            cpython.slot_offset(name)
            if place in (Place.SLOT, Place.WIDE)
            else cpython.cell_offset(name) if place is Place.CELL else id(name)
        )
        tag = min(map(layout.schema.tags.__getitem__, column.type), default=0)
        return (
            *(column.number, place, key, layout.columns[column.number].start),
            *(column.is_written, tag),
            *(
                layout.offsets.get((column, part), 0)
                for part in ("tag", "number", "high" if place is Place.WIDE else "row")
            ),
            _NUMBER_SIZES.get(column.formats.get("number", ""), 0),
        )

    def _table(
        self, variant: Variant, columns: list[Column], start: int, sample: object
    ) -> tuple[int, ...]:
        layout, is_object = self.layout, variant.kind is Kind.OBJECT
        has_items = variant.kind in (Kind.COLLECTION, Kind.ARRAY)
        is_marked = (
            is_object
            or variant.kind is Kind.FUNCTION
            or layout.schema.is_changed(variant)
        )
        has_dicts = variant in layout.namespaces
        offset = 1
        if is_object and has_dicts:
            offset = 0 if sample is None else cpython.dict_offset(sample)
        return (
            _CONTENTS[variant.subject.__name__] if has_items else Contents.OBJECTS,
            *(layout.tables[variant].start, layout.offsets[variant, COUNTS]),
            *(start, len(columns), id(variant.subject) if is_marked else 0),
            *(
                has_dicts,
                offset,
                any(c.source.place is not Place.ENTRY for c in columns),
            ),
            *(layout.offsets.get((variant, part), 0) for part in ("start", "length")),
            (
                cpython.function_place("__code__")
                if variant.kind is Kind.FUNCTION
                else cpython.CLASS
            ),
        )


def _can_change(variant: Variant, schema: Schema) -> bool:
    if variant.kind in (Kind.COLLECTION, Kind.ARRAY):
        is_read = variant.kind is Kind.ARRAY or bool(_scanned_columns(variant, schema))
        return is_read and variant.subject.__name__ in _CONTENTS
    can_be_recast = (
        variant.kind is Kind.OBJECT and not variant.subject.__flags__ & _IMMUTABLE_TYPE
    )
    return (
        can_be_recast
        or variant.kind is Kind.FUNCTION
        or bool(_scanned_columns(variant, schema))
    )


def _scanned_columns(variant: Variant, schema: Schema) -> list[Column]:
    columns = schema.columns_of(variant)
    if variant.kind is Kind.COLLECTION:
        items = (each for each in columns if each.has_items)
        return sorted(items, key=lambda column: column.source.place)
    # A new object gets its attributes in the order in which its constructor assigns them.
    order = {source: at for at, source in enumerate(schema.assigned.get(variant, ()))}
    scanned = (each for each in columns if each.source.place <= Place.CLASS)
    return sorted(scanned, key=lambda column: order.get(column.source, len(order)))
