"""The methods of lists and deques.

The items of one are side by side, with spare room behind them. When that runs out they
move to new room, and the collector takes back the old.
"""

from collections import deque
from typing import Any

from ....runtime.backend import marks
from .iterables import position
from .primitives import claim, extent, item_at, put, set_extent

unchecked = marks.unchecked


@unchecked
def append(items: Any, item: Any, /) -> None:
    if type(items) is deque and items.maxlen is not None and len(items) >= items.maxlen:
        if not items.maxlen:
            return
        _drop_first(items)
    put(items, _lengthen(items), item)


@unchecked
def appendleft(items: Any, item: Any, /) -> None:
    if items.maxlen is not None and len(items) >= items.maxlen:
        if not items.maxlen:
            return
        pop_right(items)
    insert(items, 0, item)


@unchecked
def insert(items: Any, index: int, item: Any, /) -> None:
    assert type(items) is list or items.maxlen is None or len(items) < items.maxlen
    at = _clamped(index, len(items))
    last = _lengthen(items)
    target = extent(items, "start") + at
    while last > target:
        put(items, last, item_at(items, last - 1))
        last -= 1
    put(items, target, item)


def extend(items: Any, others: Any, /) -> None:
    if isinstance(others, list | deque):
        others = tuple(others)  # Where both are one, Python takes it as it was.
    for item in others:
        append(items, item)


@unchecked
def fill(items: Any, others: Any) -> None:
    """Give a new collection, which has just enough room, its items."""
    start = extent(items, "start")
    for at in range(len(others)):
        put(items, start + at, others[at])
    set_extent(items, "length", len(others))


@unchecked
def set_item(items: Any, index: int, item: Any) -> None:
    """The front end has checked the index."""
    put(items, extent(items, "start") + index, item)


def pop(items: Any, index: int = -1, /) -> Any:
    item = items[index]
    _drop(items, index + len(items) if index < 0 else +index)
    return item


def pop_right(items: Any, /) -> Any:
    item = pop(items)
    mark_for_loops(items)
    return item


def popleft(items: Any, /) -> Any:
    item = items[0]
    _drop_first(items)
    return item


def remove(items: Any, item: Any, /) -> None:
    _drop(items, index(items, item))
    mark_for_loops(items)


def index(items: Any, item: Any, /) -> int:
    at = position(items, item)
    assert at >= 0
    return at


def count(items: Any, item: Any, /) -> int:
    assert item == item  # noqa: PLR0124 - Python finds a NaN only by its identity.
    return sum(1 for each in items if each == item)


def clear(items: Any, /) -> None:
    set_extent(items, "length", 0)
    mark_for_loops(items)


@unchecked
def reverse(items: Any, /) -> None:
    for low in range(len(items) // 2):
        high = len(items) - 1 - low
        items[low], items[high] = items[high], items[low]


def rotate(items: Any, n: int = 1, /) -> None:
    for _ in range(-n % len(items) if items else 0):
        append(items, popleft(items))


def copy(items: Any, /) -> Any:
    return list(items)


def sliced(items: Any, start: Any, stop: Any) -> Any:
    first = 0 if start is None else _clamped(start, len(items))
    end = len(items) if stop is None else _clamped(stop, len(items))
    part = [items[at] for at in range(first, end)]
    return part if isinstance(items, list) else tuple(part)


def repeated(items: Any, times: int) -> Any:
    return [item for _ in range(times) for item in items]


def joined(items: Any, others: Any) -> Any:
    whole = list(items)
    whole.extend(others)
    return whole


# Room


@unchecked
def _clamped(index: int, length: int) -> int:
    assert isinstance(index, int)
    return min(max(index + length if index < 0 else +index, 0), length)


@unchecked
def _lengthen(items: Any) -> int:
    """Return the position of a new last item."""
    length = len(items)
    if length == extent(items, "capacity"):
        _move_away(items)
    set_extent(items, "length", length + 1)
    last: int = extent(items, "start") + length
    return last


@marks.apart
@unchecked
def _move_away(items: Any) -> None:
    old, capacity = extent(items, "start"), 2 * len(items) + 4
    start = claim(items, capacity)
    for at in range(len(items)):
        put(items, start + at, item_at(items, old + at))
    set_extent(items, "start", start)
    set_extent(items, "capacity", capacity)


@unchecked
def _drop(items: Any, at: int) -> None:
    start, length = extent(items, "start"), len(items)
    # A queue must not move up at each departure.
    if at == 0 and (type(items) is deque or length > 8):
        _drop_first(items)
        return
    for place in range(start + at, start + length - 1):
        put(items, place, item_at(items, place + 1))
    set_extent(items, "length", length - 1)


@unchecked
def _drop_first(items: Any) -> None:
    set_extent(items, "start", extent(items, "start") + 1)
    set_extent(items, "length", len(items) - 1)
    set_extent(items, "capacity", extent(items, "capacity") - 1)


@unchecked
def mark_for_loops(items: Any) -> None:
    """By its smaller room, a loop notices the loss of an item that another has replaced."""
    if type(items) is not list and extent(items, "capacity") > len(items):
        set_extent(items, "capacity", extent(items, "capacity") - 1)


_OF_SEQUENCES = (append, clear, count, extend, index, insert, remove, reverse)
METHODS: dict[type, dict[str, Any]] = {
    list: {each.__name__: each for each in (*_OF_SEQUENCES, copy, pop)},
    deque: {
        **{
            each.__name__: each
            for each in (*_OF_SEQUENCES, appendleft, popleft, rotate)
        },
        "pop": pop_right,
    },
    tuple: {"count": count, "index": index},
}
