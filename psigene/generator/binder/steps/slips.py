"""Finding slips in the Python that a user writes in a binding, which would run unnoticed."""

import ast
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from ....support.diagnostics import Mistake, closest, did_you_mean, suggest
from ..model import Binding, Model, UserClass
from ..reflection import hints
from ..reflection.signatures import suspends
from ..resolution.references import References
from ..resolution.values import NUMBERS, Expression, free_names
from .definitions import Definition
from .fragments import expressions_of

_ACTS = ast.Call | ast.NamedExpr
_COMPUTES = ast.UnaryOp | ast.BinOp | ast.FormattedValue
_TESTS = ast.If | ast.IfExp | ast.While | ast.Assert
_ORDERINGS = ast.Lt | ast.LtE | ast.Gt | ast.GtE
_REDUCERS = ("all", "any", "bool", "sum")


def slips_in(
    model: Model, binding: Binding, definitions: list[Definition]
) -> Iterator[Mistake]:
    """The slips in a binding's expressions and cells, given the code that it has made."""
    written = [each for each in expressions_of(binding) if each.tree]
    classes = {each.cls: None for each in definitions}
    has_one_class = len(classes | dict.fromkeys(binding.classes.values())) == 1
    for cls in classes:
        host = _Host([n for each in definitions if each.cls is cls for n in each.nodes])
        for expression in written:
            if has_one_class or host.holds(expression):
                yield from _Proofreader(model, cls, expression, host).slips()


class _Code:
    """Syntax trees in which each node's parent is known."""

    def __init__(self, trees: list[Any]) -> None:
        self.trees = trees

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for tree in self.trees for node in ast.walk(tree)]

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {c: node for node in self.nodes for c in ast.iter_child_nodes(node)}

    @cached_property
    def used_on_self(self) -> set[str]:
        return {
            node.attr
            for node in self.nodes
            if isinstance(node, ast.Attribute)
            and getattr(node.value, "id", None) == "self"
        }


class _Host(_Code):
    """The members that a template has made for one class."""

    def holds(self, expression: Expression) -> bool:
        """Whether the template has put the expression here, so that `self` is known."""
        return _Code([expression.tree]).used_on_self <= self.used_on_self

    @cached_property
    def names_read(self) -> set[str]:
        names = (node for node in self.nodes if isinstance(node, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Load)}

    @cached_property
    def local_names(self) -> set[str]:
        free = {name for tree in self.trees for name in free_names(tree)}
        return {n.id for n in self.nodes if isinstance(n, ast.Name) and n not in free}

    def copies_of(self, node: ast.expr) -> list[ast.expr]:
        """Where an expression stands here. A module's name may have gained a prefix."""
        text = f".{ast.unparse(node)}"
        alike = (n for n in self.nodes if isinstance(n, (type(node), ast.Attribute)))
        return [each for each in alike if f".{ast.unparse(each)}".endswith(text)]


