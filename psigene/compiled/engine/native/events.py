"""The scheduler within a kernel: the forms of its few primitives that use the kernel's queue.

All else, such as `after`, `add` and a state machine, is the runtime's own code. An event is
a Timer, or the next call of a periodic object of a class whose objects come and go.
"""

from typing import Any

from ....runtime import (
    DEFAULT_PRIORITY,
    DEFAULT_STEP,
    Computation,
    Member,
    Timer,
    formulas,
    member_of,
    seconds,
    to_period,
    to_seconds,
)
from ....runtime.backend import (
    BEGUN,
    Periodic,
    Timers,
    marks,
    refuse_suspended,
    timer_rank,
    to_nanoseconds,
)
from ...frontend.intrinsics import peek
from ...frontend.library.primitives import (
    for_each_variant,
    give_up,
    new,
    note,
    replaces,
    the,
)
from . import queue
from .control import HORIZON, IDLE, Control, Status, set_word, word

STARTED, REMOVED = "started", "removed"
"""The topics of notes: the computations that a program starts, and the classes it removes."""

_DefaultStep = type(DEFAULT_STEP)


class Events:
    """The root through which a kernel reaches the event of each leaf of its queue."""

    __slots__ = ("entries", "periodic", "timers")

    def __init__(self, timers: Timers, periodic: Periodic, entries: list[Any]) -> None:
        self.timers, self.periodic, self.entries = timers, periodic, entries


@marks.typed_by("computation", "obj")
class Call:
    """One object's next call, with its timing in the scheduler's terms."""

    __slots__ = ("computation", "interval", "member", "obj", "period", "wait")

    def __init__(
        self,
        computation: Any,
        obj: Any,
        member: Member,
        wait: int,
        interval: float,
        period: int,
    ) -> None:
        self.computation, self.obj, self.member = computation, obj, member
        self.wait, self.interval, self.period = wait, interval, period

    @marks.apart
    def make(self) -> None:
        now = word(Control.NOW)
        _caller(self.computation)(self.obj, to_seconds(self.wait), to_seconds(now))
        if self.member.obj is not None:
            if (interval := _interval_of(self.computation, self.obj)) != self.interval:
                self.interval, self.period = float(interval), to_period(interval, "")
            self.wait = self.period
            _enqueue(self, self.period, word(Control.RANK), word(Control.SERIAL))


def is_void(entry: Any) -> bool:
    """Whether it was cancelled, or its object was removed."""
    if type(entry) is Timer:
        return entry.callback is None
    return entry.member.obj is None


# What the main loop invokes


def fire(leaf: int) -> None:
    entry = _entry(leaf)
    if type(entry) is Timer:
        callback = entry.callback
        assert callback is not None
        if entry.period > 0:
            _enqueue(entry, entry.period, word(Control.RANK), word(Control.SERIAL))
        for_each_variant(call_back, callback)
    else:
        entry.make()


@marks.apart
def call_back(callback: Any) -> None:
    refuse_suspended(callback())


@marks.unchecked
def tidy() -> None:
    """Have the first event be one that will happen."""
    while True:
        time, leaf = queue.first()
        if leaf == word(Control.HOLE):
            set_word(Control.HOLE, -1)
        elif time >= HORIZON or not is_void(_entry(leaf)):
            return
        queue.release(leaf)


# In place of the scheduler's own methods


@replaces(Timers.arm)
def _arm(timers: Timers, wait: int, callback: Any, priority: int, period: int) -> Any:
    assert period < HORIZON
    timer = new(Timer, callback=callback, period=period, timers=timers)
    _rearm(timers, timer, wait, priority)
    return timer


@replaces(Timers.idle)
def _idle(timers: Timers, callback: Any) -> Any:
    return new(Timer, callback=callback, period=0, timers=timers)


@replaces(Timers.rearm)
def _rearm(
    timers: Timers, timer: Timer, wait: int, priority: int = DEFAULT_PRIORITY
) -> None:
    assert _is_own(timers)
    timers.serial += 1
    _enqueue(timer, wait, timer_rank(priority), timers.serial)


@replaces(Timers.call_again)
def _call_again(timers: Timers, timer: Timer, priority: int) -> None:
    timer.period = BEGUN
    _enqueue(timer, 0, timer_rank(priority), word(Control.SERIAL))


@replaces(Timers.note_cancelled)
def _note_cancelled(timers: Timers) -> None:
    set_word(Control.HAS_CANCELLED, 1)


@replaces(Timers.time)
def _time(timers: Timers) -> int:
    assert timers is the(Events).timers
    return word(Control.NOW)


