"""The plan of an exchange: records of words that tell machine code where everything is."""

from enum import IntEnum

ALL_ROWS = 2**32 - 1
"""The row in the report of a change that has been taken in already."""


class Header(IntEnum):
    """The words that the exchange's functions get as their directory."""

    CHANGES = (
        0  # A list, which gets `column << 32 | row` for each change that is found.
    )
    TABLES = 1
    TABLE_COUNT = 2
    ASSUMPTIONS = 3
    ASSUMPTION_COUNT = 4
    BY_TAG = 5  # For each tag its table's list of objects, or the class of its numbers.
    ABSENT = 6
    TRUE = 7
    FALSE = 8
    SPARE = 9  # Three words for `PyDict_Next` to write to.
    SIZE = 10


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
    OBJECTS = 1
    COLUMNS = 2
    COLUMN_COUNT = 3
    CLASS = 4
    DICTS = 5
    DICT_OFFSET = (
        6  # It is 0 if CPython must be asked, and 1 if the dict never changes.
    )
    VERSIONS = 7
    IS_POLLED = 8  # Whether it has columns that can change while its dicts do not.
    STARTS = 9
    LENGTHS = 10
    SIZE = 11


class Column(IntEnum):
    """The words of a column's record."""

    NUMBER = 0
    PLACE = 1
    KEY = 2  # the name, the slot's offset or the cell's index
    VALUES = 3
    IS_WRITTEN = 4
    TAG = 5  # if there is only one
    TAGS = 6
    NUMBERS = 7
    NUMBER_SIZE = 8  # in bytes, and negative for floats
    ROWS = 9
    REPORTED = 10  # the latest scan that has reported all rows
    SIZE = 11
