"""Starting a process, and tying it to its object."""

from collections.abc import Callable
from typing import Any

from ..generators.frames import begin
from ..objects.marks import compilable
from ..objects.parts import Part
from ..objects.registry import Member, find_member, member_of
from .process import Process


@compilable
def start_process(
    obj: object, run: Callable[[], object], transient: bool = False
) -> Process:
    """Have the generator `run()` start later in this instant, and return its Process.

    It is for a pattern, and lasts until `obj` is removed at the latest. If `transient`,
    `obj` is removed when it returns. The errors are those of `spawn`.
    """
    member = member_of(obj)
    process = Process(begin(run), obj if transient else None, member)
    process.next, member.parts = member.parts, process
    return process


@compilable
def spawn(method: Any, /, *args: Any, **kwargs: Any) -> Process:
    """Have the generator `method(*args, **kwargs)` start later in this instant.

    Returns its Process, which ends if the method's object is removed. Raises LookupError
    if that is in no simulation, and TypeError unless `method` is a bound method that makes
    a generator. Raises SyntaxError for what a process cannot do, and OSError if the
    source of the method is missing or has changed.
    """
    member = find_member(getattr(method, "__self__", None))
    if member is None:
        raise _unfit(method)
    process = Process(begin(method, *args, **kwargs), None, member)
    _family_of(member).add(process)
    return process


def _unfit(method: Any) -> Exception:
    if hasattr(method, "__self__"):
        kind = type(method.__self__).__name__
        return LookupError(
            f"this {kind} is in no simulation; pass it to sim.add() first"
        )
    return TypeError(
        "spawn() takes a method of an object and then its arguments, as in "
        f"`spawn(self.wash, car)`, not {method!r}"
    )


@compilable
class _Family(Part):
    """The processes that were spawned on one object. There may be very many."""

    __slots__ = ("_limit", "_processes")

    def __init__(self, member: Member) -> None:
        self._processes: list[Process] = []
        self._limit = 0  # At this length, those that have ended are dropped.
        self.next = member.parts

    def add(self, process: Process) -> None:
        if len(self._processes) >= self._limit:
            self._processes = [each for each in self._processes if each.is_alive]
            self._limit = 2 * len(self._processes) + 8
        self._processes.append(process)

    def leave(self) -> None:
        for each in self._processes:
            each.leave()


@compilable
def _family_of(member: Member) -> _Family:
    part = member.parts
    while part is not None:
        if type(part) is _Family:
            return part
        part = part.next
    member.parts = family = _Family(member)
    return family
