"""Reading attributes and finding methods, by Python's rules for each class in turn."""

import enum
from collections import deque, namedtuple
from collections.abc import Callable, Hashable
from datetime import timedelta
from functools import cached_property, partial
from types import (
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    TracebackType,
)
from typing import Any, NamedTuple, NoReturn

from ...runtime import Simulation
from ..state.assumptions import DATA, Lookup
from ..state.cpython import slot_offset
from ..state.sources import (
    MAXLEN,
    Place,
    Source,
    class_member,
    is_data_descriptor,
    part_source,
)
from ..state.types import ABSENT, DICTS, INT, MISSING, NONE, Kind, Typing, Variant
from . import arithmetic, heap, keys, namespaces, sequences, storage
from .comparisons import is_ordinary, special
from .context import Context
from .exits import NUMPY_DRAW, RARE_BRANCH
from .flow import by_variant
from .library import dicts, lists, objects, ordering, primitives
from .values import Macro, Scalar, ScratchList, Tuple, Value, number

Use = Callable[[Value], Value]

_TupleGetter = type(vars(namedtuple("Probe", "x"))["x"])
_PARTS_OF_METHODS = ("__func__", "__self__")
_EMPTY_CONSTRUCTORS = (object.__init__, Exception.__init__, BaseException.__init__)
_SUPPOSED_TIME = Source(Place.ENTRY, "_reached")
_TOTAL_SECONDS = Source(Place.FIXED, "seconds", lambda span, _: span.total_seconds())


class Stored(NamedTuple):
    """An attribute whose value is in a column."""

    source: Source
    fallback: Any = ABSENT
    """What the class has for the objects that have no value of their own."""

    cls: type | None = None
    typing: Typing | None = None
    """Each variant that is told apart by what it holds has code of its own for a method."""


class Unsupported(NamedTuple):
    """An attribute that only Python can read."""

    reason: str
    remedy: str = "make it a plain attribute or a property"


def get(cx: Context, owner: Value, name: str, use: Use = lambda value: value) -> Value:
    """`owner.name`. `use` takes the value within the branch that has found it."""
    if isinstance(owner, Macro) and owner.parts and name in _PARTS_OF_METHODS:
        return use(owner.parts[_PARTS_OF_METHODS.index(name)])
    if isinstance(owner, Tuple | ScratchList):
        if name == "__class__":
            return use(cx.constant(owner.cls))
        owner = heap.kept(cx, owner)
    if not isinstance(owner, Scalar):
        cx.refuse(f"this uses `{name}` of {owner}")

    def act(alike: Scalar, meaning: Any) -> Value:
        if isinstance(meaning, Stored):
            return _stored(cx, alike, name, meaning, use)
        return use(_computed(cx, alike, name, meaning))

    return by_variant(cx, owner, lambda variant: meaning_of(cx, variant, name), act)


def get_or(cx: Context, owner: Value, name: str, default: Value, use: Use) -> Value:
    """As `get`, but with a default for the objects that plainly lack the attribute."""
    if isinstance(owner, Macro) and owner.parts and name in _PARTS_OF_METHODS:
        return get(cx, owner, name, use)
    if not isinstance(owner, Scalar):
        cx.refuse(f"this uses `{name}` of {owner}")

    def act(alike: Scalar, meaning: Any) -> Value:
        if (
            isinstance(meaning, Variant)
            and meaning.cls.__module__ == "builtins"
            and _lacks(meaning, name)
        ):
            return default
        if not (isinstance(meaning, Stored) and meaning.fallback is ABSENT):
            return get(cx, alike, name, use)
        return by_variant(
            cx,
            storage.read(cx, alike, meaning.source),
            lambda variant: variant is MISSING,
            lambda found, is_missing: default if is_missing else use(found),
        )

    return by_variant(cx, owner, lambda variant: meaning_of(cx, variant, name), act)


def _lacks(variant: Variant, name: str) -> bool:
    return not variant.cls.__dictoffset__ and not hasattr(variant.cls, name)


