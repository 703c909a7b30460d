"""What uses, generates, stores and counts electricity."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from ..runtime import describe, objects_of, simulation_of
from .bounds import Between, Rating
from .calendar import Measurement, Tariff, Timetable
from .fabric import Outdoors

_Rate = float | Tariff | Timetable | Measurement
_USUAL_PRICE = 0.30


@dataclass(eq=False)
class Load:
    """Something that draws `electricity`, and heats no zone."""

    electricity: Annotated[float, "W"] = 0.0


@dataclass(eq=False)
class PV:
    """Solar panels with their inverter. Their `electricity` is the negative of their `generation`."""

    peak_power: Rating
    weather: Outdoors
    azimuth: Annotated[float, "°"] = 180.0
    tilt: Annotated[float, "°"] = 30.0
    electricity: Annotated[float, "W"] = 0.0

    @property
    def generation(self) -> Annotated[float, "W"]:
        return 0.0 - self.electricity


@dataclass(eq=False)
class Battery:
    """Stores what its `parts` have to spare, and covers what they lack.

    Without a list, they are all that have `electricity`. A `setpoint` takes the place of
    that rule. It and the battery's own `electricity` are positive while it charges.
    """

    capacity: Annotated[float, "kWh", Between(le=2000)]
    max_charge: Rating = 5000.0
    max_discharge: Rating = 5000.0
    charge_efficiency: float = 0.95
    discharge_efficiency: float = 0.95
    parts: list[Any] = field(default_factory=list)
    setpoint: Annotated[float | None, "W"] = None
    stored: Annotated[float, "kWh"] = 0.0
    electricity: Annotated[float, "W"] = 0.0


@dataclass(eq=False)
class Meter:
    """Counts the electricity and the fuel of its `parts`, with their cost and emissions.

    Without a list, they are all that have `electricity` or `fuel`. Prices are for a kWh,
    in any one currency. The prices of electricity and its `emission_factor` may be the name
    of a part that changes with time. Without an `import_price`, that is the only Tariff's, or
    else 0.30. `power` is what came from the grid in the last step.
    """

    import_price: _Rate | None = None
    export_price: _Rate = 0.08
    fuel_price: float = 0.10
    emission_factor: Annotated[_Rate, "kg/kWh"] = 0.40
    fuel_emission_factor: Annotated[float, "kg/kWh"] = 0.20
    parts: list[Any] = field(default_factory=list)
    power: Annotated[float, "W"] = 0.0
    imported: Annotated[float, "kWh"] = 0.0
    exported: Annotated[float, "kWh"] = 0.0
    burnt: Annotated[float, "kWh"] = 0.0
    cost: float = 0.0
    emissions: Annotated[float, "kg"] = 0.0

    def end_warm_up(self) -> None:
        """Count from zero."""
        self.imported = self.exported = self.burnt = self.cost = self.emissions = 0.0

    def import_price_now(self) -> float:
        if self.import_price is not None:
            return _now(self.import_price)
        price, count = _USUAL_PRICE, 0
        for tariff in objects_of(simulation_of(self), Tariff):
            price, count = tariff.price, count + 1
        if count > 1:
            raise ValueError(
                f"{describe(self)} must name a Tariff as its `import_price`"
            )
        return price

    def export_price_now(self) -> float:
        return _now(self.export_price)

    def emission_factor_now(self) -> float:
        return _now(self.emission_factor)


def _now(rate: _Rate) -> float:
    if not isinstance(rate, (Tariff, Timetable, Measurement)):
        return rate
    # This refuses one that was never added, and so would stand still.
    simulation_of(rate)
    return rate.price if isinstance(rate, Tariff) else rate.value
