"""Finding all the objects that a kernel can reach, and reading their columns."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, count
from typing import Any

from ..ir.nodes import F64
from .buffers import extent_of
from .classify import classifier, int_classifier
from .schema import Column, Schema
from .sources import ITEMS, fetch
from .types import EXACT, INT, NUMPY_INT, TEXT, Kind, Type, Variant, number_word


class Table:
    """The values of one variant, each in a row of its own."""

    __slots__ = ("extents", "objects", "owners", "rows", "variant")

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.objects: list[Any] = (
            [variant.subject] if variant.kind is Kind.CONSTANT else []
        )
        self.rows: dict[Any, int] = {}
        self.owners: list[object] = []  # They keep the memory of arrays alive.
        self.extents: dict[str, array[int]] = {}
        """Where each row's items start, and how many there are."""

        if variant.kind in (Kind.COLLECTION, Kind.ARRAY):
            self.extents = {
                "start": array("q"),
                "length": array("q"),
                "stride": array("q"),
            }

    def keys(self, values: Iterable[Any]) -> Iterable[Any]:
        """Equal strings share a row, so that comparing rows compares their text."""
        return values if self.variant is TEXT else map(id, values)

    def row_of(self, value: object) -> int:
        return self.rows[value if self.variant is TEXT else id(value)]

    def admit(self, values: Sequence[Any]) -> bool:
        """Give a row to each value that has none, and say whether there was any."""
        rows, start = self.rows, len(self.objects)
        distinct = dict(zip(self.keys(values), values, strict=False))
        if rows:
            distinct = {key: each for key, each in distinct.items() if key not in rows}
        rows.update(zip(distinct, count(start)))
        self.objects += distinct.values()
        if self.variant.kind is Kind.ARRAY:
            for owner, *extent in map(extent_of, distinct.values()):
                self.owners.append(owner)
                for words, word in zip(self.extents.values(), extent, strict=True):
                    words.append(word)
        return bool(distinct)


class _Tables(dict[Variant, Table]):
    def __missing__(self, variant: Variant) -> Table:
        self[variant] = table = Table(variant)
        return table


class Census:
    """The Python side of one simulation's state: its tables, and the values of each column.

    Following one column admits objects to other tables, whose columns are then behind.
    `catch_up` goes on until none is.
    """

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.tables = _Tables()
        self.values: list[list[Any]] = []
        """For each column, the Python objects that it held when it was last looked at."""

        self.surprises: dict[Column, Type] = {}
        """The variants that were found in columns whose types lack them."""

        self._filled: list[int] = []  # For each column, the rows that have been read.
        self._behind: dict[Variant, None] = {}
        self.tables[TEXT].admit(list(schema.texts))

    def admit(self, variant: Variant, values: Sequence[Any]) -> None:
        if self.tables[variant].admit(values) and variant in self.schema.tables:
            self._behind[variant] = None

    def catch_up(self) -> bool:
        """Read the new rows and the new columns, and say whether there were any."""
        for column in self.schema.columns[len(self.values) :]:
            self.values.append([])
            self._filled.append(0)
            self._behind[column.table] = None
        was_behind = bool(self._behind)
        while self._behind:
            table = self.tables[self._behind.popitem()[0]]
            for column in self.schema.tables[table.variant].values():
                self._fill(table, column)
        return was_behind

    def examine(self, column: Column, values: Sequence[Any]) -> None:
        """Admit what the values refer to, and note those that do not fit the column."""
        classes = dict.fromkeys(map(type, values))
        for cls in classes:
            alike = (
                values if len(classes) == 1 else [v for v in values if type(v) is cls]
            )
            way = self._classifier(column, cls)
            if isinstance(way, Variant):
                self._take(column, way, alike)
                continue
            groups: dict[Variant, list[Any]] = {}
            for each in alike:
                groups.setdefault(way(each), []).append(each)
            for variant, group in groups.items():
                self._take(column, variant, group)

    def variant_of(self, column: Column, value: object) -> Variant:
        way = self._classifier(column, type(value))
        return way if isinstance(way, Variant) else way(value)

    def reread(self, variant: Variant, row: int) -> int:
        """Put a changed collection's items behind all others, and return their number."""
        table = self.tables[variant]
        collection = table.objects[row]
        for column in self.schema.tables[variant].values():
            known = self.values[column.number]
            table.extents["start"][row] = len(known)
            known += (new := fetch(variant, column.source, [collection]))
            self.examine(column, new)
        table.extents["length"][row] = len(collection)
        return len(collection)

    def _fill(self, table: Table, column: Column) -> None:
        if not (objects := table.objects[self._filled[column.number] :]):
            return
        self._filled[column.number] += len(objects)
        known = self.values[column.number]
        if column.source is ITEMS:
            lengths = list(map(len, objects))
            table.extents["start"].extend(accumulate(lengths[:-1], initial=len(known)))
            table.extents["length"].extend(lengths)
        known += (new := fetch(table.variant, column.source, objects))
        self.examine(column, new)

    def _classifier(
        self, column: Column, cls: type
    ) -> Variant | Callable[[Any], Variant]:
        if cls not in column.classifiers:
            column.classifiers[cls] = classifier(cls, column.site)
        way = column.classifiers[cls]
        if way is not INT and way is not NUMPY_INT:
            return way
        # A column that also has floats keeps its ints as floats.
        return int_classifier(way, EXACT if number_word(column.type) == F64 else 2**63)

    def _take(self, column: Column, variant: Variant, values: Sequence[Any]) -> None:
        if variant not in column.type:
            self.surprises[column] = self.surprises.get(column, frozenset()) | {variant}
        if variant.has_rows:
            self.admit(variant, values)
