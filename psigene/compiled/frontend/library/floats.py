"""Operations on floats that no single instruction or C function does."""

import math
from typing import Any

_SCALES = tuple(float(10**digits) for digits in range(10))
_SPLITTER = 2.0**27 + 1  # Dekker's method splits a float into two halves with this.


def modulo(a: float, b: float) -> float:
    if 0.0 < a < b:  # This is the usual case, and the C library is slow.
        return a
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
    if not quotient:
        return math.copysign(0.0, a / b)
    whole = float(math.floor(quotient))
    return whole + 1.0 if quotient - whole > 0.5 else whole


def quotient_and_rest(a: Any, b: Any, /) -> tuple[Any, Any]:
    return a // b, a % b


def square(x: float) -> float:
    """`x**2` as glibc's `pow` gives it, which is at most 0.54 of the last place off.

    That must be the product, unless the exact square is close to halfway between two floats.
    """
    product, spread = x * x, x * _SPLITTER
    high = spread - (spread - x)
    low = x - high
    lost = (high * high - product) + 2.0 * high * low + low * low
    if product + lost * (0.5 / 0.45) == product and (
        1e-140 < abs(x) < 1e140 or x == 0.0
    ):
        return product
    return math.pow(x, 2.0)


def power(base: Any, exp: Any) -> Any:
    return base**exp


def logarithm(x: float, base: float, /) -> float:
    return math.log(x) / math.log(base)


def radians(x: float, /) -> float:
    return float(x) * (math.pi / 180.0)


def degrees(x: float, /) -> float:
    return float(x) * (180.0 / math.pi)


def is_close(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> bool:
    x, y = float(a + 0), float(b + 0)  # Adding refuses the strings that `float` takes.
    relative, absolute = float(rel_tol + 0), float(abs_tol + 0)
    assert relative >= 0.0 and absolute >= 0.0
    if x == y or math.isinf(x) or math.isinf(y):
        return x == y
    gap = abs(y - x)
    return gap <= abs(relative * y) or gap <= abs(relative * x) or gap <= absolute


def round_to(number: Any, ndigits: int) -> Any:
    """`round` with digits. Ten to their power must fit into half of a float's bits."""
    assert 0 <= ndigits < len(_SCALES)
    scale = _SCALES[ndigits]
    if type(number) is not float:
        assert type(number) is int or type(number) is bool  # NumPy rounds otherwise.
        return +number
    if not math.isfinite(number):
        return number
    scaled = number * scale
    assert abs(scaled) < 2.0**52  # Beyond this, a float has no halves.
    whole = float(round(scaled))
    if abs(scaled - whole) == 0.5:
        # The tie may come from rounding the product. Dekker's split finds what was lost.
        spread = number * _SPLITTER
        high = spread - (spread - number)
        lost = (high * scale - scaled) + (number - high) * scale
        if lost:
            whole = scaled + math.copysign(0.5, lost)
    return math.copysign(whole / scale, number)
