"""Copying a whole simulation, and making sure that the copy has no hold on the original."""

import gc
import weakref
from itertools import repeat
from typing import Any

from ..objects.registry import Member, find_member
from .arrays import refuse_shared_memory
from .caches import copy_method_entries
from .copier import Copier, Uncopyable
from .custom import is_mutable
from .reach import explain, parts_of, reachable
from .shared_code import SharedCode
from .ways import way_of


def fork(simulation: Any, state: Any, memo: dict[int, Any]) -> Any:
    """A new simulation, which is given a deep copy of `state`."""
    copy = memo[id(simulation)] = object.__new__(type(simulation))
    clock = simulation.pacer.clock
    memo.setdefault(id(clock), clock)
    copier, members = Copier(memo, way_of), simulation.registry.everyone()
    copier.expect([member.obj for member in members])
    # The copy of the registry fills these in.
    blanks = [key for key in map(id, members) if key not in memo]
    memo.update(zip(blanks, map(object.__new__, repeat(Member)), strict=False))
    try:
        copy.__setstate__(copier.copy_all(state))
        classes = copy_method_entries(copier)
        refuse_shared_memory(copier.detached, copier.originals)
        _refuse_shallow_copies(simulation, copier)
    except Uncopyable as failure:
        problem = explain(failure, simulation.registry, "which cannot be copied")
        raise TypeError(f"cannot fork: {problem}") from None
    SharedCode(simulation, memo).check(copier.functions, classes)
    copy.registry.outsiders += _outsiders(copy, copier)
    return copy


def _refuse_shallow_copies(simulation: Any, copier: Copier) -> None:
    """What a `__deepcopy__` has given must not lead to anything that was copied."""
    memo = copier.memo
    seen = {id(memo[id(simulation)])}

    def parts(value: Any) -> list[Any]:
        return [] if find_member(value) else parts_of(value)

    for value in copier.self_copied:
        for start in parts_of(memo[id(value)]):
            for part in reachable(start, seen, parts):
                if memo.get(id(part), part) is not part and is_mutable(part):
                    kind = type(part).__name__
                    why = f"whose `__deepcopy__` keeps a {kind} of the original"
                    raise Uncopyable(value, why)


def _outsiders(copy: Any, copier: Copier) -> list[Any]:
    """The copies that only weak references lead to. Outsiders held their originals."""
    targets = {id(v): v for v in copier.weakly_held if not copy.registry.find(v)}
    if not targets:
        return []
    held = set(map(id, reachable(copy, set(), _strong_parts)))
    return [target for key, target in targets.items() if key not in held]


def _strong_parts(value: Any) -> list[Any]:
    is_special = issubclass(type(value), (Member, weakref.ref, *weakref.ProxyTypes))
    return gc.get_referents(value) if is_special else parts_of(value)
