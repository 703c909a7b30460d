"""Calls. A Python function's body is translated in place, for the types that it is given."""

import ast
import inspect
from enum import EnumType
from types import BuiltinMethodType, CodeType, FunctionType
from typing import Any, NoReturn

from ...runtime import begin, frame_class_of
from ...runtime.backend import Frame as ProcessFrame
from ...runtime.backend import marks
from ..ir.builder import literal
from ..ir.nodes import Literal
from ..state.assumptions import Lookup
from ..state.classify import variant_of
from ..state.sources import DEFAULTS, KEYWORD_DEFAULTS, Place, Source, part_source
from ..state.types import BOUND, INT, NONE, TEXT, Kind, Variant
from . import builtins, construction, heap, members, namespaces, sharing, storage
from .comparisons import special
from .context import ENGINE, Context, Frame, is_ours, is_runtimes
from .expressions import MOST_NESTED, bind, evaluate, subscript
from .flow import by_variant
from .source import Definition, definition_of, has_source
from .statements import Body
from .values import Arguments, Keywords, Macro, Scalar, Tuple, Value, known, number

_MOST_INLINED = 14  # calls within each other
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
    if variant.typing and subject in BOUND:
        return _call_bound(cx, callee, variant, arguments)
    if (
        variant.kind is Kind.CONSTANT
        and callable(subject)
        and subject in marks.pure_functions
    ):
        return _pure(cx, subject, *arguments.values)
    if variant.kind in (Kind.CONSTANT, Kind.FUNCTION):
        if result := builtins.translate(cx, subject, arguments):
            return result
        if variant.cls is FunctionType:
            return _call_function(
                cx, callee, getattr(subject, "__code__", subject), arguments
            )
        if _is_made_here(subject):
            return construction.construct(cx, subject, arguments)
    if variant.kind is Kind.OBJECT:
        method = special(cx, variant, "__call__")
        if type(method) is FunctionType:
            return namespaces.bound(cx, method, callee).expand(arguments)
    _refuse(cx, variant)


def _is_made_here(subject: object) -> bool:
    is_class = isinstance(subject, type) and not isinstance(subject, EnumType)
    return is_class and subject.__module__ != "builtins"


def _call_bound(
    cx: Context, callee: Scalar, variant: Variant, arguments: Arguments
) -> Value:
    keys, names = variant.site
    first, *values = (
        storage.read(cx, callee, part_source(at)) for at in range(len(keys))
    )
    if variant.subject is BuiltinMethodType:
        return members.get(
            cx, first, names[0], lambda method: call(cx, method, arguments)
        )
    count = len(values) - len(names)
    keywords = dict(zip(names, values[count:], strict=True)) | arguments.keywords
    return cx.call(first, *values[:count], *arguments.values, **keywords)


def _pure(cx: Context, function: Any, argument: Value) -> Value:
    """It is called now for a constant, and once for each text when that gets its row."""

    def act(one: Scalar, variant: Variant) -> Value:
        if variant is TEXT and cx.spelled(one) is None:
            source = Source(Place.FIXED, function, _applied)
            storage.widen(cx, one, source, frozenset([variant_of(function(""))]), False)
            return storage.read(cx, one, source)
        if variant is not TEXT and variant.kind is not Kind.CONSTANT:
            cx.exit()
        result = function(cx.spelled(one) if variant is TEXT else variant.subject)
        return namespaces.embedded(cx, result) or cx.constant(result)

    return by_variant(cx, heap.kept(cx, argument), lambda variant: variant, act)


def _applied(text: str, function: Any) -> Any:
    return function(text)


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


def _call_function(
    cx: Context, function: Scalar, code: CodeType, arguments: Arguments
) -> Value:
    if association := marks.associations.get(code):
        return _associated(cx, association, *arguments.values)
    subject = known(function)
    if subject is not NotImplemented and not is_ours(code):
        # Reloading tools give a function other code while it stays the same object.
        cx.schema.assumptions.meaning(Lookup.CODE, subject)
        if arguments.values and (
            written := construction.written_out(subject, arguments.values[0])
        ):
            return call(cx, cx.constant(written), arguments)
    if code in marks.per_class_code and _has_many_classes(arguments):
        this, first, *rest = arguments.values
        assert isinstance(first, Scalar)
        return by_variant(
            cx,
            first,
            lambda variant: variant.cls,
            lambda one, _: cx.call(function, this, one, *rest, **arguments.keywords),
        )
    if subject is begin:
        return _begin(cx, arguments)
    if (
        cx.is_beginning
        and code.co_flags & inspect.CO_GENERATOR
        and subject is not NotImplemented
    ):
        return construction.construct(cx, _frame_class(cx, subject), arguments)
    node = _definition(cx, code)
    values = _parameters(cx, function, node.args, arguments)
    names, given = list(values), [function, *values.values()]

    def body(cx: Context, given: list[Any]) -> Value:
        return _inline(
            cx, code, node, given[0], dict(zip(names, given[1:], strict=True))
        )

    return (
        sharing.invoke(cx, code, node, given, body)
        if _is_shared(cx, code)
        else body(cx, given)
    )


def _has_many_classes(arguments: Arguments) -> bool:
    firsts = (each for each in arguments.values[1:2] if isinstance(each, Scalar))
    return len({variant.cls for each in firsts for variant in each.type}) > 1


