"""Turning a formula such as `lambda wall: wall.area * wall.u_value` into text.

A type checker can follow the lambda. Loops over many objects are written from the text,
since they are then as fast as if they had been written by hand.
"""

from collections.abc import Callable
from types import CodeType
from typing import Any

_SUBSET = "a formula only reads and calls members, and multiplies and divides them"
# By the id of the code, which is slow to hash. Each entry keeps its code alive.
_texts: dict[int, tuple[str, CodeType]] = {}


class _Trace:
    """Stands for a value, and notes what is done with it."""

    __slots__ = ("__text",)

    def __init__(self, text: str) -> None:
        self.__text = text

    def __repr__(self) -> str:
        return self.__text

    def __getattr__(self, name: str) -> "_Trace":
        return _Trace(f"{_operand(self)}.{name}".removeprefix("self."))

    def __call__(self, *arguments: object, **keywords: object) -> "_Trace":
        named = (f"{name}={value!r}" for name, value in keywords.items())
        return _Trace(f"{self}({', '.join([*map(repr, arguments), *named])})")

    def __mul__(self, other: object) -> "_Trace":
        return _Trace(f"{self} * {_operand(other)}")

    def __truediv__(self, other: object) -> "_Trace":
        return _Trace(f"{self} / {_operand(other)}")

    def __rmul__(self, number: object) -> "_Trace":
        return _Trace(_operand(number)) * self

    def __rtruediv__(self, number: object) -> "_Trace":
        return _Trace(_operand(number)) / self

    def _refuse(self, *other: object) -> Any:
        raise TypeError("it depends on a value")

    __bool__ = __eq__ = __ne__ = _refuse


def _operand(value: object) -> str:
    if not isinstance(value, _Trace | int | float) or " " in repr(value):
        raise TypeError(f"it has `{value!r}` as a factor")
    return repr(value)


def text_of(formula: Callable[..., object] | str) -> str:
    """The text of a function of an object, and perhaps of `dt` and `now`.

    The object itself is `self`. Raises TypeError if the function does more than a formula.
    """
    if isinstance(formula, str):
        return formula
    code = formula.__code__
    if id(code) not in _texts:
        _texts[id(code)] = _traced(formula), code
    return _texts[id(code)][0]


def _traced(formula: Callable[..., object]) -> str:
    code = formula.__code__
    try:
        if code.co_freevars or formula.__defaults__:
            raise TypeError("it uses other variables than its object")
        return repr(formula(*map(_Trace, ("self", "dt", "now")[: code.co_argcount])))
    except TypeError as error:
        place = f"{code.co_filename}, line {code.co_firstlineno}"
        raise TypeError(f"{place}: {_SUBSET}; put the rest in a method") from error
