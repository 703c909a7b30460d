"""Building physics: the thermal network, weather and sun. Units are SI and °C."""

from importlib import import_module
from typing import TYPE_CHECKING

from .network.joining import (
    add_boundary,
    add_check,
    add_flow,
    add_ideal_controller,
    add_junction,
    add_mass,
    add_passive_flow,
    add_source,
)
from .network.parts import (
    Boundary,
    Check,
    Flow,
    IdealController,
    Junction,
    Mass,
    PassiveFlow,
    Premise,
    Source,
)
from .network.pieces import Link, Node
from .network.service import ThermalNetwork, network
from .plant.checks import require_above, require_within
from .plant.performance import check_performance, performance
from .plant.water import (
    WATER_DENSITY,
    WATER_SPECIFIC_HEAT,
    Section,
    mix_by_buoyancy,
    sections,
)
from .supply import Supply

if TYPE_CHECKING:
    from .fabric.joining import add_glazing, add_wall, add_zone
    from .fabric.layers import u_value_of
    from .fabric.rooms import Room
    from .fabric.walls import Wall
    from .fabric.windows import Window
    from .series.reading import UNREAD, Playback, Series
    from .weather.annual import NO_WEATHER, Annual
    from .weather.epw import Epw, Location, read_epw
    from .weather.site import Site
    from .weather.sky import Aperture, Sunlight, add_window, sky
else:
    # Few models use all of these, so each is loaded when it is first asked for.
    _MODULES = {
        ".fabric.layers": ("u_value_of",),
        ".fabric.rooms": ("Room",),
        ".fabric.joining": ("add_glazing", "add_wall", "add_zone"),
        ".fabric.walls": ("Wall",),
        ".fabric.windows": ("Window",),
        ".series.reading": ("UNREAD", "Playback", "Series"),
        ".weather.annual": ("NO_WEATHER", "Annual"),
        ".weather.epw": ("Epw", "Location", "read_epw"),
        ".weather.site": ("Site",),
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
    "WATER_DENSITY",
    "WATER_SPECIFIC_HEAT",
    "Annual",
    "Aperture",
    "Boundary",
    "Check",
    "Epw",
    "Flow",
    "IdealController",
    "Junction",
    "Link",
    "Location",
    "Mass",
    "Node",
    "PassiveFlow",
    "Playback",
    "Premise",
    "Room",
    "Section",
    "Series",
    "Site",
    "Source",
    "Sunlight",
    "Supply",
    "ThermalNetwork",
    "Wall",
    "Window",
    "add_boundary",
    "add_check",
    "add_flow",
    "add_glazing",
    "add_ideal_controller",
    "add_junction",
    "add_mass",
    "add_passive_flow",
    "add_source",
    "add_wall",
    "add_window",
    "add_zone",
    "check_performance",
    "mix_by_buoyancy",
    "network",
    "performance",
    "read_epw",
    "require_above",
    "require_within",
    "sections",
    "sky",
    "u_value_of",
]
