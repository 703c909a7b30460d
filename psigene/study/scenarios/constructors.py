"""Telling when a value comes too late for an object that a script has already made."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

_CONSTRUCTORS = ("__init__", "__post_init__", "__attrs_post_init__", "model_post_init")


@cache
def derived_from(cls: type, attribute: str) -> str | None:
    """Something else that the class's constructor works out from the attribute."""
    names = {attribute, f"self.{attribute}", f"self._{attribute}"}
    for target, value in _assignments(cls):
        nodes = (n for n in ast.walk(value) if isinstance(n, ast.Name | ast.Attribute))
        if target not in names and names.intersection(map(ast.unparse, nodes)):
            return target
    return None


def _assignments(cls: type) -> Iterator[tuple[str, ast.expr]]:
    for node in (node for tree in _constructors(cls) for node in ast.walk(tree)):
        if isinstance(node, ast.AnnAssign | ast.AugAssign) and node.value:
            yield ast.unparse(node.target), node.value
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                pairs = [(target, node.value)]
                if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                    pairs = list(zip(target.elts, node.value.elts, strict=False))
                yield from ((ast.unparse(left), right) for left, right in pairs)


def _constructors(cls: type) -> Iterator[ast.Module]:
    for base in cls.__mro__:
        for name in _CONSTRUCTORS:
            # It may be absent, built in, or written by a decorator such as `dataclass`.
            with suppress(KeyError, TypeError, OSError, SyntaxError):
                yield ast.parse(textwrap.dedent(inspect.getsource(vars(base)[name])))
