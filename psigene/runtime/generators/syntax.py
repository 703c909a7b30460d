"""What all stages need of syntax trees: new code, scopes, and a way to refuse."""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

Block = list[ast.stmt]
FUNCTIONS = (ast.FunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Pause(ast.stmt):
    """Hand out `value`. The next step begins with the statements in `resume`."""

    _fields = ("value", "resume")

    def __init__(self, value: ast.expr, resume: Block, at: ast.AST) -> None:
        self.value, self.resume = value, resume
        ast.copy_location(self, at)


class Refusal(Exception):
    """The construct at `node` would not behave in a frame as it does in a generator."""

    def __init__(self, node: Any, problem: str, remedy: str) -> None:
        self.node, self.problem, self.remedy = node, problem, remedy


def code(text: str, at: ast.AST, **parts: Any) -> Block:
    """The statements in `text`, placed at the line of `at`.

    Each of the `parts` replaces the variable of its name: an expression, or a block.
    """
    tree = ast.parse(text)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    return list(_Filling(parts).visit(tree).body)


def expression(text: str, at: ast.AST, **parts: Any) -> ast.expr:
    """As `code`, for an expression."""
    statement: Any = code(text, at, **parts)[0]
    return statement.value  # type: ignore[no-any-return]


def heading_of(function: ast.FunctionDef) -> ast.AST:
    """The place of the word `def`. Code that is put there trips no breakpoint in the body."""
    line, column = function.lineno, function.col_offset
    return ast.Pass(
        lineno=line, col_offset=column, end_lineno=line, end_col_offset=column + 3
    )


class _Filling(ast.NodeTransformer):
    def __init__(self, parts: dict[str, Any]) -> None:
        self._parts = parts

    def visit_Name(self, node: ast.Name) -> Any:
        return self._parts.get(node.id, node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        node.value = self.visit(node.value)
        return node.value if isinstance(node.value, list) else node


def children(node: ast.AST) -> list[Any]:
    """The nodes directly below, in the order in which Python evaluates them."""
    match node:
        case ast.Assign(targets, value):
            return [value, *targets]
        case ast.NamedExpr(target, value) | ast.AugAssign(target, _, value):
            return [value, target]
        case ast.For(target, items, body, orelse):
            return [items, target, *body, *orelse]
        case ast.Dict(keys, values):
            return [
                each for pair in zip(keys, values, strict=True) for each in pair if each
            ]
    return list(ast.iter_child_nodes(node))


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[Any]:
    """These nodes and all below them, but for the bodies of nested functions."""
    pending = list(nodes)[::-1]
    while pending:
        yield (node := pending.pop())
        below = _head(node) if isinstance(node, FUNCTIONS) else children(node)
        pending += reversed(below)


def _head(function: ast.FunctionDef | ast.Lambda) -> list[ast.AST]:
    """What is evaluated where a function is defined."""
    return [function.args, *getattr(function, "decorator_list", ())]


def suspends(*nodes: ast.AST) -> bool:
    kinds = ast.Yield, ast.YieldFrom, Pause
    return any(isinstance(each, kinds) for each in own_nodes(nodes))


def parameters_of(function: ast.FunctionDef | ast.Lambda) -> list[str]:
    args = function.args
    every = *args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg
    return [each.arg for each in every if each]


def name_bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name):
            return name
        case ast.alias(name, alias):
            return alias or name.partition(".")[0]
        case ast.MatchAs() | ast.MatchStar() | ast.ExceptHandler():
            return node.name
        case ast.MatchMapping():
            return node.rest
    return None


def bindings(nodes: Iterable[ast.AST]) -> list[Any]:
    """The nodes that assign to a variable of this scope."""
    every = list(own_nodes(nodes))
    loops = (each.target for each in every if isinstance(each, ast.comprehension))
    private = set(own_nodes(loops))
    return [each for each in every if name_bound_by(each) and each not in private]


def names_bound(nodes: Iterable[ast.AST]) -> set[str]:
    return {str(name_bound_by(each)) for each in bindings(nodes)}


def reads(*nodes: ast.AST) -> Iterator[ast.Name]:
    """Where variables of this scope or an outer one are read, also by nested scopes."""
    for node in nodes:
        if isinstance(node, FUNCTIONS):
            body = node.body if isinstance(node.body, list) else [node.body]
            hidden = {*parameters_of(node), *names_bound(body)}
            yield from reads(*_head(node))
            yield from (each for each in reads(*body) if each.id not in hidden)
        elif isinstance(node, COMPREHENSIONS):
            hidden = names_bound(each.target for each in node.generators)
            outer = list(reads(node.generators[0].iter))
            inner = reads(*children(node))
            yield from (
                each for each in inner if each in outer or each.id not in hidden
            )
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield node
        else:
            yield from reads(*children(node))


def clone(tree: Any) -> Any:
    """A deep copy of a node or a list of them, in a fifth of the time of `deepcopy`."""
    if isinstance(tree, list):
        return list(map(clone, tree))
    if not isinstance(tree, ast.AST):
        return tree
    result = type(tree).__new__(type(tree))
    vars(result).update({name: clone(value) for name, value in vars(tree).items()})
    return result


def replace(tree: ast.AST, replacements: dict[Any, Any]) -> None:
    """Put other nodes in the place of some that are below `tree`."""
    for node in list(ast.walk(tree)):
        for field, value in ast.iter_fields(node):
            if isinstance(value, list):
                value[:] = [replacements.get(each, each) for each in value]
            elif isinstance(value, ast.AST) and value in replacements:
                setattr(node, field, replacements[value])
