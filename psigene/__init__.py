"""Bind patterns to your own classes, generate Python, and run it as a simulation."""

from .compiled.pilot import Pilot
from .runtime.active import ActiveObject, SimEvent, active_object
from .runtime.inverses import Inverse
from .runtime.later import call_later
from .runtime.machines import Machine
from .runtime.nanoseconds import Duration, seconds
from .runtime.observers import observable, observe
from .runtime.offers import engine_makers
from .runtime.pacing import Clock
from .runtime.periodic import Computation
from .runtime.randomness import random_of
from .runtime.roster import name_of, simulation_of
from .runtime.simulation import Simulation
from .runtime.singletons import Singletons
from .runtime.timeline import Timeline, time_of_week
from .runtime.timers import Timer
from .runtime.twins import twin
from .runtime.version import VERSION as __version__

engine_makers.append(Pilot)  # the runtime knows no back end by name

__all__ = [
    "ActiveObject",
    "Clock",
    "Computation",
    "Duration",
    "Inverse",
    "Machine",
    "SimEvent",
    "Simulation",
    "Singletons",
    "Timeline",
    "Timer",
    "__version__",
    "active_object",
    "call_later",
    "name_of",
    "observable",
    "observe",
    "random_of",
    "seconds",
    "simulation_of",
    "time_of_week",
    "twin",
]
