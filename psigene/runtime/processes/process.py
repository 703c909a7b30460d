"""A running process: it takes one step of its frame after each wait."""

from collections.abc import Callable, Generator
from datetime import timedelta
from inspect import isgenerator, isgeneratorfunction
from numbers import Real
from typing import Any, NoReturn

from ..behaviour.later import when
from ..generators.support import Frame, close
from ..objects.marks import apart, compilable, typed_by
from ..objects.parts import Part
from ..objects.registry import Member, describe
from ..scheduler.agenda import DEFAULT_PRIORITY
from ..scheduler.instants import Condition
from ..scheduler.nanoseconds import to_nanoseconds
from ..scheduler.timers import Timer

_WHAT = "the time to wait"

Steps = Generator[Any, Any, Any]
"""What a process returns, as an annotation: `def visit(self) -> Steps`."""


@compilable
class Interrupt(Exception):
    """Raised at the `yield` of a process that is interrupted. `cause` tells why."""

    __slots__ = ("cause",)

    def __init__(self, cause: Any = None) -> None:
        self.cause = cause

    @property
    def args(self) -> tuple[Any, ...]:  # type: ignore[override]
        """The `cause` alone, in a copy too."""
        return (self.cause,)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.cause!r})"

    def __str__(self) -> str:
        return "" if self.cause is None else str(self.cause)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), {**vars(self), "cause": self.cause}


@compilable
class _Removal(GeneratorExit):
    """Raised at the `yield` of a process whose object is removed."""

    def __init__(self) -> None:
        pass


@compilable
class Wait:
    """What a process can yield, other than a time or a condition."""

    __slots__ = ()

    def __or__(self, other: object) -> NoReturn:
        raise TypeError(
            "write `first_of(a, b)` for `a | b`, and `all_of(a, b)` for `a & b`"
        )

    __ror__ = __and__ = __rand__ = __or__

    def _watch(self, process: "Process") -> bool:
        """Return True if the wait is over already, or else call `process._wake` when it is."""
        raise NotImplementedError

    def _unwatch(self, process: "Process") -> None:
        """The process no longer waits for this. That may be said twice, or too late."""
        raise NotImplementedError

    def _is_over(self, process: "Process") -> bool:
        raise NotImplementedError

    def _outcome(self) -> Any:
        """What the `yield` gives."""
        raise NotImplementedError

    def _takes_its_turn(self) -> bool:
        """Whether what else is due goes first, even if there is no need to wait."""
        return True

    def _has_delivered(self) -> bool:
        """Whether goods have changed hands, which an interrupt must not hide."""
        return False

    def _mention(self, process: "Process") -> None:
        """It is yielded together with others, one of which may be over before it is watched."""


@compilable
class Happening(Wait):
    """What happens once, and may be waited for by many."""

    __slots__ = ()  # Only one base of a Process can have slots.
    _has_happened: bool
    _value: Any
    _waiters: "list[Process] | None"

    def _happen(self, value: Any) -> None:
        self._has_happened, self._value = True, value  # type: ignore[misc]
        if (waiters := self._waiters) is not None:
            self._waiters = None  # type: ignore[misc]
            for each in waiters:
                each._wake()

    def _watch(self, process: "Process") -> bool:
        if self._has_happened:
            return True
        if self._waiters is None:
            self._waiters = []  # type: ignore[misc]
        self._waiters.append(process)
        return False

    def _unwatch(self, process: "Process") -> None:
        if self._waiters is not None and process in self._waiters:
            self._waiters.remove(process)

    def _is_over(self, process: "Process") -> bool:
        return self._has_happened

    def _takes_its_turn(self) -> bool:
        return False

    def _outcome(self) -> Any:
        return self._value


