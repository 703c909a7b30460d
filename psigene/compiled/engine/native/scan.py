"""Finding what Python has changed since a kernel last ran.

Each place is compared, by identity, with the object that it held before. That notices
every way to change it, and needs no hook in the user's classes.
"""

from ...frontend.intrinsics import call_c, peek, poke, slot
from ...state import cpython
from ...state.assumptions import Lookup, Record
from ...state.sources import Place
from ...state.types import INTEGRAL, REAL
from .plan import (
    ALL_ITEMS,
    ALL_ROWS,
    Column,
    Contents,
    Header,
    Surprise,
    Table,
    array_at,
    beside_rows,
    header,
    report,
    row_count,
    values_of,
)


def scan(serial: int, tables: int, table_count: int) -> int:
    """Report each change in some tables. A float that replaces a float is taken in at once."""
    for at in range(header(Header.ASSUMPTION_COUNT)):
        _check_assumption(header(Header.ASSUMPTIONS) + 8 * Record.SIZE * at)
    for at in range(table_count):
        table = tables + 8 * Table.SIZE * at
        if peek(table, Table.CONTENTS) == Contents.OBJECTS:
            _scan_objects(table, serial)
        else:
            _scan_sequences(table, serial)
    return 0


def replace(place: int, value: int) -> None:
    """Put a reference that the caller gives up into a place that holds another."""
    old = peek(place)
    poke(place, 0, value)
    call_c("Py_DecRef", old)


def _check_assumption(record: int) -> None:
    lookup, owner = peek(record, Record.LOOKUP), peek(record, Record.OWNER)
    has_version = lookup == Lookup.CLASS and header(Header.HAS_CLASS_VERSIONS) != 0
    version = peek(owner, 2 * cpython.CLASS_VERSION, "I") if has_version else 0
    if version == peek(record, Record.VERSION):
        return
    if _look_up(lookup, owner, peek(record, Record.NAME)) != peek(
        record, Record.CONTENT
    ):
        report(Surprise.ASSUMPTION, 0)
    elif version:
        poke(record, Record.VERSION, version)


def _look_up(lookup: int, owner: int, name: int) -> int:
    found: int
    if lookup == Lookup.ENTRY:
        found = call_c("PyDict_GetItem", owner, name)
    elif lookup == Lookup.CLASS:
        found = call_c("_PyType_Lookup", owner, name)
    elif lookup == Lookup.CELL:
        found = peek(owner, cpython.VALUE)
    elif lookup == Lookup.CODE:
        found = call_c("PyFunction_GetCode", owner)
    elif lookup == Lookup.DEFAULTS:
        found = call_c("PyFunction_GetDefaults", owner)
    else:
        defaults = call_c("PyFunction_GetKwDefaults", owner)
        found = defaults and call_c("PyDict_GetItem", defaults, name)
    return found


def _scan_objects(table: int, serial: int) -> None:
    objects = beside_rows(table, Header.OBJECTS)
    mark, mark_place = peek(table, Table.MARK), peek(table, Table.MARK_PLACE)
    dicts = peek(table, Table.HAS_DICTS) and beside_rows(table, Header.DICTS)
    versions = dicts and header(Header.VERSIONS) and beside_rows(table, Header.VERSIONS)
    offset, is_polled = peek(table, Table.DICT_OFFSET), peek(table, Table.IS_POLLED)
    for row in range(row_count(table)):
        obj, namespace = peek(objects, row), dicts and peek(dicts, row)
        is_recast = mark and peek(obj, mark_place) != mark
        if is_recast or (
            namespace and offset != 1 and _dict_of(obj, offset) != namespace
        ):
            report(Surprise.REPLACED, 0)
            return
        if versions and peek(versions, row) == peek(namespace, cpython.VERSION):
            namespace = 0  # None of its entries has changed.
        elif versions:
            poke(versions, row, peek(namespace, cpython.VERSION))
        if namespace or is_polled:
            _scan_row(table, row, obj, namespace, serial)


def _scan_row(table: int, row: int, obj: int, namespace: int, serial: int) -> None:
    for at in range(peek(table, Table.COLUMN_COUNT)):
        column = peek(table, Table.COLUMNS) + 8 * Column.SIZE * at
        if namespace or peek(column, Column.PLACE) != Place.ENTRY:
            value = _value(column, obj, namespace) or header(Header.ABSENT)
            if value != peek(values_of(column), row):
                _note_change(column, row, value, serial)


