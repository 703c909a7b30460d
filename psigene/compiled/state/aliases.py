"""Finding rows that a program takes for different objects or for the same, and are not.

Each check raises Misfit, and leaves a note in the type profile that prevents the same.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from itertools import chain, permutations
from typing import Any

from .layout import Layout, Misfit
from .schema import Schema
from .sources import Place
from .types import Kind, Variant


def refuse_shared_dicts(
    layout: Layout,
    dicts_in: Callable[[Variant], list[Any]],
    rows_of: Callable[[Variant], list[Any]],
) -> None:
    """A dict that is some object's `__dict__` must not be anything else."""
    schema = layout.schema
    namespaces = Counter(map(id, chain(*map(dicts_in, layout.namespaces))))
    counts = namespaces.copy()
    counts.update(map(id, chain(*map(rows_of, layout.dict_tables))))
    written = {c.table for c in layout.written if c.source.place is Place.ENTRY}
    repeated = {key for key, count in counts.items() if count > 1} - {id(None)}
    shared = [v for v in written if not repeated.isdisjoint(map(id, dicts_in(v)))]
    shared += [
        each
        for each in filter(schema.is_changed, layout.dict_tables)
        if not namespaces.keys().isdisjoint(map(id, rows_of(each)))
    ]
    if shared:
        schema.profile.aliased.update(shared)
        raise Misfit("some objects share their `__dict__`")


def refuse_second_rows(schema: Schema, rows_of: Callable[[Variant], list[Any]]) -> None:
    if plural := [each for each in schema.unique if len(rows_of(each)) > 1]:
        schema.profile.plural.update(plural)
        raise Misfit(f"there is more than {plural[0]} now")


def refuse_shared_collections(
    schema: Schema, row_numbers: Callable[[Variant], Mapping[Any, int]]
) -> None:
    """One that a kernel changes must be in one table, wherever it is found."""
    holders: dict[Any, list[Variant]] = defaultdict(list)
    tables = [
        each
        for each in schema.tables
        if each.kind is Kind.COLLECTION and schema.columns_of(each)
    ]
    for table in tables if any(map(schema.is_changed, tables)) else ():
        for key in row_numbers(table):
            holders[key].append(table)
    pairs = [
        (other, changed)
        for sharing in dict.fromkeys(map(tuple, holders.values()))
        for other, changed in permutations(sharing, 2)
        if schema.is_changed(changed)
    ]
    for other, changed in pairs:
        schema.profile.merge(other.site, changed.site)
    if pairs:
        raise Misfit("a collection that changes is held in two places")
