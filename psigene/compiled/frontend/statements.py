"""Translating the body of a function."""

import ast
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from ...runtime.backend import marks
from ..ir.builder import FALSE, TRUE, literal
from ..ir.nodes import Operand
from ..state.types import MISSING
from . import assignments, comparisons, containers, heap, iteration, members
from .context import Context, is_ours
from .exits import TOO_LONG, DeadEnd
from .expressions import assign, bind, closure, condition, evaluate, given, subscript
from .flow import (
    RESULT,
    Edge,
    Loop,
    branch,
    by_variant,
    choose,
    leave,
    leave_unless,
    loop,
    meet,
)
from .source import assigned_in, excerpt
from .values import Macro, Scalar, Tuple, Unusable, Value, known, number

MOST_INSTRUCTIONS = 20_000
"""Of one procedure. Beyond this, compiling would take longer than it could save."""


class Body:
    """The statements of the present frame, and the ways that lead out of them."""

    def __init__(self, cx: Context) -> None:
        self._cx, self._frame = cx, cx.frame
        self._returns: list[Edge] = []
        self._loops: list[tuple[Loop, list[Edge]]] = []
        """The loops around the present statement, each with its `break`s beside it."""

        self._cleanups = 0  # the `finally` and `with` blocks around it
        # These are the exceptions of the `except` blocks around it.
        self._handled: list[Value] = []

    def translate(self, statements: Sequence[ast.stmt]) -> Value:
        """Go on where the function has returned, and give its result."""
        with suppress(DeadEnd):
            self._run(statements)
            self._return(self._cx.constant(None))
        variables = self._frame.variables
        result = meet(self._cx, self._returns, self._frame)
        # A lambda that outlives the call would see the variables of only one way.
        self._frame.variables = dict.fromkeys(variables, Unusable())
        return result

    def _run(self, statements: Sequence[ast.stmt]) -> None:
        for at, node in enumerate(statements):
            self._frame.node, known = node, self._cx.obstructions
            try:
                self._statement(node)
            except DeadEnd:
                is_new = (
                    self._cx.obstructions > known
                    and self._cx.ir.size <= MOST_INSTRUCTIONS
                )
                if is_new and self._cx.unit.is_thorough:
                    self._look_behind(node, statements[at + 1 :])
                raise

    def _look_behind(self, failed: ast.stmt, rest: Sequence[ast.stmt]) -> None:
        """Translate what an obstacle has cut off, in blocks that nothing leads to."""
        variables = self._frame.variables | dict.fromkeys(
            assigned_in(failed), Unusable(is_reported=True)
        )
        parts = [getattr(failed, name, []) for name in ("body", "orelse", "finalbody")]
        is_definition = isinstance(failed, ast.FunctionDef | ast.ClassDef)
        for statements in [rest] if is_definition else [*parts, rest]:
            self._cx.ir.block = self._cx.ir.new_block()
            self._frame.variables = dict(variables)
            hidden = Body(self._cx)
            hidden._loops = [(Loop(self._frame), [])]
            with suppress(DeadEnd):
                hidden._run(statements)

    def _statement(self, node: ast.stmt) -> None:
        cx = self._cx
        if cx.ir.size > MOST_INSTRUCTIONS:
            cx.exit(TOO_LONG)
        match node:
            case ast.Assign(targets, value):
                result = evaluate(cx, value)
                for target in targets:
                    assign(cx, target, result)
            case ast.AugAssign():
                self._update(node)
            case ast.If(test, body, otherwise):
                branch(
                    cx,
                    condition(cx, test),
                    partial(given, cx, test, True, partial(self._run, body)),
                    partial(given, cx, test, False, partial(self._run, otherwise)),
                )
            case ast.Return(value):
                self._return(evaluate(cx, value) if value else cx.constant(None))
            case (
                ast.Pass()
                | ast.Expr(ast.Constant())
                | ast.AnnAssign(ast.Name(), value=None)
                | ast.Global()
                | ast.Nonlocal()
            ):
                pass
            case ast.Expr(value):
                evaluate(cx, value)
            case ast.AnnAssign(target, _, ast.expr() as value):
                assign(cx, target, evaluate(cx, value))
            case ast.For() | ast.While():
                self._loop(node)
            case ast.Break() | ast.Continue():
                state, breaks = self._loops[-1]
                leave(
                    cx,
                    breaks if isinstance(node, ast.Break) else state.repeats,
                    self._frame,
                )
                raise DeadEnd
            case ast.Assert(test):
                if __debug__ or is_ours(self._frame.code) or self._frame.is_trusted:
                    cx.exit_unless(condition(cx, test))
                    given(cx, test, True)
            case ast.Raise(error, None) if cx.catchers and self._is_caught_here(error):
                self._raise(evaluate(cx, error) if error else self._handled[-1])
            case ast.Raise():
                cx.exit()
            case ast.Delete([ast.Subscript(container, index)]):
                containers.delete_item(cx, evaluate(cx, container), evaluate(cx, index))
            case ast.FunctionDef(name):
                bind(cx, self._frame.mangled(name), closure(cx, node, self._frame))
            case ast.Match(subject, cases):
                self._match(evaluate(cx, subject), cases)
            case ast.Try(finalbody=[]):
                self._try(node)
            case ast.Try(finalbody=final):
                self._cleaning_up(
                    partial(self._try, node), partial(self._finally, final)
                )
            case ast.With(items, body):
                self._with(items, body)
            case _:
                cx.refuse(f"`{excerpt(node)}` is not in the compiled subset")

    def _update(self, node: ast.AugAssign) -> None:
        cx = self._cx

        def updated(old: Value) -> Value:
            return containers.in_place(cx, node.op, old, evaluate(cx, node.value))

        match node.target:
            case ast.Attribute(owner, name):
                obj, name = evaluate(cx, owner), self._frame.mangled(name)
                assignments.assign(cx, obj, name, updated(members.get(cx, obj, name)))
            case ast.Subscript(container, index):
                items, at = evaluate(cx, container), evaluate(cx, index)
                containers.set_item(cx, items, at, updated(subscript(cx, items, at)))
            case _:
                assign(cx, node.target, updated(evaluate(cx, node.target)))

    def _return(self, value: Value) -> None:
        if isinstance(value, Macro) and self._frame.code.co_cellvars:
            value = value.keep()  # It may capture variables, which end with the call.
        variables = self._frame.variables if self._cleanups else {}
        self._returns.append(Edge(self._cx.ir.block, variables | {RESULT: value}))
        raise DeadEnd

    def _loop(self, node: ast.For | ast.While) -> None:
        cx, frame, breaks = self._cx, self._frame, list[Edge]()
        iterable = evaluate(cx, node.iter) if isinstance(node, ast.For) else None
        names = iteration.carried(
            cx, node, [frame.mangled(each) for each in assigned_in(node)]
        )

        def body(state: Loop) -> None:
            self._loops.append((state, breaks))
            try:
                self._run(node.body)
            finally:
                self._loops.pop()

        def item_turn(item: Value, state: Loop) -> None:
            assign(cx, node.target, item)  # type: ignore[union-attr]
            body(state)

        def tested_turn(state: Loop) -> None:
            frame.node = node
            iteration.count_turns(cx, literal(1))
            leave_unless(cx, condition(cx, node.test), ends, frame)  # type: ignore[union-attr]
            given(cx, node.test, True)  # type: ignore[union-attr]
            body(state)

        with suppress(DeadEnd):
            if iterable:
                iteration.for_each(
                    cx, iterable, iteration.Consumer(frame, names, item_turn)
                )
            else:
                ends: list[Edge] = []
                loop(cx, frame, names, tested_turn)
                meet(cx, ends, frame)
            self._run(node.orelse)
            leave(cx, breaks, frame)
        meet(cx, breaks, frame)

    # Exceptions. One that is raised by a guard, or by anything but the runtime's own
    # `raise`, is a side exit: Python makes that call again, handlers and all.

    def _is_caught_here(self, error: ast.expr | None) -> bool:
        if isinstance(error, ast.Call) and isinstance(
            error.func, ast.Name | ast.Attribute
        ):
            constructor = getattr(
                known(evaluate(self._cx, error.func)), "__init__", None
            )
            return getattr(constructor, "__code__", None) in marks.compilable_code
        return isinstance(error, ast.Name) or (error is None and bool(self._handled))

    def _raise(self, error: Value) -> NoReturn:
        cx = self._cx
        if not (cx.catchers and isinstance(error, Scalar)):
            cx.exit()
        errors = (each for each in error.type if issubclass(each.cls, BaseException))
        error, (frame, edges) = cx.require(error, errors), cx.catchers[-1]
        for birth in cx.births:
            birth.reveal(cx)
        leave(cx, edges, frame, error)
        raise DeadEnd

    def _catching(self, body: Callable[[], None], ends: list[Edge]) -> list[Edge]:
        """Add the way by which `body` ends to `ends`, and return those that raise."""
        self._cx.catchers.append((self._frame, raised := list[Edge]()))
        try:
            with suppress(DeadEnd):
                body()
                leave(self._cx, ends, self._frame)
        finally:
            self._cx.catchers.pop()
        return raised

    def _try(self, node: ast.Try) -> None:
        cx, frame, normal, ends = self._cx, self._frame, list[Edge](), list[Edge]()
        raised = self._catching(partial(self._run, node.body), normal)
        with suppress(DeadEnd):
            meet(cx, normal, frame)
            self._run(node.orelse)
            leave(cx, ends, frame)
        with suppress(DeadEnd):
            self._handle(meet(cx, raised, frame), node.handlers)
            leave(cx, ends, frame)
        meet(cx, ends, frame)

    def _handle(self, error: Any, handlers: list[ast.ExceptHandler]) -> None:
        if not handlers:
            self._raise(error)
        cx, handler = self._cx, handlers[0]
        named = (
            evaluate(cx, handler.type) if handler.type else cx.constant(BaseException)
        )
        classes = tuple(
            map(known, named.members if isinstance(named, Tuple) else [named])
        )
        if not all(isinstance(each, type) for each in classes):
            cx.exit()

        def act(alike: Scalar, is_caught: bool) -> None:
            if not is_caught:
                return self._handle(alike, handlers[1:])
            if handler.name:
                bind(cx, self._frame.mangled(handler.name), alike)
            self._handled.append(alike)
            try:
                self._run(handler.body)
            finally:
                self._handled.pop()
            if handler.name:
                bind(cx, self._frame.mangled(handler.name), cx.single(MISSING))

        by_variant(cx, error, lambda variant: issubclass(variant.cls, classes), act)

    def _with(self, items: list[ast.withitem], body: list[ast.stmt]) -> None:
        if not items:
            return self._run(body)
        cx, item = self._cx, items[0]
        manager = heap.kept(cx, evaluate(cx, item.context_expr))
        entered = members.get(cx, manager, "__enter__", cx.call)

        def inner() -> None:
            if item.optional_vars:
                assign(cx, item.optional_vars, entered)
            self._with(items[1:], body)

        def cleanup(error: Value | None) -> None:
            cause = (
                [cx.call(type, error), error, members.get(cx, error, "__traceback__")]
                if error
                else [cx.constant(None)] * 3
            )
            result = members.get(cx, manager, "__exit__", lambda m: cx.call(m, *cause))
            if error:
                branch(
                    cx,
                    comparisons.truth(cx, result),
                    lambda: None,
                    partial(self._raise, error),
                )

        self._cleaning_up(inner, cleanup)

    def _finally(self, statements: list[ast.stmt], error: Value | None) -> None:
        self._run(statements)
        if error:
            self._raise(error)

    def _cleaning_up(
        self, body: Callable[[], None], cleanup: Callable[[Value | None], None]
    ) -> None:
        """Translate `cleanup` on each way out of `body`. It gets the exception, if any."""
        cx, frame, normal, ends = self._cx, self._frame, list[Edge](), list[Edge]()
        outer_returns, self._returns = self._returns, []
        self._loops.append((state := Loop(frame), breaks := list[Edge]()))
        self._cleanups += 1
        try:
            raised = self._catching(body, normal)
        finally:
            returns, self._returns = self._returns, outer_returns
            self._loops.pop()
            self._cleanups -= 1
        onward: list[tuple[list[Edge], Callable[[Value], None]]] = [
            (normal, lambda _: leave(cx, ends, frame)),
            (returns, self._return),
            (breaks, lambda _: leave(cx, self._loops[-1][1], frame)),
            (state.repeats, lambda _: leave(cx, self._loops[-1][0].repeats, frame)),
        ]
        for edges, go_on in onward:
            with suppress(DeadEnd):
                result = meet(cx, edges, frame)
                cleanup(None)
                go_on(result)
        with suppress(DeadEnd):
            cleanup(meet(cx, raised, frame))
            leave(cx, ends, frame)
        meet(cx, ends, frame)

    def _match(self, subject: Value, cases: list[ast.match_case]) -> None:
        if not cases:
            return
        cx, (case, *others) = self._cx, cases
        test = self._matches(subject, case.pattern)
        if guard := case.guard:
            test = comparisons.truth(
                cx,
                choose(
                    cx,
                    test,
                    lambda: number(condition(cx, guard)),
                    lambda: number(FALSE),
                ),
            )
        branch(
            cx,
            test,
            partial(self._run, case.body),
            partial(self._match, subject, others),
        )

    def _matches(self, subject: Value, pattern: ast.pattern) -> Operand:
        cx = self._cx
        match pattern:
            case ast.MatchValue(node):
                return comparisons.truth(
                    cx, comparisons.equality(cx, "eq", subject, evaluate(cx, node))
                )
            case ast.MatchSingleton(value):
                return comparisons.identical(
                    cx,
                    subject,
                    cx.constant(None) if value is None else number(literal(value)),
                )
            case ast.MatchOr(patterns) if not assigned_in(pattern):
                return cx.ir.either([self._matches(subject, each) for each in patterns])
            case ast.MatchAs(None, name):
                if name:
                    bind(cx, self._frame.mangled(name), subject)
                return TRUE
        cx.refuse(
            f"`case {excerpt(pattern)}` is not in the compiled subset",
            "test with `if` and `isinstance`",
        )
