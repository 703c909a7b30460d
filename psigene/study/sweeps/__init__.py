"""Many variants of one scenario, on this machine or on a cluster."""

from .results import Results
from .sweeping import sweep

__all__ = ["Results", "sweep"]
