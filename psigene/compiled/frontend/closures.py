"""Keeping a lambda or a nested function, as an object that has copies of what it captures."""

from collections.abc import Callable
from types import CodeType
from typing import Any

from ..state.classify import closure_variant
from ..state.sources import DEFAULTS, Place, Source
from ..state.types import MISSING
from . import heap, namespaces
from .context import Context, Frame
from .source import Definition, code_within, unsettled_in
from .values import Scalar, Tuple, Value


def new_closure(
    cx: Context,
    home: Frame,
    node: Definition,
    defaults: list[Value],
    variable: Callable[[str], Value],
) -> Scalar:
    """`variable` gives the value of a name where the function is written."""
    code = _checked_code(cx, home, node)
    variant = closure_variant(code, namespaces.holder_of(home.function).__globals__)
    new, sources = heap.new_row(cx, variant), [DEFAULTS]
    heap.put(cx, new, DEFAULTS, Tuple(defaults) if defaults else cx.single(MISSING))
    for at, name in enumerate(code.co_freevars):
        sources.append(Source(Place.CELL, at))
        is_itself = name == getattr(node, "name", None)
        heap.put(cx, new, sources[-1], new if is_itself else variable(name))
    cx.schema.note_birth(variant, sources)
    return new


def _checked_code(cx: Context, home: Frame, node: Any) -> CodeType:
    code = code_within(home.code, node)
    has_extras = getattr(node, "decorator_list", None) or any(node.args.kw_defaults)
    if code is None or has_extras:
        cx.refuse(
            "this makes a function of an unusual form", "use a method or a partial"
        )
    if name := unsettled_in(code):
        cx.refuse(
            f"this keeps a function that captures `{name}`, which may change afterwards",
            f"give it a parameter `{name}={name}`, or use `functools.partial`",
        )
    return code