class _Proofreader:
    """Checks one expression, in a method of one class."""

    def __init__(
        self, model: Model, cls: UserClass, expression: Expression, host: _Host
    ) -> None:
        assert expression.tree
        self.cls, self.expression, self.host = cls, expression, host
        self.code = _Code([expression.tree])
        self.references = References(model, cls, expression.tree)

    def slips(self) -> Iterator[Mistake]:
        for node in self.code.nodes:
            match node:
                case ast.Attribute() if self.references.is_missing(node):
                    yield self._missing(node)
                case ast.Attribute(ctx=ast.Load()) | ast.Name(ctx=ast.Load()):
                    yield from self._uncalled(node)
                case ast.Name(ctx=ast.Store()):
                    yield from self._lost_assignment(node)
                case ast.Expr(value):
                    yield from self._idle(value)
                case ast.AnnAssign(value=None):
                    yield self._at(node, "this has no effect", "assign with `=`")
                case ast.Call():
                    yield from self._unknown_choices(node)
                case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
                    yield from self._unknown_values(left, [right])
                case ast.Compare(
                    left, [_], [ast.Tuple(items) | ast.List(items) | ast.Set(items)]
                ):
                    yield from self._unknown_values(left, items)

    def _missing(self, node: ast.Attribute) -> Mistake:
        holder = self.references.holders(node.value)[0]
        help = suggest(node.attr, holder.member_names())
        if isinstance(node.ctx, ast.Store):
            help = help or f"give {holder.name} this attribute, with a first value"
        place = self.expression.place_of(node, last=len(node.attr))
        return Mistake(f"{holder.name} has no member `{node.attr}`", place, help)

    def _uncalled(self, node: ast.expr) -> Iterator[Mistake]:
        if self._is_callable(node) and self._is_value(node, self.code):
            text = ast.unparse(node)
            yield self._at(node, f"`{text}` is not called", f"write `{text}()`")

    def _idle(self, node: ast.expr) -> Iterator[Mistake]:
        match node:
            case ast.Compare(ops=[ast.Eq()]):
                yield self._at(node, "this comparison has no effect", "assign with `=`")
            case ast.Call(callee) if self._suspends(callee):
                name = ast.unparse(callee)
                yield self._at(
                    node,
                    f"`{name}` is a generator or a coroutine, so this call does nothing",
                    "write a plain method that does the work of one call and returns",
                )
            case ast.BoolOp(_, [*_, last]):
                yield from self._idle(last)
            case ast.IfExp(_, body, orelse):
                yield from (*self._idle(body), *self._idle(orelse))
            case ast.Tuple(items) if items:
                yield from (slip for item in items for slip in self._idle(item))
            case ast.Constant(value) if value is None or value is ...:
                pass
            case _ if not _may_act(node) and not self._is_callable(node):
                help = "a statement calls something, or assigns with `=` or `+=`"
                yield self._at(node, "this has no effect", help)

    def _lost_assignment(self, name: ast.Name) -> Iterator[Mistake]:
        """Catch `locked = True`, which sets a local variable and not the attribute."""
        statement = self.code.parents[name]
        if not isinstance(statement, ast.Assign | ast.AugAssign):
            return
        is_global = any(isinstance(node, ast.Global) for node in self.code.nodes)
        if is_global or name.id in self.host.names_read:
            return
        meant = closest(name.id, self.cls.member_names())
        if meant or not _may_act(statement.value):
            message = f"this sets a local variable `{name.id}`, which nothing reads"
            yield self._at(
                name, message, meant and did_you_mean(name.id, f"self.{meant}")
            )

    def _unknown_choices(self, call: ast.Call) -> Iterator[Mistake]:
        methods = self.references.members(call.func)
        if not methods or not methods[0].signature:
            return
        arguments = {}
        with suppress(TypeError):
            keywords = {each.arg: each.value for each in call.keywords if each.arg}
            arguments = methods[0].signature.bind(*call.args, **keywords).arguments
        for name, node in arguments.items():
            if isinstance(node, ast.Constant) and all(
                name in m.choices for m in methods
            ):
                choices = dict.fromkeys(c for m in methods for c in m.choices[name])
                if node.value not in choices:
                    message = f"`{methods[0].name}` knows no {name} `{node.value!s}`"
                    help = suggest(str(node.value), map(str, choices), "choices")
                    yield self._at(node, message, help)

    def _unknown_values(
        self, left: ast.expr, nodes: list[ast.expr]
    ) -> Iterator[Mistake]:
        members = self.references.members(left)
        if not members or not all(each.values for each in members):
            return
        values = dict.fromkeys(v for each in members for v in each.values or ())
        for node in nodes:
            if isinstance(node, ast.Constant) and node.value not in values:
                help = suggest(str(node.value), map(str, values), "values")
                yield self._at(
                    node, f"`{members[0].name}` is never `{node.value!s}`", help
                )

    def _is_callable(self, node: ast.expr) -> bool:
        if members := self.references.members(node):
            return all(each.kind == "method" for each in members)
        return inspect.isroutine(self._global(node))

    def _suspends(self, callee: ast.expr) -> bool:
        members = self.references.members(callee)
        return any(each.suspends for each in members) or suspends(self._global(callee))

    def _global(self, node: ast.expr) -> object:
        """What a name such as `helpers.is_night` is in the user's module, if anything."""
        match node, self.expression.scope:
            case ast.Name(name), scope if scope and name in vars(scope.module):
                if name not in self.host.local_names:
                    return vars(scope.module)[name]
            case ast.Attribute(value, name), _:
                if inspect.ismodule(module := self._global(value)):
                    return vars(module).get(name)
        return None

    @cached_property
    def _is_whole_a_value(self) -> bool:
        """The role's type tells, or else what the template does with the expression."""
        if self.expression.type in (*NUMBERS, "bool", "str"):
            return True
        copies = self.host.copies_of(self.code.trees[0].body)
        return any(self._is_value(each, self.host) for each in copies)

    def _is_value(self, node: ast.AST, code: _Code) -> bool:
        """Whether it is tested, computed with or dropped, and so is no callback."""
        parent = code.parents[node]
        match parent:
            case ast.Expression():
                return self._is_whole_a_value
            case ast.BoolOp(op, values):
                # `self.handler or self.fallback` chooses a callback.
                is_choice = isinstance(op, ast.Or) and node is values[-1]
                return not is_choice or self._is_value(parent, code)
            case ast.IfExp(test):
                return node is test or self._is_value(parent, code)
            case ast.Tuple():
                return isinstance(code.parents[parent], ast.Expr)
            case ast.Compare(left, operators, others):
                sides = [
                    each for each in (left, *others) if isinstance(each, ast.Constant)
                ]
                is_ordered = isinstance(operators[0], _ORDERINGS)
                return is_ordered or any(each.value is not None for each in sides)
            case ast.Assign([target]) | ast.AugAssign(target):
                return any(
                    _holds_plain(m.hint) for m in self.references.members(target)
                )
            case ast.GeneratorExp() | ast.ListComp():
                return self._is_value(parent, code)
            case ast.Call(ast.Name(function) as callee):
                return node is not callee and function in _REDUCERS
        return isinstance(parent, _COMPUTES | _TESTS | ast.comprehension | ast.Expr)

    def _at(self, node: ast.expr | ast.stmt, message: str, help: str | None) -> Mistake:
        return Mistake(message, self.expression.place_of(node), help)


def _may_act(node: ast.expr) -> bool:
    if isinstance(node, ast.Lambda | ast.GeneratorExp):
        return False
    return any(isinstance(each, _ACTS) for each in ast.walk(node))


def _holds_plain(hint: Any) -> bool:
    options = hints.alternatives(hint)
    return bool(options) and all(
        isinstance(each, type) and hints.is_plain_value(each) for each in options
    )
