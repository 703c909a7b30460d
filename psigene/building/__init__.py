"""Building physics: the thermal network, weather and sun. Units are SI and °C."""

from importlib import import_module
from typing import TYPE_CHECKING

from .network.joining import (
    add_boundary,
    add_ideal_controller,
    add_junction,
    add_mass,
    add_source,
)
from .network.parts import Boundary, IdealController, Junction, Mass, Source
from .network.pieces import Link, Node
from .network.service import ThermalNetwork, network
from .supply import Supply

if TYPE_CHECKING:
    from .series.reading import UNREAD, Playback, Series
    from .weather.annual import NO_WEATHER, Annual
    from .weather.epw import Epw, Location, read_epw
    from .weather.sky import Aperture, Sunlight, add_window, sky
else:
    # Few models use both readers, so each is loaded when it is first asked for.
    _MODULES = {
        ".series.reading": ("UNREAD", "Playback", "Series"),
        ".weather.annual": ("NO_WEATHER", "Annual"),
        ".weather.epw": ("Epw", "Location", "read_epw"),
        ".weather.sky": ("Aperture", "Sunlight", "add_window", "sky"),
    }

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = getattr(import_module(module, __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "NO_WEATHER",
    "UNREAD",
    "Annual",
    "Aperture",
    "Boundary",
    "Epw",
    "IdealController",
    "Junction",
    "Link",
    "Location",
    "Mass",
    "Node",
    "Playback",
    "Series",
    "Source",
    "Sunlight",
    "Supply",
    "ThermalNetwork",
    "add_boundary",
    "add_ideal_controller",
    "add_junction",
    "add_mass",
    "add_source",
    "add_window",
    "network",
    "read_epw",
    "sky",
]
