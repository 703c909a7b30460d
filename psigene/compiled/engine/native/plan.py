"""The plan of an exchange: records of words that tell machine code where everything is.

Only the header has addresses in one image. The records have places in its lists and offsets
in its memory, so all images of a layout share them.
"""

from enum import IntEnum

from ...frontend.intrinsics import call_c, peek, slot

ALL_ITEMS = 2**31
"""It is added to the row in the report of a collection that must be read anew."""

ALL_ROWS = 2**32 - 1
"""The row in the report of a change that has been taken in already."""


class Header(IntEnum):
    """The words that the exchange's functions get, behind a directory of one slot."""

    # A list, which gets `column << 32 | row` for each change that is found.
    CHANGES = 0
    MEMORY = 1
    OBJECTS = 2  # This and the next two are where lists keep their items.
    VALUES = 3
    DICTS = 4
    VERSIONS = 5  # beside each dict, or else 0
    REPORTED = 6  # For each column, the latest scan that has reported all its rows.
    TABLES = 7
    TABLE_COUNT = 8
    ASSUMPTIONS = 9
    ASSUMPTION_COUNT = 10
    BY_TAG = 11  # For each tag the class of its numbers, or its table's place and size.
    ABSENT = 12
    TRUE = 13
    FALSE = 14
    HAS_CLASS_VERSIONS = 15
    CLOSURE_PLACE = 16
    SPARE = 17  # Three words for CPython to write to.
    SIZE = 20


class Surprise(IntEnum):
    """Reports that are about no single column."""

    ASSUMPTION = -1
    REPLACED = -2  # An object has another class, another `__dict__` or another shape.


class Contents(IntEnum):
    """What the rows of a table are."""

    OBJECTS = 0
    LISTS = 1
    DICTS = 2
    ITERABLES = 3
    NUMPY_ARRAYS = 4
    ARRAYS = 5


class Table(IntEnum):
    """The words of a table's record. Those that do not apply are 0."""

    CONTENTS = 0
    FIRST = 1  # the place of its first row among the objects
    COUNTS = 2
    COLUMNS = 3
    COLUMN_COUNT = 4
    MARK = 5  # What each row must hold in one of its words: its class, or its code.
    HAS_DICTS = 6
    # It is 0 if CPython must be asked, and 1 if the dict never changes.
    DICT_OFFSET = 7
    IS_POLLED = 8  # Whether it has columns that can change while its dicts do not.
    STARTS = 9
    LENGTHS = 10
    MARK_PLACE = 11
    SIZE = 12


class Column(IntEnum):
    """The words of a column's record."""

    NUMBER = 0
    PLACE = 1
    KEY = 2  # the name, or the offset of the slot or the cell
    FIRST = 3  # the place of its first row among the values
    IS_WRITTEN = 4
    TAG = 5  # if there is only one
    TAGS = 6
    NUMBERS = 7
    ROWS = 8  # or the high words of a wide int
    NUMBER_SIZE = 9  # in bytes, and negative for floats
    SIZE = 10


def header(word: int) -> int:
    found: int = peek(slot(0), word)
    return found


def array_at(record: int, word: int) -> int:
    """The address of the array whose offset a record has, or 0."""
    offset: int = peek(record, word)
    return offset and header(Header.MEMORY) + offset


def row_count(table: int) -> int:
    count: int = peek(array_at(table, Table.COUNTS))
    return count


def beside_rows(table: int, word: int) -> int:
    """Where a table's part of the objects, the dicts or the versions begins."""
    first: int = peek(table, Table.FIRST)
    return header(word) + 8 * first


def report(column: int, row: int) -> None:
    change = call_c("PyLong_FromLongLong", column * (ALL_ROWS + 1) + row)
    call_c("PyList_Append", header(Header.CHANGES), change)
    call_c("Py_DecRef", change)


def values_of(column: int) -> int:
    first: int = peek(column, Column.FIRST)
    return header(Header.VALUES) + 8 * first
