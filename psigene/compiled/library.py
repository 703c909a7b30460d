"""Built-in operations, spelled out in the compiled subset step by step as CPython does them."""

import math
import sys
from typing import Any

_COMPENSATES_INTS = sys.version_info >= (3, 14)


def smaller(best: Any, other: Any) -> Any:
    return other if other < best else best  # noqa: FURB136


def larger(best: Any, other: Any) -> Any:
    return other if other > best else best  # noqa: FURB136


def modulo(a: float, b: float) -> float:
    rest = math.fmod(a, b)
    if not rest:
        rest = math.copysign(0.0, b)
    elif (b < 0.0) != (rest < 0.0):
        rest += b
    return rest


def floor_quotient(a: float, b: float) -> float:
    rest = math.fmod(a, b)
    quotient = (a - rest) / b
    if rest and (b < 0.0) != (rest < 0.0):
        quotient -= 1.0
    whole = math.copysign(0.0, a / b)
    if quotient:
        whole = float(math.floor(quotient))
        if quotient - whole > 0.5:
            whole += 1.0
    return whole


def add_compensated(total: Any, error: float, item: Any) -> tuple[Any, float]:
    """One step of `sum` from Python 3.12 on, which uses Neumaier's method for floats."""
    following = total + item
    if isinstance(total, float) and (isinstance(item, float) or _COMPENSATES_INTS):
        if abs(total) >= abs(item):
            error += (total - following) + item
        else:
            error += (item - following) + total
    return following, error


def finish_compensated(total: Any, error: float) -> Any:
    return total + error if error and math.isfinite(error) else total


def logarithm(x: float, base: float) -> float:
    return math.log(x) / math.log(base)


def radians(x: float) -> float:
    return x * (math.pi / 180.0)


def degrees(x: float) -> float:
    return x * (180.0 / math.pi)


def quotient_and_rest(a: Any, b: Any) -> tuple[Any, Any]:
    return a // b, a % b


def round_to(x: Any, scale: float) -> Any:
    """`round(x, digits)`, with 10 ** digits as the scale, which must fit in 26 bits."""
    if not isinstance(x, float) or not math.isfinite(x):
        return +x
    scaled = x * scale
    assert abs(scaled) < 2.0**52  # no halves beyond; Python takes over
    whole = float(round(scaled))
    if abs(scaled - whole) == 0.5:
        # The tie may come from rounding the product. Dekker's split finds what was lost.
        spread = x * 134217729.0
        high = spread - (spread - x)
        lost = (high * scale - scaled) + (x - high) * scale
        if lost:
            whole = scaled + math.copysign(0.5, lost)
    return math.copysign(whole / scale, x)


def bisect_right(items: Any, x: Any) -> int:
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) >> 1
        if x < items[middle]:
            high = middle
        else:
            low = middle + 1
    return low


def bisect_left(items: Any, x: Any) -> int:
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) >> 1
        if items[middle] < x:
            low = middle + 1
        else:
            high = middle
    return low
