"""Building physics: the thermal network, weather and sun. Units are SI and °C."""

from .network import ThermalNetwork, network
from .parts import Boundary, IdealController, Junction, Mass, Source

__all__ = [
    "Boundary",
    "IdealController",
    "Junction",
    "Mass",
    "Source",
    "ThermalNetwork",
    "network",
]
