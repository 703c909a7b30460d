"""Bind patterns to your own classes, generate Python, and run it as a simulation."""

from .runtime.active import ActiveObject, SimEvent, active_object
from .runtime.nanoseconds import Duration, seconds
from .runtime.pacing import Clock
from .runtime.periodic import Computation
from .runtime.roster import name_of, simulation_of
from .runtime.simulation import Simulation
from .runtime.timers import Timer
from .runtime.twins import twin

__all__ = [
    "ActiveObject",
    "Clock",
    "Computation",
    "Duration",
    "SimEvent",
    "Simulation",
    "Timer",
    "active_object",
    "name_of",
    "seconds",
    "simulation_of",
    "twin",
]
