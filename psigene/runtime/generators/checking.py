"""Finding out before a run whether a generator method, and those it calls on, can be carried."""

import ast
import inspect
from collections.abc import Iterator
from types import FunctionType

from .frames import classes_for, generators_in
from .rewriting import Unrewritable
from .sources import tree_of
from .syntax import Refusal, own_nodes


def check_generator(cls: type, name: str) -> None:
    """Raise Unrewritable for the method `name` of `cls`, or a generator that it names.

    One without its source, or in another object, is left for the run to judge.
    """
    method = inspect.getattr_static(cls, name, None)
    if isinstance(method, FunctionType):
        _refuse_plain(method)
    pending = list(generators_in(method))
    for function in pending:
        if tree := tree_of(function.__code__):
            named = generators_in(*_callees(tree, function, cls))
            pending += [each for each in dict.fromkeys(named) if each not in pending]
            classes_for(function, tree)


def _refuse_plain(method: FunctionType) -> None:
    code, is_async = method.__code__, inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
    at = ast.Pass(lineno=code.co_firstlineno, col_offset=0)
    if code.co_flags & is_async:
        refusal = Refusal(at, "a process cannot be `async`", "write `def`, and `yield`")
        raise Unrewritable(refusal, code.co_filename)
    # It may hand on another's generator, or leave the matter to subclasses.
    kinds = ast.Yield, ast.YieldFrom, ast.Return, ast.Raise
    tree = tree_of(code)
    if tree and not any(isinstance(each, kinds) for each in own_nodes(tree.body)):
        problem = f"`{code.co_name}` has no `yield`, so it is no process"
        remedy = "a process waits, as in `yield 5`; a plain method suits `sim.after`"
        raise Unrewritable(Refusal(tree, problem, remedy), code.co_filename)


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
