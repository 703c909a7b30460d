"""Going through syntax trees, which is a good part of the binder's time."""

import ast
from functools import lru_cache

REMEMBERED = 1024
"""An editor has the same code checked after every keystroke. Nothing alters a tree."""


@lru_cache(maxsize=REMEMBERED)
def nodes_of(tree: ast.AST) -> list[ast.AST]:
    """What `ast.walk` yields, in its order. Without its generators, this is faster."""
    nodes = [tree]
    for node in nodes:
        for name in node._fields:
            value = getattr(node, name, None)
            if isinstance(value, ast.AST):
                nodes.append(value)
            elif isinstance(value, list):
                nodes += [each for each in value if isinstance(each, ast.AST)]
    return nodes


def self_path(node: ast.AST) -> str | None:
    """`room.temperature` for the node of `self.room.temperature`."""
    match node:
        case ast.Attribute(ast.Name("self"), name):
            return name
        case ast.Attribute(value, name) if path := self_path(value):
            return f"{path}.{name}"
    return None
