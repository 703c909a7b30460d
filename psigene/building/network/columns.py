"""The network's view of its objects: one array for each quantity, kept up to date."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import is_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...runtime import describe, formulas

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


class Quantity(NamedTuple):
    """What the values of a column mean, and which of them make sense."""

    name: str
    lowest: float = -math.inf
    may_be_infinite: bool = False


TEMPERATURE = Quantity("temperature", -273.15)
CAPACITY = Quantity("heat capacity", 0.0)
CONDUCTANCE = Quantity("conductance", 0.0)
POWER = Quantity("power")
SETPOINT = Quantity("set point", may_be_infinite=True)
LIMIT = Quantity("limit", 0.0, may_be_infinite=True)


class Stretch:
    """The objects of one binding within a column, and what they held when last read."""

    def __init__(self, objects: tuple[Any, ...], formula: str, values: Floats) -> None:
        self.objects = objects
        self.formula = formula
        self.values = values  # a view
        self.seen: list[Any] | None = None
        self.fetch = formulas.reader(formula)

    @cached_property
    def put(self) -> Callable[..., None]:
        return formulas.writer(self.formula)


class Column:
    def __init__(
        self,
        quantity: Quantity,
        sources: Sequence[tuple[tuple[Any, ...], str]],
        values: Floats | None = None,
    ) -> None:
        self.quantity = quantity
        self.objects = [obj for objects, _ in sources for obj in objects]
        self.values = np.zeros(len(self.objects)) if values is None else values
        self.stretches = []
        start = 0
        for objects, formula in sources:
            view = self.values[start : start + len(objects)]
            self.stretches.append(Stretch(objects, formula, view))
            start += len(objects)

    def read(self) -> None:
        """Fetch the objects' values."""
        for stretch in self.stretches:
            try:
                found = stretch.fetch(stretch.objects)
            except Exception:
                # Once more, in the slower way that names the object at fault.
                formulas.read(stretch.objects, stretch.formula)
                raise
            if found != stretch.seen:
                self._store(stretch, found)

    def write(self) -> None:
        for stretch in self.stretches:
            stretch.seen = found = stretch.values.tolist()
            stretch.put(stretch.objects, found)

    def _store(self, stretch: Stretch, found: list[Any]) -> None:
        # The usual case is settled by two loops in C; a sum carries any NaN along.
        try:
            plausible = math.isfinite(sum(found)) and (
                self.quantity.lowest == -math.inf or min(found) >= self.quantity.lowest
            )
        except TypeError:
            plausible = False
        if not plausible:
            for problem in self._problems(stretch, found):
                raise ValueError(problem)
        stretch.values[:] = stretch.seen = found

    def _problems(self, stretch: Stretch, found: list[Any]) -> Iterator[str]:
        name, lowest, may_be_infinite = self.quantity
        for obj, value in zip(stretch.objects, found, strict=True):
            if not hasattr(value, "__float__") or math.isnan(value):
                rule = "must be a number"
            elif value < lowest:
                rule = (
                    "cannot be negative" if lowest == 0 else f"cannot be below {lowest}"
                )
            elif math.isinf(value) and not may_be_infinite:
                rule = "must be finite"
            else:
                continue
            yield f"{describe(obj)}: `{stretch.formula}` is {value!r}, but a {name} {rule}"


class Links:
    """Relations of one binding's objects, and where they led when last read."""

    def __init__(self, objects: tuple[Any, ...], relations: Sequence[str]) -> None:
        self.objects = objects
        self.relations = tuple(relations)
        self.targets = [tuple(formulas.read(objects, each)) for each in relations]

    def moved(self) -> bool:
        found = (formulas.read(self.objects, each) for each in self.relations)
        return not all(map(is_, chain(*found), chain(*self.targets)))
