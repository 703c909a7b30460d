"""Calls that wait for a time or a condition, and are dropped if their object is removed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..durations import Duration
from ..objects.failures import describe_callback, refuse_suspending
from ..objects.marks import compilable, typed_by
from ..objects.registry import Member, member_of
from ..scheduler.agenda import DEFAULT_PRIORITY
from ..scheduler.instants import Condition
from ..scheduler.timers import Timer


@compilable
def call_later(
    method: Any, *arguments: Any, delay: Duration, priority: int = DEFAULT_PRIORITY
) -> Timer:
    """Call the bound `method(*arguments)` after `delay`, unless its object is removed before.

    `priority`, the result and the errors are as for `Simulation.after`. Raises
    LookupError if the object is in no simulation.
    """
    member = member_of(method.__self__)
    call = _CallIfPresent(partial(method, *arguments), member)
    timer: Timer = member.simulation.after(delay, call, priority)
    return timer


@compilable
def when(
    obj: object, test: Callable[[], object], action: Callable[[], object]
) -> Condition:
    """Call `action()` once, when `test()` is true, unless `obj` is removed before.

    The test is made in each instant from this one on, after the events of priority 9
    and again if any follow. With differential equations it is also tried between
    instants, so it must change nothing. Returns the Condition, which can be cancelled. Raises
    LookupError if `obj` is in no simulation, and TypeError for a generator or for what
    cannot be called.
    """
    if not (callable(test) and callable(action)):
        raise TypeError(
            f"when() takes two functions, not {test!r} and {action!r}; "
            "pass each without parentheses"
        )
    refuse_suspending(test)
    refuse_suspending(action)
    member = member_of(obj)
    condition = Condition(member, test, action)
    member.simulation.instants.wait_for(condition)
    return condition


@typed_by("call")
@compilable
class _CallIfPresent:
    __slots__ = ("call", "member")

    def __init__(self, call: Callable[[], object], member: Member) -> None:
        self.call, self.member = call, member

    def __call__(self) -> object:
        return None if self.member.obj is None else self.call()

    def __repr__(self) -> str:
        return describe_callback(self.call)
