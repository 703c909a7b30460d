"""The objects of a class that are in a simulation at present."""

from typing import TypeVar

from ..objects.marks import compilable
from ..objects.registry import Headcount
from ..simulation import Simulation

T = TypeVar("T")


@compilable
def objects_of(sim: Simulation, cls: type[T]) -> list[T]:
    """Return the instances of `cls` that are in `sim`, in the order of their adding."""
    found = []
    for member in sim.registry.members:
        obj = member.obj
        if obj is not None and isinstance(obj, cls):
            found.append(obj)
    return found


@compilable
def count_of(sim: Simulation, cls: type) -> int:
    """Return how many instances of `cls` are in `sim`. Only the first call looks at all."""
    for each in sim.registry.headcounts:
        if each.cls is cls:
            return each.count
    return _begin_counting(sim, cls)


def _begin_counting(sim: Simulation, cls: type) -> int:
    count = len(objects_of(sim, cls))
    sim.registry.headcounts.append(Headcount(cls, count))
    return count
