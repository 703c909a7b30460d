"""Building physics: the thermal network, weather and sun. Units are SI and °C."""

from .network.parts import Boundary, IdealController, Junction, Mass, Source
from .network.service import ThermalNetwork, network
from .series.reading import UNREAD, Playback, Series
from .weather.annual import NO_WEATHER, Annual
from .weather.epw import Epw, Location, read_epw
from .weather.sky import Aperture, sky

__all__ = [
    "NO_WEATHER",
    "UNREAD",
    "Annual",
    "Aperture",
    "Boundary",
    "Epw",
    "IdealController",
    "Junction",
    "Location",
    "Mass",
    "Playback",
    "Series",
    "Source",
    "ThermalNetwork",
    "network",
    "read_epw",
    "sky",
]