@typed_by("_frame", "_transient")
@compilable
class Process(Happening, Part):
    """One run of a generator method. Yielding it waits for its end, and gives its `result`.

    Made by `spawn` and `start_process`.
    """

    __slots__ = (
        *("_awaited", "_causes", "_frame", "_member", "_timer", "_transient"),
        *("_has_happened", "_is_due", "_unyielded", "_value", "_waiters"),
    )

    def __init__(self, frame: Frame, transient: object, member: Member) -> None:
        self._frame, self._member = frame, member
        self._transient = transient  # the object, if that is to leave at the end
        self._has_happened = False
        self._value = self._waiters = self.next = None
        self._awaited: Wait | None = None
        self._causes: list[Any] | None = None  # of interrupts yet to be raised
        self._unyielded = 0  # how many calls of `get` wait for their `yield`
        self._is_due = True  # whether the timer is queued; one serves for every wait
        timers = member.simulation.timers
        self._timer: Timer = timers.arm(0, self._resume, DEFAULT_PRIORITY, 0)

    @property
    def is_alive(self) -> bool:
        """False once it has returned or raised, or its object has been removed."""
        return not self._has_happened

    @property
    def result(self) -> Any:
        """What it has returned, or else None."""
        return self._value

    @apart
    def interrupt(self, cause: Any = None) -> None:
        """Raise `Interrupt(cause)` at the `yield` where it waits, later in this instant.

        One that is running, or has yet to start, gets it at its next `yield`. After the
        end it does nothing.
        """
        if self._causes is None:
            self._causes = []
        if not self._has_happened:
            self._causes.append(cause)
            if self._frame.at > 0:
                self._cut_short()

    def leave(self) -> None:
        """Internal: end it, or have it end at its next `yield` if it is running."""
        if not self._has_happened and self._frame.at >= 0:
            self._stop_waiting()
            self._close()

    def __repr__(self) -> str:
        obj = self._member.obj
        owner = "a removed object" if obj is None else describe(obj)
        return f"{owner}.{self._frame.step.__name__}"

    @apart
    def _resume(self) -> None:
        """Take steps until there is something to wait for.

        This is one function, since further calls would take a tenth of a queue's time.
        """
        frame, member = self._frame, self._member
        simulation = member.simulation
        simulation.active_process = self
        self._is_due = False
        error: BaseException | None = None
        try:
            while member.obj is not None:
                value, awaited = None, self._awaited
                if awaited is not None:
                    value, self._awaited = awaited._outcome(), None
                if self._causes and error is None and self._may_interrupt(awaited):
                    error = Interrupt(self._causes.pop(0))
                yielded, error = frame.step(value, error), None
                if frame.at < 0:
                    self._finish(yielded)
                    return
                if member.obj is None:
                    break
                try:
                    if type(yielded) is float and not self._unyielded:
                        span = to_nanoseconds(yielded, _WHAT)
                        simulation.timers.rearm(self._timer, span)
                        self._is_due = True
                    elif self._begin_waiting(yielded):
                        continue
                except Exception as refusal:  # noqa: BLE001
                    # It is raised again at the `yield`, so that the traceback leads there.
                    self._stop_waiting()
                    error, self._unyielded = refusal, 0
                    continue
                if self._causes:
                    self._cut_short()
                return
            self._close()
        except BaseException as failure:
            self._fail(failure)
            raise
        finally:
            simulation.active_process = None

    def _begin_waiting(self, yielded: Any) -> bool:
        """Return True if the wait is over already."""
        if isinstance(yielded, Wait) or callable(yielded):
            wait = yielded if isinstance(yielded, Wait) else Until(yielded)
            try:
                is_over = wait._watch(self)
            finally:  # Not sooner, or one part of it could wake this very process.
                self._awaited = wait
            if is_over:
                timers = self._member.simulation.timers
                if not (wait._takes_its_turn() and timers.is_more_due()):
                    return True
                self._resume_in(0)
        else:
            check_duration(yielded)
            self._resume_in(to_nanoseconds(yielded, _WHAT))
        if self._unyielded:
            raise _forgotten_yield()
        return False

    def _finish(self, result: Any) -> None:
        if self._unyielded:
            raise _forgotten_yield()
        self._end(result)
        if (obj := self._transient) is not None and self._member.obj is not None:
            self._member.simulation.dismiss(obj, self._member)

    def _end(self, result: Any) -> None:
        self._timer.callback = None  # The circle would be left to the collector.
        self._happen(result)

    def _resume_in(self, span: int) -> None:
        self._timer.timers.rearm(self._timer, span)
        self._is_due = True

    @apart
    def _wake(self) -> None:
        """Go on later in this instant, if the wait is over."""
        awaited = self._awaited
        if awaited is not None and not self._is_due and awaited._is_over(self):
            self._timer.timers.rearm(self._timer, 0)
            self._is_due = True

    def _wake_now(self) -> None:
        """As `_wake`, from an event of its own, so that nothing can come between."""
        awaited = self._awaited
        if awaited is not None and not self._is_due and awaited._is_over(self):
            self._resume()

    def _may_interrupt(self, awaited: Wait | None) -> bool:
        """Not before the first `yield`, nor at one that is about to hand over goods."""
        return self._frame.at > 0 and (awaited is None or not awaited._has_delivered())

    def _cut_short(self) -> None:
        if not self._is_due or self._may_interrupt(self._awaited):
            self._stop_waiting()
            self._resume_in(0)

    @apart
    def _stop_waiting(self) -> None:
        awaited, self._awaited = self._awaited, None
        if awaited is not None:
            awaited._unwatch(self)
        if self._is_due:
            self._timer.cancel()
            self._timer, self._is_due = self._timer.timers.idle(self._resume), False

    @apart
    def _close(self) -> None:
        self._end(None)
        if self._frame.at > 0:
            close(self._frame, _Removal())

    def _fail(self, error: BaseException) -> None:
        if not self._has_happened:
            self._end(None)
        if isinstance(error, Interrupt):
            _note_uncaught(error)


