"""The second stage: functions that are made within a generator, and what they capture.

Each step has variables of its own, so a closure cannot see what a later step assigns.
And a lambda cannot be pickled, so it becomes an object that holds what it captures.
"""

import ast
from typing import Any, NamedTuple, TypeGuard

from .syntax import (
    COMPREHENSIONS,
    FUNCTIONS,
    Refusal,
    bindings,
    children,
    expression,
    name_bound_by,
    own_nodes,
    reads,
    replace,
    suspends,
)

# These are done with a function or a generator expression when they return.
_CONSUMERS = {
    *("all", "any", "dict", "frozenset", "list", "max", "min", "next", "set", "sorted"),
    *("sum", "tuple", "extend", "fmean", "fsum", "join", "mean", "prod", "sort"),
    *("update", "nlargest", "nsmallest"),
}
# These are done with a lambda when the wait for them is over.
_WAITS = {"all_of", "first_of", "get"}


class Capture(NamedTuple):
    """A lambda that has been replaced by `name(*variables)`."""

    name: str
    function: ast.Lambda
    variables: list[str]


def capture_lambdas(function: ast.FunctionDef, variables: set[str]) -> list[Capture]:
    """Replace the lambdas that can be, and refuse a closure that would go stale."""
    flow, captures, calls = _Flow(function), list[Capture](), {}
    for node in flow.order:
        if isinstance(node, (*FUNCTIONS, ast.GeneratorExp)) and not flow.is_used_up(
            node
        ):
            names = sorted(flow.captured_by(node) & variables)
            changes = [] if flow.is_awaited(node) else flow.changes_after(node, names)
            for change in changes:
                if flow.may_wait_between(node, change):
                    raise _stale(node, change)
            if not changes and flow.is_plain_lambda(node):
                captures.append(Capture(f"_lambda{len(captures)}_", node, names))
                calls[node] = expression(
                    f"{captures[-1].name}({', '.join(names)})", node
                )
    replace(function, calls)
    return captures


def _stale(closure: ast.AST, change: Any) -> Refusal:
    name = name_bound_by(change)
    return Refusal(
        closure,
        f"this would not see what line {change.lineno} assigns to `{name}` after a `yield`",
        f"pass the present value, as in `lambda {name}={name}: ...` or with "
        "functools.partial, or keep it in an attribute",
    )


class _Flow:
    """What may run after what within a function, judged by its text and its loops."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self.order = {node: at for at, node in enumerate(own_nodes(function.body))}
        self._parents = {child: node for node in self.order for child in children(node)}
        self._bindings = bindings(function.body)
        kinds = ast.Yield, ast.YieldFrom
        self._yields = [each for each in self.order if isinstance(each, kinds)]

    def captured_by(self, closure: Any) -> set[str]:
        is_function = isinstance(closure, FUNCTIONS)
        at_once = set(
            reads(closure.args if is_function else closure.generators[0].iter)
        )
        return {each.id for each in reads(closure) if each not in at_once}

    def is_used_up(self, closure: ast.AST) -> bool:
        call = self._call_with(closure)
        return _callee(call) in _CONSUMERS and not suspends(call)

    def is_awaited(self, node: ast.AST) -> bool:
        """Whether it is needed only while the process waits, and so assigns nothing."""
        if isinstance(self._parents.get(node), ast.Yield):
            return True
        call = self._call_with(node)
        return _callee(call) in _WAITS and self.is_awaited(call)

    def is_plain_lambda(self, node: ast.AST) -> TypeGuard[ast.Lambda]:
        if not isinstance(node, ast.Lambda) or suspends(node.body):
            return False
        has_defaults = node.args.defaults or any(node.args.kw_defaults)
        return not (has_defaults or self._around(node, COMPREHENSIONS))

    def changes_after(self, closure: ast.AST, names: list[str]) -> list[ast.AST]:
        relevant = (each for each in self._bindings if name_bound_by(each) in names)
        return [each for each in relevant if self._may_follow(closure, each)]

    def may_wait_between(self, first: ast.AST, last: ast.AST) -> bool:
        return any(
            (self._may_follow(first, each) or each in self._around(first, type(each)))
            and self._may_follow(each, last)
            for each in self._yields
        )

    def _may_follow(self, first: ast.AST, second: ast.AST) -> bool:
        loops = (self._around(each, (ast.For, ast.While)) for each in (first, second))
        return self.order[first] < self.order[second] or bool(set.intersection(*loops))

    def _around(self, node: ast.AST, kinds: Any) -> set[ast.AST]:
        parent = self._parents.get(node)
        if parent is None:
            return set()
        return self._around(parent, kinds) | (
            {parent} if isinstance(parent, kinds) else set()
        )

    def _call_with(self, argument: ast.AST) -> Any:
        parent = self._parents.get(argument)
        return self._parents[parent] if isinstance(parent, ast.keyword) else parent


def _callee(call: ast.AST | None) -> str | None:
    match call:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return None
