"""Giving an episode generators of its own behind `random` and `numpy.random`.

A model that draws from them is then repeatable, and neither it nor its agent disturbs the
other. Swapping them takes time, so that is done only for a model whose source names them.
"""

import linecache
import random
import re
import sys
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

import numpy as np

_SHARED = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
_DRAWS = "|".join(
    name
    for name in {*random.__all__, *np.random.__all__}
    if getattr(vars(random).get(name), "__self__", None) is _SHARED[0]
    or getattr(vars(np.random).get(name), "__self__", None) is _SHARED[1]
)


class OwnChance:
    """A context, which can be entered again and again, in which the generators are its own."""

    def __init__(self, seed: int) -> None:
        self._python = random.Random(seed).getstate()
        self._numpy: Any = np.random.MT19937(seed % 2**32)

    def _swap(self, *_: object) -> None:
        legacy: Any = np.random  # Its stubs lack these two functions.
        python, numpy = random.getstate(), legacy.get_bit_generator()
        random.setstate(self._python)
        legacy.set_bit_generator(self._numpy)
        self._python, self._numpy = python, numpy

    __enter__ = __exit__ = _swap


def draws_from_shared(modules: Iterable[str]) -> bool:
    """Whether the source of one of these modules may call a shared generator."""
    return any(_draws(sys.modules[name]) for name in modules if name in sys.modules)


def _draws(module: ModuleType) -> bool:
    source = "".join(linecache.getlines(getattr(module, "__file__", None) or ""))
    return any(re.search(each, source) for each in _spellings(module))


def _spellings(module: ModuleType) -> Iterator[str]:
    yield rf"\brandom\.({_DRAWS})\b"
    yield r"\.rvs\b"  # SciPy's distributions draw from NumPy's shared generator.
    for name, value in vars(module).items():
        if value is random or value is np.random:
            yield rf"\b{name}\.({_DRAWS})\b"
        elif any(getattr(value, "__self__", None) is each for each in _SHARED):
            yield rf"\b{name}\b"
