"""Filling a layout with another simulation's objects, by retracing the layout's census.

That takes a small part of the time of a census, since it only follows the links by which
the census first came to each object. The exchange's scan then checks all the rest.
"""

from collections import deque
from collections.abc import Iterator
from itertools import compress
from operator import is_not, itemgetter
from typing import Any, NamedTuple

from .buffers import format_of
from .census import Census, Visit
from .classify import variant_of
from .layout import Layout
from .schema import Column
from .sources import Fetch, Place
from .types import TEXT, Kind, Variant

Update = tuple[Column, int, Any]


class _Step(NamedTuple):
    fetch: Fetch
    rows: slice  # of the objects
    classes: list[type]  # of the values that it must find
    targets: list[int]  # Each of these values goes to one place among the objects.


class Trace:
    """The visits of a census, with places in the layout where its objects were."""

    def __init__(self, census: Census, layout: Layout) -> None:
        self._layout = layout
        self._nowhere = max(each.stop for each in layout.tables.values())
        # The objects come first, then a place that is never read, then plain values.
        self._pool: list[Any] = [None] * (self._nowhere + 1)
        self._sources = [self._nowhere] * (
            layout.columns[-1].stop if layout.columns else 0
        )
        for variant, (start, used, _) in layout.tables.items():
            if _is_shared(variant):
                self._pool[start : start + used] = census.tables[variant].objects
        places = {
            key: dict(
                zip(
                    map(id, census.tables[key].objects),
                    range(span.start, span.stop),
                    strict=False,
                )
            )
            for key, span in layout.tables.items()
            if not _is_shared(key)
        }
        for column, values in zip(layout.schema.columns, census.values, strict=True):
            self._note_sources(column, values, places)
        visits = [
            each
            for each in census.visits
            if each.has_admitted or not _is_scanned(each.column)
        ]
        taken: set[int] = set()
        self._steps = [self._step(each, census, taken) for each in visits]
        self._visited = [(each.column, row) for each in visits for row in each.values]
        self._lengths = {
            key: list(map(len, census.tables[key].objects))
            for key in places
            if key.kind is Kind.COLLECTION and layout.schema.columns_of(key)
        }
        self._expected = _getter(
            [layout.columns[column.number].start + row for column, row in self._visited]
        )
        self._values = _getter(self._sources)

    def follow(
        self, roots: dict[Variant, object]
    ) -> tuple[list[Any], list[Any], list[Update]] | None:
        """The objects and values for an image, and what it must take in at once.

        None if the objects are not linked as the layout has it.
        """
        pool, found = self._pool.copy(), []
        for variant, root in roots.items():
            pool[self._layout.tables[variant].start] = root
        for fetch, rows, classes, targets in self._steps:
            try:
                found += (new := fetch(pool[rows]))
            except IndexError:  # A function has fewer cells, or a tuple fewer fields.
                return None
            if list(map(type, new)) != classes:
                return None
            deque(map(pool.__setitem__, targets, new), maxlen=0)
        pool[self._nowhere] = None
        if not all(
            self._fits(variant, pool[start : start + used])
            for variant, (start, used, _) in self._layout.tables.items()
            if used and not _is_shared(variant)
        ):
            return None
        values = list(self._values(pool))
        differing = compress(
            zip(self._visited, found, strict=True),
            map(is_not, found, self._expected(values)),
        )
        return (
            pool[: self._nowhere],
            values,
            [(*place, value) for place, value in differing],
        )

    def _note_sources(
        self, column: Column, values: list[Any], places: dict[Variant, dict[int, int]]
    ) -> None:
        start, pool = self._layout.columns[column.number].start, self._pool
        known = [places[each] for each in column.type if each in places]
        sources: Iterator[Any] = iter(range(len(pool), len(pool) + len(values)))
        for table in known:
            sources = map(table.get, map(id, values), sources)
        found = list(sources)
        pool += [
            None if at < self._nowhere else each
            for at, each in zip(found, values, strict=True)
        ]
        self._sources[start : start + len(values)] = found

    def _step(self, visit: Visit, census: Census, taken: set[int]) -> _Step:
        """It leaves the `taken` places alone, whose objects may have been read already."""
        column, rows, values, _ = visit
        first = self._layout.tables[column.table].start
        start = self._layout.columns[column.number].start
        taken.update(range(first + rows.start, first + rows.stop))
        targets = [
            self._nowhere if at in taken else min(at, self._nowhere)
            for at in self._sources[start + values.start : start + values.stop]
        ]
        taken.update(targets)
        return _Step(
            column.fetch,
            slice(first + rows.start, first + rows.stop),
            list(map(type, census.values[column.number][values.start : values.stop])),
            targets,
        )

    def _fits(self, variant: Variant, objects: list[Any]) -> bool:
        """Whether objects of the right class also belong to the variant, each once."""
        if len(objects) > 1 and len(set(map(id, objects))) < len(objects):
            return False
        if variant.kind is Kind.FUNCTION:
            code, home = variant.subject, variant.site.holder.__globals__
            return all(f.__code__ is code and f.__globals__ is home for f in objects)
        if variant.typing:
            return all(variant_of(each) is variant for each in objects)
        if variant.kind is Kind.ARRAY:
            return set(map(format_of, objects)) == {variant.site}
        return (
            variant not in self._lengths
            or list(map(len, objects)) == self._lengths[variant]
        )


def _is_shared(variant: Variant) -> bool:
    """Whether its values belong to no simulation."""
    return variant.kind is Kind.CONSTANT or variant is TEXT


def _is_scanned(column: Column) -> bool:
    is_mutable = column.table.subject not in (tuple, frozenset)
    return column.source.place <= Place.CLASS or (column.has_items and is_mutable)


def _getter(indices: list[int]) -> Any:
    return (
        itemgetter(*indices)
        if len(indices) > 1
        else lambda items: [items[at] for at in indices]
    )
