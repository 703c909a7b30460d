"""Translating the body of a function."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from ..ir.builder import FALSE, TRUE, literal
from ..ir.nodes import Operand
from . import arithmetic, assignments, comparisons, iteration, members, sequences
from .context import Context, is_ours
from .exits import DeadEnd
from .expressions import assign, bind, condition, evaluate, subscript
from .flow import RESULT, Edge, Loop, branch, choose, leave, leave_unless, loop, meet
from .source import assigned_in, excerpt
from .values import Unusable, Value, number

MOST_INSTRUCTIONS = 20_000
"""Of one procedure. Beyond this, compiling would take longer than it could save."""

_JUMPS = (ast.Return, ast.Break, ast.Continue)


def _may_jump(statements: Sequence[ast.stmt]) -> bool:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return any(isinstance(node, _JUMPS) for node in nodes)


class Body:
    """The statements of the present frame, and the ways that lead out of them."""

    def __init__(self, cx: Context) -> None:
        self._cx, self._frame = cx, cx.frame
        self._returns: list[Edge] = []
        self._loops: list[tuple[Loop, list[Edge]]] = []
        """The loops around the present statement, each with its `break`s beside it."""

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
            cx.refuse(
                "this computation is too long to compile", "split it into several"
            )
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
                    partial(self._run, body),
                    partial(self._run, otherwise),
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
            case ast.Raise():
                cx.exit()
            case ast.Match(subject, cases):
                self._match(evaluate(cx, subject), cases)
            # Nothing raises in a kernel: Python makes such a call again, handlers and all.
            case ast.Try(body, _, otherwise, final) if not (
                final and _may_jump([*body, *otherwise])
            ):
                self._run([*body, *otherwise, *final])
            case _:
                cx.refuse(f"`{excerpt(node)}` is not in the compiled subset")

    def _update(self, node: ast.AugAssign) -> None:
        cx = self._cx

        def updated(old: Value) -> Value:
            return arithmetic.binary(cx, node.op, old, evaluate(cx, node.value))

        match node.target:
            case ast.Attribute(owner, name):
                obj, name = evaluate(cx, owner), self._frame.mangled(name)
                assignments.assign(cx, obj, name, updated(members.get(cx, obj, name)))
            case ast.Subscript(container, index):
                items, at = evaluate(cx, container), evaluate(cx, index)
                sequences.set_item(cx, items, at, updated(subscript(cx, items, at)))
            case _:
                assign(cx, node.target, updated(evaluate(cx, node.target)))

    def _return(self, value: Value) -> None:
        self._returns.append(Edge(self._cx.ir.block, {RESULT: value}))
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
