"""The third stage: each `yield` becomes a Pause, within `if`, `match`, `while` and `try` only.

What Python keeps on its stack meanwhile, such as the place in a `for` loop or the manager
of a `with`, goes into variables. Statements without a `yield` stay as they are.
"""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from .hoisting import Hoisting
from .syntax import (
    Block,
    Refusal,
    children,
    clone,
    code,
    expression,
    own_nodes,
    suspends,
)

_WITH = """\
try:
    try:
        BODY
    except _BaseException_ as _failure_:
        _has_failed_ = True
        if not _exit_with_({manager}, _failure_):
            raise
finally:
    if _has_failed_:
        _has_failed_ = False
    else:
        {manager}.__exit__(None, None, None)
"""
_WHILE = """\
while True:
    PRELUDE
    if not TEST:
        ENDING
        break
    BODY
"""


def lower(function: ast.FunctionDef, is_builtin: Callable[[str], bool]) -> None:
    """Alter `function` in place. `is_builtin` tells if a name such as `zip` is Python's."""
    lowering = _Lowering(function, is_builtin)
    for node in list(own_nodes(function.body)):
        if isinstance(node, ast.ExceptHandler):
            lowering.keep_exception(node)
    function.body = lowering.lowered(function.body)
    for node in own_nodes(function.body):
        if isinstance(node, ast.Yield | ast.YieldFrom):
            remedy = "wait in a statement of its own, as in `result = yield ...`"
            raise Refusal(node, "a process cannot wait at this place", remedy)