@compilable
class Until(Wait):
    """A condition that a process has yielded."""

    __slots__ = ("_condition", "_has_passed", "_process", "test")

    def __init__(self, test: Callable[[], object]) -> None:
        self.test = test
        self._has_passed = False
        self._condition: Condition | None = None
        self._process: Process | None = None

    def _watch(self, process: Process) -> bool:
        if not self._has_passed:
            self._process = process
            try:
                self._condition = when(process._member.obj, self.test, self._pass)
            except TypeError:
                raise _not_a_wait(self.test) from None
        return self._has_passed

    def _unwatch(self, process: Process) -> None:
        if self._condition is not None:
            self._condition.cancel()

    def _is_over(self, process: Process) -> bool:
        return self._has_passed

    def _outcome(self) -> None:
        return None

    def _pass(self) -> None:
        self._has_passed = True
        if self._process is not None:
            self._process._wake_now()


@compilable
def check_duration(yielded: object) -> None:
    """Raise a TypeError that lists what can be yielded, unless this may be a time."""
    if type(yielded) is int or type(yielded) is float:
        return
    if isinstance(yielded, bool) or not isinstance(yielded, Real | timedelta | str):
        raise _not_a_wait(yielded)


def _not_a_wait(yielded: Any) -> TypeError:
    if isgenerator(yielded) or isgeneratorfunction(yielded):
        name = yielded.__name__
        return TypeError(
            f"`{name}` is a generator; write `yield from {name}(...)` to wait for it, or "
            "start it with `psigene.spawn` and yield the process"
        )
    remedy = "it can wait for a duration, a request, an event, a condition or a process"
    if yielded is None:
        remedy += "; `yield 0` lets the others of this instant go first"
    elif type(yielded).__name__.startswith("bool"):  # NumPy has one of its own.
        remedy = "a condition is a function, as in `yield lambda: self.level > 3`"
    elif isinstance(yielded, list | tuple):
        remedy = (
            "to wait for several things, write `psigene.first_of(*things)` or "
            "`psigene.all_of(*things)`"
        )
    return TypeError(f"a process cannot wait for {yielded!r}; {remedy}")


def _note_uncaught(interrupt: Interrupt) -> None:
    interrupt.add_note(
        "the process was interrupted; put the `yield` in a `try` with "
        "`except psigene.Interrupt`"
    )


def _forgotten_yield() -> RuntimeError:
    return RuntimeError(
        "the process has called `get` without yielding the request, so it took nothing; "
        "write `yield` before the call"
    )
