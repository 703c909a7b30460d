"""The exchange, which keeps an image and Python's objects equal whenever Python runs.

Objects are never given another class, a hook or a proxy. After each stretch of a kernel
its results are written back to them, and before the next they are scanned for changes.
Both are machine code, so they take nanoseconds for each object.
"""

from array import array
from functools import cache
from typing import Any

from ...runtime.backend import unhooked
from ...support.collector import collector_paused
from ..frontend.procedures import library_code
from ..llvm.machine_code import MachineCode
from ..state import cpython
from ..state.assumptions import Record
from ..state.image import Image, Outgrown
from ..state.layout import Misfit
from ..state.newborn import make_newborn
from ..state.schema import Column
from ..state.sources import KEYS, Place
from ..state.types import ABSENT, Variant
from .answers import Answers
from .collector import Collector
from .native.plan import ALL_ITEMS, ALL_ROWS, Header, Surprise
from .native.scan import scan
from .native.write_back import write_back
from .records import Records, address

_CLUTTER = 1000  # rows, beyond twice those that an image began with


@cache
def exchange_code() -> MachineCode:
    """The same for every program."""
    return library_code({scan: 3, write_back: 0})


class Exchange:
    """Raises Misfit or Outgrown if the objects have become what the image cannot hold."""

    def __init__(self, image: Image, records: Records) -> None:
        self.image = image
        self._scan = exchange_code().function("scan", 3, needs_python=True)
        self._write_back = exchange_code().function("write_back", 0, needs_python=True)
        self._changes: list[int] = []
        self._serial = 0
        self._answers = Answers()
        self._spare_births = _CLUTTER + 2 * sum(
            each.rows for each in image.layout.sizes.values()
        )
        self._point_at(records)

    def _point_at(self, records: Records) -> None:
        image, self._records = self.image, records
        self.collector = Collector(image) if image.layout.growing else None
        self._versions = array(
            "q", bytes(8 * len(image.objects) * cpython.has_dict_versions())
        )
        self._reported = array("q", bytes(8 * len(image.schema.columns)))
        assumptions = image.schema.assumptions.records
        words = {
            Header.CHANGES: id(self._changes),
            Header.MEMORY: image.address,
            Header.OBJECTS: cpython.word(id(image.objects), cpython.ITEMS),
            Header.VALUES: cpython.word(id(image.values), cpython.ITEMS),
            Header.DICTS: cpython.word(id(image.dicts), cpython.ITEMS),
            Header.VERSIONS: address(self._versions),
            Header.REPORTED: address(self._reported),
            Header.TABLES: address(records.tables),
            Header.TABLE_COUNT: records.table_count,
            Header.ASSUMPTIONS: address(assumptions),
            Header.ASSUMPTION_COUNT: len(assumptions) // Record.SIZE,
            Header.HAS_CLASS_VERSIONS: cpython.has_class_versions(),
            Header.CLOSURE_PLACE: cpython.function_place("__closure__"),
            Header.BY_TAG: address(records.by_tag),
            Header.ABSENT: id(ABSENT),
            Header.TRUE: id(True),
            Header.FALSE: id(False),
        }
        self._header = array("q", [words.get(at, 0) for at in range(Header.SIZE)])  # type: ignore[call-overload]
        self._directory = array("q", [address(self._header)])
        self._address = address(self._directory)

    @property
    def is_cluttered(self) -> bool:
        """Whether a new census is due, which drops the old rows that have died."""
        return self._spare_births < 0

    def make_room(self, is_stuck: bool) -> bool:
        """Return whether the image has moved."""
        if has_moved := bool(self.collector and self.collector.make_room(is_stuck)):
            self._point_at(Records(self.image.layout, self.image.objects))
        return has_moved

    def write_back(self) -> None:
        if self.collector:
            self.collector.collect()
            # Python's collector would go through the image again and again.
            with collector_paused():
                self._spare_births -= make_newborn(self.image)
        self._write_back(self._address)
        while self._changes:
            number, row = divmod(self._changes.pop(), ALL_ROWS + 1)
            self._refill(self.image.schema.columns[number], row)

    def _refill(self, column: Column, row: int) -> None:
        image, table = self.image, column.table
        collection: Any = image.objects[image.layout.tables[table].start + row]
        start, length = (
            image.words((table, part))[row] for part in ("start", "length")
        )

        def items(column: Column) -> list[Any]:
            first = image.layout.columns[column.number].start + start
            return image.values[first : first + length]

        if table.subject is list:
            collection[:] = items(column)
            return
        collection.clear()
        if table.is_dict:  # A Counter's own `update` would count the pairs.
            keys = items(image.schema.tables[table][KEYS])
            dict.update(collection, zip(keys, items(column), strict=True))
        else:
            collection.extend(items(column))

    def take_in(self, tables: frozenset[Variant] | None = None) -> set[Column]:
        """Bring the image up to date, or these tables. Return the columns that have changed."""
        if self.is_cluttered:
            raise Outgrown
        changed: set[Column] = set()
        changes, known = self._changes, self._records.selections
        first, count = known.get(tables) or self._records.select(tables)
        while True:
            self._serial += 1
            self._scan(self._address, self._serial, first, count)
            # The usual report is of floats that the scan has taken in already.
            while changes and changes[-1] & ALL_ROWS == ALL_ROWS:
                changed.add(self.image.schema.columns[changes.pop() // (ALL_ROWS + 1)])
            is_outdated = self._answers.are_outdated
            if not (changes or is_outdated):
                return changed
            self._apply(changed)
            if is_outdated:
                self._follow_associations(changed)
            if not self.image.settle():  # New rows must be scanned too.
                return changed
            # The new rows may belong to any simulation.
            self._answers = Answers()

    def _apply(self, changed: set[Column]) -> None:
        image = self.image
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
            if ALL_ITEMS <= row < ALL_ROWS:
                image.reread(column.table, row - ALL_ITEMS)
            elif row != ALL_ROWS:
                seen = image.value(column, row)
                is_member = column.source.place is Place.CLASS
                image.update(
                    column, row, unhooked(seen, ABSENT) if is_member else seen, seen
                )

    def _follow_associations(self, changed: set[Column]) -> None:
        image = self.image
        image.settle()
        tables = dict.fromkeys(column.table for column in self._records.associated)
        self._answers = Answers(obj for each in tables for obj in image.rows_of(each))
        for column in self._records.associated:
            for row, value in enumerate(column.fetch(image.rows_of(column.table))):
                known = image.value(column, row)
                if value is not known and not (type(value) is tuple and value == known):
                    image.update(column, row, value)
                    changed.add(column)
