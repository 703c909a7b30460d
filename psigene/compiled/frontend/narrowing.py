"""What the outcome of a test says about the variables in it.

In `if isinstance(part, Run): part.handle()`, the call is then translated for runs alone.
"""

import ast
from collections.abc import Callable
from typing import Any

from ..state.types import NONE, Kind, Variant, constant
from . import members, storage
from .context import Context
from .source import assigned_in
from .values import Scalar, Tuple, Value, known

Evaluate = Callable[[Context, ast.expr], Value]


def narrow(cx: Context, test: ast.expr, outcome: bool, evaluate: Evaluate) -> None:
    """Narrow the present frame's variables, where a test has just had this outcome."""

    def fixed(node: ast.expr) -> Any:
        return _fixed(cx, node, evaluate)

    def keep(
        node: ast.expr, may_pass: Callable[[Variant], bool], must_pass: Any = None
    ) -> None:
        passes = may_pass if outcome else must_pass or may_pass
        _keep(cx, node, lambda variant: passes(variant) == outcome)

    match test:
        case ast.UnaryOp(ast.Not(), operand):
            narrow(cx, operand, not outcome, evaluate)
        case ast.BoolOp(operator, operands) if outcome == isinstance(operator, ast.And):
            for at, each in enumerate(operands):
                if not _is_outdated(each, operands[at + 1 :]):
                    narrow(cx, each, outcome, evaluate)
        case ast.Compare(left, [ast.IsNot()], [right]):
            narrow(cx, ast.Compare(left, [ast.Is()], [right]), not outcome, evaluate)
        case ast.Compare(ast.Call(callee, [subject], []), [ast.Is()], [right]):
            if fixed(callee) is type and isinstance(cls := fixed(right), type):
                keep(subject, lambda variant: variant.cls is cls)
        case ast.Compare(ast.Attribute(owner, name), [ast.Is()], [right]):
            if (value := fixed(right)) is not NotImplemented and value is not None:
                wanted = frozenset([constant(value)])
                keep(
                    owner,
                    lambda variant: _type_of(cx, variant, name, wanted) >= wanted,
                    lambda variant: _type_of(cx, variant, name, frozenset()) == wanted,
                )
            elif outcome and (types := _types_of_variable(cx, right)):
                keep(
                    owner,
                    lambda variant: bool(_type_of(cx, variant, name, types) & types),
                )
        case ast.Compare(subject, [ast.Is()], [right]):
            if (value := fixed(right)) is None or isinstance(value, type):
                keep(subject, lambda variant: variant is constant(value))
        case ast.Call(callee, [subject, options], []) if fixed(callee) is isinstance:
            classes = fixed(options)
            if classes is not NotImplemented:
                keep(subject, lambda variant: issubclass(variant.cls, classes))
        case ast.Call(callee, [subject], []) if fixed(callee) is callable:
            keep(subject, lambda variant: variant.is_callable)
        case ast.Name() | ast.NamedExpr() if outcome:
            _keep(cx, test, lambda variant: variant is not NONE)


def _is_outdated(test: ast.expr, later: list[ast.expr]) -> bool:
    """Whether a `:=` has given one of its variables another value since."""
    names = {each.id for each in ast.walk(test) if isinstance(each, ast.Name)}
    return any(names.intersection(assigned_in(each)) for each in later)


def _fixed(cx: Context, node: ast.expr, evaluate: Evaluate) -> Any:
    """The constant that a plain name stands for, or the classes of `A | B` or `(A, B)`."""
    match node:
        case ast.Tuple(parts):
            classes = tuple(_fixed(cx, each, evaluate) for each in parts)
            return NotImplemented if NotImplemented in classes else classes
        case ast.BinOp(left, ast.BitOr(), right):
            return _fixed(cx, ast.Tuple([left, right]), evaluate)
        case ast.Constant(None):
            return None
        case ast.Name() if _is_at_hand(cx, node):
            value = evaluate(cx, node)
            return NotImplemented if isinstance(value, Tuple) else known(value)
    return NotImplemented


def _types_of_variable(cx: Context, node: ast.expr) -> frozenset[Variant]:
    """Empty unless it is a variable whose values each have just one variant."""
    name = cx.frame.mangled(node.id) if isinstance(node, ast.Name) else None
    value = cx.frame.variables.get(name)
    is_clear = isinstance(value, Scalar) and all(v.has_identity for v in value.type)
    return value.type if isinstance(value, Scalar) and is_clear else frozenset()


def _is_at_hand(cx: Context, node: ast.Name) -> bool:
    return (
        cx.frame.mangled(node.id) in cx.frame.variables
        or node.id not in cx.frame.code.co_varnames
    )


def _type_of(
    cx: Context, variant: Variant, name: str, otherwise: frozenset[Variant]
) -> Any:
    """That of an attribute by which the variant is told apart."""
    if variant.kind is Kind.OBJECT and variant.typing:
        meaning = members.meaning_of(cx, variant, name)
        if isinstance(meaning, members.Stored):
            return storage.type_of(cx, variant, meaning.source)
    return otherwise


def _keep(cx: Context, node: ast.expr, is_possible: Callable[[Variant], bool]) -> None:
    target = node.target if isinstance(node, ast.NamedExpr) else node
    if isinstance(target, ast.Name):
        variables, name = cx.frame.variables, cx.frame.mangled(target.id)
        if isinstance(value := variables.get(name), Scalar):
            possible = [
                each for each in cx.schema.ordered(value.type) if is_possible(each)
            ]
            if not possible:
                cx.exit()  # No run comes here, but the test did not show that at once.
            variables[name] = cx.narrowed(value, possible)
