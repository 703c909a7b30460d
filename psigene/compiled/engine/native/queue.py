"""A kernel's main loop: it takes calls from its queue, and rolls back before a side exit.

The queue is a tournament tree. Each leaf stands for an *entry*, which is some objects of
one routine that are due together. Each node holds the time and the number of the earliest
entry below it, and the leaves are in their order within an instant. Giving a leaf another
time moves its entry, and the time `IDLE` takes it out.
"""

from enum import IntEnum

from ...frontend.intrinsics import call_c, invoke, peek, poke, select, slot
from ...passes.rollback import UNDO

IDLE = 2**63 - 1
HORIZON = 2**62
"""Kernels keep the time below this many nanoseconds, which is 146 years."""


class Status(IntEnum):
    """Why a kernel has returned. All higher numbers are those of side exits."""

    DONE = 0
    PAUSED = 2  # It has done as much work as it was allowed.
    ATTEND = 4  # A service needs Python before its step, which has not begun.
    RETIMED = 6  # The first entry's objects no longer have one interval.


class Control(IntEnum):
    """The words of the control block. A flag for each reading follows them."""

    TURNS = 0  # of users' loops
    CALLS = 1
    CURSOR = 2  # How many objects of the first entry have had their call.
    EXIT = 3
    LAST_TIME = 4  # This and the rank are those of the latest call.
    LAST_RANK = 5
    END_TIME = 6  # The kernel makes the calls that come before this time and rank.
    END_RANK = 7
    TREE = 8
    LEAVES = 9
    ENTRIES = 10
    REGIONS = 11  # A checkpoint copies these, each an address, a spare one and a size.
    REGION_COUNT = 12
    FLAG_COUNT = 13
    SIZE = 14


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


def run(budget: int, stride: int) -> int:
    """Do up to `budget` calls and turns, with a checkpoint after each `stride` of them."""
    control = slot(0)
    poke(control, Control.TURNS, 0)
    poke(control, Control.CALLS, 0)
    while True:
        _copy_regions(0, 1)
        status: int = invoke("run_calls", min(budget, _work() + stride), IDLE)
        if status & UNDO:
            made = peek(control, Control.CALLS)
            _copy_regions(1, 0)
            for flag in range(peek(control, Control.FLAG_COUNT)):
                poke(control, Control.SIZE + flag, 1)
            invoke("run_calls", IDLE, made)
        if status != Status.PAUSED or _work() >= budget:
            return status


def run_calls(most_work: int, most_calls: int) -> int:
    control = slot(0)
    tree, entries = peek(control, Control.TREE), peek(control, Control.ENTRIES)
    leaves = peek(control, Control.LEAVES)
    end_time = peek(control, Control.END_TIME)
    end_rank = peek(control, Control.END_RANK)
    calls, cursor = peek(control, Control.CALLS), peek(control, Control.CURSOR)
    due, who, status = peek(tree, 2), peek(tree, 3), int(Status.PAUSED)
    while calls < most_calls and calls + peek(control, Control.TURNS) < most_work:
        entry = entries + 8 * Entry.SIZE * who
        rank, first = peek(entry, Entry.RANK), peek(entry, Entry.START)
        if due >= end_time and (due > end_time or rank >= end_rank):
            status = Status.DONE
            break
        start, stop = first + cursor, peek(entry, Entry.STOP)
        allowed = select(
            stop - start < most_calls - calls, stop - start, most_calls - calls
        )
        reached = invoke("dispatch", entry, start, start + allowed, due)
        calls, cursor = calls + reached - start, reached - first
        if reached > start:
            poke(control, Control.LAST_TIME, due)
            poke(control, Control.LAST_RANK, rank)
        if reached == stop:
            cursor = 0
            due, who = _requeue(tree, leaves, entry, due, who)
        elif reached < start + allowed:
            status = peek(control, Control.EXIT)
            break
    poke(control, Control.CALLS, calls)
    poke(control, Control.CURSOR, cursor)
    return status


def skip_call() -> int:
    """Go past the first call, which Python has made."""
    control = slot(0)
    tree, cursor = peek(control, Control.TREE), peek(control, Control.CURSOR) + 1
    entry = peek(control, Control.ENTRIES) + 8 * Entry.SIZE * peek(tree, 3)
    if peek(entry, Entry.START) + cursor == peek(entry, Entry.STOP):
        _requeue(
            tree, peek(control, Control.LEAVES), entry, peek(tree, 2), peek(tree, 3)
        )
        cursor = 0
    poke(control, Control.CURSOR, cursor)
    return 0


def run_entry(
    call: str, interval: str | None, entry: int, start: int, stop: int, due: int
) -> int:
    """Call the procedures of these names for some objects, and say how far it has got."""
    dt, now = peek(entry, Entry.DT, "d"), _seconds(due)
    for index in range(start, stop):
        exit = invoke(call, index, dt, now)
        if interval is not None and not exit:
            exit = invoke(interval, index, entry, now)
            exit = exit and exit | UNDO
        if exit:
            poke(slot(0), Control.EXIT, exit)
            return index
    return stop


def retime(entry: int, interval: float) -> None:
    """Give an entry of one object the interval that this has after its call."""
    if interval != peek(entry, Entry.INTERVAL, "d"):
        assert 1e-9 <= interval < 1e6  # Python converts longer ones by their digits.
        poke(entry, Entry.INTERVAL, interval, "d")
        poke(entry, Entry.PERIOD, int(interval * 1e9 + 0.5))


def _requeue(tree: int, leaves: int, entry: int, due: int, who: int) -> tuple[int, int]:
    """Move an entry on by its period. Return the time and number of the earliest one."""
    period = peek(entry, Entry.PERIOD)
    if peek(entry, Entry.WAIT) != period:
        poke(entry, Entry.WAIT, period)
        poke(entry, Entry.DT, _seconds(period), "d")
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


def _seconds(time: int) -> float:
    """`time / 10**9`, rounded once as Python does it."""
    if time < 9_007_199_254_740_992:
        return time / 1e9
    return time // 1_000_000_000 + time % 1_000_000_000 / 1e9


def _work() -> int:
    work: int = peek(slot(0), Control.CALLS) + peek(slot(0), Control.TURNS)
    return work


def _copy_regions(source: int, target: int) -> None:
    regions = peek(slot(0), Control.REGIONS)
    for at in range(0, 3 * peek(slot(0), Control.REGION_COUNT), 3):
        call_c(
            "memmove",
            peek(regions, at + target),
            peek(regions, at + source),
            peek(regions, at + 2),
        )
