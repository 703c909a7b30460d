"""Write-back: giving Python's objects the values that a kernel has left in their columns."""

from ...frontend.intrinsics import bits, call_c, peek, poke, slot
from ...state import cpython
from ...state.sources import Place
from ...state.types import FIRST_OBJECT_TAG, INTEGRAL, NUMPY, REAL
from .plan import Column, Header, Table
from .scan import items_of


def write_back() -> int:
    for at in range(slot(Header.TABLE_COUNT)):
        table = slot(Header.TABLES) + 8 * Table.SIZE * at
        for number in range(peek(table, Table.COLUMN_COUNT)):
            column = peek(table, Table.COLUMNS) + 8 * Column.SIZE * number
            if peek(column, Column.IS_WRITTEN):
                _write_column(table, column)
    return 0


def _write_column(table: int, column: int) -> None:
    values, tags = peek(column, Column.VALUES), peek(column, Column.TAGS)
    for row in range(peek(values, cpython.VALUE)):
        tag = peek(tags, row, "H") if tags else peek(column, Column.TAG)
        old = peek(items_of(values), row)
        new = (
            _object(column, row, tag, old)
            if tag >= FIRST_OBJECT_TAG
            else _number(column, row, tag, old)
        )
        if new:
            _assign(table, column, row, new)
            call_c("PyList_SetItem", values, row, new)


def _object(column: int, row: int, tag: int, old: int) -> int:
    """A new reference to the row's value, or 0 if it has not changed."""
    objects, rows = peek(slot(Header.BY_TAG), tag), peek(column, Column.ROWS)
    has_rows = rows and peek(objects, cpython.VALUE) > 1
    return _unless_same(
        peek(items_of(objects), peek(rows, row, "I") if has_rows else 0), old
    )


def _number(column: int, row: int, tag: int, old: int) -> int:
    numbers, size = peek(column, Column.NUMBERS), peek(column, Column.NUMBER_SIZE)
    cls = peek(slot(Header.BY_TAG), tag)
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
            return _unless_same(slot(Header.TRUE) if whole else slot(Header.FALSE), old)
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
        and call_c("PyLong_AsLongLongAndOverflow", python_int, slot(Header.SPARE))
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
        place = peek(items_of(peek(table, Table.OBJECTS)), row) + key
        old = peek(place)
        call_c("Py_IncRef", value)
        poke(place, 0, value)
        call_c("Py_DecRef", old)
        return
    namespace, versions = peek(items_of(peek(table, Table.DICTS)), row), peek(
        table, Table.VERSIONS
    )
    was_scanned = versions and peek(versions, row) == peek(namespace, cpython.VERSION)
    call_c("PyDict_SetItem", namespace, key, value)
    if was_scanned:
        poke(versions, row, peek(namespace, cpython.VERSION))
