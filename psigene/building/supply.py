"""What meters and batteries share: the objects that use electricity or fuel."""

import math
from collections.abc import Sequence
from typing import Any

from ..runtime import describe, simulation_of


class Supply:
    """The service that adds up the `electricity` and the `fuel` of objects, both in W.

    Made by `sim.service(Supply)`. An empty list of parts stands for all objects of the
    simulation that have one of these attributes.
    """

    def __init__(self) -> None:
        self._everything: list[Any] = []
        self._metered_at = -1.0

    def prepare(self) -> None:
        """Internal: note who has come and gone."""
        self._everything = [each for each in simulation_of(self) if _is_supplied(each)]

    def read(
        self, meter: object, parts: Sequence[Any], now: float
    ) -> tuple[float, float]:
        """Return the net electricity and the fuel of `parts`, as `meter` finds them `now`.

        Raises ValueError for a part that has neither, or whose power is not finite.
        """
        self._metered_at = now
        electricity = fuel = 0.0
        for part in parts or self._everything:
            _check(meter, part)
            electricity += getattr(part, "electricity", 0.0)
            fuel += getattr(part, "fuel", 0.0)
        return electricity, fuel

    def demand(self, battery: object, parts: Sequence[Any], now: float) -> float:
        """Return the net electricity of `parts`, less the batteries that are yet to act `now`.

        Raises ValueError as `read` does, and if a meter has come before `battery`.
        """
        if self._metered_at == now:
            raise ValueError(
                f"{describe(battery)} acts after a meter was read; "
                "bind Battery before Meter"
            )
        total = 0.0
        for part in parts or self._everything:
            _check(battery, part)
            if getattr(part, "_battery_acted_at", now) == now:
                total += getattr(part, "electricity", 0.0)
        return total


def _is_supplied(obj: object) -> bool:
    return _is_power(obj, "electricity") or _is_power(obj, "fuel")


def _is_power(obj: object, name: str) -> bool:
    """A property is not called, since it may not be ready to be read."""
    is_property = isinstance(getattr(type(obj), name, None), property)
    return is_property or hasattr(obj, name)


def _check(owner: object, part: Any) -> None:
    if not (hasattr(part, "electricity") or hasattr(part, "fuel")):
        raise ValueError(
            f"{describe(owner)} lists {describe(part)}, "
            "which has neither `electricity` nor `fuel`"
        )
    if not math.isfinite(
        getattr(part, "electricity", 0.0) + getattr(part, "fuel", 0.0)
    ):
        raise ValueError(f"{describe(part)} uses a power that is no finite number")