@replaces(Timers.is_firing)
def _is_firing(timers: Timers) -> bool:
    assert timers is the(Events).timers
    return True


@replaces(Timers.next_wait)
@marks.apart
def _next_wait(timers: Timers) -> int | None:
    assert _is_own(timers)
    tidy()
    own = min(queue.first()[0], peek(word(Control.TREE), 2))
    foreign = word(Control.FOREIGN)
    # Python's next event may be the one that was cancelled, or may lie beyond the horizon.
    assert (
        own <= foreign
        or foreign == IDLE
        or (foreign < HORIZON and not word(Control.HAS_CANCELLED))
    )
    time = min(own, foreign)
    assert time < HORIZON or foreign == IDLE
    return time - word(Control.NOW) if time < HORIZON else None


@replaces(Timers.is_more_due)
def _is_more_due(timers: Timers) -> bool:
    assert _is_own(timers)
    others = min(peek(word(Control.TREE), 2), word(Control.FOREIGN))
    is_possible = min(queue.first_time_but_for_hole(), others) == word(Control.NOW)
    return is_possible and _next_wait(timers) == 0


@replaces(Computation.start)
def _start(
    computation: Any, obj: Any, priority: int = DEFAULT_PRIORITY, first: Any = None
) -> None:
    note(STARTED, computation)
    member, bit = member_of(obj), _bit_of(computation)
    rank = _rank_of(the(Events).periodic, (computation, priority))
    # Python opens a source, and replaces a call that is pending.
    assert (
        _is_own(member.simulation.timers)
        and rank >= 0
        and not member.computations & bit
    )
    member.computations |= bit
    if type(_reader(computation)(obj)) is _DefaultStep:
        _writer(computation)(obj, member.simulation.default_step)
    interval = _interval_of(computation, obj)
    period = to_period(interval, "")
    wait = period if first is None else to_nanoseconds(first, "")
    call = Call(computation, obj, member, wait, float(interval), period)
    _enqueue(call, wait, rank, member.serial)


@replaces(Periodic.discard)
def _discard(periodic: Periodic, obj: Any) -> None:
    """Its calls are all in the queue, and are void once it has left."""
    note(REMOVED, obj)
    assert periodic is the(Events).periodic and word(Control.IS_OPEN)


def _is_own(timers: Timers) -> bool:
    return timers is the(Events).timers and word(Control.IS_OPEN) != 0


@marks.unchecked
def _entry(leaf: int) -> Any:
    entry = the(Events).entries[leaf]
    assert entry is not None
    return entry


@marks.apart
@marks.unchecked
def _enqueue(entry: Any, wait: int, rank: int, serial: int) -> None:
    now = word(Control.NOW)
    assert wait < HORIZON - now
    if word(Control.HOLE) < 0 and not word(Control.FREE_LEAVES):
        _sweep()
    the(Events).entries[queue.enter(now + wait, rank, serial)] = entry
    if not wait:
        set_word(Control.IS_CUT, 1)


@marks.apart
@marks.unchecked
def _sweep() -> None:
    """Free the leaves of void events. If they are few, the queue must grow."""
    leaves = word(Control.QUEUE_LEAVES)
    for leaf in range(leaves):
        if is_void(_entry(leaf)):
            queue.release(leaf)
    if 4 * word(Control.FREE_LEAVES) < leaves:
        give_up(Status.QUEUE_FULL)


# What follows from a computation


def _interval_of(computation: Any, obj: Any) -> Any:
    interval = _reader(computation)(obj)
    assert type(interval) is not _DefaultStep
    return seconds(interval)


@marks.pure
def _caller(computation: Any) -> Any:
    return caller_of(computation.call)


@marks.pure
def _reader(computation: Any) -> Any:
    return reader_of(computation.interval)


@marks.pure
def _writer(computation: Any) -> Any:
    return formulas.loop(
        f"def write(obj, value):\n    obj.{computation.interval} = value\n"
    )


@marks.pure
def _bit_of(computation: Any) -> Any:
    return computation.bit


@marks.association
def _rank_of(periodic: Periodic, key: tuple[Any, int]) -> int:
    source = periodic.sources.get(key[0], {}).get(key[1])
    return source.rank if source else -1


def caller_of(call: str) -> Any:
    return formulas.loop(f"def call(obj, dt, now):\n    obj.{call}\n")


def reader_of(interval: str) -> Any:
    return formulas.loop(f"def interval(obj):\n    return obj.{interval}\n")
