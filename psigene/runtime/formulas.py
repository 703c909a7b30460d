"""Reading and writing a member of many objects at once, in loops written out for it.

A formula is members of an object joined by `*` and `/`, such as `area / resistance()`.
A method may be handed the object itself, as in `owner.area_of(self)`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from operator import length_hint
from typing import Any, TypeVar

from .objects.registry import describe
from .objects.tracing import text_of
from .scheduler.loops import define

__all__ = ["loop", "over", "read", "reader", "spell", "text_of", "writer"]

T = TypeVar("T")

_PATH = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*(?:\((?:self)?\))?"
_TERM = rf"(?:{_PATH}|\d+(?:\.\d+)?)"
_FORMULA = re.compile(rf"{_TERM}(?: [*/] {_TERM})*")


def spell(formula: str, variable: str = "obj") -> str:
    """The formula as Python about `variable`. `self` is the object itself."""
    if not _FORMULA.fullmatch(formula):
        raise ValueError(f"{formula!r} is not a formula such as 'area / resistance'")
    code = re.sub(
        _PATH, lambda path: f"{variable}.{path[0]}".removesuffix(".self"), formula
    )
    return code.replace("(self)", f"({variable})")


@cache
def loop(source: str) -> Callable[..., Any]:
    return define(source, {})


def read(objects: Sequence[object], formula: str) -> list[Any]:
    """The formula's value for each object."""
    return over(objects, formula, reader(formula))


def over(
    objects: Sequence[object], what: str, run: Callable[..., T], *more: object
) -> T:
    """Run a loop over the objects, and name the one that it fails at."""
    remaining: Iterator[object] = iter(objects)
    try:
        return run(remaining, *more)
    except Exception as error:
        who = describe(objects[len(objects) - length_hint(remaining) - 1])
        if isinstance(error, ZeroDivisionError) and "/" in what:
            raise ValueError(f"{who}: `{what}` divides by zero") from None
        error.add_note(f"in `{what}` of {who}")
        raise


@cache
def reader(formula: str) -> Callable[..., list[Any]]:
    return loop(
        f"def read(objects):\n    return [{spell(formula)} for obj in objects]\n"
    )


@cache
def writer(attribute: str) -> Callable[..., None]:
    return loop(
        "def write(objects, values):\n"
        "    for obj, value in zip(objects, values):\n"
        f"        {spell(attribute)} = value\n"
    )
