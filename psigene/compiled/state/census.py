"""Finding all the objects that a kernel can reach, and reading their columns."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

from .schema import Column, Schema
from .types import TEXT, Kind, Type, Variant


class Table:
    """The values of one variant, each in a row of its own."""

    __slots__ = ("objects", "rows", "variant")

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        is_constant = variant.kind is Kind.CONSTANT
        self.objects: list[Any] = [variant.subject] if is_constant else []
        self.rows: dict[Any, int] = {}

    def admit(self, values: Sequence[Any]) -> bool:
        """Give a row to each value that has none, and say whether there was any."""
        rows, start = self.rows, len(self.objects)
        distinct = dict(zip(keys_of(self.variant, values), values, strict=False))
        if rows:
            distinct = {key: each for key, each in distinct.items() if key not in rows}
        rows.update(zip(distinct, count(start)))
        self.objects += distinct.values()
        return bool(distinct)


def keys_of(variant: Variant, values: Iterable[Any]) -> Iterable[Any]:
    """Equal strings share a row, so that comparing rows compares their text."""
    return values if variant is TEXT else map(id, values)


class Visit(NamedTuple):
    """One step of a census: a column was read for some rows, and gave some of its values."""

    column: Column
    rows: range
    values: range
    has_admitted: bool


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

        self.visits: list[Visit] = []
        self._filled: list[int] = []  # For each column, the rows that have been read.
        self._behind: dict[Variant, None] = {}
        self.tables[TEXT].admit(list(schema.texts))

    def admit(self, variant: Variant, values: Sequence[Any]) -> bool:
        if is_new := self.tables[variant].admit(values):
            self._behind[variant] = None
        return is_new

    def catch_up(self) -> None:
        """Read the new rows and the new columns."""
        for column in self.schema.columns[len(self.values) :]:
            self.values.append([])
            self._filled.append(0)
            self._behind[column.table] = None
        while self._behind:
            table = self.tables[self._behind.popitem()[0]]
            for column in self.schema.columns_of(table.variant):
                self._visit(table, column)

    def _visit(self, table: Table, column: Column) -> None:
        rows = range(self._filled[column.number], len(table.objects))
        if not rows:
            return
        self._filled[column.number], known = rows.stop, self.values[column.number]
        known += (new := column.fetch(table.objects[rows.start :]))
        has_admitted = False
        for variant, values in grouped(column, new).items():
            if variant not in column.type:
                self.surprises[column] = self.surprises.get(column, frozenset()) | {
                    variant
                }
            has_admitted |= variant.has_rows and self.admit(variant, values)
        self.visits.append(
            Visit(column, rows, range(len(known) - len(new), len(known)), has_admitted)
        )


def grouped(column: Column, values: list[Any]) -> dict[Variant, list[Any]]:
    """The values by their variants."""
    groups: dict[Variant, list[Any]] = {}
    classes = dict.fromkeys(map(type, values))
    for cls in classes:
        alike = values if len(classes) == 1 else [v for v in values if type(v) is cls]
        if isinstance(way := column.classifier(cls), Variant):
            groups[way] = alike
            continue
        for each in alike:
            groups.setdefault(way(each), []).append(each)
    return groups
