"""Calling a class. Its constructor is translated like any method, for a new row."""

import dataclasses
import inspect
from abc import ABCMeta
from collections.abc import Callable
from functools import lru_cache
from types import FunctionType
from typing import Any

from ...runtime import define
from ...runtime.backend import marks
from ..state.types import ABSENT, NONE, Kind, Typing, Variant
from . import assignments, heap, namespaces
from .comparisons import special
from .context import Birth, Context
from .library.iterables import NotGiven
from .values import Arguments, Scalar, Value, known


def construct(cx: Context, cls: type, arguments: Arguments) -> Value:
    plain = Variant(Kind.OBJECT, cls)
    if issubclass(cls, tuple) and _has_plain_fields(cls):
        return heap.new_record(cx, plain, _fields(cx, cls, arguments))
    constructor = _constructor_of(cx, plain)
    count, site = len(marks.typing_attributes.get(cls, ())), None
    if cls in marks.classes_typed_by_site:
        site = heap.home_of_new(cx) or cx.origin()

    def make(first: list[Value], keys: tuple[Any, ...]) -> Value:
        def initialise(obj: Scalar) -> None:
            values = *first, *arguments.values[count:]
            if constructor:
                result = cx.call(constructor, obj, *values, **arguments.keywords)
                cx.require(heap.kept(cx, result), [NONE])
            elif any(arguments):
                cx.exit()

        variant = Variant(Kind.OBJECT, cls, Typing(keys) if count else site)
        return _born(cx, variant, initialise)

    return heap.by_keys(cx, arguments.values[:count], make)


def new_with(cx: Context, cls: Value, /, **attributes: Value) -> Value:
    def initialise(obj: Scalar) -> None:
        for name, value in attributes.items():
            assignments.store(cx, obj, name, value)

    return _born(cx, Variant(Kind.OBJECT, known(cls)), initialise)


def _born(
    cx: Context, variant: Variant, initialise: Callable[[Scalar], None]
) -> Scalar:
    birth = Birth(heap.new_row(cx, variant), cx.ir.block)
    cx.births.append(birth)
    try:
        initialise(birth.obj)
    finally:
        cx.births.pop()
    birth.reveal(cx)
    return birth.obj


def _constructor_of(cx: Context, variant: Variant) -> FunctionType | None:
    """Refuse a class whose objects are more than their attributes."""
    cls = variant.subject
    constructor, new = special(cx, variant, "__init__"), cls.__new__
    special(cx, variant, "__new__")
    is_runtimes = getattr(constructor, "__code__", None) in marks.compilable_code
    is_plain = (
        (
            new is object.__new__
            or (is_runtimes and cls.__module__.startswith("psigene"))
        )
        and (
            type(constructor) is FunctionType or constructor is vars(object)["__init__"]
        )
        and type(cls) in (type, ABCMeta)
        and not inspect.isabstract(cls)
        and special(cx, variant, "__del__") is ABSENT
        and cls is not object
    )
    if not is_plain:
        cx.refuse(
            f"this makes a new {cls.__name__}",
            "make it once and keep it in an attribute, or use a plain class or a dataclass",
        )
    return constructor if type(constructor) is FunctionType else None


# Named tuples


def _has_plain_fields(cls: Any) -> bool:
    is_generated = getattr(cls.__new__, "__module__", "").startswith("namedtuple_")
    return is_generated and not cls.__dictoffset__ and cls.__init__ is object.__init__


def _fields(cx: Context, cls: Any, arguments: Arguments) -> list[Value]:
    names = cls._fields[len(arguments.values) :]
    if len(arguments.values) > len(cls._fields) or not arguments.keywords.keys() <= {
        *names
    }:
        cx.exit()
    maker = cx.constant(cls.__new__)
    return arguments.values + [
        arguments.keywords.get(name) or namespaces.default(cx, maker, at)
        for at, name in enumerate(names, -len(names))
    ]


# Dataclasses, whose constructors have no source


def written_out(function: FunctionType, receiver: Value) -> FunctionType | None:
    """A function with source that does what a dataclass's `__init__` does."""
    if function.__code__.co_filename != "<string>" or not isinstance(receiver, Scalar):
        return None
    bases = (base for each in receiver.type for base in each.cls.__mro__)
    owner = next((cls for cls in bases if vars(cls).get("__init__") is function), None)
    is_dataclass = owner and "__dataclass_fields__" in vars(owner)
    return _dataclass_constructor(owner, function) if is_dataclass else None


@lru_cache(maxsize=256)
def _dataclass_constructor(cls: Any, original: FunctionType) -> Any:
    signature = inspect.signature(
        original.__class__(original.__code__, {}, closure=original.__closure__)
    )
    this, *parameters = signature.parameters
    fields, names = dataclasses.fields(cls), {"_absent_": NotGiven, "_object_": object}
    lines = [line for each in fields for line in _assignment(cls, this, each, names)]
    if hasattr(cls, "__post_init__"):
        own = {each.name for each in fields}
        passed = (
            each
            for each in cls.__dataclass_fields__
            if each in parameters and each not in own
        )
        lines.append(f"{this}.__post_init__({', '.join(passed)})")
    body = "".join(f"    {line}\n" for line in lines or ["pass"])
    written = define(f"def __init__{signature}:\n{body}", names)

    def plain(default: object) -> object:
        return NotGiven if default is dataclasses._HAS_DEFAULT_FACTORY else default  # type: ignore[attr-defined]

    written.__defaults__ = tuple(map(plain, original.__defaults__ or ())) or None
    keywords = original.__kwdefaults__ or {}
    written.__kwdefaults__ = {name: plain(each) for name, each in keywords.items()}
    return written


def _assignment(cls: Any, this: str, field: Any, names: dict[str, Any]) -> list[str]:
    name = value = field.name
    if field.default_factory is not dataclasses.MISSING:
        names[f"_make_{name}_"] = field.default_factory
        made = f"_make_{name}_()"
        value = f"{made} if {name} is _absent_ else {name}" if field.init else made
    elif not field.init:
        if field.default is dataclasses.MISSING or "__slots__" not in vars(cls):
            return []
        names[value := f"_default_{name}_"] = field.default
    if cls.__dataclass_params__.frozen:
        return [f"_object_.__setattr__({this}, {name!r}, {value})"]
    return [f"{this}.{name} = {value}"]
