"""The quantities that a network reads from its objects, and which values make sense."""

import math
from typing import Any, NamedTuple

from ...runtime import describe

ABSOLUTE_ZERO = -273.15  # °C


class Quantity(NamedTuple):
    """What some values mean. `array` is the attribute of NetworkValues that holds them."""

    array: str
    name: str
    lowest: float = -math.inf
    may_be_infinite: bool = False
    is_factored: bool = False  # whether it is part of the matrix
    highest: float = math.inf

    def broken_rule(self, value: Any) -> str | None:
        is_single = hasattr(value, "__float__") and not getattr(value, "ndim", 0)
        if not is_single or math.isnan(value):
            return "must be a number"
        if value < self.lowest:
            below = f"cannot be below {self.lowest}"
            return "cannot be negative" if self.lowest == 0 else below
        if value > self.highest:
            return f"cannot be above {self.highest:g}"
        if math.isinf(value) and not self.may_be_infinite:
            return "must be finite"
        return None

    def surely_allows(self, values: list[Any]) -> bool:
        """Settles the usual case by loops in C; a sum carries any NaN along."""
        try:
            return (
                math.isfinite(sum(values))
                and (self.lowest == -math.inf or min(values) >= self.lowest)
                and (self.highest == math.inf or max(values) <= self.highest)
            )
        except TypeError:
            return False


TEMPERATURE = Quantity("temperature", "temperature", ABSOLUTE_ZERO)
CAPACITY = Quantity("capacity", "heat capacity", 0.0, is_factored=True)
CONDUCTANCE = Quantity("conductance", "conductance", 0.0, is_factored=True)
POWER = Quantity("power", "power")
HEAT_BELOW = Quantity("heat_below", "set point", may_be_infinite=True)
COOL_ABOVE = Quantity("cool_above", "set point", may_be_infinite=True)
MAX_HEATING = Quantity("max_heating", "limit", 0.0, may_be_infinite=True)
MAX_COOLING = Quantity("max_cooling", "limit", 0.0, may_be_infinite=True)
FORCED = Quantity("forced", "power", may_be_infinite=True)
LOAD = Quantity("load", "power")
RATE = Quantity("rate", "flow", 0.0)
PASSIVE_RATE = Quantity("rate", "flow")
SHARE = Quantity("share", "share", 0.0, highest=1.0)


class BoundQuantity(NamedTuple):
    """One quantity of the objects of one binding."""

    quantity: Quantity
    objects: tuple[Any, ...]
    formula: str
    first: int  # where the objects start in `Sparsity.slots`
    is_computed: bool = False  # whether a step writes it

    def check(self, values: list[Any]) -> None:
        """Raise a ValueError that names the first object whose value makes no sense."""
        for obj, value in zip(self.objects, values, strict=True):
            if rule := self.quantity.broken_rule(value):
                raise ValueError(
                    f"{describe(obj)}: `{self.formula}` is {value!r}, "
                    f"but a {self.quantity.name} {rule}"
                )
