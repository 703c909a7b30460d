"""A kernel's main loop: it takes periodic calls and events in turn, and rolls back before a side exit.

`has_events` and `has_heap` are constants, so a program without either pays nothing for it.
"""

from ...frontend.intrinsics import call_c, invoke, peek, select
from ...frontend.library.objects import in_seconds
from ...passes.rollback import UNDO
from . import queue
from .control import IDLE, Control, Status, set_word, word
from .periodic import Entry, requeue

_GAUGED_WORK = 32  # So much is done between two looks at the room that is left.


def run(has_heap: bool, budget: int, stride: int) -> int:
    """Do up to `budget` calls and turns, with a checkpoint after each `stride` of them."""
    set_word(Control.TURNS, 0)
    set_word(Control.CALLS, 0)
    while True:
        _copy_regions(0, 1)
        status = _run_stride(has_heap, min(budget, _work() + stride))
        if status & UNDO:
            made = word(Control.CALLS)
            _copy_regions(1, 0)
            for flag in range(word(Control.FLAG_COUNT)):
                set_word(Control.SIZE + flag, 1)
            invoke("run_calls", IDLE, made)
        if status != Status.PAUSED or _work() >= budget:
            return status & ~UNDO


def _run_stride(has_heap: bool, most_work: int) -> int:
    while True:
        limit = min(most_work, _work() + _GAUGED_WORK) if has_heap else most_work
        status: int = invoke("run_calls", limit, IDLE)
        if has_heap and status == Status.PAUSED and is_crowded():
            return Status.FULL
        if status != Status.PAUSED or _work() >= most_work:
            return status


def run_calls(has_events: bool, most_work: int, most_calls: int) -> int:
    tree, entries = word(Control.TREE), word(Control.ENTRIES)
    end_time, leaves = word(Control.END_TIME), word(Control.LEAVES)
    end_rank = word(Control.END_RANK) + (word(Control.END_SERIAL) > 0)
    calls, cursor = word(Control.CALLS), word(Control.CURSOR)
    due, who, status = peek(tree, 2), peek(tree, 3), int(Status.PAUSED)
    while True:
        if has_events:
            invoke("tidy")
        if calls >= most_calls or calls + word(Control.TURNS) >= most_work:
            break
        entry = entries + 8 * Entry.SIZE * who
        rank, first = peek(entry, Entry.RANK), peek(entry, Entry.START)
        if has_events and queue.is_first_before(due, rank, 0):
            if (status := _fire_first()) != Status.PAUSED:
                break
            calls += 1
            continue
        if due >= end_time and (due > end_time or rank >= end_rank):
            status = Status.DONE
            break
        start, stop = first + cursor, peek(entry, Entry.STOP)
        allowed = select(
            stop - start < most_calls - calls, stop - start, most_calls - calls
        )
        if has_events:
            set_word(Control.NOW, due)
            set_word(Control.IS_CUT, 0)
            set_word(Control.EXIT, Status.PAUSED)
        reached = invoke("dispatch", entry, start, start + allowed, due)
        calls, cursor = calls + reached - start, reached - first
        if reached > start:
            set_word(Control.LAST_TIME, due)
            set_word(Control.LAST_RANK, rank)
        if reached == stop:
            cursor = 0
            due, who = requeue(tree, leaves, entry, due, who)
        elif (
            reached < start + allowed
            and (status := word(Control.EXIT)) != Status.PAUSED
        ):
            break
    set_word(Control.CALLS, calls)
    set_word(Control.CURSOR, cursor)
    return status


def _fire_first() -> int:
    """PAUSED means that it is done, and that the loop may go on."""
    end = word(Control.END_TIME), word(Control.END_RANK), word(Control.END_SERIAL)
    if not queue.is_first_before(*end):
        return Status.DONE
    time, leaf = queue.first()
    rank, serial = queue.turn_of(leaf)
    set_word(Control.NOW, time)
    set_word(Control.RANK, rank)
    set_word(Control.SERIAL, serial)
    set_word(Control.HOLE, leaf)
    if exit := invoke("fire", leaf, in_seconds(time)):
        return exit | UNDO  # type: ignore[no-any-return]
    set_word(Control.LAST_TIME, time)
    set_word(Control.LAST_RANK, rank)
    return Status.PAUSED


def is_crowded() -> bool:
    gauges = word(Control.GAUGES)
    for at in range(0, 2 * word(Control.GAUGE_COUNT), 2):
        if peek(peek(gauges, at)) > peek(gauges, at + 1):
            return True
    return False


def _work() -> int:
    return word(Control.CALLS) + word(Control.TURNS)


def _copy_regions(source: int, target: int) -> None:
    """The counts are in the first region, so they are back before they are needed."""
    regions = word(Control.REGIONS)
    for at in range(0, 4 * word(Control.REGION_COUNT), 4):
        size = peek(regions, at + 2) * peek(peek(regions, at + 3))
        call_c("memmove", peek(regions, at + target), peek(regions, at + source), size)
