"""Bind patterns to your own classes, generate Python, and run it as a simulation."""

from .compiled.pilot import Pilot
from .runtime.behaviour.active import ActiveObject, SimEvent, active_object
from .runtime.behaviour.inverses import Inverse
from .runtime.behaviour.later import call_later
from .runtime.behaviour.machines import Machine
from .runtime.behaviour.observers import observable, observe
from .runtime.behaviour.randomness import random_of
from .runtime.behaviour.singletons import Singletons
from .runtime.behaviour.timeline import Timeline, time_of_week
from .runtime.objects.registry import name_of, simulation_of
from .runtime.objects.twins import twin
from .runtime.offers import engine_makers
from .runtime.scheduler.nanoseconds import Duration, seconds
from .runtime.scheduler.pacing import Clock
from .runtime.scheduler.periodic import Computation
from .runtime.scheduler.timers import Timer
from .runtime.simulation import Simulation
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
