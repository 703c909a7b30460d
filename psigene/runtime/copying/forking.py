"""Copying a whole simulation, and making sure that the copy has no hold on the original."""

import dis
import gc
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import repeat
from types import CodeType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from ..objects.registry import Member, Registry
from .copier import Copier, Uncopyable, hashes_by_value

_LEAVES = (type, ModuleType, str, bytes, int, float)


def fork(simulation: Any, state: Any, memo: dict[int, Any]) -> Any:
    """A new simulation, which is given a deep copy of `state`."""
    copy = memo[id(simulation)] = object.__new__(type(simulation))
    clock = simulation.pacer.clock
    memo.setdefault(id(clock), clock)
    copier, members = Copier(memo), simulation.registry.everyone()
    copier.expect([member.obj for member in members])
    # The copy of the registry fills these in.
    blanks = [key for key in map(id, members) if key not in memo]
    memo.update(zip(blanks, map(object.__new__, repeat(Member)), strict=False))
    try:
        copy.__setstate__(copier.copy_all(state))
    except Uncopyable as failure:
        holder = holder_of(failure.value, simulation.registry)
        kind = type(failure.value).__name__
        raise TypeError(
            f"cannot fork: {holder} holds a {kind}, which cannot be copied"
        ) from None
    _refuse_entangled(simulation, copier.functions, memo)
    return copy


def _refuse_entangled(
    simulation: Any, functions: Iterable[FunctionType], copied: dict[int, Any]
) -> None:
    """A function is never copied, so what it has captured would stay the original's."""
    for function in dict.fromkeys([*functions, *_periodic_methods(simulation)]):
        if (function.__module__ or "").startswith("psigene."):
            continue
        for name, captured in _captures(function):
            if found := _original_in(captured, simulation, copied):
                raise TypeError(
                    f"cannot fork: {describe_function(function)} would still act on "
                    f"{found} of the original, through `{name}`; use a method of an "
                    "object in the simulation, or functools.partial, whose arguments "
                    "are copied"
                )


def describe_function(function: FunctionType) -> str:
    code = function.__code__
    return f"`{function.__qualname__}` ({code.co_filename}, line {code.co_firstlineno})"


def _periodic_methods(simulation: Any) -> Iterator[FunctionType]:
    classes: set[Any] = {type(member.obj) for member in simulation.registry.members}
    names = {each.call.partition("(")[0] for each in simulation.periodic.sources}
    for cls in classes:
        for name in names & _method_names(cls):
            if isinstance(method := getattr(cls, name), FunctionType):
                yield method


@lru_cache(maxsize=1024)
def _method_names(cls: type) -> set[str]:
    return set(dir(cls))


def _captures(function: FunctionType) -> Iterator[tuple[str, object]]:
    code = function.__code__
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            yield name, cell.cell_contents
    if function.__defaults__ or function.__kwdefaults__:
        keywords = function.__kwdefaults__ or {}
        for default in (*(function.__defaults__ or ()), *keywords.values()):
            yield "a default", default
    for name in _global_names(code):
        if name in function.__globals__:
            yield name, function.__globals__[name]


@cache
def _global_names(code: CodeType) -> list[str]:
    """Unlike `co_names`, without those of attributes."""
    names = [i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_GLOBAL"]
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*names, *(name for each in inner for name in _global_names(each))]


def _original_in(start: object, simulation: Any, copied: dict[int, Any]) -> str | None:
    """What of the simulation can be reached from `start`, in words."""
    for value in _reachable(start, set()):
        if value is simulation:
            return "the simulation object"
        if simulation.registry.find(value):
            return str(simulation.name_of(value))
    # It may be a timer, or an object that is linked but was never added.
    is_copied = copied.get(id(start), start) is not start
    if is_copied and not hashes_by_value(type(start)):
        return f"a {type(start).__name__}"
    return None


def _reachable(start: object, seen: set[int]) -> Iterator[object]:
    pending = [] if id(start) in seen else [start]
    seen.add(id(start))
    while pending:
        if isinstance(value := pending.pop(), _LEAVES):
            continue
        yield value
        if type(value) is Member:  # It would lead into a whole other simulation.
            continue
        parts = gc.get_referents(value)
        # A function refers to all of its module's globals, but uses only some.
        if isinstance(value, FunctionType):
            parts = [captured for _, captured in _captures(value)]
        pending += [part for part in parts if id(part) not in seen]
        seen.update(map(id, parts))


def holder_of(value: object, registry: Registry) -> str:
    """The attribute from which `value` is reached without passing another member."""
    simulation = registry.simulation
    objects = [member.obj for member in registry.everyone()]
    seen = {id(simulation), id(simulation.agenda), *map(id, objects)}
    for obj in objects:
        for name in [*getattr(obj, "__dict__", ()), *_slot_names(type(obj))]:
            parts = _reachable(getattr(obj, name, None), seen)
            if any(part is value for part in parts):
                return f"{simulation.name_of(obj)}.{name}"
    return "a pending callback"


def _slot_names(cls: type) -> list[str]:
    members = (item for base in cls.__mro__ for item in vars(base).items())
    return [name for name, each in members if isinstance(each, MemberDescriptorType)]
