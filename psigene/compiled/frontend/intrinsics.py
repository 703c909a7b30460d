"""Machine operations, for the parts of the engine that are written in the compiled subset.

These functions never run in Python. The front end puts an instruction in place of a call.
"""

from collections.abc import Callable
from typing import Any

from ..ir.builder import literal
from ..ir.nodes import F64, I64, Memory, Operand
from .context import Context
from .values import Scalar, Value, number

RAW = "raw"
"""The region of all memory that is reached by address."""


def peek(address: int, index: int = 0, format: str = "q", region: str = RAW) -> Any:
    """An item of the array at an address."""


def poke(
    address: int, index: int, value: float, format: str = "q", region: str = RAW
) -> None:
    """Store an item of the array at an address."""


def call_c(name: str, *words: float) -> int:
    """Call a function of CPython or of the C library, which returns one word."""
    raise NotImplementedError


def slot(index: int) -> Any:
    """The address that an entry of the state's directory leads to."""


def bits(real: float) -> Any:
    """The word that a float is stored as."""


def select(test: bool, this: int, that: int) -> Any:
    """A choice without a branch."""


def invoke(name: str, *words: float) -> Any:
    """Call another function of the module."""


def _words(values: tuple[Value, ...]) -> list[Operand]:
    return [each.number for each in values if isinstance(each, Scalar)]


def _memory(cx: Context, format: Value | None, region: Value | None) -> Memory:
    return Memory(
        (format and cx.spelled(format)) or "q", (region and cx.spelled(region)) or RAW
    )


def _peek(
    cx: Context,
    address: Scalar,
    index: Scalar | None = None,
    format: Value | None = None,
    region: Value | None = None,
) -> Value:
    at = index.number if index else literal(0)
    return number(cx.ir.load(_memory(cx, format, region), address.number, at))


def _poke(
    cx: Context,
    address: Scalar,
    index: Scalar,
    value: Scalar,
    format: Value | None = None,
    region: Value | None = None,
) -> Value:
    memory = _memory(cx, format, region)
    word = cx.ir.convert(value.number, F64 if memory.format == "d" else I64)
    cx.ir.store(memory, address.number, index.number, word)
    return cx.constant(None)


def _calling(op: str) -> Callable[..., Value]:
    def translate(cx: Context, name: Value, *words: Value) -> Value:
        return number(cx.ir.value(op, I64, *_words(words), detail=cx.spelled(name)))

    return translate


TRANSLATIONS: dict[object, Callable[..., Value]] = {
    peek: _peek,
    poke: _poke,
    call_c: _calling("call"),
    invoke: _calling("invoke"),
    slot: lambda cx, index: number(cx.ir.value("slot", I64, index.number)),
    bits: lambda cx, real: number(cx.ir.op("bits", real.number)),
    select: lambda cx, *values: number(cx.ir.select(*_words(values))),
}
