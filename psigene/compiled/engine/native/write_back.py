"""Write-back: giving Python's objects the values that a kernel has left in their columns."""

from ...frontend.intrinsics import bits, call_c, peek, poke, slot
from ...state import cpython
from ...state.sources import Place
from ...state.types import FIRST_OBJECT_TAG, INTEGRAL, NUMPY, REAL
from .plan import (
    Column,
    Contents,
    Header,
    Table,
    array_at,
    beside_rows,
    header,
    report,
    row_count,
    values_of,
)
from .scan import has_items, replace


def write_back() -> int:
    """Report each collection that has changed. Python then gives it its items."""
    for at in range(header(Header.TABLE_COUNT)):
        table = header(Header.TABLES) + 8 * Table.SIZE * at
        columns = peek(table, Table.COLUMNS)
        if peek(table, Table.CONTENTS) == Contents.OBJECTS:
            for number in range(peek(table, Table.COLUMN_COUNT)):
                if peek(
                    column := columns + 8 * Column.SIZE * number, Column.IS_WRITTEN
                ):
                    _write_column(table, column)
        elif peek(table, Table.COLUMN_COUNT) and peek(columns, Column.IS_WRITTEN):
            _write_collections(table, columns)
    return 0


def _write_column(table: int, column: int) -> None:
    values, is_wide = values_of(column), peek(column, Column.PLACE) == Place.WIDE
    for row in range(row_count(table)):
        old = peek(values, row)
        if new := (
            _wide(column, row, old) if is_wide else _value(column, row, old, True)
        ):
            _assign(table, column, row, new)
            replace(values + 8 * row, new)


def _write_collections(table: int, columns: int) -> None:
    starts, lengths = array_at(table, Table.STARTS), array_at(table, Table.LENGTHS)
    for row in range(row_count(table)):
        start, length = peek(starts, row), peek(lengths, row)
        for number in range(peek(table, Table.COLUMN_COUNT)):
            column = columns + 8 * Column.SIZE * number
            for at in range(start, start + length):
                if new := _value(column, at, peek(values_of(column), at), False):
                    replace(values_of(column) + 8 * at, new)
        obj = peek(beside_rows(table, Header.OBJECTS), row)
        if not has_items(obj, peek(table, Table.CONTENTS), columns, start, length):
            report(peek(columns, Column.NUMBER), row)


def _value(column: int, row: int, old: int, is_held: bool) -> int:
    """A new reference to the row's value, or 0 if the old one will do.

    `is_held` says that the old one is still in its place in Python.
    """
    tags, by_tag = array_at(column, Column.TAGS), header(Header.BY_TAG)
    tag = peek(tags, row, "H") if tags else peek(column, Column.TAG)
    if tag < FIRST_OBJECT_TAG:
        return _number(column, row, tag, old, is_held)
    place = peek(by_tag, 2 * tag)
    if peek(by_tag, 2 * tag + 1) > 1:
        place += peek(array_at(column, Column.ROWS), row, "I")
    return _unless_same(peek(header(Header.OBJECTS), place), old)


def _wide(column: int, row: int, old: int) -> int:
    """A generator's low word has changed whenever its state has."""
    low, spare = peek(array_at(column, Column.NUMBERS), row), slot(0) + 8 * Header.SPARE
    if (
        old != header(Header.ABSENT)
        and call_c("PyLong_AsUnsignedLongLongMask", old) == low
    ):
        return 0
    poke(spare, 0, low)
    poke(spare, 1, peek(array_at(column, Column.ROWS), row))
    return call_c("_PyLong_FromByteArray", spare, 16, 1, 0)


def _number(column: int, row: int, tag: int, old: int, is_held: bool) -> int:
    numbers, size = array_at(column, Column.NUMBERS), peek(column, Column.NUMBER_SIZE)
    cls = peek(header(Header.BY_TAG), 2 * tag)
    new: int
    if tag & REAL:
        real = peek(numbers, row, "d")
        if peek(old, cpython.CLASS) == cls:
            if peek(old, cpython.VALUE) == bits(real):
                return 0
            # If only the object and the column know this float, nobody can see it change.
            if is_held and peek(old, cpython.REFERENCES) == 2:
                poke(old, cpython.VALUE, bits(real))
                return 0
        new = call_c("PyFloat_FromDouble", real)
    else:
        whole = (
            int(peek(numbers, row, "d"))
            if size < 0
            else peek(numbers, row) if size == 8 else peek(numbers, row, "B")
        )
        if tag == 0:
            return _unless_same(
                header(Header.TRUE) if whole else header(Header.FALSE), old
            )
        if tag == INTEGRAL and peek(old, cpython.CLASS) == cls and _equals(old, whole):
            return 0
        new = call_c("PyLong_FromLongLong", whole)
    if tag & NUMPY:
        plain, new = new, call_c("PyObject_CallOneArg", cls, new)
        call_c("Py_DecRef", plain)
    return new


def _equals(python_int: int, whole: int) -> bool:
    # An int that is too large reads as -1, so that value is always written anew.
    return bool(
        whole != -1
        and call_c(
            "PyLong_AsLongLongAndOverflow", python_int, slot(0) + 8 * Header.SPARE
        )
        == whole
    )


def _unless_same(new: int, old: int) -> int:
    if new == old:
        return 0
    call_c("Py_IncRef", new)
    return new


def _assign(table: int, column: int, row: int, value: int) -> None:
    """Straight into the slot or the dict, since the kernel has done what hooks would do."""
    key = peek(column, Column.KEY)
    if peek(column, Column.PLACE) != Place.ENTRY:
        call_c("Py_IncRef", value)
        replace(peek(beside_rows(table, Header.OBJECTS), row) + key, value)
        return
    namespace = peek(beside_rows(table, Header.DICTS), row)
    versions = header(Header.VERSIONS) and beside_rows(table, Header.VERSIONS)
    was_scanned = versions and peek(versions, row) == peek(namespace, cpython.VERSION)
    call_c("PyDict_SetItem", namespace, key, value)
    if was_scanned:
        poke(versions, row, peek(namespace, cpython.VERSION))
