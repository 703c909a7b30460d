"""Calls of a Python function that is a procedure of its own, and not translated in place.

That is for recursion, and for long functions with many callers. There is one such procedure
for each choice of argument types. Its result has a layout that grows like a column's type.
"""

import ast
from collections.abc import Callable, Sequence
from functools import lru_cache
from types import CodeType

from ..ir.builder import literal
from ..ir.nodes import F64, I64
from ..state.types import NONE
from . import heap, iteration, scratch
from .context import ENGINE, Context, Shared
from .flow import Layout, assemble, has_words, join, layout_of, width_of, words_of
from .source import Definition
from .values import Scalar, Tuple, Value

_DEEPEST = (
    60  # Beyond this Python takes over, which knows when to raise RecursionError.
)

Body = Callable[[Context, list[Value]], Value]


def invoke(
    cx: Context, code: CodeType, node: Definition, given: Sequence[Value], body: Body
) -> Value:
    """`body` translates the function for such values."""
    ir, values = cx.ir, [_in_words(cx, each) for each in given]
    layouts = tuple(map(layout_of, values))
    words = [
        w for pair in zip(values, layouts, strict=True) for w in words_of(cx, *pair)
    ]
    shared = _shared(cx, code, node, layouts, [each.word for each in words], body)
    shared.users.add(ir.function.name)
    cx.exit_if(ir.op("lt", _DEEPEST, cx.depth))
    iteration.count_turns(cx, literal(1))
    if not code.co_filename.startswith(ENGINE):  # Those functions read no new object.
        for birth in cx.births:
            birth.reveal(cx)
    depth, now = ir.op("add", cx.depth, 1), cx.now().number
    status = ir.value("invoke", I64, *words, depth, now, detail=shared.name)
    ir.effect("pass_on", status, detail=0)
    if shared.result is None:
        cx.exit()
    return scratch.take_result(cx, shared.result)


def _shared(
    cx: Context,
    code: CodeType,
    node: Definition,
    layouts: tuple[Layout, ...],
    words: list[str],
    body: Body,
) -> Shared:
    unit, is_service = cx.unit, cx.is_service
    if known := unit.shared.get(key := (code, layouts, is_service)):
        return known
    name = f"{code.co_name.strip('<_>').encode('ascii', 'ignore').decode()}_{len(unit.shared)}_"
    shared = unit.shared[key] = Shared(
        name, None if _gives_values(node) else frozenset([NONE])
    )

    def write(cx: Context, *parameters: Scalar) -> None:
        operands = iter([each.number for each in parameters])
        values = [assemble(cx, each, lambda _: next(operands)) for each in layouts]
        cx.depth, cx.is_service = next(operands), is_service
        _give(cx, shared, _in_words(cx, body(cx, values)))

    unit.bodies[name] = [*words, I64, F64], write
    cx.schema.outdated.add(name)
    return shared


def _give(cx: Context, shared: Shared, result: Value) -> None:
    own = layout_of(result)
    layout = own if shared.result is None else join(shared.result, own)
    if not has_words(layout) or width_of(layout) > scratch.MOST_RESULT_WORDS:
        cx.refuse("this returns unlike things", "return a single value on every way")
    if layout != shared.result:
        shared.result = layout
        cx.schema.outdated |= shared.users
    scratch.give_result(cx, result, layout)


def _in_words(cx: Context, value: Value) -> Value:
    if isinstance(value, Tuple) and value.cls is tuple:
        return Tuple([_in_words(cx, each) for each in value.members])
    return heap.kept(cx, value)


@lru_cache(maxsize=1024)
def _gives_values(node: Definition) -> bool:
    returns = (each for each in ast.walk(node) if isinstance(each, ast.Return))
    return isinstance(node, ast.Lambda) or any(each.value for each in returns)
