"""Copying a whole simulation, and making sure that the copy has no hold on the original."""

import dis
import gc
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import repeat
from types import CodeType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from .copying import Copier, Uncopyable
from .roster import RESERVED, Member, describe

if TYPE_CHECKING:
    from .simulation import Simulation

_MOST_SEARCHED = 200_000
_LEAVES = (type, ModuleType, str, bytes, int, float)


def fork(simulation: "Simulation", state: Any, memo: dict[int, Any]) -> "Simulation":
    copy = memo[id(simulation)] = object.__new__(type(simulation))
    clock = simulation.pacer.clock
    memo.setdefault(id(clock), clock)
    copier, members = Copier(memo), simulation.roster.everyone()
    copier.expect([member.obj for member in members])
    # The copy of the roster fills these in.
    blanks = [key for key in map(id, members) if key not in memo]
    memo.update(zip(blanks, map(object.__new__, repeat(Member)), strict=False))
    try:
        copy.__setstate__(copier.copy_all(state))
    except Uncopyable as failure:
        holder, kind = (
            _holder_of(failure.value, simulation),
            type(failure.value).__name__,
        )
        raise TypeError(
            f"cannot fork: {holder} holds a {kind}, which cannot be copied"
        ) from None
    _refuse_entangled(simulation, copier.functions, memo)
    return copy


def _refuse_entangled(
    simulation: "Simulation", functions: Iterable[FunctionType], copied: dict[int, Any]
) -> None:
    """A function is never copied, so what it has captured would stay the original's."""
    for function in dict.fromkeys([*functions, *_periodic_methods(simulation)]):
        if (function.__module__ or "").startswith("psigene."):
            continue
        for name, captured in _captures(function):
            if found := _original_in(captured, simulation, copied):
                code = function.__code__
                raise TypeError(
                    f"cannot fork: `{function.__qualname__}` ({code.co_filename}, line "
                    f"{code.co_firstlineno}) would still act on {found} of the original, "
                    f"through `{name}`; use a method of an object in the simulation, or "
                    "functools.partial, whose arguments are copied"
                )


def _periodic_methods(simulation: "Simulation") -> Iterator[FunctionType]:
    classes: set[Any] = {type(member.obj) for member in simulation.roster.members}
    names = {each.call.partition("(")[0] for each in simulation.periodic.lanes}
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
        yield "a default", (function.__defaults__, function.__kwdefaults__)
    for name in _global_names(code):
        if name in function.__globals__:
            yield name, function.__globals__[name]


@cache
def _global_names(code: CodeType) -> list[str]:
    """Unlike `co_names`, without those of attributes."""
    names = [i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_GLOBAL"]
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*names, *(name for each in inner for name in _global_names(each))]


def _original_in(
    start: object, simulation: "Simulation", copied: dict[int, Any]
) -> str | None:
    """What of the simulation can be reached from `start`, in words."""
    for value in _reachable(start):
        if value is simulation:
            return "the simulation object"
        if simulation.roster.find(value):
            return simulation.name_of(value)
    if type(start) in (list, dict, set) and id(start) in copied:
        return f"a {type(start).__name__}"
    return None


def _reachable(start: object) -> Iterator[object]:
    pending, seen = [start], {id(start)}
    while pending and len(seen) < _MOST_SEARCHED:
        if isinstance(value := pending.pop(), _LEAVES):
            continue
        yield value
        if (
            type(value) is Member
        ):  # it leads into some simulation, which is a world apart
            continue
        parts = gc.get_referents(value)
        if isinstance(value, FunctionType):  # whose globals are more than it uses
            parts = [captured for _, captured in _captures(value)]
        pending += [part for part in parts if id(part) not in seen]
        seen.update(map(id, parts))


def _holder_of(value: object, simulation: "Simulation") -> str:
    for obj in [*simulation, *simulation.services.values()]:
        for name, held in getattr(obj, "__dict__", {}).items():
            if name != RESERVED and any(each is value for each in _reachable(held)):
                return f"{describe(obj)}.{name}"
    return "a pending callback"