def _begin(cx: Context, arguments: Arguments) -> Value:
    """The generator may be behind a decorator, or any function that returns it."""
    was_beginning, cx.is_beginning = cx.is_beginning, True
    try:
        made = heap.kept(cx, cx.call(*arguments.values, **arguments.keywords))
    finally:
        cx.is_beginning = was_beginning
    return cx.require(
        made, (each for each in made.type if issubclass(each.cls, ProcessFrame))
    )


def _frame_class(cx: Context, generator: FunctionType) -> type:
    try:
        return frame_class_of(generator)
    except (SyntaxError, OSError):
        cx.exit()  # Python raises it again, if a call ever comes here.


def _is_shared(cx: Context, code: CodeType) -> bool:
    stack = list(cx.frame.stack())
    if code.co_filename.startswith(ENGINE) and len(stack) <= MOST_NESTED:
        return code in marks.apart_code
    if sum(frame.code is code and not frame.enclosing for frame in stack) > is_ours(
        code
    ):
        cx.unit.recursive.add(code)
    # A `yield from` calls the other step in many places, which would multiply at each level.
    if _is_step(code) and _is_step(cx.frame.code):
        return True
    # The runtime's short functions need their constant arguments, such as names.
    is_deep = len(stack) > (MOST_NESTED if is_ours(code) else _MOST_INLINED)
    return code in marks.apart_code or code in cx.unit.recursive or is_deep


def _is_step(code: CodeType) -> bool:
    return code in marks.rewritten and code.co_varnames[1:3] == ("_value_", "_error_")


def _inline(
    cx: Context,
    code: CodeType,
    node: Definition,
    function: Scalar,
    values: dict[str, Value],
) -> Value:
    caller = cx.frame
    # The function that a service offers is trusted, whoever has written it.
    is_trusted = caller.is_trusted and (is_ours(code) or caller.caller is None)
    frame = Frame(function, code, is_trusted or code in marks.unchecked_code, caller)
    first = [*node.args.posonlyargs, *node.args.args][:1]
    frame.receiver = values[first[0].arg] if first else None
    with cx.within(frame):
        for name, value in values.items():
            bind(cx, frame.mangled(name), value)
        if isinstance(node, ast.Lambda):
            return evaluate(cx, node.body)
        return Body(cx).translate(node.body)


def _default(cx: Context, function: Scalar, name: int | str) -> Value:
    """No assumption covers a function that is data, so its defaults are data too."""
    if known(function) is not NotImplemented:
        return namespaces.default(cx, function, name)
    source = KEYWORD_DEFAULTS if isinstance(name, str) else DEFAULTS
    defaults = namespaces.present(cx, storage.read(cx, function, source))
    return subscript(
        cx, defaults, cx.text(name) if isinstance(name, str) else number(literal(name))
    )


def _definition(cx: Context, code: CodeType) -> Definition:
    name = code.co_qualname
    if (
        is_runtimes(code)
        and "<lambda>" not in name
        and (reason := marks.why_python_only(code))
    ):
        if is_runtimes(cx.frame.code) and code not in marks.reasons:
            cx.exit_for(f"the runtime needed Python for `{name}`")
        cx.refuse(reason)
    if code.co_flags & _SUSPENDS:
        cx.refuse(
            f"`{name}` is a generator",
            "return a list, or write a generator expression where it is used",
        )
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
    keywords = {name: v for name, v in arguments.keywords.items() if name in named}
    others = {name: v for name, v in arguments.keywords.items() if name not in named}
    if (
        (extra and not signature.vararg)
        or (others and not signature.kwarg)
        or keywords.keys() & values
    ):
        cx.exit()
    values |= keywords
    if signature.kwarg:
        values[signature.kwarg.arg] = Keywords(others)
    if signature.vararg:
        values[signature.vararg.arg] = Tuple(extra)
    for at, name in enumerate(positional, -len(positional)):
        values[name] = values.get(name) or _default(cx, function, at)
    for each in signature.kwonlyargs:
        values[each.arg] = values.get(each.arg) or _default(cx, function, each.arg)
    return dict(sorted(values.items()))


def _associated(cx: Context, association: Any, obj: Value, key: Value) -> Value:
    """What the runtime keeps for an object, as a column of that object's table."""
    if isinstance(key, Scalar) and len(key.type) > 1:
        return by_variant(
            cx, key, lambda v: v, lambda one, _: _associated(cx, association, obj, one)
        )
    name = _constant_in(cx, key)
    if not isinstance(obj, Scalar):
        cx.refuse(f"this asks the runtime about {obj}")
    owner = cx.require(obj, (each for each in obj.type if each.kind is Kind.OBJECT))
    answer = storage.read(cx, owner, Source(Place.ASSOCIATED, name, association))
    return namespaces.present(cx, answer)


def _constant_in(cx: Context, value: Value) -> Any:
    if isinstance(value, Tuple):
        return tuple(_constant_in(cx, each) for each in value.members)
    if (
        isinstance(value, Scalar)
        and value.variant is INT
        and isinstance(value.number, Literal)
    ):
        return value.number.value
    if (found := cx.spelled(value) or known(value)) is NotImplemented:
        cx.refuse(
            f"this gives the runtime {value} that is not written out", "write it out"
        )
    return found
