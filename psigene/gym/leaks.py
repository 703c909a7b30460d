"""Whether a model hands its objects out, as one does that lists them in a class or a module."""

import gc
import sys
from collections.abc import Collection
from types import FunctionType, ModuleType

from ..runtime import Simulation, find_member

_MOST_VALUES = 20_000  # If modules hold more, the answer is yes.


def is_held_by(modules: Collection[str], sim: Simulation) -> bool:
    """Whether a variable of these modules, or of their classes, leads to `sim` or its objects."""
    spaces = (vars(sys.modules[name]) for name in modules if name in sys.modules)
    waiting = [
        v for space in spaces for k, v in space.items() if not k.startswith("__")
    ]
    seen: set[int] = set()
    while waiting and len(seen) < _MOST_VALUES:
        if id(value := waiting.pop()) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, type):
            waiting += _variables_of(value) if value.__module__ in modules else ()
        elif (home := _home_of(value)) is sim:
            return True
        elif home is None and not isinstance(value, FunctionType | ModuleType):
            waiting += filter(gc.is_tracked, gc.get_referents(value))
    return bool(waiting)


def _variables_of(cls: type) -> list[object]:
    return [value for name, value in vars(cls).items() if not name.startswith("__")]


def _home_of(value: object) -> Simulation | None:
    if isinstance(value, Simulation):
        return value
    return member.simulation if (member := find_member(value)) else None
