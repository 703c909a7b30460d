"""How a snapshot treats each class of values."""

import copy
import gc
import operator
import types
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple
from weakref import ProxyTypes, ref

from ..objects.registry import Member
from ..scheduler.agenda import Agenda
from .arrays import objects_in_table
from .attributes import attributes_of
from .caches import Cache, entries_of
from .classes import (
    RECURSING,
    SHARED,
    hashes_by_value,
    layout_of,
    overrides,
    package_of,
    per_class,
)
from .functions import is_importable
from .keepers import KEEPERS, Keeper
from .numpy_keepers import numpy_keeper
from .weak import target_of

Parts = Callable[[Any], Iterable[Any]]


class Kind(NamedTuple):
    """What there is to a value besides its attributes, and whether it has any."""

    parts: Parts = lambda value: ()
    keeper: type[Keeper] | None = None
    has_attributes: bool = False
    is_opaque: bool = False
    """Whether it has state that cannot be written back, as an iterator has."""


def _function_parts(function: types.FunctionType) -> Iterable[Any]:
    """Globals belong to a module, and so to no simulation."""
    defaults = function.__defaults__, function.__kwdefaults__
    return *(function.__closure__ or ()), *defaults, vars(function) or None


def _cache_parts(cached: Any) -> Iterable[Any]:
    if is_importable(cached):
        return ()
    entries = entries_of(cached)
    return *vars(cached).values(), *entries, *entries.values()


# These cannot change, but they refer to values that can.
_IMMUTABLE: dict[type, Parts] = {
    tuple: tuple.__iter__,
    frozenset: frozenset.__iter__,
    types.FunctionType: _function_parts,
    types.MethodType: lambda method: (method.__self__, method.__func__),
    types.BuiltinMethodType: lambda method: (method.__self__,),
    types.MethodWrapperType: lambda method: (method.__self__,),
    partial: lambda call: (call.func, call.args, call.keywords),
    memoryview: lambda view: (view.obj,),
    ref: lambda reference: (ref.__call__(reference),),
    **dict.fromkeys(ProxyTypes, lambda proxy: (target_of(proxy),)),
    slice: gc.get_referents,
    types.MappingProxyType: gc.get_referents,
    type({}.keys()): gc.get_referents,
    type({}.values()): gc.get_referents,
    type({}.items()): gc.get_referents,
    operator.attrgetter: gc.get_referents,
    operator.itemgetter: gc.get_referents,
    operator.methodcaller: gc.get_referents,
}
# A table gets new columns, which its manager holds. An index never changes.
_OF_PANDAS = {"BaseBlockManager": Kind(is_opaque=True), "Index": Kind(objects_in_table)}


@per_class
def kind_of(cls: type) -> Kind:
    if issubclass(cls, (*SHARED, Agenda)):  # The simulation rebuilds its agenda.
        return Kind()
    if cls in _IMMUTABLE:
        return Kind(_IMMUTABLE[cls])
    if cls is Cache:
        return Kind(_cache_parts, is_opaque=True)
    layout = layout_of(cls)
    has_attributes = layout.has_dict or bool(layout.slots)
    for base in cls.__mro__:
        if keeper := KEEPERS.get(base) or numpy_keeper(base):
            return Kind(keeper.parts, keeper, has_attributes)
        if package_of(base) == "pandas" and base.__name__ in _OF_PANDAS:
            return _OF_PANDAS[base.__name__]
        if base in _IMMUTABLE:
            return Kind(_IMMUTABLE[base], None, has_attributes)
    # What hashes by value, such as a Decimal, has promised not to change.
    is_settled = hashes_by_value(cls) or issubclass(cls, BaseException)
    if layout.is_native and not (is_settled or hasattr(cls, "__restore__")):
        return Kind(is_opaque=True)
    return Kind(has_attributes=has_attributes)


def is_its_own_copy(obj: Any) -> bool:
    """Whether forks share `obj`, as they do a Timeline or a logger."""
    cls = type(obj)
    if cls is Member or kind_of(cls).keeper or hasattr(cls, "__restore__"):
        return False
    if own := getattr(cls, "__deepcopy__", None):
        # With its attributes in the memo, it need not copy them to answer.
        memo = {id(value): value for _, value in attributes_of(obj)}
        return own.__module__ not in RECURSING and own(obj, memo) is obj
    try:
        return overrides(cls, "__reduce__") and copy.copy(obj) is obj
    except TypeError:
        return False
