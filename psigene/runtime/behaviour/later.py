"""Delayed calls that are dropped if their object is removed in the meantime."""

from dataclasses import dataclass
from typing import Any

from ..durations import Duration
from ..objects.failures import describe_callback
from ..objects.registry import find_member, member_of
from ..scheduler.agenda import DEFAULT_PRIORITY
from ..scheduler.timers import Timer
from ..simulation import simulation_of


def call_later(
    method: Any, *arguments: Any, delay: Duration, priority: int = DEFAULT_PRIORITY
) -> Timer:
    """Call the bound `method(*arguments)` after `delay`, unless its object is removed before.

    `priority`, the result and the errors are as for `Simulation.after`. Raises
    LookupError if the object is in no simulation.
    """
    member = member_of(method.__self__)
    call = _CallIfPresent(method, member.serial, arguments)
    return simulation_of(member.obj).after(delay, call, priority)


@dataclass(repr=False)
class _CallIfPresent:
    method: Any
    serial: int  # tells this stay in the simulation from a later one
    arguments: tuple[Any, ...]

    def __call__(self) -> object:
        member = find_member(self.method.__self__)
        if member is None or member.serial != self.serial:
            return None
        return self.method(*self.arguments)

    def __repr__(self) -> str:
        return describe_callback(self.method)
