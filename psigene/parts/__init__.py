"""Ready parts of buildings. Subclass these, and take their twins from `psigene.parts.generated`."""

from .energy import Battery, Load, Meter

__all__ = [
    "Battery",
    "Load",
    "Meter",
]
