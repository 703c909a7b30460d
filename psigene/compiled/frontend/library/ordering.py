"""Comparing tuples and dataclasses, sorting, and `heapq`."""

import heapq
from typing import Any

from ....runtime.backend import marks
from .primitives import are_fields_equal, replaces


def are_equal(a: Any, b: Any) -> bool:
    return len(a) == len(b) and _first_difference(a, b) == len(a)


@marks.apart
def are_equal_objects(a: Any, b: Any) -> Any:
    """Of one dataclass. It is apart, since a field may lead to the same class again."""
    return a is b or are_fields_equal(a, b)


def is_before(a: Any, b: Any, or_equal: bool) -> Any:
    at = _first_difference(a, b)
    if at < min(len(a), len(b)):
        return a[at] <= b[at] if or_equal else a[at] < b[at]
    return len(a) <= len(b) if or_equal else len(a) < len(b)


def _first_difference(a: Any, b: Any) -> int:
    at = 0
    while at < len(a) and at < len(b):
        mine = a[at]
        assert mine == mine  # noqa: PLR0124 - Python goes by the identity of a NaN.
        if not mine == b[at]:  # noqa: SIM201 - Python asks for equality too.
            break
        at += 1
    return at


def sort(items: Any, /, *, key: Any = None, reverse: bool = False) -> None:
    unsorted = list(items)
    items.clear()  # That is how a key finds the list in Python.
    ordered = in_order(unsorted, key=key, reverse=reverse)
    assert not items
    for item in ordered:
        items.append(item)


@replaces(sorted)
def in_order(iterable: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    """A merge sort of the positions. Any stable sort gives the same result as Python's."""
    items = list(iterable)
    keys = items if key is None else [key(item) for item in items]
    for each in keys:
        assert not isinstance(each, float) or each == each  # noqa: PLR0124
    order, spare, width = list(range(len(items))), list(range(len(items))), 1
    while width < len(items):
        for start in range(0, len(items), 2 * width):
            left = start
            middle = right = min(start + width, len(items))
            end = min(middle + width, len(items))
            for at in range(start, end):
                if right < end and (
                    left == middle
                    or _overtakes(keys[order[right]], keys[order[left]], reverse)
                ):
                    spare[at], right = order[right], right + 1
                else:
                    spare[at], left = order[left], left + 1
        for at in range(len(items)):
            order[at] = spare[at]
        width *= 2
    return [items[at] for at in order]


def _overtakes(later: Any, earlier: Any, reverse: bool) -> Any:
    return earlier < later if reverse else later < earlier


@replaces(heapq.heappush)
def heappush(heap: Any, item: Any, /) -> None:
    assert type(heap) is list
    heap.append(item)
    _rise(heap, len(heap) - 1)


@replaces(heapq.heappop)
def heappop(heap: Any, /) -> Any:
    """As in Python the gap sinks to the bottom first, which decides the order of equals."""
    assert type(heap) is list
    least, last = heap[0], heap.pop()
    if heap:
        gap = 0
        while (child := 2 * gap + 1) < len(heap):
            if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
                child += 1
            heap[gap], gap = heap[child], child
        heap[gap] = last
        _rise(heap, gap)
    return least


def _rise(heap: Any, at: int) -> None:
    item = heap[at]
    while at > 0 and item < heap[(at - 1) >> 1]:
        heap[at], at = heap[(at - 1) >> 1], (at - 1) >> 1
    heap[at] = item
