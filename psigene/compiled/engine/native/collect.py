"""The collector, which takes back the rows and the items that a kernel no longer uses.

It runs between events, when no register holds a row. The old rows, which Python has objects
for, stay where they are. The young ones that they lead to move up behind them, as in
Cheney's method, so the time that it takes does not depend on how many have died.
"""

from enum import IntEnum

from ...frontend.intrinsics import call_c, peek, poke, slot
from ...frontend.library.dicts import HOLE
from ...state.layout import Count


class Header(IntEnum):
    """The words that the collector gets. It is the same for every program."""

    HEAPS = 0
    HEAP_COUNT = 1
    BY_TAG = 2  # For each tag its table's record, or 0 if that never has young rows.
    SPARE = 3  # room for any one array
    SIZE = 4


class Heap(IntEnum):
    """The words of the record of a table that grows, or that may refer to young rows."""

    COUNTS = 0
    LINKS = 1  # Each has a column's tags or 0, its only tag, its rows, and whether it is written.
    LINK_COUNT = 2
    ARRAYS = 3  # Each has an address and the size of an item. Those of rows come first.
    ROW_ARRAY_COUNT = 4
    ITEM_ARRAY_COUNT = 5
    STARTS = 6  # This and the next two are 0 unless the rows are collections.
    LENGTHS = 7
    CAPACITIES = 8
    TARGETS = 9  # For each young row that is reached, where it goes, plus one.
    SOURCES = 10  # For each place that a row goes to, where it comes from.
    END = 11  # of those places
    VISITED = 12
    BUCKETS = 13  # This and the next two are 0 unless the rows have keys.
    HOLES = 14
    CHAINS = 15
    SIZE = 16


def collect() -> int:
    heaps = _header(Header.HEAPS)
    end = heaps + 8 * Heap.SIZE * _header(Header.HEAP_COUNT)
    for heap in range(heaps, end, 8 * Heap.SIZE):
        poke(heap, Heap.END, _count(heap, Count.OLD))
        poke(heap, Heap.VISITED, _count(heap, Count.OLD))
        for row in range(_count(heap, Count.ROWS) if peek(heap, Heap.BUCKETS) else 0):
            poke(peek(heap, Heap.BUCKETS), row, 0)
            if peek(peek(heap, Heap.HOLES), row):
                _close_holes(heap, row)
    for heap in range(heaps, end, 8 * Heap.SIZE):
        _follow_links(heap, 0, _count(heap, Count.OLD), 0)
    has_moved = True
    while has_moved:
        has_moved = False
        for heap in range(heaps, end, 8 * Heap.SIZE):
            while (first := peek(heap, Heap.VISITED)) < (last := peek(heap, Heap.END)):
                poke(heap, Heap.VISITED, last)
                _follow_links(heap, first, last, peek(heap, Heap.SOURCES))
                has_moved = True
    for heap in range(heaps, end, 8 * Heap.SIZE):
        _move_rows(heap)
        if 2 * _count(heap, Count.ITEMS) > _count(heap, Count.ITEM_ROOM):
            _move_items(heap)
    return 0


def _close_holes(heap: int, row: int) -> None:
    lengths = peek(heap, Heap.LENGTHS)
    start = end = peek(peek(heap, Heap.STARTS), row)
    for item in range(start, start + peek(lengths, row)):
        if peek(peek(heap, Heap.CHAINS), item) != HOLE:
            for at in range(peek(heap, Heap.ITEM_ARRAY_COUNT)):
                array, size = _array(heap, peek(heap, Heap.ROW_ARRAY_COUNT) + at)
                _copy(size, array, item, array, end)
            end += 1
    poke(lengths, row, end - start)
    poke(peek(heap, Heap.HOLES), row, 0)


def _follow_links(heap: int, first: int, last: int, sources: int) -> None:
    """Those of some old rows, or of the young ones that go to these places."""
    starts, lengths = peek(heap, Heap.STARTS), peek(heap, Heap.LENGTHS)
    for at in range(peek(heap, Heap.LINK_COUNT)):
        link = peek(heap, Heap.LINKS) + 32 * at
        if sources or peek(link, 3):
            for place in range(first, last):
                row = peek(sources, place, "I") if sources else place
                start = peek(starts, row) if starts else row
                for cell in range(start, start + (peek(lengths, row) if starts else 1)):
                    _forward(link, cell)


def _forward(link: int, cell: int) -> None:
    tags, rows = peek(link, 0), peek(link, 2)
    heap = peek(
        _header(Header.BY_TAG), peek(tags, cell, "H") if tags else peek(link, 1)
    )
    row = peek(rows, cell, "I")
    if heap and row >= _count(heap, Count.OLD):
        targets = peek(heap, Heap.TARGETS)
        if not peek(targets, row, "I"):
            place = peek(heap, Heap.END)
            poke(heap, Heap.END, place + 1)
            poke(peek(heap, Heap.SOURCES), place, row, "I")
            poke(targets, row, place + 1, "I")
        poke(rows, cell, peek(targets, row, "I") - 1, "I")


def _move_rows(heap: int) -> None:
    old, end = _count(heap, Count.OLD), peek(heap, Heap.END)
    sources, spare = peek(heap, Heap.SOURCES), _header(Header.SPARE)
    for at in range(peek(heap, Heap.ROW_ARRAY_COUNT) if end > old else 0):
        array, size = _array(heap, at)
        for place in range(old, end):
            _copy(size, array, peek(sources, place, "I"), spare, place - old)
        call_c("memmove", array + size * old, spare, size * (end - old))
    for place in range(old, end):
        poke(peek(heap, Heap.TARGETS), peek(sources, place, "I"), 0, "I")
    poke(peek(heap, Heap.COUNTS), Count.ROWS, end)


def _move_items(heap: int) -> None:
    if not peek(heap, Heap.ITEM_ARRAY_COUNT) and not peek(heap, Heap.STARTS):
        return
    starts, lengths = peek(heap, Heap.STARTS), peek(heap, Heap.LENGTHS)
    capacities, spare = peek(heap, Heap.CAPACITIES), _header(Header.SPARE)
    rows = _count(heap, Count.ROWS)
    for row in range(rows):
        poke(capacities, row, min(peek(capacities, row), 2 * peek(lengths, row) + 4))
    for at in range(peek(heap, Heap.ITEM_ARRAY_COUNT)):
        array, size = _array(heap, peek(heap, Heap.ROW_ARRAY_COUNT) + at)
        end = 0
        for row in range(rows):
            for item in range(peek(lengths, row)):
                _copy(size, array, peek(starts, row) + item, spare, end + item)
            end += peek(capacities, row)
        call_c("memmove", array, spare, size * end)
    end = 0
    for row in range(rows):
        poke(starts, row, end)
        end += peek(capacities, row)
    poke(peek(heap, Heap.COUNTS), Count.ITEMS, end)


def _copy(size: int, source: int, index: int, target: int, place: int) -> None:
    if size == 8:
        poke(target, place, peek(source, index))
    elif size == 4:
        poke(target, place, peek(source, index, "I"), "I")
    elif size == 2:
        poke(target, place, peek(source, index, "H"), "H")
    else:
        poke(target, place, peek(source, index, "B"), "B")


def _array(heap: int, at: int) -> tuple[int, int]:
    arrays = peek(heap, Heap.ARRAYS)
    return peek(arrays, 2 * at), peek(arrays, 2 * at + 1)


def _count(heap: int, which: int) -> int:
    count: int = peek(peek(heap, Heap.COUNTS), which)
    return count


def _header(index: int) -> int:
    found: int = peek(slot(0), index)
    return found
