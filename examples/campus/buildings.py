from dataclasses import dataclass


@dataclass
class Room:
    temperature: float = 20.0  # °C
    capacity: float = 2e6  # J/K


@dataclass
class Outside:
    temperature: float = 0.0  # °C


@dataclass
class Wall:
    a: Room
    b: Room | Outside
    conductance: float  # W/K


@dataclass
class Radiator:
    room: Room
    setpoint: float = 20.0  # °C
    rating: float = 1500.0  # W
    power: float = 0.0  # W
