"""The C functions that machine code calls: CPython's own, and those behind `math`.

Kernels call the very same functions as Python does, and so round alike.
"""

import ctypes
import math
import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any

PREFIX = "psigene."
"""It hides a function's name from LLVM, which might swap in one that rounds differently."""

UNARY = (
    *("sin", "cos", "tan", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt", "erf", "erfc"),
)
BINARY = ("pow", "atan2", "fmod")

_SAMPLES = [0.013 * 1.37**power for power in range(24)]


@cache
def address_of(name: str) -> int:
    """The function's address, or 0 if it is missing or is not what `math` uses."""
    try:
        return ctypes.cast(_function(name), ctypes.c_void_p).value or 0
    except (OSError, AttributeError):
        return 0


@cache
def has_exact_pow() -> bool:
    """Whether `pow` is that of glibc 2.28 or later, whose error has a known small bound."""
    try:
        name, version = (os.confstr("CS_GNU_LIBC_VERSION") or "").split()
    except (AttributeError, OSError, ValueError):
        return False
    return name == "glibc" and tuple(map(int, version.split(".")[:2])) >= (2, 28)


def _function(name: str) -> Any:
    if name == "memmove":
        return ctypes.memmove
    if name not in UNARY + BINARY:
        return ctypes.pythonapi[name]
    library = "ucrtbase" if sys.platform == "win32" else getattr(math, "__file__", None)
    function, count = ctypes.CDLL(library)[name], 2 if name in BINARY else 1
    function.restype, function.argtypes = ctypes.c_double, [ctypes.c_double] * count
    for sample in _SAMPLES:
        arguments = (sample, 1.7)[:count]
        with suppress(ValueError):  # The sample is outside the function's domain.
            if getattr(math, name)(*arguments) != function(*arguments):
                return None
    return function
