"""Method signatures: read from functions or from source, and spelled out again."""

import ast
import inspect
from collections.abc import Callable
from typing import Any

from ....support.annotations import annotations_of, signature_of
from .scopes import Scope
from .spelling import SourceText, Speller

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Kinds = inspect.Parameter
_STARS: dict[object, str] = {_Kinds.VAR_POSITIONAL: "*", _Kinds.VAR_KEYWORD: "**"}


def evaluated_signature(
    function: Any, scope: Scope, bound: bool
) -> inspect.Signature | None:
    try:
        signature = signature_of(function)
    except (TypeError, ValueError):
        return None
    parameters = list(signature.parameters.values())
    if bound and parameters and parameters[0].kind is not parameters[0].VAR_POSITIONAL:
        del parameters[0]
    return signature.replace(
        parameters=[p.replace(annotation=scope.hint(p.annotation)) for p in parameters],
        return_annotation=scope.hint(signature.return_annotation),
    )


def signature_of_node(
    node: _Function, hint_of: Callable[[ast.expr], Any]
) -> inspect.Signature:
    """The signature, without `self`, of a method that exists only as source."""
    args = node.args
    positional = [(arg, _Kinds.POSITIONAL_ONLY) for arg in args.posonlyargs]
    every: list[tuple[ast.arg | None, Any]] = [*positional]
    every += [(arg, _Kinds.POSITIONAL_OR_KEYWORD) for arg in args.args]
    defaults = [*[None] * (len(every) - len(args.defaults)), *args.defaults]
    every += [(args.vararg, _Kinds.VAR_POSITIONAL)]
    every += [(arg, _Kinds.KEYWORD_ONLY) for arg in args.kwonlyargs]
    every += [(args.kwarg, _Kinds.VAR_KEYWORD)]
    defaults += [None, *args.kw_defaults, None]
    parameters = [
        inspect.Parameter(
            arg.arg,
            kind,
            default=SourceText(ast.unparse(default)) if default else _Kinds.empty,
            annotation=hint_of(arg.annotation) if arg.annotation else Any,
        )
        for (arg, kind), default in zip(every, defaults, strict=True)
        if arg
    ]
    is_static = any(ast.unparse(each) == "staticmethod" for each in node.decorator_list)
    returns = hint_of(node.returns) if node.returns else Any
    return inspect.Signature(
        parameters[0 if is_static else 1 :], return_annotation=returns
    )


def is_untyped(function: Any) -> bool:
    """Whether it is written in Python without any annotation."""
    return inspect.isfunction(inspect.unwrap(function)) and not annotations_of(function)


def suspends(function: object) -> bool:
    """Whether it is a generator or a coroutine, whose body a mere call does not run."""
    return (
        inspect.isgeneratorfunction(function)
        or inspect.iscoroutinefunction(function)
        or inspect.isasyncgenfunction(function)
    )


def is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty and parameter.kind not in _STARS


def spell_parameters(
    signature: inspect.Signature, speller: Speller
) -> list[str] | None:
    """The parameters as a `def` lists them; None if a default has no spelling."""
    spelled = []
    previous = None
    for each in signature.parameters.values():
        if previous is each.POSITIONAL_ONLY and each.kind is not previous:
            spelled.append("/")
        if each.kind is each.KEYWORD_ONLY and previous not in (
            each.kind,
            each.VAR_POSITIONAL,
        ):
            spelled.append("*")
        text = (
            f"{_STARS.get(each.kind, '')}{each.name}: {speller.type(each.annotation)}"
        )
        if each.default is not each.empty:
            default = speller.value(each.default)
            if default is None:
                return None
            text += f" = {default}"
        spelled.append(text)
        previous = each.kind
    return [*spelled, "/"] if previous is _Kinds.POSITIONAL_ONLY else spelled


def spell_arguments(signature: inspect.Signature) -> list[str]:
    """The arguments that pass each parameter on."""
    return [
        (
            f"{name}={name}"
            if each.kind is each.KEYWORD_ONLY
            else _STARS.get(each.kind, "") + name
        )
        for name, each in signature.parameters.items()
    ]


ANY_ARGUMENTS = inspect.Signature(
    [
        inspect.Parameter("args", _Kinds.VAR_POSITIONAL, annotation=Any),
        inspect.Parameter("kwargs", _Kinds.VAR_KEYWORD, annotation=Any),
    ]
)


def spellable(
    signature: inspect.Signature | None, speller: Speller
) -> inspect.Signature:
    """The signature itself if it can be written out, or else one that takes anything."""
    if signature is None or spell_parameters(signature, speller) is None:
        return ANY_ARGUMENTS
    return signature
