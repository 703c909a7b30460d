"""Procedures: Python code as whole functions of the IR, with what the passes say of them.

A procedure returns 0 if it has done its work, and otherwise the number of a side exit.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..ir.builder import Builder, literal
from ..ir.nodes import I64, Function, Operand
from ..passes.dead_code import remove_dead_code
from ..passes.effects import Effects, effects_of
from ..state.schema import SCRATCH
from . import calls, scratch
from .context import Context, Frame, Unit
from .exits import DeadEnd, Exit
from .expressions import Restart
from .values import Scalar, Value, number


class Procedure(NamedTuple):
    """A function of the IR, and what is known about it."""

    function: Function
    effects: Effects
    obstacles: list[Exit]
    reads_arrays: bool


def translate(
    unit: Unit, name: str, words: Sequence[str], body: Callable[..., Operand | None]
) -> Procedure:
    """`body` gets the context and a value for each parameter, and may return a result."""
    while True:
        with suppress(Restart):
            cx = _translated(unit, name, words, body)
            break
    function = cx.ir.function
    remove_dead_code(function)
    if SCRATCH in effects_of(function).regions:
        first = cx.ir.block = function.blocks[0]
        rest, first.instructions = first.instructions, []
        scratch.clear(cx)
        first.instructions += rest
    effects = effects_of(function)
    obstacles = [
        each
        for each in cx.obstacles
        if unit.is_thorough or unit.exits.number(each) in effects.exits
    ]
    return Procedure(function, effects, obstacles, cx.reads_arrays)


def native(
    unit: Unit,
    name: str,
    function: Any,
    words: Sequence[str],
    *given: Callable[[Context], Value],
) -> Function:
    """One of the engine's own functions. The `given` values go before its parameters."""

    def body(cx: Context, *parameters: Value) -> Operand | None:
        cx.frame.is_trusted = True
        result = cx.call(function, *(each(cx) for each in given), *parameters)
        assert isinstance(result, Scalar)
        return cx.ir.convert(result.number, I64)

    procedure = translate(unit, name, words, body)
    assert not procedure.obstacles, procedure.obstacles
    return procedure.function


def _translated(
    unit: Unit, name: str, words: Sequence[str], body: Callable[..., Operand | None]
) -> Context:
    cx = Context(unit, Builder(name, words), calls.call)
    cx.frame = Frame(cx.constant(None), translate.__code__, is_trusted=False)
    with suppress(DeadEnd):
        result = body(cx, *map(number, cx.ir.arguments))
        cx.ir.effect("return", result or literal(0))
    return cx
