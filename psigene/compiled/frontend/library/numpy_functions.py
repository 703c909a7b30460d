"""NumPy's functions, for single numbers. This is imported only if a model calls one."""

import math
import random
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

_LINEAR_SEARCH, _NEARBY = 4, 9  # NumPy looks this far before it halves the whole table.


def clip(a: Any, a_min: Any, a_max: Any) -> Any:
    assert type(a) is not bool and type(a) is not np.bool_
    assert (
        type(a) is not int
        or isinstance(a_min, float)
        or isinstance(a_max, float)
        or (a_min is not None and a_max is not None)
    )
    result = a
    if a_min is not None:
        result = _unless(result > a_min, result, a_min)
    if a_max is not None:
        result = _unless(result < a_max, result, a_max)
    if isinstance(a, float) or isinstance(a_min, float) or isinstance(a_max, float):
        return np.float64(result)
    return np.int64(result)


def maximum(a: Any, b: Any, /) -> Any:
    return _like(a, b, _unless(a > b, a, b))


def minimum(a: Any, b: Any, /) -> Any:
    return _like(a, b, _unless(a < b, a, b))


def absolute(x: Any, /) -> Any:
    return _like(x, x, abs(x))


def square_root(x: Any, /) -> Any:
    return np.float64(math.sqrt(_like(x, x, x)))


def _like(a: Any, b: Any, result: Any) -> Any:
    """The result in the type that NumPy gives it. Truth values have rules of their own."""
    assert _is_number(a) and _is_number(b)
    if isinstance(a, float) or isinstance(b, float):
        return np.float64(result)
    return np.int64(result)


def _is_number(x: Any) -> bool:
    return (
        type(x) is float
        or type(x) is int
        or type(x) is np.float64
        or type(x) is np.int64
    )


def _unless(is_within: Any, value: Any, bound: Any) -> Any:
    """NumPy's choice between two zeros, and its NaNs, depend on the processor."""
    assert not (math.isnan(value) or math.isnan(bound))
    assert value != bound or math.copysign(1.0, value) == math.copysign(1.0, bound)
    return value if is_within else bound


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    count, at = len(xp), float(x + 0)
    assert count == len(fp) and not math.isnan(at)
    if at > float(xp[-1]):
        return np.float64(fp[-1] if right is None else right)
    if at < float(xp[0]):
        return np.float64(fp[0] if left is None else left)
    index = _last_point_up_to(at, xp)
    start, low = float(xp[index]), float(fp[index])
    if index == count - 1 or start == at:
        return np.float64(low)
    slope = (float(fp[index + 1]) - low) / (float(xp[index + 1]) - start)
    result = slope * (at - start) + low
    assert math.isfinite(result)
    return np.float64(result)


def _last_point_up_to(at: float, xp: Any) -> int:
    """It tries the points that NumPy tries, so the two agree on an unsorted table too."""
    count = len(xp)
    for index in range(1, min(count, _LINEAR_SEARCH)):
        assert not math.isnan(xp[index])
        if at < float(xp[index]):
            return index - 1
    if count <= _LINEAR_SEARCH:
        return count - 1
    low, high = _LINEAR_SEARCH - 1, count
    if count > _NEARBY + 1 and at < float(xp[_NEARBY]):
        high = _NEARBY
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if at >= float(xp[middle]) else (low, middle)
    return low - 1


# The other functions, such as `exp`, may differ from those of `math` in the last bit.
_EXACT: dict[object, Callable[..., Any]] = {
    np.clip: clip,
    np.maximum: maximum,
    np.minimum: minimum,
    np.absolute: absolute,
    np.sqrt: square_root,
}


@cache
def replacement_for(function: object) -> Callable[..., Any] | None:
    """None if there is none, or if this build of NumPy rounds in another way."""
    if function is np.interp:
        draw = random.Random(0).random
        tables = [[draw() for _ in range(2 + case % 14)] for case in range(120)]
        cases = [
            (draw(), sorted(xp) if case % 3 else xp, xp[::-1])
            for case, xp in enumerate(tables)
        ]
        return (
            interp if all(interp(*each) == np.interp(*each) for each in cases) else None
        )
    return _EXACT.get(function)
