"""Taking each `yield` out of its expression, and keeping the order of evaluation."""

import ast
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from .syntax import (
    COMPREHENSIONS,
    Block,
    Pause,
    children,
    code,
    expression,
    heading_of,
    replace,
    suspends,
)

_IN_ORDER = (
    *(ast.Attribute, ast.BinOp, ast.Call, ast.Dict, ast.FormattedValue, ast.JoinedStr),
    *(ast.List, ast.NamedExpr, ast.Set, ast.Slice, ast.Starred, ast.Subscript),
    *(ast.Tuple, ast.UnaryOp, ast.keyword, ast.Raise, ast.Return),
)
_DELEGATION = """\
{sub} = BEGIN
{out} = {sub}.step(None, None)
while {sub}.at >= 0:
    PAUSE
"""
_RESUMPTION = """\
if _error_ is None:
    {out} = {sub}.step(_value_, None)
else:
    {out} = _throw_({sub}, _error_)
"""


class Hoisting:
    """Appends to `block` what must run before the rest of an expression."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self.block: Block = []
        self.heading = heading_of(function)
        self._numbers = count(1)

    def fresh(self) -> str:
        return f"_{next(self._numbers)}_"

    def add(self, text: str, at: ast.AST, **parts: Any) -> None:
        self.block += code(text, at, **parts)

    @contextmanager
    def nested(self) -> Iterator[Block]:
        outer, self.block = self.block, []
        yield self.block
        self.block = outer

    def hoist(self, node: Any) -> Any:
        """What is left of `node`. A `yield` that cannot be taken out stays in it."""
        match node:
            case _ if not suspends(node):
                pass
            case ast.Yield():
                self.pause(node, name := self.fresh())
                return expression(name, node)
            case ast.YieldFrom():
                return self._delegate(node)
            case ast.BoolOp(op, [first, *rest]):
                name = self.store(self.hoist(first))
                test = name if isinstance(op, ast.And) else f"not {name}"
                others = ast.BoolOp(op, rest) if rest[1:] else rest[0]
                body = self._assigning(name, ast.copy_location(others, rest[0]))
                self.add(f"if {test}: BODY", node, BODY=body)
                return expression(name, node)
            case ast.IfExp(test, body, orelse):
                name, test = self.fresh(), self.hoist(test)
                yes, no = self._assigning(name, body), self._assigning(name, orelse)
                self.add("if TEST: YES\nelse: NO", node, TEST=test, YES=yes, NO=no)
                return expression(name, node)
            case ast.Compare() if not suspends(*node.comparators[1:]):
                self._hoist_operands(node)
            case _ if isinstance(node, COMPREHENSIONS):
                node.generators[0].iter = self.hoist(node.generators[0].iter)
            case _ if isinstance(node, _IN_ORDER):
                self._hoist_operands(node)
        return node

    def pause(self, node: ast.Yield, target: str | None) -> None:
        value = self.hoist(node.value or expression("None", node))
        throw = code("raise _error_", node)
        resume = code("if _error_ is not None: THROW", self.heading, THROW=throw)
        if target:
            resume += code(f"{target} = _value_", self.heading)
        self.block.append(Pause(value, resume, node))

    def store(self, value: ast.expr) -> str:
        self.add(f"{(name := self.fresh())} = VALUE", value, VALUE=value)
        return name

    def evaluated(self, node: Any) -> Any:
        """Evaluate `node` now, and return what stands for its value later."""
        match node:
            case ast.Constant() | ast.Name("_type_"):
                return node
            case ast.Starred():
                items = expression("(*ALL,)", node, ALL=node.value)
                node.value = expression(self.store(items), node)
            case ast.keyword(None):
                node.value = self.evaluated(expression("{**ALL}", node, ALL=node.value))
            case ast.FormattedValue():
                text = self.evaluated(ast.copy_location(ast.JoinedStr([node]), node))
                return ast.copy_location(ast.FormattedValue(text, -1, None), node)
            case ast.keyword() | ast.Slice() | ast.Tuple():
                self.evaluate_parts(node)
            case ast.expr():
                return expression(self.store(node), node)
        return node

    def evaluate_parts(self, node: ast.AST) -> None:
        replace(node, {each: self.evaluated(each) for each in children(node)})

    def _hoist_operands(self, node: ast.AST) -> None:
        operands = children(node)
        last = max(at for at, each in enumerate(operands) if suspends(each))
        for each in operands[: last + 1]:
            rest = self.hoist(each)
            if each is not operands[last]:
                if isinstance(node, ast.Call) and _is_list_method(node.func, rest):
                    self.evaluate_parts(rest)
                else:
                    rest = self.evaluated(rest)
            replace(node, {each: rest})

    def _assigning(self, name: str, value: ast.expr) -> Block:
        with self.nested() as block:
            self.add(f"{name} = VALUE", value, VALUE=self.hoist(value))
        return block

    def _delegate(self, node: ast.YieldFrom) -> ast.expr:
        call = self.hoist(node.value)
        if isinstance(call, ast.Call):
            call.func, call.args = expression("_begin_", call), [call.func, *call.args]
        else:
            call = expression("_frame_for_(GENERATOR)", node, GENERATOR=call)
        names = {"sub": self.fresh(), "out": self.fresh()}
        resume = code(_RESUMPTION.format_map(names), node)
        pause = Pause(expression(names["out"], node), resume, node)
        self.add(_DELEGATION.format_map(names), node, BEGIN=call, PAUSE=[pause])
        return expression(names["out"], node)


def _is_list_method(callee: ast.expr, node: ast.AST) -> bool:
    """A kernel can keep a list in a frame, but not one of its methods."""
    return (
        node is callee and isinstance(node, ast.Attribute) and hasattr(deque, node.attr)
    )
