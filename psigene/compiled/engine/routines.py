"""Routines: the pieces of periodic work that a kernel can take over."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import chain
from operator import is_
from typing import Any

from ...runtime import Simulation
from ...runtime.backend import Batches, PeriodicSource
from ...runtime.offers import Offer
from .programs import classes_in


@dataclass(eq=False)
class Routine:
    """A source's computation, or the step that one service offers in its place."""

    source: PeriodicSource
    batches: Batches
    objects: tuple[Any, ...]
    offer: Offer | None = None
    excuse: str | None = None
    """Why the service offers nothing at present."""

    @property
    def title(self) -> str:
        """The classes and the call, such as `Tank.update(dt)`."""
        classes = dict.fromkeys(map(type, self.objects))
        return f"{', '.join(dict.fromkeys(cls.__name__ for cls in classes))}.{self.source.call}"

    @property
    def root(self) -> tuple[Any, ...]:
        """What a kernel reaches everything else from: objects, then a step and readings."""
        if self.offer is None:
            return (self.objects,)
        return (
            self.objects,
            self.offer.step,
            *(each.function for each in self.offer.readings),
        )

    @property
    def shape(self) -> Hashable:
        """Equal for routines that the same code can run, as far as is quickly told."""
        codes = tuple(getattr(each, "__code__", None) for each in self.root[1:])
        mirrors = (
            tuple(each.mirrors for each in self.offer.readings) if self.offer else ()
        )
        classes = frozenset(map(type, self.objects))
        return (
            self.source.call,
            self.source.interval,
            classes,
            codes,
            mirrors,
            self.excuse,
        )

    def is_same(self, other: "Routine") -> bool:
        """Whether only their timing differs."""
        is_same_work = (
            self.source is other.source
            and self.offer is other.offer
            and self.excuse == other.excuse
        )
        return (
            is_same_work
            and len(self.objects) == len(other.objects)
            and all(map(is_, self.objects, other.objects))
        )


def routines_of(simulation: Simulation) -> list[Routine]:
    """In their order within an instant."""
    return [
        each
        for source in simulation.periodic.every_source()
        for each in _of_source(source)
    ]


def shape_of(simulation: Simulation, routines: list[Routine]) -> Hashable:
    """Simulations of one shape can share a program."""
    return classes_in(simulation), tuple(each.shape for each in routines)


def _of_source(source: PeriodicSource) -> Iterator[Routine]:
    batches = source.queued()
    objects = tuple(chain.from_iterable(objects for objects, _ in batches))
    if objects and not hasattr(type(objects[0]), "offer_kernel"):
        yield Routine(source, batches, objects)
        return
    for obj, timing in (
        (obj, timing) for objects, timing in batches for obj in objects
    ):
        offer = obj.offer_kernel() if hasattr(type(obj), "offer_kernel") else None
        routine = Routine(source, [([obj], timing)], (obj,))
        routine.offer, routine.excuse = (
            (None, offer) if isinstance(offer, str) else (offer, None)
        )
        yield routine
