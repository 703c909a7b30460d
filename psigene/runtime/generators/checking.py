"""Finding out before a run whether a generator method, and those it calls on, can be carried."""

import ast
import inspect
from collections.abc import Iterator
from types import FunctionType

from .frames import classes_for, generators_in
from .sources import tree_of


def check_generator(cls: type, name: str) -> None:
    """Raise Unrewritable for the method `name` of `cls`, or a generator that it names.

    One without its source, or in another object, is left for the run to judge.
    """
    pending = list(generators_in(inspect.getattr_static(cls, name, None)))
    for function in pending:
        if tree := tree_of(function.__code__):
            named = generators_in(*_callees(tree, function, cls))
            pending += [each for each in dict.fromkeys(named) if each not in pending]
            classes_for(function, tree)


def _callees(
    tree: ast.FunctionDef, function: FunctionType, cls: type
) -> Iterator[object]:
    for node in ast.walk(tree):
        match node:
            case ast.YieldFrom(ast.Call(callee)) | ast.Call(
                ast.Name("spawn") | ast.Attribute(_, "spawn"), [callee, *_]
            ):
                match callee:
                    case ast.Name(name):
                        yield function.__globals__.get(name)
                    case ast.Attribute(ast.Name("self"), name):
                        yield inspect.getattr_static(cls, name, None)
                    case ast.Attribute(ast.Call(ast.Name("super")), name):
                        yield from (vars(base).get(name) for base in cls.__mro__)