def get_inherited(
    cx: Context, owner: Scalar, after: type, name: str, use: Use
) -> Value:
    """`super().name`, within a method of the class `after`."""

    def meaning(variant: Variant) -> Any:
        bases = variant.cls.__mro__
        if variant.kind is not Kind.OBJECT or after not in bases:
            return None
        found = class_member(variant.cls, name, after)
        for base in bases[bases.index(after) + 1 :]:
            cx.schema.assumptions.meaning(Lookup.CLASS, base, name)
        is_known = (
            type(found) in (FunctionType, property) or found in _EMPTY_CONSTRUCTORS
        )
        return found if is_known else None

    def act(alike: Scalar, found: Any) -> Value:
        if found in _EMPTY_CONSTRUCTORS:
            is_strict = found is object.__init__
            return use(
                namespaces.bound(
                    cx, objects.do_nothing if is_strict else objects.ignore, alike
                )
            )
        if found is None:
            cx.refuse(
                f"this reads `{name}` through `super`",
                "read it from the class by its name",
            )
        return use(_computed(cx, alike, name, found))

    return by_variant(cx, owner, meaning, act)


def meaning_of(cx: Context, variant: Variant, name: str) -> Hashable:
    """Equal for the variants that can share the code for an attribute."""
    if variant.kind is not Kind.OBJECT or (
        variant.subject is Simulation and name in ("now", "service")
    ):
        return variant
    label = f"`{variant.subject.__name__}.{name}`"
    if not is_ordinary(cx, variant):
        return Unsupported(
            f"{variant} finds its attributes in a way of its own",
            "refer to a plain object",
        )
    found = special(cx, variant, name)
    if type(found) is property or found is vars(timedelta)["total_seconds"]:
        return found
    if found is vars(object)["__class__"] or found is BaseException.__traceback__:
        return variant
    if source := _fixed_source(variant, name, found):
        return Stored(source)
    if type(found) is MemberDescriptorType and slot_offset(found):
        return Stored(Source(Place.SLOT, found), _last_resort(cx, variant, label))
    if is_data_descriptor(found):
        return Unsupported(f"{label} is a {type(found).__name__.replace('_', ' ')}")
    if found is ABSENT:
        found = _last_resort(cx, variant, label)
    source = (
        Source(Place.ENTRY, name)
        if variant.subject.__dictoffset__
        else Source(Place.FIXED, name, _nothing)
    )
    if MISSING not in storage.type_of(cx, variant, source):
        return Stored(source)
    return Stored(
        source,
        found,
        variant.subject if found is DATA or type(found) is classmethod else None,
        variant.typing,
    )


def _nothing(obj: object, name: str) -> Any:
    return ABSENT


def _fixed_source(variant: Variant, name: str, found: Any) -> Source | None:
    if type(found) is enum.property and found is vars(enum.Enum).get(name):
        return Source(Place.FIXED, f"_{name}_", getattr)
    if type(found) is _TupleGetter:
        return part_source(found.__reduce__()[1][0])
    if variant.subject is MethodType and name in _PARTS_OF_METHODS:
        return part_source(_PARTS_OF_METHODS.index(name))
    is_field = variant.subject is timedelta and type(found) is MemberDescriptorType
    return Source(Place.FIXED, name, getattr) if is_field else None


def _last_resort(cx: Context, variant: Variant, label: str) -> Any:
    if special(cx, variant, "__getattr__") is ABSENT:
        return ABSENT
    return Unsupported(f"{label} comes from `__getattr__`")


def _stored(cx: Context, owner: Scalar, name: str, stored: Stored, use: Use) -> Value:
    own = storage.read(cx, owner, stored.source)
    if stored.fallback is DATA:
        source, holder = Source(Place.CLASS, name), cx.constant(stored.cls)
        return use(
            namespaces.or_else(
                cx,
                own,
                lambda: namespaces.present(cx, storage.read(cx, holder, source)),
            )
        )
    if stored.fallback is ABSENT or type(stored.fallback) is cached_property:
        return use(namespaces.present(cx, own))

    def act(found: Scalar, is_missing: bool) -> Value:
        return use(_of_class(cx, owner, name, stored) if is_missing else found)

    return by_variant(cx, own, lambda variant: variant is MISSING, act)


def _of_class(cx: Context, owner: Scalar, name: str, stored: Stored) -> Value:
    found = stored.fallback
    if type(found) is classmethod:
        return namespaces.bound(cx, found.__func__, cx.constant(stored.cls))
    if type(found) is staticmethod:
        return cx.constant(found.__func__)
    if (
        type(found) is FunctionType
        or hasattr(type(found), "__get__")
        or isinstance(found, Unsupported)
    ):
        return _computed(cx, owner, name, found)
    return cx.constant(found)


