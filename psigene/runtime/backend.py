"""All that a back end may use of the runtime, beyond what everyone may.

The runtime imports no back end. One announces itself by adding to `engine_makers`.
"""

from .behaviour.machines import states_of
from .behaviour.observers import differs, has_other_hooks, observers_of
from .behaviour.randomness import MULTIPLIER, Stream
from .equations.solver import Solver
from .generators.sources import nested_code, source_unit_of
from .generators.support import Frame
from .objects import marks
from .objects.containers import plain_class
from .objects.failures import refuse_suspended, refuse_suspending
from .objects.hooks import override_of, unhooked
from .objects.marks import revision
from .objects.ordered_sets import FrozenSetInOrder, SetInOrder
from .scheduler.agenda import NEVER, EventSource, Turn, key_of, turn_of
from .scheduler.batches import Batches, PeriodicSource, Timing
from .scheduler.engines import Engine, Progress, engine_makers
from .scheduler.lease import Ahead, Lease
from .scheduler.nanoseconds import to_nanoseconds
from .scheduler.periodic import Periodic
from .scheduler.sprint import Sprint
from .scheduler.timers import BEGUN, Timers, timer_rank
from .simulation import find_service

__all__ = [
    "BEGUN",
    "MULTIPLIER",
    "NEVER",
    "Ahead",
    "Batches",
    "Engine",
    "EventSource",
    "Frame",
    "FrozenSetInOrder",
    "Lease",
    "Periodic",
    "PeriodicSource",
    "Progress",
    "SetInOrder",
    "Solver",
    "Sprint",
    "Stream",
    "Timers",
    "Timing",
    "Turn",
    "differs",
    "engine_makers",
    "find_service",
    "has_other_hooks",
    "key_of",
    "marks",
    "nested_code",
    "observers_of",
    "override_of",
    "plain_class",
    "refuse_suspended",
    "refuse_suspending",
    "revision",
    "source_unit_of",
    "states_of",
    "timer_rank",
    "to_nanoseconds",
    "turn_of",
    "unhooked",
]
