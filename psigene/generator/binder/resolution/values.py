"""Reading what stands after `=` or in a cell: literals and expressions."""

import ast
import keyword
import math
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from ....runtime.durations import UNITS_HELP, looks_like_duration, parse_duration
from ....support.diagnostics import Mistake, Place
from ...pedit import Text
from ..reflection.scopes import Scope
from ..reflection.trees import REMEMBERED, nodes_of, self_path
from .margins import spell_margin

DURATIONS = ("duration", "period")
NUMBERS = ("float", "int", *DURATIONS)
_LITERAL_TYPES: dict[str | None, tuple[tuple[type, ...], str]] = {
    "float": ((float, int), "a number"),
    "int": ((int,), "a whole number"),
    "bool": ((bool,), "True or False"),
    "str": ((str,), "text in quotes"),
    "text": ((str,), "text in quotes"),
}
_ATOMS = (ast.Name, ast.Constant, ast.Attribute, ast.Call, ast.Subscript, ast.JoinedStr)
_DISPLAYS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_USES_SELF = re.compile(r"""(?!["']).*\bself\.\w""")
MAX_EXPRESSION_LENGTH = 10_000
# Black formats by recursion, so deeper expressions would overflow its stack.
MAX_EXPRESSION_DEPTH = 200


class Unbound:
    """An optional role that was left out. It is false, empty, and prints as nothing."""

    def __bool__(self) -> bool:
        return False

    def __str__(self) -> str:
        return ""

    def __iter__(self) -> Any:
        return iter(())


UNBOUND = Unbound()


@dataclass
class Expression:
    """An Expression role, or a table's cell. It prints in parentheses unless atomic."""

    bare: str  # the Python source, without added parentheses
    text: str  # as the user wrote it
    place: Place | None
    atomic: bool = True
    is_literal: bool = False
    value: Any = None  # if it is a literal
    items: list[str] = field(default_factory=list)  # the parts between its commas
    # These are the names that the expression reads but does not define itself.
    names: dict[str, Place | None] = field(default_factory=dict)
    tree: ast.AST | None = None  # unless it is a literal, a name or text
    type: str | None = None  # that its role or column asks for
    scope: Scope | None = None
    # Some expressions, such as tuples, need parentheses even as an argument.
    always_enclosed: bool = False

    def __str__(self) -> str:
        return self.bare if self.atomic else f"({self.bare})"

    @property
    def margin(self) -> str:
        """Code for a number that is below zero where this condition is true."""
        return spell_margin(ast.parse(self.bare, mode="eval").body)

    @property
    def paths(self) -> list[str]:
        """The members of `self` that it uses, such as `level` or `room.temperature`."""
        nodes = list(nodes_of(self.tree)) if self.tree else []
        inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
        found = (self_path(node) for node in nodes if node not in inner)
        return list(dict.fromkeys(filter(None, found)))

    def place_of(self, node: ast.expr | ast.stmt, last: int = 0) -> Place | None:
        """Where a node of its tree stands, or only the `last` characters of that."""
        start, stop = (
            len(self.text.encode()[:offset].decode())  # ast counts bytes
            for offset in (node.col_offset, node.end_col_offset)
        )
        start = stop - last if last else start
        return Text(self.text, self.place).part(start, stop).place


class Argument(NamedTuple):
    """One argument of a call that a binding writes out."""

    key: str | None  # its keyword, or `**`
    value: ast.expr
    annotation: ast.expr | None = None


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def read_literal(value: Text, type_: str | None) -> Expression | None:
    """The constant that `value` is, checked against the type; None if it is none."""
    text = value.text
    if is_name(text) and text != "inf":  # Most values are names, which need no parsing.
        return None
    if looks_like_duration(text) and (type_ in DURATIONS or _is_duration(text)):
        return _constant(_seconds(value, type_), value)
    try:
        constant = (
            float(text) if text in ("inf", "-inf") else ast.literal_eval(_parse(value))
        )
    except (Mistake, ValueError, TypeError):
        return None
    accepted, in_words = _LITERAL_TYPES.get(type_, ((type(constant),), ""))
    if type_ in DURATIONS:
        raise Mistake(f"`{text}` is not a duration", value.place, UNITS_HELP)
    if type(constant) not in accepted:
        raise Mistake(f"expected {in_words}, not `{text}`", value.place)
    with suppress(OverflowError):
        constant = float(constant) if type_ == "float" else constant
    return _constant(constant, value)


def read_first_value(value: Text, type_: str | None) -> Expression | None:
    """`read_literal` for an attribute, whose period may also be `1 step`."""
    if type_ == "period" and value.text.split() == ["1", "step"]:
        source = "psigene.DEFAULT_STEP"
        return Expression(source, value.text, value.place, is_literal=True, value=30.0)
    return read_literal(value, type_)


def read_expression(value: Text, type_: str | None, scope: Scope) -> Expression:
    text = value.text
    if type_ == "name":
        if not is_name(text):
            raise Mistake(f"expected a name, not `{text}`", value.place)
        return Expression(text, text, value.place, value=text)
    if type_ == "arguments":
        return _read_arguments(value, scope)
    if type_ == "text" or (type_ == "phrase" and not _USES_SELF.match(text)):
        quoted = read_literal(value, None) if text[0] in "\"'" else None
        return (
            quoted if quoted and type(quoted.value) is str else _constant(text, value)
        )
    if type_ != "statement" and (literal := read_literal(value, type_)):
        return literal
    tree = _parse(value, "exec" if type_ == "statement" else "eval")
    expression = Expression(
        text, text, value.place, items=[text], scope=scope, type=type_
    )
    if isinstance(tree, ast.Expression):
        _note_shape(expression, tree.body)
    _note_names(expression, tree)
    return expression


