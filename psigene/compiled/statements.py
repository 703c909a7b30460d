"""Python statements to kernel code."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from . import kinds
from .arithmetic import FALSE, TRUE, either, negation
from .expressions import Expressions, excerpt
from .frames import Loop
from .kinds import Value
from .refusal import Refusal
from .source import outline_of
from .writer import DeadEnd

Branch = Callable[[], None]


class Statements:
    def __init__(self, code: Expressions) -> None:
        self.code = code
        self.frame = code.frame
        self.writer = code.writer
        self._result = code.frame.variable("return", "result")
        self._returned = ""  # the flag that carries a `return` out of loops

    def function_body(self, function: ast.FunctionDef) -> Value:
        body, (_, returns, returns_from_loop) = function.body, outline_of(function)
        if returns in ([], body[-1:]):
            self.run(body[:-1] if returns else body)
            value = returns[0].value if returns else None
            return self.code.value(value) if value else Value(kinds.NONE)
        if returns_from_loop:
            self._returned = self.writer.assign("False", "returned")
            self._result.clear()
        with self.writer.block("while True:"):  # which `return` breaks out of
            self.run(body)
            self._return(Value(kinds.NONE))
        return self._result.get()

    def run(self, body: list[ast.stmt]) -> None:
        for node in body:
            with self.code.at(node):
                self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        code, writer = self.code, self.writer
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Expr(value):
                code.value(value)
            case ast.Assign([target], value) | ast.AnnAssign(
                target, _, ast.expr() as value
            ):
                self._assign(target, code.value(value))
            case ast.Assign(targets, value):
                assigned = writer.copy(code.value(value))
                for target in targets:
                    self._assign(target, assigned)
            case ast.AugAssign():
                self._update(node)
            case ast.If(test, body, otherwise):
                self._branch(
                    code.truth(test),
                    partial(self.run, body),
                    partial(self.run, otherwise),
                )
            case ast.Match(subject, cases):
                self._match(writer.copy(code.value(subject)), cases)
            case ast.For(orelse=[]):
                self._for(node)
            case ast.While(orelse=[]):
                self._while(node)
            case ast.For() | ast.While():
                raise Refusal("this loop has an `else`")
            case ast.Break() | ast.Continue():
                writer.jump(ast.unparse(node))
            case ast.Return(value):
                self._return(code.value(value) if value else Value(kinds.NONE))
            case ast.Assert(test):
                if __debug__ or self.frame.trusted:
                    self._assert(code.truth(test))
            case ast.Raise():
                writer.fail()
            case _:
                raise Refusal(f"`{excerpt(node)}` is not in the compiled subset")

    def _assign(self, target: ast.expr, value: Value) -> None:
        code = self.code
        with code.at(target):
            match target:
                case ast.Name(name):
                    self.frame.assign(name, value)
                case ast.Attribute(owner, name):
                    code.members.set(code.value(owner), self.frame.mangled(name), value)
                case ast.Subscript(container, index):
                    code.iteration.set_item(
                        code.value(container), code.value(index), value
                    )
                case ast.Tuple(targets) if not any(
                    isinstance(t, ast.Starred) for t in targets
                ):
                    parts = code.iteration.unpack(value, len(targets), target)
                    for each, part in zip(targets, parts, strict=True):
                        self._assign(each, part)
                case _:
                    raise Refusal(f"this assigns to `{excerpt(target)}`")

    def _update(self, node: ast.AugAssign) -> None:
        code = self.code

        def updated(old: Value) -> Value:
            return code.arithmetic.binary(node.op, old, code.value(node.value))

        match node.target:
            case ast.Attribute(owner, name):
                obj, name = code.value(owner), self.frame.mangled(name)
                code.members.set(obj, name, updated(code.members.get(obj, name)))
            case ast.Subscript(container, index):
                items, at = code.value(container), self.writer.settle(code.value(index))
                code.iteration.set_item(
                    items, at, updated(code.iteration.item(items, at, node))
                )
            case _:
                self._assign(node.target, updated(code.value(node.target)))

    def _assert(self, test: Value) -> None:
        if test == FALSE:
            self.writer.fail()
        if test != TRUE:
            self.writer.spoil_if(negation(test).code)

    def _branch(self, test: Value, this: Branch, that: Branch) -> None:
        if test in (TRUE, FALSE):
            return this() if test == TRUE else that()
        frame, lines = self.frame, self.writer.lines
        before, outcomes = frame.assigned, []
        for header, branch in ((f"if {test.code}:", this), ("else:", that)):
            frame.assigned = set(before)
            with self.writer.block(header):
                branch()
                outcomes.append(frame.assigned)
        if [line.strip() for line in lines[-2:]] == ["else:", "pass"]:
            del lines[-2:]
        if not outcomes:
            raise DeadEnd
        # A mere name for a value does not outlive the branch that gave it.
        frame.assigned = before | set(filter(frame.varies, set.intersection(*outcomes)))

    def _match(self, subject: Value, cases: list[ast.match_case]) -> None:
        if not cases:
            return
        case, test = cases[0], self._matches(subject, cases[0].pattern)
        if case.guard:
            guard = partial(self.code.truth, case.guard)
            test = self.code.choose(case, test, guard, lambda: FALSE)
        self._branch(
            test, partial(self.run, case.body), partial(self._match, subject, cases[1:])
        )

    def _matches(self, subject: Value, pattern: ast.pattern) -> Value:
        match pattern:
            case ast.MatchValue(node):
                return self.code.arithmetic.compare(
                    ast.Eq(), subject, self.code.value(node)
                )
            case ast.MatchSingleton(None):
                return self.code.arithmetic.is_none(subject)
            case ast.MatchOr(patterns):
                return either([self._matches(subject, each) for each in patterns])
            case ast.MatchAs(None, None):
                return TRUE
        raise Refusal(f"`case {excerpt(pattern)}` is not in the compiled subset")

    def _for(self, node: ast.For) -> None:
        length, item, _ = self.code.iteration.series(node.iter)
        with self._loop(), self.writer.counting(length) as at:
            self._assign(node.target, item(at))
            self.run(node.body)

    def _while(self, node: ast.While) -> None:
        with self._loop(), self.writer.block("while True:"):
            self.code.iteration.count_turns("1")
            test = self.code.truth(node.test)
            self._branch(
                negation(test), partial(self.writer.jump, "break"), lambda: None
            )
            self.run(node.body)

    @contextmanager
    def _loop(self) -> Iterator[None]:
        frame, loop = self.frame, Loop()
        before = set(frame.assigned)
        frame.loops.append(loop)
        yield
        frame.loops.pop()
        frame.assigned = before
        if loop.returns:
            self.writer.line(f"if {self._returned}: break")

    def _return(self, value: Value) -> None:
        self._result.set(value)
        for loop in self.frame.loops:
            loop.returns = True
        if self.frame.loops:
            self.writer.line(f"{self._returned} = True")
        self.writer.jump("break")
