"""The objects of which a simulation has only one."""

from typing import Any, TypeVar

from ..objects.registry import name_of
from ..simulation import simulation_of

T = TypeVar("T")


class Singletons:
    """A service that knows the one object of each kind.

    Made by `sim.service(Singletons)`.
    """

    def __init__(self) -> None:
        self._by_kind: dict[type, Any] = {}

    def claim(self, kind: type, obj: object) -> None:
        """Make `obj` the one of its `kind`. Raises ValueError if there is another."""
        holder: object = self.find(kind)
        if holder is not None and holder is not obj:
            raise ValueError(
                f"a simulation has only one {kind.__name__}, "
                f"and this one has {name_of(holder)} already"
            )
        self._by_kind[kind] = obj

    def find(self, kind: type[T]) -> T | None:
        """Return the object of this `kind`, or None if the simulation has none at present."""
        holder: T | None = self._by_kind.get(kind)
        return holder if holder in simulation_of(self) else None