def parse_arguments(text: str) -> list[Argument]:
    """Those of a call, or a list such as `self, dt: float`. Raises SyntaxError."""
    with suppress(SyntaxError):
        match ast.parse(f"f({text})", mode="eval").body:
            case ast.Call(ast.Name(), values, keywords):
                named = [Argument(each.arg or "**", each.value) for each in keywords]
                return [*(Argument(None, each) for each in values), *named]
    # To Python, `dt: float` between brackets is a slice.
    match ast.parse(f"f[{text.rstrip(',')},]", mode="eval").body:
        case ast.Subscript(ast.Name(), ast.Tuple(items)):
            return list(map(_annotated, items))
    raise SyntaxError(text)


def _annotated(node: ast.expr) -> Argument:
    match node:
        case ast.Slice(ast.Name(text) as name, ast.expr() as hint, None) if (
            text != "self"
        ):
            return Argument(None, name, hint)
        case ast.Slice():
            raise SyntaxError(ast.unparse(node))
    return Argument(None, node)


def _read_arguments(value: Text, scope: Scope) -> Expression:
    try:
        arguments = parse_arguments(value.text)
    except (SyntaxError, RecursionError, MemoryError):
        message = "expected arguments, such as `self, dt` or `dt: float`"
        raise Mistake(message, value.place) from None
    items = [
        {None: "", "**": "**"}.get(key, f"{key}=") + ast.unparse(node)
        for key, node, _ in arguments
    ]
    expression = Expression(
        ", ".join(items), value.text, value.place, items=items, scope=scope
    )
    nodes = [node for each in arguments for node in each[1:] if node]
    tree = ast.Tuple(nodes, ast.Load())
    for node in (each for top in nodes for each in nodes_of(top)):
        if isinstance(node, ast.expr) and node.end_col_offset:
            node.col_offset -= len("f(")
            node.end_col_offset -= len("f(")
    _note_names(expression, ast.Expression(tree))
    return expression


@lru_cache(maxsize=REMEMBERED)
def free_names(tree: ast.AST) -> list[ast.Name]:
    """The names that a piece of code reads, but does not bind anywhere."""
    bound: set[str | None] = set()
    read = []
    for node in nodes_of(tree):
        match node:
            case ast.Name(name, ast.Load()):
                read.append(node)
            case ast.Name(name) | ast.arg(name):
                bound.add(name)
            case ast.alias(name, alias):
                bound.add(alias or name.partition(".")[0])
            case ast.Attribute() | ast.Constant() | ast.Load():
                pass
            case _ if node is not tree:
                # This covers the names that `def`, `class`, `except` and `case` define.
                bound.add(getattr(node, "name", None))
    return [node for node in read if node.id not in bound]


def _constant(constant: Any, value: Text) -> Expression:
    source = repr(constant) if type(constant) in (float, str) else value.text
    if type(constant) is float and math.isinf(constant):
        source = f"float({source!r})"
    literal = Expression(
        source, value.text, value.place, is_literal=True, value=constant
    )
    literal.items = [source]
    _note_shape(literal, ast.parse(source, mode="eval").body)
    return literal


def _is_duration(text: str) -> bool:
    with suppress(ValueError):
        return parse_duration(text) >= 0
    return False


def _seconds(value: Text, type_: str | None) -> float:
    try:
        seconds = parse_duration(value.text)
    except ValueError as error:
        raise Mistake(str(error), value.place, UNITS_HELP) from None
    if type_ == "period" and seconds < 1e-9:
        raise Mistake("this duration repeats, so it must be above zero", value.place)
    return seconds


def _parse(value: Text, mode: str = "eval") -> Any:
    if len(value.text) > MAX_EXPRESSION_LENGTH:
        raise Mistake("this is longer than 10,000 characters", value.place)
    try:
        with warnings.catch_warnings(action="error"):
            tree: Any = ast.parse(value.text, mode=mode)
            # Only compiling finds a misplaced `yield`, `await` and the like.
            compile(tree, "", mode)
    except SyntaxError as error:
        offset = min(max((error.offset or 1) - 1, 0), len(value.text))
        place = value.place and value.place.part(offset, 1)
        raise Mistake(f"this is not valid Python: {error.msg}", place) from None
    except (RecursionError, MemoryError):
        raise Mistake("this is nested too deeply", value.place) from None
    level = [tree]
    for _ in range(MAX_EXPRESSION_DEPTH):
        if not (level := [c for node in level for c in ast.iter_child_nodes(node)]):
            return tree
    raise Mistake("this is nested too deeply", value.place)


def _note_shape(expression: Expression, node: ast.expr) -> None:
    expression.atomic = isinstance(node, _ATOMS + _DISPLAYS)
    expression.always_enclosed = isinstance(node, ast.Tuple | ast.NamedExpr)
    if isinstance(node, ast.Tuple):
        expression.items = list(map(ast.unparse, node.elts))


def _note_names(expression: Expression, tree: ast.AST) -> None:
    expression.tree = tree
    for name in free_names(tree):
        if name.id != "self":
            expression.names.setdefault(name.id, expression.place_of(name))
