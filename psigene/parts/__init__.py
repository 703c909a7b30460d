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
from .heating import (
    Boiler,
    Emitter,
    FloorHeating,
    Heater,
    HeatPump,
    MixingValve,
    Radiator,
    Tank,
    WaterSource,
)
from .ventilation import Ventilation

__all__ = [
    "PV",
    "Battery",
    "Boiler",
    "Calendar",
    "Cooler",
    "Emitter",
    "Floor",
    "FloorHeating",
    "Ground",
    "HeatPump",
    "Heater",
    "IdealUnit",
    "Layer",
    "Load",
    "Measurement",
    "Meter",
    "MixingValve",
    "Outdoors",
    "Radiator",
    "Roof",
    "Tank",
    "Tariff",
    "Timetable",
    "Ventilation",
    "Wall",
    "WaterSource",
    "Window",
    "Zone",
]
