"""Routines: the pieces of periodic work that a kernel can take over."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import is_
from typing import Any

from ...runtime import Computation, Simulation
from ...runtime.backend import Batches, PeriodicSource
from ...runtime.offers import Offer


@dataclass(eq=False)
class Routine:
    """A source's computation, or the step that one service offers in its place."""

    computation: Computation[Any]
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

    @cached_property
    def classes(self) -> frozenset[type]:
        return frozenset(map(type, self.objects))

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
        return (
            self.source.call,
            self.source.interval,
            self.classes,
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
    """In their order within an instant. Those of a source without objects are among them."""
    periodic = simulation.periodic
    computations = {
        source: computation
        for computation, sources in periodic.sources.items()
        for source in sources.values()
    }
    return [
        each
        for source in periodic.every_source()
        for each in _of_source(computations[source], source)
    ]


def _of_source(
    computation: Computation[Any], source: PeriodicSource
) -> Iterator[Routine]:
    batches = source.queued()
    objects = tuple(chain.from_iterable(objects for objects, _ in batches))
    if not (objects and hasattr(type(objects[0]), "offer_kernel")):
        yield Routine(computation, source, batches, objects)
        return
    for obj, timing in (
        (obj, timing) for objects, timing in batches for obj in objects
    ):
        offer = obj.offer_kernel() if hasattr(type(obj), "offer_kernel") else None
        routine = Routine(computation, source, [([obj], timing)], (obj,))
        routine.offer, routine.excuse = (
            (None, offer) if isinstance(offer, str) else (offer, None)
        )
        yield routine
