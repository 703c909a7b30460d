"""The exchange, which keeps an image and Python's objects equal whenever Python runs.

Objects are never given another class, a hook or a proxy. After each stretch of a kernel
its results are written back to them, and before the next they are scanned for changes.
Both are machine code, so they take nanoseconds for each object.
"""

import sys
from array import array
from collections import Counter, deque
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, chain
from typing import Any

from ...runtime.backend import revision, unhooked
from ..frontend.context import Unit
from ..frontend.procedures import native
from ..ir.nodes import I64
from ..llvm.machine_code import MachineCode, machine_code_of
from ..state import cpython
from ..state.census import Census
from ..state.image import Image, Misfit
from ..state.schema import Column, Schema, TypeProfile
from ..state.sources import Place, dicts_of, fetch
from ..state.types import ABSENT, Kind, Variant, number_class
from .native import plan
from .native.plan import ALL_ROWS, Contents, Header, Surprise
from .native.scan import scan
from .native.write_back import write_back

_IMMUTABLE_TYPE = 1 << 8  # This is a flag of classes that are written in C.
_CONTENTS = {
    "list": Contents.LISTS,
    "dict": Contents.DICTS,
    "set": Contents.ITERABLES,
    "deque": Contents.ITERABLES,
}
_CONTENTS |= {"ndarray": Contents.NUMPY_ARRAYS, "array": Contents.ARRAYS}
_NUMBER_SIZES = {"d": -8, "q": 8, "B": 1}


@cache
def exchange_code() -> MachineCode:
    """The same for every program."""
    unit = Unit(Census(Schema(TypeProfile())))
    functions = [
        native(unit, "scan", scan, [I64]),
        native(unit, "write_back", write_back, []),
    ]
    for function in functions:
        function.is_exported = True
    return machine_code_of(functions, Header.SIZE)


