"""Calls. A Python function's body is translated in place, for the types that it is given."""

import ast
import inspect
import random
from enum import EnumType
from operator import eq
from types import CodeType, FunctionType, MethodType
from typing import Any, NoReturn

from ...runtime.backend import marks
from ..ir.builder import literal
from ..state.assumptions import Lookup
from ..state.sources import Place, Source
from ..state.types import ABSENT, NONE, Kind, Variant
from . import builtins, members, namespaces, storage
from .comparisons import special
from .context import Context, Frame, is_librarys, is_ours, is_runtimes
from .exits import RANDOM_DRAW, RARE_BRANCH
from .expressions import MOST_NESTED, bind, evaluate, subscript
from .flow import by_variant
from .source import Definition, definition_of, has_source
from .statements import Body
from .values import Arguments, Macro, Scalar, Tuple, Value, known, number

_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def call(cx: Context, callee: Value, arguments: Arguments) -> Value:
    if isinstance(callee, Macro):
        return callee.expand(arguments)
    if not isinstance(callee, Scalar):
        cx.exit()
    return by_variant(
        cx,
        callee,
        lambda variant: variant,
        lambda one, variant: _call(cx, one, variant, arguments),
    )


def _call(cx: Context, callee: Scalar, variant: Variant, arguments: Arguments) -> Value:
    subject = variant.subject
    if variant is NONE or variant.kind is Kind.NUMBER:
        cx.exit()
    if subject is MethodType and variant.kind is Kind.OBJECT:
        function, receiver = (
            members.get(cx, callee, name) for name in ("__func__", "__self__")
        )
        return call(
            cx, function, Arguments([receiver, *arguments.values], arguments.keywords)
        )
    if variant.kind in (Kind.CONSTANT, Kind.FUNCTION):
        if result := builtins.translate(cx, subject, arguments):
            return result
        if variant.cls is FunctionType:
            return _inline(cx, callee, getattr(subject, "__code__", subject), arguments)
    if variant.kind is Kind.OBJECT:
        method = special(cx, variant, "__call__")
        if type(method) is FunctionType:
            return namespaces.bound(cx, method, callee).expand(arguments)
    _refuse(cx, variant)


def _refuse(cx: Context, variant: Variant) -> NoReturn:
    subject = variant.subject
    if variant.kind is Kind.CONSTANT and isinstance(subject, EnumType):
        cx.refuse(
            f"this looks up a member of {variant} by its value",
            "index a constant tuple or dict of the members",
        )
    if builtins.numpy_replacement(subject):
        cx.refuse(
            f"this calls NumPy's {variant} with an argument that does not compile",
            "leave out `period`, `out` and other options, and work them in yourself",
        )
    if (
        variant.kind is Kind.CONSTANT
        and isinstance(subject, type)
        and subject.__module__ != "builtins"
    ):
        cx.refuse(
            f"this makes a new {subject.__name__}",
            "make it once, and keep it in an attribute",
        )
    if type(subject).__name__ in ("ufunc", "_ArrayFunctionDispatcher"):
        cx.refuse(
            f"this calls NumPy's {variant}",
            "use `math` or a built-in function, on single numbers",
        )
    cx.refuse(
        f"this calls {variant}"
        if variant.kind is Kind.CONSTANT
        else f"this calls {variant}, which is not written in Python"
    )


def _inline(
    cx: Context, function: Scalar, code: CodeType, arguments: Arguments
) -> Value:
    if association := marks.associations.get(code):
        return _associated(cx, association, *arguments.values)
    node, caller = _definition(cx, code), cx.frame
    if not is_ours(code):
        _require_code(cx, function, code)
    # The function that a service offers is trusted, whoever has written it.
    is_trusted = caller.is_trusted and (is_ours(code) or caller.caller is None)
    frame = Frame(function, code, is_trusted, caller)
    frame.receiver = arguments.values[0] if arguments.values else None
    values = _parameters(cx, function, node.args, arguments)
    with cx.within(frame):
        for name, value in values.items():
            bind(cx, frame.mangled(name), value)
        if isinstance(node, ast.Lambda):
            return evaluate(cx, node.body)
        return Body(cx).translate(node.body)


