"""A hut of one room, with an electric heater."""

from dataclasses import dataclass
from typing import Annotated


@dataclass
class Outside:
    temperature: Annotated[float, "°C"] = 0.0


@dataclass
class Hut:
    outside: Outside
    heat_loss: Annotated[float, "W/K"]
    heat_capacity: Annotated[float, "J/K"]
    temperature: Annotated[float, "°C"] = 20.0
    heating: Annotated[float, "W"] = 0.0
