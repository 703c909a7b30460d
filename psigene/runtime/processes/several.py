"""Waiting for the first of several things, or for all of them."""

from typing import Any

from ..objects.marks import apart, compilable
from ..scheduler.agenda import DEFAULT_PRIORITY
from ..scheduler.nanoseconds import to_nanoseconds
from ..scheduler.timers import Timer
from .process import Process, Until, Wait, check_duration


@apart
def first_of(*waits: Any) -> Wait:
    """Return a wait for the first of `waits`, each of which a process could yield.

    Yielding it gives that one, as it was passed; of several that are over already, the
    leftmost. A `get` or `put` that loses is withdrawn. Raises ValueError for no `waits`,
    and TypeError for what cannot be waited for.
    """
    if not waits:
        raise ValueError("first_of() needs something to wait for")
    return _FirstOf([_as_wait(each) for each in waits])


@apart
def all_of(*waits: Any) -> Wait:
    """Return a wait for all of `waits`, each of which a process could yield.

    Yielding it gives a list of what each would have given. Raises TypeError for what
    cannot be waited for.
    """
    return _AllOf([_as_wait(each) for each in waits])


@compilable
def _as_wait(given: Any) -> Wait:
    if isinstance(given, Wait):
        return given
    if callable(given):
        return Until(given)
    check_duration(given)
    return _Delay(given)


@compilable
class _Delay(Wait):
    """A time among other waits."""

    __slots__ = ("_has_passed", "_process", "_span", "_timer", "duration")

    def __init__(self, duration: Any) -> None:
        self.duration = duration
        self._span = to_nanoseconds(duration, "the time to wait")
        self._has_passed = False
        self._process: Process | None = None
        self._timer: Timer | None = None

    def _watch(self, process: Process) -> bool:
        if not self._has_passed:
            timers, self._process = process._member.simulation.timers, process
            self._timer = timers.arm(self._span, self, DEFAULT_PRIORITY, 0)
        return self._has_passed

    def _unwatch(self, process: Process) -> None:
        if self._timer is not None:
            self._timer.cancel()

    def _is_over(self, process: Process) -> bool:
        return self._has_passed

    def _outcome(self) -> None:
        return None

    def __call__(self) -> None:
        self._has_passed, self._timer = True, None
        if self._process is not None:
            self._process._wake_now()

    def __repr__(self) -> str:
        return repr(self._process)


@compilable
class _Several(Wait):
    __slots__ = ("_parts",)
    _parts: list[Wait]

    @apart
    def _unwatch(self, process: Process) -> None:
        for each in self._parts:
            each._unwatch(process)

    def _has_delivered(self) -> bool:
        return any(each._has_delivered() for each in self._parts)

    def _mention(self, process: Process) -> None:
        for each in self._parts:
            each._mention(process)


@compilable
class _FirstOf(_Several):
    __slots__ = ("_winner",)

    def __init__(self, parts: list[Wait]) -> None:
        self._parts = parts
        self._winner: Wait | None = None

    def _watch(self, process: Process) -> bool:
        self._mention(process)
        self._winner = None
        for each in self._parts:
            if each._watch(process):
                return self._is_over(process)
        return False

    @apart
    def _is_over(self, process: Process) -> bool:
        # The others are dropped at once, so that no second `get` can take something.
        for each in self._parts:
            if self._winner is None and each._is_over(process):
                self._winner = each
                self._unwatch(process)
        return self._winner is not None

    def _outcome(self) -> Any:
        winner = self._winner
        if isinstance(winner, _Delay):
            return winner.duration
        return winner.test if isinstance(winner, Until) else winner


@compilable
class _AllOf(_Several):
    __slots__ = ("_done", "_nested")

    def __init__(self, parts: list[Wait]) -> None:
        self._parts = parts
        self._done = 0  # So many of the first parts are known to be over.
        self._nested = [each for each in parts if isinstance(each, _Several)]

    def _watch(self, process: Process) -> bool:
        for each in self._parts:
            each._watch(process)
        return self._is_over(process)

    @apart
    def _is_over(self, process: Process) -> bool:
        for each in self._nested:  # A `first_of` makes its choice when it is asked.
            each._is_over(process)
        parts = self._parts
        while self._done < len(parts) and parts[self._done]._is_over(process):
            self._done += 1
        return self._done == len(parts)

    def _outcome(self) -> list[Any]:
        return [each._outcome() for each in self._parts]
