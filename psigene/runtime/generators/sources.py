"""The syntax tree of a live function, from source that is proved to be its own."""

import __future__

import ast
import linecache
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType

from .syntax import clone

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


def tree_of(code: CodeType) -> ast.FunctionDef | None:
    """A tree that may be altered. None if the source is missing, or has been edited."""
    # pytest rewrites a function that has an `assert`, which leaves nothing to compare.
    unit = source_unit_of(code, is_trusted="@pytest_ar" in code.co_names)
    tree: ast.FunctionDef | None = clone(
        unit and _definition(unit, code.co_name, code.co_firstlineno)
    )
    return tree


def source_unit_of(code: CodeType, is_trusted: bool = False) -> ast.Module | None:
    """The file or the statement that compiles to this code, among other things."""
    # What was read earlier may be the text that was imported, or an even older one.
    if (found := _search(code, is_trusted)) is None:
        linecache.checkcache(code.co_filename)
        found = _search(code, is_trusted)
    return found


def _search(code: CodeType, is_trusted: bool) -> ast.Module | None:
    text = "".join(linecache.getlines(code.co_filename))
    flags, line = code.co_flags & LAZY_ANNOTATIONS, code.co_firstlineno
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        module = _parsed(text)
        # A notebook compiles each statement on its own, which may give other code.
        own = [each for each in module.body if line <= (each.end_lineno or 0)][:1]
        for unit in module, ast.Module(own, []):
            if is_trusted or code in _compiled(unit, flags):
                return unit
    return None


_parsed = lru_cache(maxsize=64)(ast.parse)


@lru_cache(maxsize=64)
def _compiled(unit: ast.Module, flags: int) -> set[CodeType]:
    """Code objects compare by bytecode, constants and lines, but not by file."""
    return set(nested_code(compile(unit, "", "exec", flags, dont_inherit=True)))


def nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_code(constant)


def _definition(unit: ast.AST, name: str, line: int) -> ast.FunctionDef | None:
    for node in ast.walk(unit):
        if isinstance(node, ast.FunctionDef) and node.name == name:
            first = node.decorator_list[0] if node.decorator_list else node
            if first.lineno == line:
                return node
    return None
