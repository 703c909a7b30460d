"""What a VDI 6007 room is made of. vdi6007.bind gives these classes their physics."""

from dataclasses import dataclass, field

from psigene import Timeline


@dataclass
class Node:
    temperature: float  # °C
    heat_capacity: float = 0.0  # J/K


@dataclass
class Hourly:
    """Something driven by one value that repeats daily."""

    profile: Timeline[float]
    value: float = field(default=0.0, init=False)

    def follow(self, now: float) -> None:
        self.value = self.profile.at(now)


@dataclass
class Outside(Hourly):
    """Its value is a temperature, in °C."""


@dataclass
class Gain(Hourly):
    """Its value is a power, in W."""

    mass: Node


@dataclass
class Ventilation(Hourly):
    """Its value is a conductance, in W/K."""

    a: Node
    b: Outside


@dataclass
class Coupling:
    a: Node
    b: Node | Outside
    conductance: float  # W/K


@dataclass
class Plant(Hourly):
    """Ideal heating and cooling. Its value is the set point, in °C."""

    sensor: Node
    heats: Node
    cools: Node
    max_heating: float  # W
    max_cooling: float  # W
    interval: float  # s
    power: float = 0.0  # W
    energy: float = 0.0  # J

    def integrate(self, dt: float) -> None:
        self.energy += self.power * dt


@dataclass
class Thermometer:
    node: Node
    interval: float  # s
    degree_seconds: float = 0.0

    def integrate(self, dt: float) -> None:
        self.degree_seconds += self.node.temperature * dt
