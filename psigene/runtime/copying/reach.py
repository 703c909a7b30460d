"""Finding what a value refers to, whatever its class, and who holds a value."""

import gc
import weakref
from collections.abc import Callable, Iterator
from types import FunctionType, MemberDescriptorType
from typing import Any

from ..objects.registry import Member, Registry
from .arrays import is_array, objects_in
from .classes import ATOMS, SHARED, package_of
from .copier import Uncopyable
from .functions import defaults_of
from .weak import target_of


def parts_of(value: Any) -> list[Any]:
    """What `value` refers to, even weakly. Globals belong to a module, and are left out."""
    cls = type(value)
    # A member would lead into a whole simulation, and a logger to all other loggers.
    if cls is Member or issubclass(cls, SHARED) or package_of(cls) == "logging":
        return []
    if cls is FunctionType:
        return [*(value.__closure__ or ()), *defaults_of(value), vars(value)]
    if cls in weakref.ProxyTypes:
        return [target_of(value)]
    if issubclass(cls, weakref.ref):
        return [weakref.ref.__call__(value), *gc.get_referents(value)]
    if is_array(value):
        return [value.base, *objects_in(value), *gc.get_referents(value)]
    return gc.get_referents(value)


def reachable(
    start: object, seen: set[int], parts: Callable[[Any], list[Any]] = parts_of
) -> Iterator[Any]:
    """`start` and all that it leads to, except for atoms and the ids in `seen`."""
    pending = [start]
    while pending:
        value = pending.pop()
        if type(value) not in ATOMS and id(value) not in seen:
            seen.add(id(value))
            yield value
            pending += parts(value)


def explain(failure: Uncopyable, registry: Registry, usual: str) -> str:
    """Who holds the value, and what is wrong with it."""
    value = failure.value
    verb, holder = "holds", holder_of(value, registry)
    if registry.find(value):
        verb, holder = "is", registry.simulation.name_of(value)
    return f"{holder} {verb} a {type(value).__name__}, {failure.why or usual}"


def holder_of(value: object, registry: Registry) -> str:
    """The attribute from which `value` is reached without passing another member."""
    simulation = registry.simulation
    objects = [member.obj for member in registry.everyone()]
    seen = {id(simulation), id(simulation.agenda), *map(id, objects)}
    for obj in objects:
        for name in [*getattr(obj, "__dict__", ()), *_slot_names(type(obj))]:
            parts = reachable(getattr(obj, name, None), seen)
            if any(part is value for part in parts):
                return f"{simulation.name_of(obj)}.{name}"
    return "a pending callback"


def _slot_names(cls: type) -> list[str]:
    members = (item for base in cls.__mro__ for item in vars(base).items())
    return [name for name, each in members if isinstance(each, MemberDescriptorType)]