class Exchange:
    """Raises Misfit if the objects have become what the program was not made for."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self._scan = exchange_code().function("scan", 1, needs_python=True)
        self._write_back = exchange_code().function("write_back", 0, needs_python=True)
        self._changes: list[int] = []
        self._serial = 0
        self._revision = revision.number
        self._dicts: dict[Variant, list[dict[str, Any]]] = {}
        self._versions: dict[Variant, array[int]] = {}
        self._header = array("q", bytes(8 * Header.SIZE))
        self._address = _address(self._header)
        self._most_values = 2 * image.size + 10_000
        self._lay_out()

    def write_back(self) -> None:
        self._write_back(self._address)

    def take_in(self) -> set[Column]:
        """Bring the image up to date, and return the columns that have changed."""
        changed: set[Column] = set()
        while True:
            self._serial += 1
            self._scan(self._address, self._serial)
            if not self._changes and self._revision == revision.number:
                return changed
            has_grown = self._apply(changed)
            self._follow_associations(changed)
            if not self.image.catch_up(has_grown):
                return changed
            if self.image.size > self._most_values:
                raise Outgrown
            self._lay_out()  # The new rows have yet to be scanned.

    def _apply(self, changed: set[Column]) -> bool:
        image, has_grown = self.image, False
        changes = [divmod(each, ALL_ROWS + 1) for each in self._changes]
        self._changes.clear()
        surprises = {number for number, _ in changes if number < 0}
        if Surprise.ASSUMPTION in surprises and not image.schema.assumptions.hold():
            raise Misfit("a function or a class has been changed")
        if Surprise.REPLACED in surprises:
            raise Outgrown
        for number, row in changes:
            if number < 0:
                continue
            changed.add(column := image.schema.columns[number])
            if column.source.place is Place.ITEMS:
                image.census.reread(column.table, row)
                has_grown = True
            elif row != ALL_ROWS:
                value = image.census.values[number][row]
                image.update(
                    column,
                    row,
                    (
                        unhooked(value, ABSENT)
                        if column.source.place is Place.CLASS
                        else value
                    ),
                )
        return has_grown

    def _follow_associations(self, changed: set[Column]) -> None:
        if self._revision == revision.number:
            return
        self._revision, census = revision.number, self.image.census
        for column in self.image.schema.columns:
            if column.source.place is Place.ASSOCIATED:
                known = census.values[column.number]
                objects = census.tables[column.table].objects[: len(known)]
                for row, value in enumerate(
                    fetch(column.table, column.source, objects)
                ):
                    if value is not known[row] and not _are_same_methods(
                        value, known[row]
                    ):
                        known[row] = value
                        self.image.update(column, row, value)
                        changed.add(column)

    # The plan

    def _lay_out(self) -> None:
        schema, tables = self.image.schema, self.image.census.tables
        variants = [
            variant
            for variant, table in tables.items()
            if table.objects and _can_change(variant, schema)
        ]
        columns = [_scanned_columns(variant, schema) for variant in variants]
        self._columns = array(
            "q", chain.from_iterable(map(self._column_record, chain(*columns)))
        )
        starts = accumulate(
            (8 * plan.Column.SIZE * len(each) for each in columns),
            initial=_address(self._columns),
        )
        self._tables = array(
            "q", chain.from_iterable(map(self._table_record, variants, columns, starts))
        )
        self._by_tag = array("q", bytes(8 * (max(schema.tags.values()) + 1)))
        for variant, tag in schema.tags.items():
            self._by_tag[tag] = id(
                number_class(tag)
                if variant.kind is Kind.NUMBER
                else tables[variant].objects
            )
        self._spare, assumptions = array("q", bytes(24)), schema.assumptions.records
        self._header[:] = array(
            "q",
            [
                id(self._changes),
                *(_address(self._tables), len(variants)),
                *(_address(assumptions), len(assumptions) // 4),
                _address(self._by_tag),
                *(id(ABSENT), id(True), id(False)),
                _address(self._spare),
            ],
        )
        self._refuse_shared_dicts()

    def _column_record(self, column: Column) -> Iterable[int]:
        (place, name, _), parts = column.source, self.image.parts[column.number]
        key = (
            cpython.slot_offset(name)
            if place is Place.SLOT
            else name if place is Place.CELL else id(name)
        )
        numbers = parts.get("number")
        return (
            *(
                column.number,
                place,
                key,
                id(self.image.census.values[column.number]),
                column.is_written,
            ),
            *(
                self.image.schema.tags[next(iter(column.type))] if column.type else 0,
                _address(parts.get("tag")),
            ),
            *(
                _address(numbers),
                0 if numbers is None else _NUMBER_SIZES[numbers.typecode],
            ),
            *(_address(parts.get("row")), 0),
        )

    def _table_record(
        self, variant: Variant, columns: list[Column], start: int
    ) -> Iterable[int]:
        table, places = self.image.census.tables[variant], {
            each.source.place for each in columns
        }
        is_object = variant.kind is Kind.OBJECT
        dicts = offset = versions = 0
        if Place.ENTRY in places:
            dicts, versions = self._follow_dicts(variant, table.objects)
            offset = cpython.dict_offset(table.objects[0]) if is_object else 1
        return (
            _CONTENTS[variant.subject.__name__] if table.extents else Contents.OBJECTS,
            *(
                id(table.objects),
                start,
                len(columns),
                id(variant.subject) if is_object else 0,
            ),
            *(dicts, offset, versions, bool(places - {Place.ENTRY})),
            *(
                _address(table.extents.get("start")),
                _address(table.extents.get("length")),
            ),
        )

    def _follow_dicts(self, variant: Variant, objects: list[Any]) -> tuple[int, int]:
        """The addresses of the rows' dicts and of their versions. New rows have none yet."""
        dicts, versions = self._dicts.setdefault(
            variant, []
        ), self._versions.setdefault(variant, array("q"))
        dicts += (new := list(dicts_of(variant, objects[len(dicts) :])))
        if variant.kind is Kind.OBJECT:
            _make_quick(new)
        versions.frombytes(bytes(8 * len(new)))
        return id(dicts), _address(versions) if cpython.has_dict_versions() else 0

    def _refuse_shared_dicts(self) -> None:
        """Two rows with one dict would go separate ways in a kernel."""
        schema, tables = self.image.schema, self.image.census.tables
        written = {
            c.table
            for c in schema.columns
            if c.is_written and c.source.place is Place.ENTRY
        }
        own = [each for variant in written for each in self._dicts.get(variant, ())]
        others = [
            dicts for variant, dicts in self._dicts.items() if variant not in written
        ]
        others += [
            table.objects
            for variant, table in tables.items()
            if variant.subject is dict and table.extents
        ]
        ids = set(map(id, own))
        if len(ids) == len(own) and ids.isdisjoint(map(id, chain(*others))):
            return
        counts = Counter(map(id, chain(own, *others)))
        schema.profile.aliased.update(
            v
            for v in written
            if any(counts[id(each)] > 1 for each in self._dicts.get(v, ()))
        )
        raise Misfit("some objects share their `__dict__`")


class Outgrown(Exception):
    """The program still fits, but the image must be made anew."""


def _can_change(variant: Variant, schema: Schema) -> bool:
    if variant.kind in (Kind.COLLECTION, Kind.ARRAY):
        is_read = variant.kind is Kind.ARRAY or bool(schema.tables.get(variant))
        return is_read and variant.subject.__name__ in _CONTENTS
    has_mutable_class = (
        variant.kind is Kind.OBJECT and not variant.subject.__flags__ & _IMMUTABLE_TYPE
    )
    return has_mutable_class or bool(_scanned_columns(variant, schema))


def _scanned_columns(variant: Variant, schema: Schema) -> list[Column]:
    columns = schema.tables.get(variant, {}).values()
    if variant.kind is Kind.COLLECTION:
        return sorted(columns, key=lambda column: column.source.place)
    return [each for each in columns if each.source.place <= Place.CLASS]


def _make_quick(dicts: list[dict[str, Any]]) -> None:
    """Give each dict keys of its own, with which CPython finds attributes sooner.

    Taking an item out and putting it back does that. No other thread runs in between.
    """
    if sys.version_info < (3, 13):
        filled = list(filter(None, dicts))
        deque(map(dict.update, filled, zip(map(dict.popitem, filled))), maxlen=0)


def _are_same_methods(new: object, old: object) -> bool:
    return type(new) is tuple and new == old


def _address(words: "array[Any] | None") -> int:
    return 0 if words is None else words.buffer_info()[0]
