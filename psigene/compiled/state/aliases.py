"""Finding rows that a program takes for different objects or for the same, and are not.

Each check raises Misfit, and leaves a note in the type profile that prevents the same.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any

from .layout import Layout, Misfit
from .schema import Schema
from .sources import Place
from .types import Kind, Variant


def refuse_shared_dicts(
    layout: Layout, dicts: list[Any], rows_of: Callable[[Variant], list[Any]]
) -> None:
    """A dict that is some object's `__dict__` must not be anything else."""
    spans, schema = layout.tables, layout.schema
    written = {c.table for c in layout.written if c.source.place is Place.ENTRY}
    counts = Counter(map(id, chain(dicts, *map(rows_of, layout.dict_tables))))
    counts[id(None)] = 0
    shared = [
        each
        for each in written
        if max(
            map(
                counts.__getitem__, map(id, dicts[spans[each].start : spans[each].stop])
            )
        )
        > 1
    ]
    if changed := list(filter(schema.is_changed, layout.dict_tables)):
        namespaces = set(map(id, dicts))
        shared += [v for v in changed if not namespaces.isdisjoint(map(id, rows_of(v)))]
    if shared:
        schema.profile.aliased.update(shared)
        raise Misfit("some objects share their `__dict__`")


def refuse_second_rows(
    schema: Schema, rows_of: Callable[[Variant], list[Any]]
) -> None:
    if plural := [each for each in schema.unique if len(rows_of(each)) > 1]:
        schema.profile.plural.update(plural)
        raise Misfit(f"there is more than {plural[0]} now")


def refuse_shared_collections(
    schema: Schema, row_numbers: Callable[[Variant], Mapping[Any, int]]
) -> None:
    """One that a kernel changes must be in one table, wherever it is found."""
    tables = [each for each in schema.tables if each.kind is Kind.COLLECTION]
    pairs = [
        (other, changed)
        for changed in filter(schema.is_changed, tables)
        for other in tables
        if other is not changed
        and other.subject is changed.subject
        and schema.columns_of(other)
        and not row_numbers(changed).keys().isdisjoint(row_numbers(other).keys())
    ]
    for other, changed in pairs:
        schema.profile.merge(other.site, changed.site)
    if pairs:
        raise Misfit("a collection that changes is held in two places")
