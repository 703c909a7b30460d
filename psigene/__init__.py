"""Bind patterns to your own classes, generate Python, and run it as a simulation."""

import time as _time

from .compiled.engine import engine_for
from .runtime import (
    DEFAULT_STEP,
    ActiveObject,
    Clock,
    Computation,
    Condition,
    Duration,
    Follower,
    Inverse,
    Machine,
    SimEvent,
    Simulation,
    Singletons,
    Snapshot,
    Timeline,
    Timer,
    WallClock,
    active_object,
    call_later,
    is_overridden,
    name_of,
    observable,
    observe,
    random_of,
    require_format,
    seconds,
    simulation_of,
    time_of_week,
    timetable,
    twin,
    when,
)
from .runtime import VERSION as __version__
from .runtime.backend import engine_makers

engine_makers.append(engine_for)  # the runtime knows no back end by name
# A user's file that is newer than this may have changed since it was imported.
_IMPORT_TIME = _time.time()

__all__ = [
    "DEFAULT_STEP",
    "ActiveObject",
    "Clock",
    "Computation",
    "Condition",
    "Duration",
    "Follower",
    "Inverse",
    "Machine",
    "SimEvent",
    "Simulation",
    "Singletons",
    "Snapshot",
    "Timeline",
    "Timer",
    "WallClock",
    "__version__",
    "active_object",
    "call_later",
    "is_overridden",
    "name_of",
    "observable",
    "observe",
    "random_of",
    "require_format",
    "seconds",
    "simulation_of",
    "time_of_week",
    "timetable",
    "twin",
    "when",
]
