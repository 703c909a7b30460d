"""Mechanical ventilation. A zone counts the `outdoor_air` of its units against its CO2."""

from dataclasses import dataclass
from typing import Annotated

from ..building import require_above, require_within
from ..runtime import describe
from .fabric import Outdoors, Zone

_MOST_CHANGES = 100


@dataclass(eq=False)
class Ventilation:
    """A balanced unit with heat recovery, whose flow follows the CO2 of its `zone`.

    Its `damper` opens in proportion between `low_co2` and `high_co2`, and takes the flow
    from `min_flow` to `max_flow`. A bypass keeps it from warming the air above `supply_setpoint`.
    """

    zone: Zone
    outdoors: Outdoors
    max_flow: Annotated[float, "m³/s"]
    min_flow: Annotated[float, "m³/s"] = 0.0
    low_co2: Annotated[float, "ppm"] = 600.0
    high_co2: Annotated[float, "ppm"] = 1000.0
    effectiveness: float = 0.75
    supply_setpoint: Annotated[float, "°C"] = 18.0
    specific_fan_power: Annotated[float, "W/(m³/s)"] = 1500.0
    damper: float = 0.0

    @property
    def outdoor_air(self) -> Annotated[float, "m³/s"]:
        """The flow into the zone, and out of it."""
        require_within(self, "min_flow", self.min_flow, 0)
        require_within(self, "max_flow", self.max_flow, self.min_flow)
        if self.max_flow * 3600 > _MOST_CHANGES * self.zone.volume:
            raise ValueError(
                f"{describe(self)}: `max_flow` is in m³/s, and {self.max_flow:g} would change "
                f"the air of {describe(self.zone)} over {_MOST_CHANGES} times an hour"
            )
        require_within(self, "damper", self.damper, 0, 1)
        return self.min_flow + self.damper * (self.max_flow - self.min_flow)

    def damper_for(self, value: float) -> float:
        """The damper's position for this `value` of CO2."""
        require_above(self, "high_co2", self.high_co2, self.low_co2)
        band = self.high_co2 - self.low_co2
        return min(max((value - self.low_co2) / band, 0.0), 1.0)
