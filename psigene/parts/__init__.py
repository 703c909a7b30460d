"""Ready parts of buildings. Subclass these, and take their twins from `psigene.parts.generated`."""

from .calendar import Calendar, Measurement, Tariff, Timetable
from .energy import PV, Battery, Load, Meter
from .fabric import (
    Cooler,
    Floor,
    Ground,
    IdealUnit,
    Layer,
    Outdoors,
    Roof,
    Wall,
    Window,
    Zone,
)

__all__ = [
    "PV",
    "Battery",
    "Calendar",
    "Cooler",
    "Floor",
    "Ground",
    "IdealUnit",
    "Layer",
    "Load",
    "Measurement",
    "Meter",
    "Outdoors",
    "Roof",
    "Tariff",
    "Timetable",
    "Wall",
    "Window",
    "Zone",
]
