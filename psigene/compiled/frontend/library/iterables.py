"""The built-in functions that go through an iterable, and searches in collections."""

import math
import sys
from enum import Enum
from typing import Any

_COMPENSATES = sys.version_info >= (3, 12)
_COMPENSATES_INTS = sys.version_info >= (3, 14)


class NotGiven:
    """It stands for an argument that was left out."""


def total(items: Any, /, start: Any = 0) -> Any:
    """`sum`. From Python 3.12 on, it adds floats by Neumaier's method."""
    assert type(start) is not bool and not isinstance(start, Enum)
    error = 0.0
    for item in items:
        assert not (_COMPENSATES and isinstance(item, Enum))  # It may end that method.
        if _COMPENSATES and type(start) is float:
            if type(item) is float or (_COMPENSATES_INTS and isinstance(item, int)):
                following = start + item
                if abs(start) >= abs(float(item)):
                    error += (start - following) + item
                else:
                    error += (item - following) + start
            elif not isinstance(item, int):
                start, error = _corrected(start, error), 0.0
        start = start + item
    return _corrected(start, error) if _COMPENSATES else start


def _corrected(rough: Any, error: float) -> Any:
    return rough + error if error and math.isfinite(error) else rough


def smaller(best: Any, other: Any) -> Any:
    return other if other < best else best  # noqa: FURB136


def larger(best: Any, other: Any) -> Any:
    return other if other > best else best  # noqa: FURB136


def extreme(
    items: Any, is_min: bool, *, key: Any = None, default: Any = NotGiven
) -> Any:
    """`min` or `max` of an iterable."""
    is_empty = True
    for item in items:
        score = item if key is None else key(item)
        if is_empty:
            is_empty, best, record = False, item, score
        elif score < record if is_min else score > record:
            best, record = item, score
    if not is_empty:
        return best
    if default is NotGiven:
        raise ValueError
    return default


def is_any(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def are_all(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def position(items: Any, wanted: Any) -> int:
    """Where an item is, or -1."""
    assert wanted == wanted  # noqa: PLR0124 - Python finds a NaN only by its identity.
    at = 0
    for item in items:
        if item == wanted:
            return at
        at += 1  # noqa: SIM113
    return -1


def bisect_right(a: Any, x: Any, lo: int = 0, hi: int | None = None) -> int:
    assert lo >= 0
    low, high = lo, len(a) if hi is None else hi
    while low < high:
        middle = (low + high) >> 1
        is_left = x < a[middle]
        low, high = (low, middle) if is_left else (middle + 1, high)
    return low


def bisect_left(a: Any, x: Any, lo: int = 0, hi: int | None = None) -> int:
    assert lo >= 0
    low, high = lo, len(a) if hi is None else hi
    while low < high:
        middle = (low + high) >> 1
        is_right = a[middle] < x
        low, high = (middle + 1, high) if is_right else (low, middle)
    return low
