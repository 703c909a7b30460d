"""Delayed calls that are dropped if their object is removed in the meantime."""

from functools import partial
from typing import Any

from ..objects.registry import find_member, member_of
from ..scheduler.agenda import DEFAULT_PRIORITY
from ..scheduler.nanoseconds import Duration
from ..scheduler.timers import Timer
from ..simulation import simulation_of


def call_later(
    method: Any, *arguments: Any, delay: Duration, priority: int = DEFAULT_PRIORITY
) -> Timer:
    """Call a bound method after `delay`, unless its object is removed before."""
    member = member_of(method.__self__)
    call = partial(_call_if_present, method, member.serial, arguments)
    return simulation_of(member.obj).after(delay, call, priority)


def _call_if_present(method: Any, serial: int, arguments: tuple[Any, ...]) -> None:
    member = find_member(method.__self__)
    if member is not None and member.serial == serial:
        method(*arguments)
