"""The scheduler that generated code runs on. It needs the standard library only.

Other packages import the names below, and the modules `backend`, `dates`, `durations`,
`formulas`, `offers` and `overrides`. Everything else is private to the runtime.
"""

from .behaviour.active import ActiveObject, active_object
from .behaviour.day_sets import day_in_year
from .behaviour.forecasts import forecast, forecast_error, offers_forecast, with_error
from .behaviour.inverses import Inverse
from .behaviour.later import call_later, when
from .behaviour.machines import Machine
from .behaviour.observers import observable, observe
from .behaviour.populations import count_of, objects_of
from .behaviour.randomness import random_of
from .behaviour.schedules import Schedule
from .behaviour.singletons import Singletons
from .behaviour.tallies import LevelTally, Tally
from .behaviour.timeline import Timeline, time_of_week
from .behaviour.timetables import Switch
from .behaviour.wall_clock import WallClock
from .copying.snapshots import Snapshot
from .durations import DEFAULT_STEP, Duration, seconds
from .equations.crossings import margin
from .equations.solver import Equations
from .generators.checking import check_generator
from .generators.frames import begin, frame_class_of
from .generators.rewriting import Unrewritable
from .objects.hooks import add_hook
from .objects.packages import find_in_package
from .objects.parts import Part
from .objects.registry import Member, Piece, describe, find_member, member_of, name_of
from .objects.twins import CODE_FORMAT, UNSET, plan_of, require_format, twin, unit_of
from .overrides import is_overridden
from .processes.events import Event, receive
from .processes.process import Interrupt, Process, Steps, Wait
from .processes.several import all_of, first_of
from .processes.starting import spawn, start_process
from .resources.resource import Preemption, Request, Resource
from .resources.station import Station
from .resources.stocks import Container, Stock, Store, Transfer
from .scheduler.agenda import DEFAULT_PRIORITY
from .scheduler.events import SimEvent
from .scheduler.instants import Condition, Follower
from .scheduler.loops import define
from .scheduler.nanoseconds import to_period, to_seconds
from .scheduler.pacing import Clock, MonotonicClock
from .scheduler.periodic import Computation
from .scheduler.timers import Timer
from .simulation import Backend, Simulation, simulation_of
from .version import VERSION

__all__ = [
    "CODE_FORMAT",
    "DEFAULT_PRIORITY",
    "DEFAULT_STEP",
    "UNSET",
    "VERSION",
    "ActiveObject",
    "Backend",
    "Clock",
    "Computation",
    "Condition",
    "Container",
    "Duration",
    "Equations",
    "Event",
    "Follower",
    "Interrupt",
    "Inverse",
    "LevelTally",
    "Machine",
    "Member",
    "MonotonicClock",
    "Part",
    "Piece",
    "Preemption",
    "Process",
    "Request",
    "Resource",
    "Schedule",
    "SimEvent",
    "Simulation",
    "Singletons",
    "Snapshot",
    "Station",
    "Steps",
    "Stock",
    "Store",
    "Switch",
    "Tally",
    "Timeline",
    "Timer",
    "Transfer",
    "Unrewritable",
    "Wait",
    "WallClock",
    "active_object",
    "add_hook",
    "all_of",
    "begin",
    "call_later",
    "check_generator",
    "count_of",
    "day_in_year",
    "define",
    "describe",
    "find_in_package",
    "find_member",
    "first_of",
    "forecast",
    "forecast_error",
    "frame_class_of",
    "is_overridden",
    "margin",
    "member_of",
    "name_of",
    "objects_of",
    "observable",
    "observe",
    "offers_forecast",
    "plan_of",
    "random_of",
    "receive",
    "require_format",
    "seconds",
    "simulation_of",
    "spawn",
    "start_process",
    "time_of_week",
    "to_period",
    "to_seconds",
    "twin",
    "unit_of",
    "when",
    "with_error",
]
