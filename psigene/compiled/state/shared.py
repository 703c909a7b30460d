"""What belongs to no one simulation: the variables of modules and classes, and defaults."""

from .schema import Column, Schema
from .sources import DEFAULTS, KEYWORD_DEFAULTS, Place
from .types import Kind, Variant


def shared_tables(schema: Schema) -> set[Variant] | None:
    """The tables that hold those, and all that they lead to. None if a kernel changes one."""
    waiting = list(filter(_is_shared, schema.columns))
    holders, seen = {column.table for column in waiting}, set[Variant]()
    while waiting:
        if (column := waiting.pop()).is_written:
            return None
        for table in column.type - seen:
            seen.add(table)
            waiting += schema.columns_of(table)
    return holders | seen if seen.isdisjoint(schema.growing) else None


def _is_shared(column: Column) -> bool:
    kind, source = column.table.kind, column.source
    is_global = source.place is Place.ENTRY and kind is not Kind.OBJECT
    is_default = source in (DEFAULTS, KEYWORD_DEFAULTS)
    return is_global or is_default or source.place is Place.CLASS
