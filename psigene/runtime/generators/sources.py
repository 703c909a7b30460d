"""The syntax tree of a live function, from source that is proved to be its own."""

import __future__

import ast
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType

from .syntax import clone

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


def tree_of(code: CodeType) -> ast.FunctionDef | None:
    """A tree that may be altered. None if the source is missing, or has been edited."""
    # What was read earlier may be the text that was imported, or an even older one.
    if (found := _search(code)) is None:
        linecache.checkcache(code.co_filename)
        found = _search(code)
    tree: ast.FunctionDef | None = clone(found)
    return tree


def _search(code: CodeType) -> ast.FunctionDef | None:
    text = "".join(linecache.getlines(code.co_filename))
    flags, line = code.co_flags & LAZY_ANNOTATIONS, code.co_firstlineno
    # pytest rewrites a function that has an `assert`, which leaves nothing to compare.
    is_trusted = "@pytest_ar" in code.co_names
    try:
        with warnings.catch_warnings(action="ignore"):
            module = _parsed(text)
            # A notebook compiles each statement on its own, which may give other code.
            for unit in module, *module.body:
                node = _definition(unit, code.co_name, line)
                if node and (is_trusted or code in _compiled(unit, flags)):
                    return node
    except (SyntaxError, ValueError):
        pass
    return None


_parsed = lru_cache(maxsize=16)(ast.parse)


@lru_cache(maxsize=16)
def _compiled(unit: ast.Module | ast.stmt, flags: int) -> set[CodeType]:
    """Code objects compare by bytecode, constants and lines, but not by file."""
    module = unit if isinstance(unit, ast.Module) else ast.Module([unit], [])
    return set(nested_code(compile(module, "", "exec", flags, dont_inherit=True)))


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
