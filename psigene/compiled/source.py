"""The syntax tree of a live function, from source that is proved to be its own."""

import ast
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import NamedTuple

from .refusal import Refusal

Definition = ast.FunctionDef | ast.Lambda


def definition_of(function: FunctionType) -> Definition:
    code = function.__code__
    if found := _find(code, code.co_filename):
        return found
    name = function.__qualname__
    if not linecache.getlines(code.co_filename):
        raise Refusal(f"the source of `{name}` is not available")
    raise Refusal(f"the source of `{name}` is not that of the code which is loaded")


@lru_cache(maxsize=4096)
def _find(code: CodeType, filename: str) -> Definition | None:
    linecache.checkcache(filename)
    text = "".join(linecache.getlines(filename))
    for tree, compiled in _units(text, code.co_firstlineno):
        # Code objects compare by bytecode, constants and lines, but not by file.
        if code in compiled:
            nodes = _definitions(tree).get((code.co_name, code.co_firstlineno), [])
            return nodes[0] if len(nodes) == 1 else None
    return None


def _units(text: str, line: int) -> Iterator[tuple[ast.AST, set[CodeType]]]:
    """The file; then the one statement, as a notebook would have compiled it."""
    if whole := _compiled(text):
        yield whole
        for node in whole[0].body:
            if line <= (node.end_lineno or 0):
                yield node, _codes_of(ast.Module([node], []))
                return


@lru_cache(maxsize=64)
def _compiled(text: str) -> tuple[ast.Module, set[CodeType]] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            return tree, _codes_of(tree)
    except (SyntaxError, ValueError):
        return None


def _codes_of(tree: ast.Module) -> set[CodeType]:
    return set(_nested(compile(tree, "", "exec", dont_inherit=True)))


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


@lru_cache(maxsize=64)
def _definitions(tree: ast.AST) -> dict[tuple[str, int], list[Definition]]:
    """By name and first line, as a code object gives them."""
    index: dict[tuple[str, int], list[Definition]] = {}
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            first = min(n.lineno for n in (node, *getattr(node, "decorator_list", ())))
            name = getattr(node, "name", "<lambda>")
            index.setdefault((name, first), []).append(node)
    return index


class Outline(NamedTuple):
    """What a function's body holds, found once for all the places that call it."""

    variables: list[str]
    returns: list[ast.Return]
    returns_from_loop: bool


@lru_cache(maxsize=4096)
def outline_of(node: Definition) -> Outline:
    def returns_in(tree: ast.AST) -> list[ast.Return]:
        return [each for each in ast.walk(tree) if isinstance(each, ast.Return)]

    loops = (each for each in ast.walk(node) if isinstance(each, ast.For | ast.While))
    return Outline(
        list(_assigned_in(node)), returns_in(node), any(map(returns_in, loops))
    )


def _assigned_in(node: ast.AST) -> Iterator[str]:
    """The function's own variables. Those of a comprehension are not among them."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        elif not isinstance(child, ast.comprehension):
            yield from _assigned_in(child)
