"""Python expressions to kernel code. Whatever they do is written out in Python's order."""

import ast
import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from . import kinds, library
from .arithmetic import FALSE, TRUE, Arithmetic, boolean, either, literal, negation
from .builtins import REDUCTIONS, Builtins
from .frames import Frame
from .guards import MISSING
from .iteration import Iteration, is_dict
from .kinds import Group, Known, Link, Value
from .members import Members
from .refusal import Refusal
from .variables import Local
from .writer import DeadEnd, is_harmless

if TYPE_CHECKING:
    from .calls import Calls

Thunk = Callable[[], Value]


class Expressions:
    def __init__(self, frame: Frame, calls: "Calls") -> None:
        self.frame = frame
        self.calls = calls
        self.writer = frame.writer
        self.arithmetic = Arithmetic(self.writer, frame.trusted, self.library)
        self.members = Members(self)
        self.iteration = Iteration(self)
        self.builtins = Builtins(self)

    @contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        outer, self.frame.site = self.frame.site, node
        try:
            yield
        except Refusal as refusal:
            function = self.frame.function
            if (function.__module__ or "").startswith("psigene.runtime."):
                refusal.within = function.__qualname__
            elif not self.frame.trusted and function.__module__ != library.__name__:
                refusal.locate(function.__code__.co_filename, node.lineno)
            raise
        finally:
            self.frame.site = outer

    def value(self, node: ast.expr) -> Value:
        with self.at(node):
            return self._value(node)

    def truth(self, node: ast.expr) -> Value:
        """As a condition, where the operands of `and` and `or` need not be of one kind."""
        with self.at(node):
            if isinstance(node, ast.BoolOp):
                return self._chain(node, node.values, self.truth)
            return self.arithmetic.truth(self._value(node))

    def constant(self, value: object, name: str) -> Value:
        return self.writer.constant(value, name)

    def library(self, function: Any, *values: Value, turn: int = 0) -> Value:
        return self.calls.inline(function, list(values), {}, turn)

    def known_callee(self, node: ast.expr) -> object:
        """What a call of a global name calls, if `node` is one."""
        match node:
            case ast.Call(ast.Name(name)) if name not in self.frame.names:
                return self._global(name)
        return None

    def _value(self, node: ast.expr) -> Value:
        arithmetic = self.arithmetic
        match node:
            case ast.Constant(bool() | int() | float() as number):
                return literal(number)
            case ast.Constant(None | str() as constant):
                return self.constant(constant, "text")
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return literal(-number)
            case ast.Name(name):
                return self._name(name)
            case ast.Attribute(owner, name):
                obj, after = self._owner(owner)
                return self.members.get(obj, self.frame.mangled(name), after)
            case ast.UnaryOp(ast.Not(), operand):
                return negation(self.truth(operand))
            case ast.UnaryOp(operator, operand):
                return arithmetic.unary(operator, self.value(operand))
            case ast.BinOp(left, operator, right):
                return self._binary(operator, self.value(left), self.value(right))
            case ast.BoolOp(_, operands):
                return self._chain(node, operands, self.value)
            case ast.Compare(left, operators, operands):
                return self._comparison(self.value(left), operators, operands)
            case ast.IfExp(test, this, that):
                choices = partial(self.value, this), partial(self.value, that)
                return self.choose(node, self.truth(test), *choices)
            case ast.Tuple(members):
                return kinds.group([self.value(each) for each in members])
            case ast.Subscript(container, index):
                return self.iteration.item(
                    self.value(container), self.value(index), node
                )
            case ast.Call():
                return self._call(node)
        raise Refusal(f"`{excerpt(node)}` is not in the compiled subset")

    def choose(self, key: object, test: Value, this: Thunk, that: Thunk) -> Value:
        if test in (TRUE, FALSE):
            return this() if test == TRUE else that()
        writer, result = self.writer, self.frame.variable(key, "choice")
        start, values, work = len(writer.lines), [], []
        for header, thunk in ((f"if {test.code}:", this), ("else:", that)):
            with writer.block(header):
                first = len(writer.lines)
                values.append(thunk())
                work += writer.lines[first:]
                result.set(values[-1])
        if not values:
            raise DeadEnd
        # Doing both is quicker than a branch that the processor cannot predict.
        if len(values) == 2 and not self.frame.trusted and is_harmless(work):
            writer.lines[start:] = [line.removeprefix("    ") for line in work]
            result.select(test, *values)
        return result.get()

    def _name(self, name: str) -> Value:
        local = self.frame.names.get(name)
        if isinstance(local, Local):
            return local.read(name in self.frame.assigned)
        if local is not None:
            return local
        found = self._global(name)
        if found is MISSING:
            self.writer.fail()
        return self.constant(found, name)

    def _global(self, name: str) -> Any:
        function, guards = self.frame.function, self.writer.store.guards
        name, free = self.frame.mangled(name), function.__code__.co_freevars
        if name in free and function.__closure__:
            try:
                return guards.attribute(
                    function.__closure__[free.index(name)], "cell_contents"
                )
            except ValueError:
                raise Refusal(f"`{name}` has no value yet") from None
        if self.frame.trusted:
            return function.__globals__.get(name, vars(builtins).get(name, MISSING))
        return guards.lookup([function.__globals__, vars(builtins)], name)

    def _owner(self, node: ast.expr) -> tuple[Value, type | None]:
        """The object before a dot, and for `super()` the class to search after."""
        match node:
            case ast.Call(_, [], []) if self.known_callee(node) is super:
                obj, cls = self.frame.receiver, self._global("__class__")
                if not (obj and isinstance(obj.kind, Link)) or self.frame.in_generator:
                    raise Refusal("this calls `super` in a class method or a generator")
                if not all(cls in table.cls.__mro__ for table in obj.kind.tables):
                    self.writer.fail()
                return obj, cls
        return self.value(node), None

    def _binary(self, operator: ast.operator, left: Value, right: Value) -> Value:
        options = [*(left.parts() if isinstance(left.kind, Group) else [left]), right]
        if isinstance(operator, ast.BitOr) and all(
            isinstance(each.kind, Known) and isinstance(each.kind.value, type)
            for each in options
        ):
            return kinds.group(options)  # `A | B`, for isinstance
        return self.arithmetic.binary(operator, left, right)

    def _chain(
        self,
        node: ast.BoolOp,
        operands: list[ast.expr],
        evaluate: Callable[[ast.expr], Value],
    ) -> Value:
        first = self.writer.settle(evaluate(operands[0]))
        if len(operands) == 1:
            return first
        test = self.arithmetic.truth(first)
        goes_on = test if isinstance(node.op, ast.And) else negation(test)
        rest = partial(self._chain, node, operands[1:], evaluate)
        return self.choose((node, len(operands)), goes_on, rest, lambda: first)

    def _comparison(
        self, left: Value, operators: list[ast.cmpop], nodes: list[ast.expr]
    ) -> Value:
        operator, node = operators[0], nodes[0]
        if isinstance(operator, ast.In | ast.NotIn):
            if len(operators) > 1:
                raise Refusal("`in` is not compiled in a chain of comparisons")
            found = self._is_in(self.writer.settle(left), node)
            return found if isinstance(operator, ast.In) else negation(found)
        right = self.writer.settle(self.value(node)) if nodes[1:] else self.value(node)
        test = self.arithmetic.compare(operator, left, right)
        if not nodes[1:]:
            return test
        rest = partial(self._comparison, right, operators[1:], nodes[1:])
        return self.choose((node, "and"), test, rest, lambda: FALSE)

    def _is_in(self, value: Value, node: ast.expr) -> Value:
        if not isinstance(node, ast.Tuple | ast.List | ast.Set):
            if not is_dict(mapping := self.value(node)):
                raise Refusal("`in` compiles only before a dict or a written-out tuple")
            return boolean(f"{self.iteration.find(mapping, value)} >= 0")
        self.arithmetic.shun_nan(value)
        options = [self.value(each) for each in node.elts]
        return either(
            [self.arithmetic.compare(ast.Eq(), value, each) for each in options]
        )

    def _call(self, node: ast.Call) -> Value:
        callee = self.known_callee(node)
        is_reduction = any(callee is each for each in REDUCTIONS)
        if is_reduction and (result := self.builtins.reduce(callee, node)):
            return result
        match node.args:
            case [ast.Constant("inf" | "-inf" as text)] if callee is float:
                return literal(float(text))
        if callee is print:  # the usual reason, which its arguments would hide
            raise Refusal("this calls `print`")
        if isinstance(node.func, ast.Attribute):
            obj, after = self._owner(node.func.value)
            name = self.frame.mangled(node.func.attr)
            return self.members.method(obj, name, self._arguments(node), after)
        return self.calls.call(self.value(node.func), *self._arguments(node))

    def _arguments(self, node: ast.Call) -> tuple[list[Value], dict[str, Value]]:
        if not all(each.arg for each in node.keywords):
            raise Refusal("`**` in a call is not in the compiled subset")
        positional = [self.writer.settle(self.value(each)) for each in node.args]
        keywords = {
            k.arg or "": self.writer.settle(self.value(k.value)) for k in node.keywords
        }
        return positional, keywords


def excerpt(node: ast.AST) -> str:
    text = ast.unparse(node).splitlines()[0]
    return text if len(text) <= 40 else f"{text[:37]}..."