def _computed(cx: Context, owner: Scalar, name: str, meaning: Any) -> Value:
    if isinstance(meaning, Variant):
        return _of_builtin(cx, owner, meaning, name)
    if isinstance(meaning, Unsupported):
        cx.refuse(*meaning)
    if type(meaning) is property:
        return cx.call(meaning.fget, owner)
    if type(meaning) is FunctionType:
        return namespaces.bound(cx, meaning, owner)
    if meaning is vars(timedelta)["total_seconds"]:
        return _without_arguments(
            cx, owner, name, lambda: storage.read(cx, owner, _TOTAL_SECONDS)
        )
    if form := primitives.forms.get(id(meaning)):
        return _from_library(cx, owner, name, form)
    _refuse_member(cx, owner, name)


def _without_arguments(
    cx: Context, owner: Scalar, name: str, act: Callable[[], Value]
) -> Macro:
    return namespaces.built_in_method(
        cx, owner, name, lambda given: cx.exit() if any(given) else act()
    )


def _from_library(cx: Context, owner: Scalar, name: str, function: Any) -> Macro:
    return namespaces.built_in_method(
        cx, owner, name, namespaces.bound(cx, function, owner).expand
    )


def _refuse_member(cx: Context, owner: Scalar, name: str) -> NoReturn:
    modules = (base.__module__ for each in owner.type for base in each.cls.__mro__)
    if any(each.startswith("numpy.random") for each in modules):
        cx.exit(NUMPY_DRAW)
    remedy = RARE_BRANCH
    if any(each.kind is Kind.ARRAY for each in owner.type):
        remedy = "use `min`, `max`, `sum` or a loop on its items"
    elif all(each.cls is set for each in owner.type):
        remedy = "keep the items as the keys of a dict, which a kernel can change"
    elif all(each.kind is Kind.NUMBER for each in owner.type):
        remedy = "use a built-in function, `math` or `np.clip`"
    cx.refuse(f"this uses `{name}` of {owner}", remedy)


def _of_builtin(cx: Context, owner: Scalar, variant: Variant, name: str) -> Value:
    subject = variant.subject
    if name == "__class__":
        return cx.constant(variant.cls)
    if name == "__traceback__" and issubclass(variant.cls, BaseException):
        # It stands in for one, as far as tests for None go.
        return cx.constant(TracebackType)
    # Such a variant mostly stands for another item of the same tuple, and never comes here.
    if variant is NONE or (variant.kind is not Kind.CONSTANT and _lacks(variant, name)):
        cx.exit()
    if variant.kind is Kind.COLLECTION and (method := _method_of(subject, name)):
        return _from_library(cx, owner, name, method)
    if subject is deque and name == "maxlen":
        return storage.read(cx, owner, MAXLEN)
    if variant is INT and name == "bit_length":
        return _without_arguments(
            cx, owner, name, lambda: arithmetic.bit_length(cx, owner)
        )
    if variant.kind is Kind.CONSTANT:
        if isinstance(subject, ModuleType | type):
            return namespaces.member_of_namespace(cx, owner, name)
        if isinstance(subject, tuple):  # It is marked as a constant.
            found = class_member(type(subject), name)
            if type(found) is FunctionType:
                return namespaces.bound(cx, found, owner)
            return namespaces.embedded(cx, getattr(subject, name, ABSENT)) or cx.exit()
    elif subject is Simulation:
        return _of_simulation(cx, owner, name)
    elif variant.is_dict and name in ("keys", "values", "items"):
        return _without_arguments(cx, owner, name, partial(keys.view, cx, owner, name))
    elif (
        name == "size" and variant.kind is Kind.ARRAY and subject.__name__ == "ndarray"
    ):
        return number(sequences.length(cx, owner))
    _refuse_member(cx, owner, name)


def _method_of(cls: type, name: str) -> Any:
    if cls in DICTS:
        return dicts.METHODS.get(name)
    is_sort = cls is list and name == "sort"
    return ordering.sort if is_sort else lists.METHODS.get(cls, {}).get(name)


def _of_simulation(cx: Context, owner: Scalar, name: str) -> Value:
    if name == "service":
        return namespaces.bound(cx, objects.service, owner)
    # The simulation that runs the kernel has the first row.
    cx.exit_if(cx.ir.op("ne", owner.row, 0))
    if not storage.is_written(cx, owner.only, _SUPPOSED_TIME):
        return cx.now()
    supposed = arithmetic.as_float(cx, storage.read(cx, owner, _SUPPOSED_TIME))
    return number(
        cx.ir.select(cx.ir.op("ne", supposed, 0.0), supposed, cx.now().number)
    )
