"""Ready parts of buildings. Subclass these, and take their twins from `psigene.parts.generated`."""

from .calendar import Calendar, Measurement, Tariff, Timetable
from .energy import Battery, Load, Meter

__all__ = [
    "Battery",
    "Calendar",
    "Load",
    "Measurement",
    "Meter",
    "Tariff",
    "Timetable",
]
