"""The words through which Python and a kernel talk."""

from enum import IntEnum

FAILED = -1
"""Python must take over: it would raise here, or do what a machine word cannot."""

NEEDS_ATTENTION = -2
"""A service asks for Python before its step, which has not begun."""

HORIZON = 2**61
"""Nanoseconds. Kernels keep time below this, which is 73 years."""

IDLE = 2**63 - 1
"""When a leaf of the tree that holds no entry is due."""


class Control(IntEnum):
    """The start of the block that a kernel is called with. Addresses follow."""

    TREE = 0
    LEAVES = 1
    ENTRIES = 2
    END_TIME = 3  # it runs what comes before this time and rank
    END_RANK = 4
    FUEL = 5  # and stops once it has spent this much
    SPENT = 6
    CALLS = 7
    LAST_TIME = 8  # of the last entry that it ran
    LAST_RANK = 9
    SIZE = 10


class Entry(IntEnum):
    """The words of a queue entry: some objects of one routine that are due together."""

    ROUTINE = 0
    START = 1
    STOP = 2
    RANK = 3
    WAIT = 4
    PERIOD = 5
    DT = 6  # WAIT in seconds, a float
    INTERVAL = 7  # as the objects hold it, a float
    SIZE = 8