def _require_code(cx: Context, function: Scalar, code: CodeType) -> None:
    """Reloading tools give a function other code while it stays the same object."""
    if (subject := known(function)) is not NotImplemented:
        cx.schema.assumptions.meaning(Lookup.CODE, subject)
        return
    present = _part_of(cx, function, "__code__")
    cx.exit_unless(storage.read(cx, present, Source(Place.FIXED, code, eq)).number)


def _default(cx: Context, function: Scalar, name: int | str) -> Value:
    """No assumption covers a function that is data, so its defaults are data too."""
    variant = function.variant
    if not variant or variant.kind is Kind.CONSTANT or is_ours(variant.subject):
        return namespaces.default(cx, function, name)
    if isinstance(name, str):
        defaults = _part_of(cx, function, "__kwdefaults__")
        return subscript(cx, defaults, cx.text(name))
    return subscript(cx, _part_of(cx, function, "__defaults__"), number(literal(name)))


def _part_of(cx: Context, function: Scalar, name: str) -> Scalar:
    source = Source(Place.SLOT, vars(FunctionType)[name], _unless_none)
    return namespaces.present(cx, storage.read(cx, function, source))


def _unless_none(function: FunctionType, descriptor: Any) -> Any:
    """A scan finds nothing where Python shows None."""
    return ABSENT if (part := descriptor.__get__(function)) is None else part


def _definition(cx: Context, code: CodeType) -> Definition:
    name, stack = code.co_qualname, list(cx.frame.stack())
    if name == "random_of" or code.co_filename == random.__file__:
        cx.exit(RANDOM_DRAW)
    if reason := is_runtimes(code) and marks.why_python_only(code):
        cx.refuse(reason)
    if code.co_flags & _SUSPENDS:
        cx.refuse(
            f"`{name}` is a generator",
            "return a tuple, or write a generator expression where it is used",
        )
    if len(stack) > MOST_NESTED or (
        not is_ours(code) and any(frame.code is code for frame in stack)
    ):
        cx.refuse(f"`{name}` is recursive", "write it as a loop")
    if code.co_flags & inspect.CO_VARKEYWORDS:
        remedy = RARE_BRANCH if is_librarys(code) else "name its parameters"
        cx.refuse(f"this calls `{name}`, which takes `**` arguments", remedy)
    if node := definition_of(code):
        return node
    if has_source(code):
        cx.refuse(
            f"the source of `{name}` is not that of the code which is loaded",
            "start Python again, so that it loads the file as it is now",
        )
    cx.refuse(f"the source of `{name}` is not available", "define it in a file")


def _parameters(
    cx: Context, function: Scalar, signature: ast.arguments, arguments: Arguments
) -> dict[str, Value]:
    """Match arguments to parameters. Where they do not match, Python raises."""
    positional = [each.arg for each in signature.posonlyargs + signature.args]
    named = [each.arg for each in signature.args + signature.kwonlyargs]
    values = dict(zip(positional, arguments.values, strict=False))
    extra = arguments.values[len(positional) :]
    if (extra and not signature.vararg) or any(
        name in values or name not in named for name in arguments.keywords
    ):
        cx.exit()
    values |= arguments.keywords
    if signature.vararg:
        values[signature.vararg.arg] = Tuple(extra)
    for at, name in enumerate(positional, -len(positional)):
        values[name] = values.get(name) or _default(cx, function, at)
    for each in signature.kwonlyargs:
        values[each.arg] = values.get(each.arg) or _default(cx, function, each.arg)
    return values


def _associated(cx: Context, association: Any, obj: Value, key: Value) -> Value:
    """What the runtime keeps for an object, as a column of that object's table."""
    name = cx.spelled(key) or known(key)
    if not isinstance(obj, Scalar) or name is NotImplemented:
        cx.refuse(f"this asks the runtime about {obj}")
    owner = cx.require(obj, (each for each in obj.type if each.kind is Kind.OBJECT))
    return storage.read(cx, owner, Source(Place.ASSOCIATED, name, association))
