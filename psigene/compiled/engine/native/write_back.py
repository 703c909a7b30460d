"""Write-back: giving Python's objects the values that a kernel has left in their columns."""

from ...frontend.intrinsics import bits, call_c, peek, poke, slot
from ...state import cpython
from ...state.sources import Place
from ...state.types import FIRST_OBJECT_TAG, INTEGRAL, NUMPY, REAL
from .plan import (
    Column,
    Header,
    Table,
    array_at,
    beside_rows,
    header,
    row_count,
    values_of,
)
from .scan import replace


def write_back() -> int:
    for at in range(header(Header.TABLE_COUNT)):
        table = header(Header.TABLES) + 8 * Table.SIZE * at
        for number in range(peek(table, Table.COLUMN_COUNT)):
            column = peek(table, Table.COLUMNS) + 8 * Column.SIZE * number
            if peek(column, Column.IS_WRITTEN):
                _write_column(table, column)
    return 0


def _write_column(table: int, column: int) -> None:
    values, tags = values_of(column), array_at(column, Column.TAGS)
    numbers, rows = array_at(column, Column.NUMBERS), array_at(column, Column.ROWS)
    only_tag, size = peek(column, Column.TAG), peek(column, Column.NUMBER_SIZE)
    by_tag = header(Header.BY_TAG)
    for row in range(row_count(table)):
        tag, old = peek(tags, row, "H") if tags else only_tag, peek(values, row)
        if tag < FIRST_OBJECT_TAG:
            new = _number(numbers, size, row, tag, peek(by_tag, 2 * tag), old)
        else:
            place = peek(by_tag, 2 * tag) + (
                peek(rows, row, "I") if peek(by_tag, 2 * tag + 1) > 1 else 0
            )
            new = _unless_same(peek(header(Header.OBJECTS), place), old)
        if new:
            _assign(table, column, row, new)
            replace(values + 8 * row, new)


def _number(numbers: int, size: int, row: int, tag: int, cls: int, old: int) -> int:
    """A new reference to the row's value, or 0 if the old one will do."""
    new: int
    if tag & REAL:
        real = peek(numbers, row, "d")
        if peek(old, cpython.CLASS) == cls:
            if peek(old, cpython.VALUE) == bits(real):
                return 0
            # If only the object and the column know this float, nobody can see it change.
            if peek(old, cpython.REFERENCES) == 2:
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
    if peek(column, Column.PLACE) == Place.SLOT:
        call_c("Py_IncRef", value)
        replace(peek(beside_rows(table, Header.OBJECTS), row) + key, value)
        return
    namespace = peek(beside_rows(table, Header.DICTS), row)
    versions = header(Header.VERSIONS) and beside_rows(table, Header.VERSIONS)
    was_scanned = versions and peek(versions, row) == peek(namespace, cpython.VERSION)
    call_c("PyDict_SetItem", namespace, key, value)
    if was_scanned:
        poke(versions, row, peek(namespace, cpython.VERSION))
