"""The C functions behind Python's `math`. Kernels call the very same, and so agree."""

import ctypes
import math
import sys
from contextlib import suppress
from functools import cache

from .refusal import Refusal

UNARY = (
    *("sin", "cos", "tan", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt", "erf", "erfc"),
)
BINARY = ("pow", "atan2", "fmod")

_SAMPLES = [0.013 * 1.37**power for power in range(24)]


@cache
def address_of(name: str) -> int:
    library = "ucrtbase" if sys.platform == "win32" else getattr(math, "__file__", None)
    try:
        function = ctypes.CDLL(library)[name]
    except (OSError, AttributeError):
        raise Refusal(f"the C function behind `math.{name}` was not found") from None
    count = 2 if name in BINARY else 1
    function.restype, function.argtypes = ctypes.c_double, [ctypes.c_double] * count
    for sample in _SAMPLES:
        arguments = (sample, 1.7)[:count]
        with suppress(ValueError):  # outside its domain
            if getattr(math, name)(*arguments) != function(*arguments):
                raise Refusal(f"this Python has a `math.{name}` of its own")
    return ctypes.cast(function, ctypes.c_void_p).value or 0