def _dict_of(obj: int, offset: int) -> int:
    found: int = (
        peek(obj + offset) if offset else call_c("PyObject_GenericGetDict", obj, 0)
    )
    if not offset:
        call_c("Py_DecRef", found)
    return found


def _value(column: int, obj: int, namespace: int) -> int:
    place, key = peek(column, Column.PLACE), peek(column, Column.KEY)
    found: int
    if place == Place.ENTRY:
        found = call_c("PyDict_GetItem", namespace, key)
    elif place <= Place.WIDE:
        found = peek(obj + key)
    elif place == Place.CLASS:
        found = call_c("_PyType_Lookup", obj, key)
    else:
        cell = peek(peek(obj, header(Header.CLOSURE_PLACE)) + key)
        found = peek(cell, cpython.VALUE)
    return found


def _note_change(column: int, row: int, value: int, serial: int) -> None:
    place, number = values_of(column) + 8 * row, peek(column, Column.NUMBER)
    floats = peek(header(Header.BY_TAG), 2 * (INTEGRAL | REAL))
    if peek(value, cpython.CLASS) == floats == peek(peek(place), cpython.CLASS):
        poke(array_at(column, Column.NUMBERS), row, peek(value, cpython.VALUE))
        if peek(header(Header.REPORTED), number) != serial:
            poke(header(Header.REPORTED), number, serial)
            report(number, ALL_ROWS)
    else:
        report(number, row)
    call_c("Py_IncRef", value)
    replace(place, value)


def _scan_sequences(table: int, serial: int) -> None:
    contents, column = peek(table, Table.CONTENTS), peek(table, Table.COLUMNS)
    starts, lengths = array_at(table, Table.STARTS), array_at(table, Table.LENGTHS)
    for row in range(row_count(table)):
        obj = peek(beside_rows(table, Header.OBJECTS), row)
        start, length = peek(starts, row), peek(lengths, row)
        if contents >= Contents.NUMPY_ARRAYS:
            if not _is_in_place(obj, contents, start, length):
                report(Surprise.REPLACED, 0)
        elif peek(table, Table.MARK) and peek(obj, cpython.CLASS) != peek(
            table, Table.MARK
        ):
            report(Surprise.REPLACED, 0)
        elif contents == Contents.LISTS and peek(obj, cpython.VALUE) == length:
            _scan_items(obj, column, start, length, serial)
        elif not has_items(obj, contents, column, start, length):
            report(peek(column, Column.NUMBER), ALL_ITEMS + row)


def _scan_items(items: int, column: int, start: int, length: int, serial: int) -> None:
    for at in range(length):
        item = peek(peek(items, cpython.ITEMS), at)
        if item != peek(values_of(column), start + at):
            _note_change(column, start + at, item, serial)


def _is_in_place(array: int, contents: int, start: int, length: int) -> bool:
    if contents == Contents.ARRAYS:
        return bool(
            peek(array, cpython.VALUE) == length
            and (not length or peek(array, cpython.ITEMS) == start)
        )
    is_flat = peek(array, 2 * cpython.DIMENSIONS, "i") == 1
    return bool(
        is_flat
        and peek(array, cpython.DATA) == start
        and peek(peek(array, cpython.SHAPE)) == length
    )


def has_items(
    collection: int, contents: int, column: int, start: int, length: int
) -> bool:
    """Whether it holds what the column says. A dict's keys are in the next column."""
    if call_c("PyObject_Size", collection) != length:
        return False
    known = values_of(column) + 8 * start
    if contents == Contents.LISTS:
        for at in range(length):
            if peek(peek(collection, cpython.ITEMS), at) != peek(known, at):
                return False
    elif contents == Contents.DICTS:
        keys, spare = values_of(column + 8 * Column.SIZE), slot(0) + 8 * Header.SPARE
        poke(spare, 0, 0)
        for at in range(length):
            call_c("PyDict_Next", collection, spare, spare + 8, spare + 16)
            if peek(spare, 1) != peek(keys, start + at) or peek(spare, 2) != peek(
                known, at
            ):
                return False
    else:
        iterator, same = call_c("PyObject_GetIter", collection), 0
        for at in range(length):
            item = call_c("PyIter_Next", iterator)
            same += item == peek(known, at)
            call_c("Py_DecRef", item)
        call_c("Py_DecRef", iterator)
        return same == length
    return True