class _Lowering(Hoisting):
    def __init__(
        self, function: ast.FunctionDef, is_builtin: Callable[[str], bool]
    ) -> None:
        super().__init__(function)
        self._is_builtin = is_builtin

    def keep_exception(self, handler: ast.ExceptHandler) -> None:
        """Python forgets a handler's exception when a step returns, and unbinds its name."""
        again = list(_bare_raises(handler.body)) if suspends(handler) else []
        if handler.name or again:
            name, handler.name = handler.name, self.fresh()
            handler.type = handler.type or expression("_BaseException_", handler)
            for each in again:
                each.exc = expression(handler.name, each)
            if name:
                handler.body[:0] = code(f"{name} = {handler.name}", handler.type)

    def lowered(self, statements: Block) -> Block:
        with self.nested() as block:
            for each in statements:
                if rest := self._statement(each) if suspends(each) else each:
                    block.append(rest)
        return block or code("pass", self.heading) * bool(statements)

    def _statement(self, node: ast.stmt) -> ast.stmt | None:
        """Add what precedes `node`, and return what is left of it."""
        match node:
            case ast.Expr(ast.Yield() as value):
                self.pause(value, None)
                return None
            case ast.Assign([ast.Name(name)], ast.Yield() as value):
                self.pause(value, name)
                return None
            case ast.Expr() | ast.Assign():
                node.value = self.hoist(node.value)
            case ast.AugAssign() if not suspends(node.target):
                return self._augment(node)
            case ast.Assert():
                node.test = self.hoist(node.test)
            case ast.If():
                node.test = self.hoist(node.test)
                node.body, node.orelse = map(self.lowered, (node.body, node.orelse))
            case ast.Match():
                node.subject = self.hoist(node.subject)
                for each in node.cases:
                    each.body = self.lowered(each.body)
            case ast.While():
                return self._while(node)
            case ast.For():
                return self._for(node)
            case ast.With():
                return self._with(node)
            case ast.Try():
                self._try(node)
            case ast.TryStar():
                problem = "a process cannot wait in a `try` that has `except*`"
                raise Refusal(node, problem, "use a plain `except`")
            case _:
                self.hoist(node)
        return node

    def _augment(self, node: ast.AugAssign) -> ast.stmt:
        target = node.target
        self.evaluate_parts(target)
        old = clone(target)
        old.ctx = ast.Load()
        name = self.store(old)
        node.value = self.hoist(node.value)
        node.target = ast.copy_location(ast.Name(name, ast.Store()), target)
        self.block.append(node)
        return code(f"TARGET = {name}", node, TARGET=target)[0]

    def _while(self, node: ast.While) -> ast.stmt | None:
        node.body, node.orelse = map(self.lowered, (node.body, node.orelse))
        if not suspends(node.test):
            return node
        with self.nested() as prelude:
            test = self.hoist(node.test)
        parts = {"PRELUDE": prelude, "TEST": test, "BODY": node.body}
        if not node.orelse:
            return code(_WHILE, node.test, ENDING=[], **parts)[0]
        has_ended = self.store(expression("False", node.test))
        self.add(_WHILE, node.test, ENDING=code(f"{has_ended} = True", test), **parts)
        return code(f"if {has_ended}: ELSE", node.test, ELSE=node.orelse)[0]

    def _for(self, node: ast.For) -> ast.stmt:
        at = node.iter
        test, item = self._cursors(self.hoist(at))
        body = code(f"TARGET = {item}", at, TARGET=node.target) + self.lowered(
            node.body
        )
        loop = ast.While(expression(test, at), body, self.lowered(node.orelse))
        return ast.copy_location(loop, node)

    def _cursors(self, items: ast.expr) -> tuple[str, str]:
        """Code that moves on to the next item, if there is one, and code for that item."""
        name, args, options = self._builtin_call(items)
        if name == "range" and 1 <= len(args) <= 3 and not options:
            bounds = args if args[1:] else [expression("0", items), *args]
            start, stop, step = [*bounds, expression("1", items)][:3]
            made = expression("_Counting_(A, B, C)", items, A=start, B=stop, C=step)
        elif name == "enumerate" and args and options.keys() <= {"start"}:
            test, item = self._cursors(args[0])
            start = [*args[1:], *options.values(), expression("0", items)][0]
            number = self.store(expression("_whole_(START) - 1", items, START=start))
            return test, f"(({number} := {number} + 1), {item})"
        elif name == "zip" and args and options.keys() <= {"strict"}:
            tests, each = zip(*map(self._cursors, args), strict=True)
            test = " and ".join(tests)
            if options:
                strict = self.store(options["strict"])
                test = f"_in_step_(({', '.join(tests)},)) if {strict} else {test}"
            return f"({test})", f"({', '.join(each)},)"
        else:
            made = expression("_cursor_(ITEMS)", items, ITEMS=items)
        cursor = self.store(made)
        return f"{cursor}.advance()", f"{cursor}.item()"

    def _builtin_call(self, node: ast.expr) -> tuple[str, list[Any], dict[Any, Any]]:
        match node:
            case ast.Call(ast.Name(name), args, keywords) if self._is_builtin(name):
                if not any(isinstance(each, ast.Starred) for each in args):
                    return name, args, {each.arg: each.value for each in keywords}
        return "", [], {}

    def _with(self, node: ast.With) -> ast.stmt:
        item, *others = node.items
        at = item.context_expr
        manager = self.store(self.hoist(at))
        body = node.body
        if others:
            body = [ast.copy_location(ast.With(others, body), node)]
        self.add(f"_entered_ = {manager}.__enter__()", at)
        if item.optional_vars:
            body = code("TARGET = _entered_", at, TARGET=item.optional_vars) + body
        return code(_WITH.format(manager=manager), at, BODY=self.lowered(body))[0]

    def _try(self, node: ast.Try) -> None:
        for each in own_nodes(node.finalbody):
            if isinstance(each, ast.Yield | ast.YieldFrom):
                raise Refusal(
                    each,
                    "a process cannot wait in `finally`, which also runs when its object is removed",
                    "wait after the `try` statement, or in an `except` clause",
                )
        node.body, node.orelse = map(self.lowered, (node.body, node.orelse))
        for handler in node.handlers:
            handler.body = self.lowered(handler.body)


def _bare_raises(nodes: list[Any]) -> Iterator[ast.Raise]:
    """Those that raise the exception of the handler which these nodes are in."""
    for node in nodes:
        if isinstance(node, ast.Raise) and node.exc is None:
            yield node
        elif not isinstance(node, ast.ExceptHandler | ast.FunctionDef):
            yield from _bare_raises(children(node))
