"""Heating by water: what makes the heat, what stores and mixes it, and what gives it off."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Annotated, Any

from ..building import Node, Section, require_above, require_within
from ..runtime import describe
from .bounds import Between, Rating
from .fabric import Outdoors, Wall, Zone

_THICKEST_COVERING = 0.6  # m² K/W, several times that of a carpet

# This heat pump is made up: it has the trends of one from air to water, and is no product.
_SOURCES = [-30.0, -15.0, -7.0, 2.0, 7.0, 20.0, 45.0]
_SUPPLIES = [10.0, 25.0, 35.0, 45.0, 55.0, 70.0]
_HEAT = [
    [0.42, 0.40, 0.38, 0.35, 0.32, 0.27],
    [0.65, 0.63, 0.60, 0.57, 0.53, 0.46],
    [0.80, 0.78, 0.75, 0.72, 0.68, 0.60],
    [0.93, 0.91, 0.88, 0.85, 0.81, 0.73],
    [1.05, 1.03, 1.00, 0.96, 0.92, 0.84],
    [1.30, 1.28, 1.25, 1.20, 1.15, 1.05],
    [1.45, 1.43, 1.40, 1.35, 1.30, 1.20],
]
_COP = [
    [2.4, 1.9, 1.6, 1.4, 1.2, 1.0],
    [3.7, 2.9, 2.4, 2.0, 1.7, 1.3],
    [4.7, 3.6, 2.9, 2.4, 2.0, 1.5],
    [5.9, 4.6, 3.7, 3.0, 2.4, 1.8],
    [7.0, 5.7, 4.6, 3.6, 2.9, 2.1],
    [8.0, 7.4, 6.2, 4.8, 3.8, 2.7],
    [8.5, 8.2, 7.8, 6.8, 5.4, 3.8],
]


@dataclass(eq=False)
class WaterSource:
    """What a Tank and a MixingValve share: water is drawn from them, and comes back."""

    @property
    def supply_node(self) -> Section[Any]:
        """The node that the water is drawn from."""
        raise NotImplementedError

    @property
    def return_node(self) -> Section[Any]:
        """The node that the water comes back to."""
        raise NotImplementedError


@dataclass(eq=False)
class Tank(WaterSource):
    """A stratified buffer, which supplies from its top and loses heat to its `surroundings`."""

    surroundings: Zone | Outdoors
    volume: Annotated[float, "m³", Between(le=50)] = 0.5
    height: Annotated[float, "m"] = 1.6
    loss: Annotated[float, "W/K"] = 2.5
    layer_count: int = 5
    initial_temperature: Annotated[float, "°C"] = 40.0

    @property
    def supply_temperature(self) -> Annotated[float, "°C"]:
        """That of its top layer."""
        return self.supply_node.temperature

    @property
    def return_temperature(self) -> Annotated[float, "°C"]:
        """That of its bottom layer."""
        return self.return_node.temperature


@dataclass(eq=False)
class MixingValve(WaterSource):
    """Mixes returning water into that of its `source`, to supply at its `setpoint`."""

    source: WaterSource
    setpoint: Annotated[float, "°C"] = 35.0
    opening: float = 1.0


@dataclass(eq=False)
class Emitter:
    """What a Radiator and FloorHeating share: a `valve` that follows the set point of a `zone`.

    Its PI controller has a `gain` and an `integral_time`.
    """

    zone: Zone
    source: WaterSource
    valve: float = field(default=0.0, kw_only=True)
    gain: Annotated[float, "1/K"] = field(default=0.25, kw_only=True)
    integral_time: Annotated[float, "h"] = field(default=2.0, kw_only=True)

    def flow_share(self) -> float:
        """The share of the full flow. As a square, it makes the heat follow the valve more evenly."""
        require_within(self, "valve", self.valve, 0, 1)
        return self.valve * self.valve

    def integral_gain(self) -> float:
        """In 1/(K s)."""
        require_within(self, "gain", self.gain, 0)
        require_above(self, "integral_time", self.integral_time, 0)
        return self.gain / (3600 * self.integral_time)


@dataclass(eq=False)
class Radiator(Emitter):
    """Gives its `rating` to a room at 20 °C, with water from `rated_supply` to `rated_return`."""

    rating: Rating
    rated_supply: Annotated[float, "°C"] = 75.0
    rated_return: Annotated[float, "°C"] = 65.0
    exponent: float = 1.3
    radiant_share: float = 0.3
    water_content: Annotated[float, "kg"] = 20.0


@dataclass(eq=False)
class FloorHeating(Emitter):
    """Pipes throughout a `floor`, behind so many of its `layers`, counted from the inside.

    Their `specific_conductance` and `specific_flow` are for each m² of it.
    """

    floor: Wall
    layers: int = 1
    specific_conductance: Annotated[float, "W/(m² K)"] = 20.0
    specific_flow: Annotated[float, "kg/(m² s)"] = 0.003
    integral_time: Annotated[float, "h"] = field(default=8.0, kw_only=True)

    @property
    def slab(self) -> Node:
        """The node that the pipes lie at."""
        floor: Any = self.floor
        node: Node = floor.interface(self.layers)
        if self._covering() > _THICKEST_COVERING:
            raise ValueError(
                f"{describe(self)} lies behind {self._covering():.2f} m² K/W as seen from "
                f"{describe(self.zone)}, and would hardly heat it; count `layers` from the inside"
            )
        return node

    def _covering(self) -> float:
        """The m² K/W between the pipes and the zone."""
        is_inside = self.floor.zone is self.zone
        if not (is_inside or self.floor.beyond is self.zone):
            raise ValueError(
                f"{describe(self)} heats {describe(self.zone)}, "
                f"which {describe(self.floor)} does not border on"
            )
        resistance = 0.0
        for at, layer in enumerate(self.floor.layers):
            if (at < self.layers) == is_inside:
                resistance += layer.thickness / layer.conductivity
        return resistance

    def conductance(self) -> float:
        """In W/K."""
        return self.specific_conductance * self.floor.area

    def max_flow(self) -> float:
        """In kg/s."""
        return self.specific_flow * self.floor.area


@dataclass(eq=False)
class Heater:
    """What a Boiler and a HeatPump share: they keep a `tank` on a heating curve.

    The curve runs straight from `design_supply` at `design_outdoors` to `mild_supply` at
    20 °C outdoors, and is flat beyond. The tank's mean stays within a band around it, whose
    width is the `hysteresis`. The water warms by the `spread` at full heat.
    """

    tank: Tank
    outdoors: Outdoors
    rating: Rating
    design_outdoors: Annotated[float, "°C"] = -10.0
    design_supply: Annotated[float, "°C"] = 50.0
    mild_supply: Annotated[float, "°C"] = 25.0
    max_supply: Annotated[float, "°C"] = 60.0
    hysteresis: Annotated[float, "K"] = 5.0
    spread: Annotated[float, "K"] = 5.0
    demand: bool = False

    @property
    def target(self) -> Annotated[float, "°C"]:
        """The heating curve's value for the present weather."""
        require_within(self, "design_outdoors", self.design_outdoors, -90, 19)
        require_within(self, "mild_supply", self.mild_supply, 0)
        require_within(self, "design_supply", self.design_supply, 0)
        span = 20 - self.design_outdoors
        cold = min(max((20 - self.outdoors.temperature) / span, 0.0), 1.0)
        return self.mild_supply + cold * (self.design_supply - self.mild_supply)

    def supply_limit(self) -> float:
        """The °C at which it turns down, so that even a long step overheats no tank."""
        require_within(self, "max_supply", self.max_supply, self.design_supply)
        require_within(self, "hysteresis", self.hysteresis, 0)
        return min(self.target + self.hysteresis / 2 + self.spread, self.max_supply)


@dataclass(eq=False)
class Boiler(Heater):
    """Makes up to its `rating` of heat from fuel, with an `efficiency`."""

    design_supply: Annotated[float, "°C"] = 70.0
    mild_supply: Annotated[float, "°C"] = 35.0
    max_supply: Annotated[float, "°C"] = 90.0
    spread: Annotated[float, "K"] = 15.0
    efficiency: float = 0.9


@dataclass(eq=False)
class HeatPump(Heater):
    """Takes heat from the outdoor air. Its default tables are made up, and are of no product.

    `heat_table` and `cop_table` have a row for each of the `source_temperatures`, and in
    that a number for each of the `supply_temperatures`. The heat is in multiples of the
    `rating`, which by default is the heat at 7 °C outdoors and a supply of 35 °C.
    """

    source_temperatures: list[float] = field(default_factory=_SOURCES.copy)
    supply_temperatures: list[float] = field(default_factory=_SUPPLIES.copy)
    heat_table: list[list[Annotated[float, Between(le=10)]]] = field(
        default_factory=lambda: deepcopy(_HEAT)
    )
    cop_table: list[list[float]] = field(default_factory=lambda: deepcopy(_COP))
