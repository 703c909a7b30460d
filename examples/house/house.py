"""The parts of a house. Units are SI and degrees Celsius, unless stated."""

from dataclasses import dataclass, field
from typing import Annotated, NamedTuple


class Between(NamedTuple):
    """Bounds, which a scenario and `--set` must keep to."""

    ge: float
    le: float


@dataclass
class Outside:
    temperature: float = 0.0
    temperature_error: Annotated[float, "K"] = 2.0  # of a forecast for a day ahead
    sun_error: float = 0.3


@dataclass
class Ground:
    temperature: float = 8.0


@dataclass
class Room:
    temperature: float = 20.0
    setpoint: Annotated[float, "°C", Between(5, 35)] = 20.0
    gains: Annotated[float, "W"] = 30.0  # people and appliances
    heat_capacity: float = 250e3  # the air and the furniture
    radiators: list["Radiator"] = field(default_factory=list, repr=False, compare=False)

    def heated(self) -> bool:
        return any(radiator.power > 0 for radiator in self.radiators)


@dataclass
class Wall:
    """One mass, with a conductance for each m² to either side."""

    room: Room
    beyond: Room | Outside | Ground
    area: float
    temperature: float = 19.0
    capacity: float = 90e3  # J/(m² K)
    to_room: float = 4.0  # W/(m² K)
    to_beyond: float = 4.0

    def heat_capacity(self) -> float:
        return self.capacity * self.area


@dataclass
class InnerWall(Wall):
    """Plastered brick."""


@dataclass
class OuterWall(Wall):
    """Brick, insulated on the outside: U = 0.33 W/(m² K)."""

    temperature: float = 18.0
    capacity: float = 200e3
    to_beyond: float = 0.36


@dataclass
class Roof(Wall):
    """Insulated timber: U = 0.24 W/(m² K)."""

    capacity: float = 25e3
    to_beyond: float = 0.25


@dataclass
class Floor(Wall):
    """Screed on insulation: U = 0.36 W/(m² K)."""

    capacity: float = 120e3
    to_beyond: float = 0.4


@dataclass
class Window:
    room: Room
    outside: Outside
    area: float
    azimuth: float
    tilt: float = 90.0
    u_value: float = 1.3
    g_value: float = 0.6
    opening: Annotated[float, Between(0, 1)] = 0.0
    power: float = 0.0  # of the sun that it lets in

    def air_flow(self) -> float:
        """A vent changes half of the room's air in an hour; an open window far more."""
        return 0.0055 + 0.05 * self.opening * self.area


@dataclass
class Radiator:
    room: Room
    rating: float = 1500.0  # what the boiler feeds it while the valve is open
    conductance: float = 35.0
    heat_capacity: float = 40e3
    temperature: float = 30.0
    power: float = 0.0

    def output(self) -> float:
        return self.conductance * (self.temperature - self.room.temperature)


@dataclass
class Meter:
    radiators: list[Radiator] = field(default_factory=list)
    windows: list[Window] = field(default_factory=list)
    heating: Annotated[float, "kW"] = 0.0  # of the radiators, smoothed over an hour
    sun: Annotated[float, "kW"] = 0.0
    energy: Annotated[float, "kWh"] = 0.0  # that the boiler has delivered

    def measure(self, dt: float) -> None:
        heating = sum(radiator.output() for radiator in self.radiators) / 1e3
        self.heating += (heating - self.heating) * dt / (dt + 3600)
        self.sun = sum(window.power for window in self.windows) / 1e3
        self.energy += sum(radiator.power for radiator in self.radiators) * dt / 3.6e6
