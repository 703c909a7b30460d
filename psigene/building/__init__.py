"""Building physics: the thermal network, weather and sun. Units are SI and °C."""

from .epw import Epw, Location, read_epw
from .network import ThermalNetwork, network
from .parts import Boundary, IdealController, Junction, Mass, Source
from .series import UNREAD, Series
from .sky import Aperture, sky

__all__ = [
    "UNREAD",
    "Aperture",
    "Boundary",
    "Epw",
    "IdealController",
    "Junction",
    "Location",
    "Mass",
    "Series",
    "Source",
    "ThermalNetwork",
    "network",
    "read_epw",
    "sky",
]
