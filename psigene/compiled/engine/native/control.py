"""The control block: the words through which Python and a kernel's own code talk."""

from enum import IntEnum

from ...frontend.exits import Exits
from ...frontend.intrinsics import peek, poke, slot

IDLE = 2**63 - 1
"""The time of a leaf without an entry."""

HORIZON = 2**62
"""Kernels keep the time below this many nanoseconds, which is 146 years."""


class Status(IntEnum):
    """Why a kernel has returned. All higher numbers are those of side exits."""

    DONE = 0
    PAUSED = 2  # It has done as much work as it was allowed.
    ATTEND = 4  # A service needs Python before its step, which has not begun.
    RETIMED = 6  # The first entry's objects no longer have one interval.
    FULL = Exits.FULL
    QUEUE_FULL = Exits.FULL + 2


class Control(IntEnum):
    """The words of the control block. A flag for each reading follows them."""

    TURNS = 0  # of users' loops
    CALLS = 1
    CURSOR = 2  # How many objects of the first entry have had their call.
    EXIT = 3
    LAST_TIME = 4  # This and the rank are those of the latest call.
    LAST_RANK = 5
    END_TIME = (
        6  # The kernel makes the calls that come before this time, rank and serial.
    )
    END_RANK = 7
    END_SERIAL = 8
    TREE = 9
    LEAVES = 10
    ENTRIES = 11
    # A checkpoint copies these, each an address, a spare one, an item's size and where
    # the number of items stands.
    REGIONS = 12
    REGION_COUNT = 13
    FLAG_COUNT = 14
    GAUGES = 15  # Each is where a table has a count, and the most that this should be.
    GAUGE_COUNT = 16

    # Only a program with events uses the rest.
    NOW = 17
    RANK = 18  # This and the serial number are those of the event in progress.
    SERIAL = 19
    QUEUE = 20
    QUEUE_LEAVES = 21
    FREE_LEAVES = 22
    HOLE = 23  # The leaf of the event in progress, until another takes it; or else -1.
    IS_OPEN = 24  # Whether the kernel may queue events.
    IS_CUT = 25  # An event may have been queued ahead of the rest of an entry.
    FOREIGN = 26  # the time of Python's next event
    HAS_CANCELLED = 27
    SIZE = 28


def word(index: int) -> int:
    found: int = peek(slot(0), index)
    return found


def set_word(index: int, value: int) -> None:
    poke(slot(0), index, value)
