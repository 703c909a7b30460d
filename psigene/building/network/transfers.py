"""Copying values between objects and a network's arrays, in the Python back end."""

from collections.abc import Callable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

from ...runtime import formulas
from .balance import Balance
from .quantities import BoundQuantity


class Transfer:
    """Moves one quantity of one binding, and remembers what its objects last held."""

    def __init__(
        self, bound: BoundQuantity, slots: Sequence[int], balance: Balance
    ) -> None:
        self.bound = bound
        self.seen: list[Any] = []
        self._objects = bound.objects
        self._slots = slots[bound.first : bound.first + len(bound.objects)]
        self._values = getattr(balance.values, bound.quantity.array)
        self._factors = balance.factors
        self._fetch = formulas.reader(bound.formula)

    def read(self) -> None:
        """Fetch and check the objects' values."""
        try:
            found = self._fetch(self._objects)
        except Exception:
            # Once more, in the slower way that names the object at fault.
            formulas.read(self._objects, self.bound.formula)
            raise
        if found != self.seen:
            self._store(found)

    def computed(self) -> list[float]:
        """The objects' values as the step has left them in the array."""
        return list(self._gather(self._values))

    def write(self, computed: list[float]) -> None:
        self.seen = computed
        self._put(self._objects, computed)

    @cached_property
    def _gather(self) -> Callable[[Any], Sequence[float]]:
        first, *others = self._slots
        return (
            itemgetter(first, *others)
            if others
            else itemgetter(slice(first, first + 1))
        )

    @cached_property
    def _put(self) -> Callable[..., None]:
        return formulas.writer(self.bound.formula)

    def _store(self, found: list[Any]) -> None:
        values, quantity = self._values, self.bound.quantity
        if not quantity.surely_allows(found):
            self.bound.check(found)
        if quantity.is_factored:
            for slot, value in zip(self._slots, map(float, found), strict=True):
                if value != values[slot]:
                    self._factors.invalidate(slot)
                    values[slot] = value
        else:
            for slot, value in zip(self._slots, found):  # noqa: B905
                values[slot] = float(value) + 0.0  # which turns -0.0 into 0.0
        self.seen = found
