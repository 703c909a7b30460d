"""The periodic calls of objects that stay, as a kernel keeps and makes them.

They are in a tournament tree. Each leaf stands for an *entry*, which is some objects of
one routine that are due together. Each node holds the time and the number of the earliest
entry below it, and the leaves are in their order within an instant.
"""

from enum import IntEnum

from ...frontend.intrinsics import invoke, peek, poke, select
from ...frontend.library.objects import in_seconds
from ...passes.rollback import UNDO
from .control import Control, set_word, word


class Entry(IntEnum):
    """The words of an entry."""

    ROUTINE = 0
    START = 1  # The objects are those from here up to `STOP` in the routine's list.
    STOP = 2
    RANK = 3
    WAIT = 4  # from the previous call to the next, in nanoseconds
    PERIOD = 5
    DT = 6  # the wait in seconds, as a float
    INTERVAL = 7  # as the objects hold it, as a float
    SIZE = 8


def skip_call() -> int:
    """Go past the first call, which Python has made."""
    tree, cursor = word(Control.TREE), word(Control.CURSOR) + 1
    entry = word(Control.ENTRIES) + 8 * Entry.SIZE * peek(tree, 3)
    if peek(entry, Entry.START) + cursor == peek(entry, Entry.STOP):
        requeue(tree, word(Control.LEAVES), entry, peek(tree, 2), peek(tree, 3))
        cursor = 0
    set_word(Control.CURSOR, cursor)
    return 0


def run_entry(
    call: str,
    interval: str | None,
    has_events: bool,
    entry: int,
    start: int,
    stop: int,
    due: int,
) -> int:
    """Call the procedures of these names for some objects, and say how far it has got."""
    dt, now = peek(entry, Entry.DT, "d"), in_seconds(due)
    for index in range(start, stop):
        exit = invoke(call, index, dt, now)
        if interval is not None and not exit:
            exit = invoke(interval, index, entry, now)
            exit = exit and exit | UNDO
        if exit:
            set_word(Control.EXIT, exit)
            return index
        if has_events and word(Control.IS_CUT):
            return index + 1
    return stop


def retime(entry: int, interval: float) -> None:
    """Give an entry of one object the interval that this has after its call."""
    if interval != peek(entry, Entry.INTERVAL, "d"):
        assert 1e-9 <= interval < 1e6  # Python converts longer ones by their digits.
        poke(entry, Entry.INTERVAL, interval, "d")
        poke(entry, Entry.PERIOD, int(interval * 1e9 + 0.5))


def requeue(tree: int, leaves: int, entry: int, due: int, who: int) -> tuple[int, int]:
    """Move an entry on by its period. Return the time and number of the earliest one."""
    period = peek(entry, Entry.PERIOD)
    if peek(entry, Entry.WAIT) != period:
        poke(entry, Entry.WAIT, period)
        poke(entry, Entry.DT, in_seconds(period), "d")
    due, node = due + period, leaves + who
    poke(tree, 2 * node, due)
    while node > 1:
        rival = 2 * (node ^ 1)
        loses = peek(tree, rival) - (node & 1) < due  # A tie goes to the left.
        due = select(loses, peek(tree, rival), due)
        who = select(loses, peek(tree, rival + 1), who)
        node >>= 1
        poke(tree, 2 * node, due)
        poke(tree, 2 * node + 1, who)
    return due, who
