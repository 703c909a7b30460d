"""Calls. A Python function's body is written in place, for the kinds it is called with."""

import ast
import inspect
from types import FunctionType
from typing import Any

from . import kinds, library
from .expressions import Expressions
from .frames import Frame
from .kinds import Known, Link, Value
from .refusal import Refusal
from .source import Definition, definition_of, outline_of
from .statements import Statements
from .variables import Local
from .writer import Writer

MOST_LINES = 5_000
"""Of one routine. Beyond this, compiling would take longer than it could save."""

_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_VARIADIC = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


class Calls:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self._code: Expressions | None = None  # of the call that is being written
        self._serves = False

    @property
    def only_reading(self) -> bool:
        """A service may ask twice where Python asks once, so asking must change nothing."""
        return self._serves and not (self._code and self._code.frame.trusted)

    def enter(self, function: Any, values: list[Value], trusted: bool) -> Value:
        """Write a call that no Python function makes."""
        self._serves = trusted
        return self.inline(function, values, {})

    def call(
        self, callee: Value, values: list[Value], keywords: dict[str, Value]
    ) -> Value:
        assert self._code
        if callee.kind == kinds.NONE:
            self.writer.fail()
        if isinstance(callee.kind, Known):
            function = callee.kind.value
            if not keywords and (result := self._code.builtins.call(function, values)):
                return result
            if isinstance(function, FunctionType):
                return self.inline(function, values, keywords)
        name = callee.kind.name
        if isinstance(callee.kind, Link):
            name = f"a {callee.kind.tables[0].cls.__name__}"
        raise Refusal(f"this calls {name}")

    def inline(
        self,
        function: Any,
        values: list[Value],
        keywords: dict[str, Value],
        turn: int = 0,
    ) -> Value:
        outer = self._code
        frame = self._frame(function, values, turn)
        node = definition_of(function)
        self._code = code = Expressions(frame, self)
        try:
            self._bind(frame, node, values, keywords)
            if isinstance(node, ast.Lambda):
                return code.value(node.body)
            return Statements(code).function_body(node)
        finally:
            self._code = outer

    def _frame(self, function: Any, values: list[Value], turn: int) -> Frame:
        caller = self._code.frame if self._code else None
        if not isinstance(function, FunctionType):
            raise Refusal(f"this calls {function!r}, which is not written in Python")
        name, flags = function.__qualname__, function.__code__.co_flags
        if flags & (_SUSPENDS | _VARIADIC):
            why = "is a generator" if flags & _SUSPENDS else "takes *args or **kwargs"
            raise Refusal(f"`{name}` {why}")
        if caller and caller.is_within(function):
            raise Refusal(f"`{name}` is recursive")
        if len(self.writer.lines) > MOST_LINES:
            raise Refusal("this computation is too long to compile")
        is_ours = (function.__module__ or "").startswith("psigene.")
        trusted = caller.trusted and is_ours if caller else self._serves
        trusted |= function.__module__ == library.__name__ and "bisect" in name
        for attribute in ("__code__", "__defaults__", "__kwdefaults__") * (not is_ours):
            self.writer.store.guards.attribute(function, attribute)
        # One place may call a function for each of several classes.
        tables = (
            values[0].kind
            if values and isinstance(values[0].kind, Link | Known)
            else None
        )
        path = (*caller.path, caller.site) if caller else ()
        first = values[0] if values else None
        return Frame(
            self.writer,
            function,
            (*path, function, tables, turn),
            trusted,
            caller,
            first,
        )

    def _bind(
        self,
        frame: Frame,
        node: Definition,
        values: list[Value],
        keywords: dict[str, Value],
    ) -> None:
        signature = inspect.signature(frame.function, follow_wrapped=False)
        try:
            given = signature.bind(*values, **keywords).arguments
        except TypeError:
            self.writer.fail()
        for name in dict.fromkeys([*signature.parameters, *outline_of(node).variables]):
            frame.names[name] = Local(self.writer, (frame.path, name), name)
        for name, parameter in signature.parameters.items():
            frame.assign(
                name, given.get(name) or self.writer.constant(parameter.default, name)
            )
