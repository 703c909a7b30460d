"""What belongs to no one simulation: the variables of modules and classes, and defaults."""

from .schema import Column, Schema
from .sources import DEFAULTS, KEYWORD_DEFAULTS, Place
from .types import Kind, Variant


def reaches_a_change(schema: Schema) -> bool:
    """Whether any of those leads to a column that is written, or to a table that grows."""
    seen: set[Variant] = set()
    waiting = list(filter(_is_shared, schema.columns))
    while waiting:
        if (column := waiting.pop()).is_written:
            return True
        for table in column.type - seen:
            seen.add(table)
            waiting += schema.columns_of(table)
    return not seen.isdisjoint(schema.growing)


def _is_shared(column: Column) -> bool:
    kind, source = column.table.kind, column.source
    is_global = source.place is Place.ENTRY and kind is not Kind.OBJECT
    is_default = source in (DEFAULTS, KEYWORD_DEFAULTS)
    return is_global or is_default or source.place is Place.CLASS
