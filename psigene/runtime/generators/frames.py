"""Making the frame for a call of a generator, which is rewritten when it is first needed."""

import ast
import gc
import importlib
import inspect
from collections.abc import Callable, Iterator
from functools import reduce
from types import FunctionType, GeneratorType, MethodType
from typing import Any

from . import support
from .rewriting import rewrite
from .sources import tree_of
from .support import Frame

_classes: dict[Any, list[Any]] = {}
"""By generator function: its frame class, and then the classes of its lambdas.

Code objects would not do as keys, since those of different modules can be equal.
"""


def begin(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Frame:
    """The frame that stands for the generator `function(*args, **kwargs)`."""
    frame: Frame
    if type(function) is MethodType and (classes := _classes.get(function.__func__)):
        if not (args or kwargs):  # Passing none on would double the time of this.
            frame = classes[0](function.__self__)
        else:
            frame = classes[0](function.__self__, *args, **kwargs)
    elif type(function) is FunctionType and (classes := _classes.get(function)):
        frame = classes[0](*args, **kwargs)
    else:  # It is new, or else a decorator's wrapper or the like.
        frame = frame_for(function(*args, **kwargs), function)
    return frame


def frame_for(generator: object, maker: object = None) -> Frame:
    """The frame that stands for a generator which has not started. `maker` has returned it."""
    if not isinstance(generator, GeneratorType):
        raise _no_generator(generator, maker)
    if inspect.getgeneratorstate(generator) != inspect.GEN_CREATED:
        raise TypeError(f"`{generator.__qualname__}` has run already; call it anew")
    # A generator knows its function, but has no attribute for it.
    function = next(
        each
        for each in gc.get_referents(generator)
        if type(each) is FunctionType and each.__code__ is generator.gi_code
    )
    if function.__qualname__.split(".")[-2:-1] == ["<locals>"] and not (
        isinstance(maker, MethodType) and maker.__func__ is function
    ):
        raise TypeError(
            f"`{function.__qualname__}` is defined within a function, so a process cannot "
            "run it; make it a method, or a function of the module"
        )
    values = inspect.getgeneratorlocals(generator)
    call = inspect.signature(function, follow_wrapped=False).bind_partial()
    call.arguments = {name: values[name] for name in call.signature.parameters}
    generator.close()
    return frame_class_of(function)(*call.args, **call.kwargs)


def _no_generator(result: object, maker: object) -> TypeError:
    if inspect.iscoroutine(result):
        result.close()  # Otherwise Python would warn about it too.
        return TypeError("a process is a plain `def` with `yield`, not an `async def`")
    origin = (
        f", which `{maker.__qualname__}` returns"
        if hasattr(maker, "__qualname__")
        else ""
    )
    return TypeError(
        f"a process can run only a generator, not {result!r}{origin}; to wait for a "
        "time, a request, an event or a process, write `yield` without `from`"
    )


def frame_class_of(function: Any) -> type[Frame]:
    """The class whose constructor takes the arguments of the generator `function`.

    Raises SyntaxError for what a frame cannot carry, and OSError without the source.
    """
    function = getattr(function, "__func__", function)
    if function not in _classes:
        code = function.__code__
        if (tree := tree_of(code)) is None:
            raise OSError(
                f"a process needs the source of `{code.co_qualname}`, but {code.co_filename} "
                "is no file or has changed since it was imported; define it in a file or "
                "a notebook, and start Python again after an edit"
            )
        _classes[function] = classes_for(function, tree)
    cls: type[Frame] = _classes[function][0]
    return cls


def classes_for(function: FunctionType, tree: ast.FunctionDef) -> list[type]:
    """Rewrite `function`, and give each class a name under which `pickle` finds it."""
    classes = rewrite(function, tree, _HELPERS)
    place = f"{function.__module__}:{function.__qualname__}".replace(".", "/")
    for number, cls in enumerate(classes):
        cls.__module__ = __name__
        cls.__qualname__ = f"{place}:{function.__code__.co_firstlineno}:{number}"
    return classes


def __getattr__(name: str) -> Any:
    """The class of such a name as `bank:Customer/visit:12:0`, for `pickle`."""
    if name.count(":") == 3:
        module, qualname, line, number = name.replace("/", ".").split(":")
        owner = reduce(
            getattr, qualname.split(".")[:-1], importlib.import_module(module)
        )
        for function in generators_in(*vars(owner).values()):
            if (function.__qualname__, function.__code__.co_firstlineno) == (
                qualname,
                int(line),
            ):
                frame_class_of(function)
                return _classes[function][int(number)]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def generators_in(*members: object) -> Iterator[FunctionType]:
    """The generator functions among these members, and those that they decorate."""
    for member in members:
        if isinstance(member, FunctionType) and inspect.isgeneratorfunction(member):
            yield member
        if isinstance(member, FunctionType | staticmethod | classmethod):
            yield from generators_in(getattr(member, "__wrapped__", None))


_HELPERS = {
    "_BaseException_": BaseException,
    "_Counting_": support.Counting,
    "_Generator_": GeneratorType,
    "_UNSET_": support.Unset.UNSET,
    "_begin_": begin,
    "_bound_": support.bound,
    "_cursor_": support.cursor,
    "_dropped_": support.dropped,
    "_exit_with_": support.exit_with,
    "_frame_for_": frame_for,
    "_in_step_": support.in_step,
    "_throw_": support.throw,
    "_type_": type,
    "_whole_": support.whole,
}
