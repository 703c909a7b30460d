"""The Simulation: the one object that users drive."""

import difflib
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import UTC, date, datetime, timedelta
from threading import get_ident
from typing import Any, Literal, NoReturn, TypeVar, get_args

from .copying import pickling
from .copying.forking import fork
from .copying.snapshots import Snapshot
from .durations import Duration, seconds
from .objects.digests import digest
from .objects.failures import note_origin, refuse_suspended
from .objects.links import are_all_members, check_links
from .objects.marks import association, compilable, per_class, python_only, revision
from .objects.registry import Member, Registry, describe, find_member, member_of
from .objects.twins import Plan, plan_of, twin_of, why_not_plain
from .scheduler.agenda import (
    DEFAULT_PRIORITY,
    NEVER,
    TIME_SHIFT,
    Agenda,
    checked_priority,
)
from .scheduler.engines import Engine, engine_makers
from .scheduler.events import Delivery, SimEvent
from .scheduler.instants import Follower, Instants
from .scheduler.lease import Lease
from .scheduler.nanoseconds import SECOND, to_nanoseconds, to_period, to_seconds
from .scheduler.pacing import Clock, MonotonicClock
from .scheduler.periodic import Periodic
from .scheduler.runner import Runner
from .scheduler.sprint import Sprint
from .scheduler.timers import Callback, Timer, Timers
from .version import VERSION

T = TypeVar("T")
_EQUIPMENT = (
    "periodic",
    "_runner",
    "engine",
    "pacer",
    "progress",
    "onlookers",
    "_routine",
    "_twins",
    "_last_visit",
)
Backend = Literal["auto", "python", "compiled"]


class Simulation:
    """Objects, a clock, and the events between them.

    - `speed`: simulated seconds per second of wall time, or None to run flat out.
    - `backend`: `"python"`, `"compiled"`, or `"auto"`, which compiles when that pays.
    - `seed`: that of the streams of `random_of`.
    - `start`: the date and time of time 0. It is an attribute too.
    - `default_step`: the interval of the network, and of each computation that is given none.
    - `clock`: what a paced run goes by, in place of the wall clock.

    `sim[name]` is the object of that name, or raises KeyError. `in` takes an object or a
    name, and iterating gives the objects in the order of their adding.

    `post`, `stop`, `pause`, `resume` and `speed` may be used from any thread; everything
    else belongs to the one that runs.
    """

    transient = _EQUIPMENT
    around_init: Callable[[Any], AbstractContextManager[object]] | None = None
    """Internal: if set, it gets each object that joins, and gives a context for its `init`."""

    horizon = 0
    """Internal: the nanosecond up to which further runs are sure to follow the present one."""

    def __init__(
        self,
        speed: float | None = None,
        backend: Backend = "auto",
        seed: int = 0,
        start: datetime | None = None,
        *,
        default_step: Duration = 30.0,
        clock: Clock | None = None,
    ) -> None:
        if backend not in get_args(Backend):
            raise ValueError(f"backend is one of {get_args(Backend)}, not {backend!r}")
        if start is not None and not isinstance(start, datetime):
            raise TypeError(f"start must be a datetime, not {start!r}")
        self._backend = backend
        self.seed = seed
        self.is_seed_read = False
        """Internal: until it is, any other seed would have led to the same state."""

        self.start = start
        self._default_step = to_seconds(to_period(default_step, "default_step"))
        self._empty(clock or MonotonicClock(), speed)

    def _empty(self, clock: Clock, speed: float | None) -> None:
        self.agenda = Agenda()
        self.registry = Registry(self)
        self.timers = Timers(self.agenda)
        self.instants = Instants(self.timers)
        self.active_process: Any = None  # the one that is taking a step
        self.services: dict[type, Any] = {}
        self._models: set[str] = set()
        self._minded: set[type] = set()
        self._unchecked: list[Member] = []  # whose links are yet to be looked at
        self._changed = False
        self.forecast_issued = math.inf
        self._reached = 0.0  # if not 0, `now`: an `until` as given, or a trial time
        self._equip(clock, speed)

    def _equip(self, clock: Clock, speed: float | None) -> None:
        """Make the parts that a copy does not take over."""
        self.periodic = Periodic(self.agenda, self.registry)
        self._runner = Runner(self.agenda, self.instants, clock, self._prepare)
        self.pacer, self.progress = self._runner.pacer, self._runner.progress
        self.onlookers = self._runner.onlookers
        self._routine: dict[type, type | None] = {}
        self._twins: dict[type, type] = {}
        self._last_visit: tuple[object, int, int] | None = None
        self.engine: Engine | None = None
        if self._backend != "python":
            self._runner.engine = self.engine = engine_makers[-1](self)
        self.speed = speed

    @property
    def backend(self) -> Backend:
        """The back end that was asked for. `is_compiled` tells what is in use."""
        return self._backend

    @property
    @compilable
    def seed(self) -> int:
        """That of the streams which `random_of` makes from now on. It may be set."""
        self._note_seed_read()
        return self._seed

    @seed.setter
    def seed(self, seed: int) -> None:
        self._seed, self._seed_digest = seed, digest(ascii(seed))

    @property
    @compilable
    def seed_digest(self) -> int:
        """Internal: a word that stands for the seed."""
        self._note_seed_read()
        return self._seed_digest

    @compilable
    def _note_seed_read(self) -> None:
        if not self.is_seed_read:
            self.is_seed_read = True

    @property
    @compilable
    def default_step(self) -> float:
        """The seconds between the calls of a computation that has no interval of its own."""
        return self._default_step

    @property
    def is_compiled(self) -> bool:
        """Whether a kernel runs some of the computations at present."""
        return self.periodic.lease is not None

    # Objects

    @per_class
    def add(self, obj: T, name: str | None = None) -> T:
        """Let `obj` join under `name`, which starts its patterns, and return it.

        Raises ValueError if the name is taken or `obj` is in a simulation already. Raises
        TypeError for an instance of your own class, where its twin is needed.
        """
        plan = plan_of(type(obj))
        if self.around_init is not None or _as_routine(self, type(obj)) is None:
            return self._add_with_care(obj, name, plan)
        self._init(obj, self.registry.enrol(obj, name), plan)
        return obj

    @python_only(
        "this adds an object that a service, such as the network, must know of"
    )
    def _add_with_care(self, obj: T, name: str | None, plan: Plan | None) -> T:
        self.periodic.recall()
        if obj is None or isinstance(obj, type):
            raise TypeError(f"add() takes an object, such as Tank(), not {obj!r}")
        if plan is None and (reason := why_not_plain(type(obj))):
            raise TypeError(reason)
        member = self.registry.enrol(obj, name)
        if plan is not None and plan.model not in self._models:
            self._models.add(plan.model)
            self._forget_answers()
        self._note_change()
        if self.around_init is None:
            self._init(obj, member, plan)
        else:
            with self.around_init(obj):
                self._init(obj, member, plan)
        return obj

    @compilable
    def _init(self, obj: object, member: Member, plan: Plan | None) -> None:
        if plan is None:
            return
        # Outside an event, links may yet be assigned before the run.
        if plan.links and not (
            self.timers.is_firing() and are_all_members(member, obj, plan)
        ):
            self._check_links_later(member)
        for method in plan.init:
            try:
                if (result := getattr(obj, method)()) is not None:
                    refuse_suspended(result)
            except BaseException as error:
                note_origin(error, f"{describe(obj)}.{method}", self.now)
                if member.obj is obj:
                    self.remove(obj)
                raise

    def _check_links_later(self, member: Member) -> None:
        self._unchecked.append(member)
        self.prepare_again()

    @compilable
    def create(self, cls: type[T], /, *args: Any, **values: Any) -> T:
        """Make the twin of `cls` from `args` and `values`, add it, and return it.

        It is for code that cannot import the twin. A class without one is made as it is.
        Raises TypeError if several generated modules have one, and the objects so far do
        not tell which is meant.
        """
        return self.add(_twin_for(self, cls)(*args, **values))

    @per_class
    def remove(self, obj: object) -> None:
        """Take `obj` out. It gets no further periodic call and no further event.

        Raises ValueError if it is not in this simulation.
        """
        member = find_member(obj)
        if member is None or member.simulation is not self:
            member = self._member(obj)
        self.dismiss(obj, member)

    @compilable
    def dismiss(self, obj: object, member: Member) -> None:
        """Internal: remove an object whose record is at hand."""
        part = member.parts
        while part is not None:
            part.leave()
            part = part.next
        if member.obj is not obj:  # One of its parts has removed it meanwhile.
            return
        if _as_routine(self, type(obj)) is None:
            self._remove_with_care(member)
        elif member.extras is not None:
            self._see_off(member)
        if member.computations:
            self.periodic.discard(obj)
        self.registry.strike(member)

    @python_only("this removes an object that a service must know of")
    def _remove_with_care(self, member: Member) -> None:
        self._see_off(member)

    def _see_off(self, member: Member) -> None:
        self._note_change()
        self.registry.see_off(member)

    def name_of(self, obj: object) -> str:
        """Return the name that `obj` was added under, or else one such as `Tank#3`.

        Raises ValueError if it is not in this simulation.
        """
        return self.registry.name_of(self._member(obj))

    def service(self, cls: type[T]) -> T:
        """Return the one instance of `cls` in this simulation, made as `cls()` on first use.

        If it has a method `prepare`, that is called before the next event after any add
        or remove, when links are complete.
        """
        if cls not in self.services:
            self.services[cls] = service = cls()
            self.registry.mark(service, cls.__name__)
            self._forget_answers()
            self._note_change()
        found: T = self.services[cls]
        return found

    def __getitem__(self, name: str) -> Any:
        if member := self.registry.find_named(name):
            return member.obj
        close = difflib.get_close_matches(name, self.registry.names(), n=1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise KeyError(f"no object is named {name!r}{hint}")

    @compilable
    def __contains__(self, obj_or_name: object) -> bool:
        if isinstance(obj_or_name, str):
            return self.registry.find_named(obj_or_name) is not None
        return self.registry.find(obj_or_name) is not None

    def __iter__(self) -> Iterator[Any]:
        return iter(self.registry)

    def __repr__(self) -> str:
        return f"<Simulation of {len(self.registry)} objects at {self.now:g} s>"

    @compilable
    def _member(self, obj: object) -> Member:
        if (member := self.registry.find(obj)) is not None:
            return member
        raise ValueError(f"this {type(obj).__name__} is not in the simulation")

    def mind(self, obj: object) -> None:
        """Internal: a service that `is_selective` must know when the like of `obj` come or go."""
        if type(obj) not in self._minded:
            self._minded.add(type(obj))
            self._forget_answers()
            self._note_change()

    def _forget_answers(self) -> None:
        self._routine.clear()
        self._twins.clear()
        revision.memberships += 1
        self.registry.changes += 1

    def _note_change(self) -> None:
        self.periodic.recall()
        revision.memberships += 1
        self.registry.changes += 1
        self.prepare_again()

    def prepare_again(self) -> None:
        """Internal: have the services prepared before the next event, as after an add."""
        self._changed = True
        if self._runner.thread is not None and (self.services or self._unchecked):
            self._runner.break_off()

    def _prepare(self) -> None:
        while self._changed:
            self._changed = False
            try:
                for service in list(self.services.values()):
                    self._prepare_service(service)
                # Links are checked last, because a service may have filled them.
                check_links(self._unchecked, self.registry)
                self._unchecked.clear()
            except BaseException:
                self._changed = True
                raise

    def _prepare_service(self, service: Any) -> None:
        try:
            if hasattr(service, "prepare"):
                refuse_suspended(service.prepare())
        except Exception as error:
            note_origin(error, f"{describe(service)}.prepare", self.now)
            raise

    # Copies

    def fork(self, *, forecast: bool = False) -> "Simulation":
        """Return an independent copy that goes on exactly as this one would. It is not paused.

        With `forecast`, its inputs follow the forecast of this moment in place of the
        truth. Its attribute `forecast_issued` is then that time, and otherwise infinity.

        Raises TypeError, naming the holder, for what has no such copy. Raises
        RuntimeError within a process or a state machine's transition, or while another thread runs the
        simulation.
        """
        copy = self.__deepcopy__({})
        if forecast:
            copy.forecast_issued = min(self.forecast_issued, self.now)
        return copy

    def __deepcopy__(self, memo: dict[int, Any]) -> "Simulation":
        copy: Simulation = fork(self, self.__getstate__(), memo)
        return copy

    def __copy__(self) -> NoReturn:
        raise TypeError("two simulations cannot share objects; use fork()")

    def __reduce__(self) -> tuple[Any, ...]:
        state = pickling.picklable(self.registry, self.__getstate__())
        return pickling.blank, (type(self), VERSION), state

    def __getstate__(self) -> Any:
        self._refuse_copying()
        engine = self.engine
        sources = self.periodic.records()
        parts = {k: v for k, v in vars(self).items() if k not in _EQUIPMENT}
        return (
            parts,
            sources,
            self.pacer.clock,
            self.speed,
            engine and engine.experience,
        )

    def __setstate__(self, state: Any) -> None:
        parts, sources, clock, speed, experience = state
        vars(self).update(parts)
        self._equip(clock, speed)
        self.timers.enter()
        self.periodic.restore(sources)
        if engine := self.engine:
            engine.experience = experience

    def _refuse_copying(self) -> None:
        self._refuse_other_threads("copy")
        if self.active_process is not None:
            raise RuntimeError(
                f"cannot copy the simulation from within {self.active_process!r}, whose "
                "rest the copy would miss; use sim.after(0, ...)"
            )

    def _refuse_other_threads(self, verb: str) -> None:
        if self._runner.thread not in (None, get_ident()):
            raise RuntimeError(
                f"it is running in another thread; {verb} it through post()"
            )

    # Snapshots

    def snapshot(self) -> Snapshot:
        """Return the present state, for `restore`.

        Raises TypeError, naming the holder, for what cannot go back, and RuntimeError
        where `fork` does.
        """
        return Snapshot(self.registry)

    def restore(self, snapshot: Snapshot) -> None:
        """Go to the state of `snapshot`, in place, between runs or in a posted function.

        Raises ValueError for a snapshot of another simulation. Raises RuntimeError during
        an event, or if a recorder writes to a file.
        """
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"restore() takes a result of snapshot(), not {snapshot!r}")
        snapshot._apply_to(self)

    def __snapshot__(self) -> Any:
        self._refuse_copying()
        self.periodic.recall()
        self._last_visit = self._visit_to(moment := object())
        return self.agenda.key, self.periodic.save(), moment

    def _visit_to(self, moment: object) -> tuple[object, int, int]:
        """While this stays the same, all associations are as they were at that moment."""
        return moment, revision.number, self.registry.changes

    def __check_restore__(self, state: Any) -> None:
        self._refuse_other_threads("restore")
        if self.agenda.driver is not None:
            raise RuntimeError(
                "cannot restore during an event, which would go on in the restored "
                "state; use sim.post(partial(sim.restore, snapshot))"
            )
        self.periodic.recall()

    def __restore__(self, state: Any) -> None:
        self.agenda.key, sources, moment = state
        self.agenda.heap[:] = [NEVER << TIME_SHIFT]
        self.timers.enter()
        self.periodic.rewind(sources)
        if self._last_visit != self._visit_to(moment):
            self._forget_answers()
            self._last_visit = self._visit_to(moment)
        self._runner.needs_anchor = True
        if self.is_running:
            self._reached = 0.0

    # Events

    @compilable
    def at(
        self, time: Duration | datetime, fn: Callback, priority: int = DEFAULT_PRIORITY
    ) -> Timer:
        """Call `fn()` at `time`, a date or a duration since the start, and return its Timer.

        `priority` is its turn within the instant, from 1, which is first, to 10. Raises
        ValueError for another priority, or a time in the past.
        """
        wait = self._moment(time, "the time") - self.timers.time()
        return self.timers.arm(wait, _callback(fn), checked_priority(priority), 0)

    @compilable
    def after(
        self, delay: Duration, fn: Callback, priority: int = DEFAULT_PRIORITY
    ) -> Timer:
        """Call `fn()` once `delay` has passed, and return its Timer.

        `priority` is as for `at`. Raises ValueError for a negative delay.
        """
        # The checks are written out, since calls would take a fifth of an event's time.
        if priority != DEFAULT_PRIORITY or not callable(fn):
            fn, priority = _callback(fn), checked_priority(priority)
        return self.timers.arm(to_nanoseconds(delay, "the delay"), fn, priority, 0)

    @compilable
    def every(
        self, period: Duration, fn: Callback, priority: int = DEFAULT_PRIORITY
    ) -> Timer:
        """Call `fn()` after one `period`, and so on until the returned Timer is cancelled.

        `priority` is as for `at`. Raises ValueError for a period under a nanosecond.
        """
        step = to_period(period, "the period")
        return self.timers.arm(step, _callback(fn), checked_priority(priority), step)

    @compilable
    def send(
        self,
        obj: object,
        event_type: Hashable,
        data: Any = None,
        delay: Duration = 0,
        *,
        sender: object = None,
    ) -> Timer:
        """Send `obj` a SimEvent with `event_type`, `data` and `sender`, and return its Timer.

        After `delay` it reaches the handlers of the object's ActiveObject. Without one it
        is dropped, but the run raises ValueError if the object has a state machine.

        Raises ValueError if `obj` is not in this simulation, or for a negative delay.
        """
        member, wait = self._member(obj), to_nanoseconds(delay, "the delay")
        timestamp = to_seconds(self.timers.time() + wait)
        event = SimEvent(sender, obj, timestamp, event_type, data)
        return Delivery(self.timers, member, event, wait).timer

    def follow(self, follower: Follower) -> None:
        """Have `follower` look ahead after each instant, and catch up before the next."""
        self.instants.follow(follower)

    @compilable
    def suppose_time(self, seconds: float) -> None:
        """Internal: have `now` give a follower's trial time, until this is called with 0."""
        self._reached = seconds

    def post(self, fn: Callback) -> None:
        """From any thread: call `fn()` between events, at once, even while paused."""
        if not callable(fn):
            raise TypeError(f"post() takes a function, not {fn!r}")
        self._runner.inbox.append(fn)
        self._runner.wake()

    @compilable
    def _moment(self, time: Duration | datetime, what: str) -> int:
        if isinstance(time, datetime):
            if (since := self.time_of(time)) < self.now - 1e-6:
                raise ValueError(f"{what} is {time}, but it is {self.date} already")
            time = max(since, self.now)  # A date has only microseconds.
        elif isinstance(time, date):
            return self._moment(datetime(time.year, time.month, time.day), what)
        moment, present = to_nanoseconds(time, what), self.timers.time()
        # Times are compared in seconds, so that `now` itself is never in the past.
        if time == self.now:
            return present
        if to_seconds(moment) < to_seconds(present):
            raise ValueError(f"{what} is {time!r}, but it is {self.now!r} s already")
        return max(moment, present)

    # Running

    @property
    def now(self) -> float:
        """Simulated seconds since the start."""
        return self._reached or (self.agenda.key >> TIME_SHIFT) / SECOND

    @property
    def date(self) -> datetime:
        """The simulated date and time, in the zone of `start`. Raises ValueError without one."""
        return self.date_at(self.now)

    def date_at(self, time: Duration) -> datetime:
        """Return the date of `time`. Raises ValueError without a `start`."""
        start, elapsed = self._dated_start(), timedelta(seconds=seconds(time))
        if start.tzinfo is None:
            return start + elapsed
        return (start.astimezone(UTC) + elapsed).astimezone(start.tzinfo)

    def time_of(self, date: datetime) -> float:
        """Return the seconds from the start to `date`, which is by default in its zone.

        Raises ValueError without a `start`, or if only `date` has a zone.
        """
        start = self._dated_start()
        if start.tzinfo:
            date = date if date.tzinfo else date.replace(tzinfo=start.tzinfo)
            # Two dates of one zone would be subtracted by their wall clocks.
            start, date = start.astimezone(UTC), date.astimezone(UTC)
        elif date.tzinfo:
            raise ValueError(f"{date} has a time zone, so the start needs one too")
        return (date - start).total_seconds()

    def _dated_start(self) -> datetime:
        if self.start is None:
            raise ValueError("there is no date without Simulation(start=...)")
        return self.start

    def run(self, until: Duration | datetime | None = None) -> None:
        """Run the events up to and including `until`, a date or a duration since the start.

        That is then the time, unless `stop` ends the run before. Without `until`, run
        until `stop`; flat out, also until nothing is left to do.

        Raises ValueError for a time in the past, and RuntimeError if it is running
        already. An exception of the model's passes through, and another `run` goes on
        with the next call.
        """
        endless = until is None or until == math.inf
        end = NEVER if endless else self._moment(0 if until is None else until, "until")
        self._reached = 0.0
        self._runner.run(end)
        if isinstance(until, float) and self.agenda.time == end:
            self._reached = float(until)  # it may lie between two nanoseconds

    def advance(self, span: Duration) -> None:
        """Run on for the duration `span` flat out, even while paused.

        A posted function may call it too. It then stops at the `until` of the run. Raises
        ValueError for a negative span, and RuntimeError during an event.
        """
        self._reached = 0.0
        self._runner.advance(self.agenda.time + to_nanoseconds(span, "the span"))

    def run_through(self, end: int) -> bool:
        """Internal: have a kernel go to a nanosecond, or return False if the run loop is needed.

        Ctrl-C may come at any line, so the caller must drop the simulation after it.
        """
        lease = self._undisturbed_lease()
        return (
            lease is not None
            and not self.instants.is_followed
            and lease.run_through(end)
        )

    def sprint(self, step: int, inputs: Iterable[object]) -> Sprint | None:
        """Internal: begin steps of so many nanoseconds, if a kernel can take them alone.

        Python may assign to the `inputs` meanwhile, and to the seed.
        """
        if (lease := self._undisturbed_lease()) and (
            ahead := lease.ahead([self, *inputs])
        ):
            return Sprint(self.agenda, self.instants, lease, ahead, step)
        return None

    def _undisturbed_lease(self) -> Lease | None:
        self._reached = 0.0
        is_needed = self._changed or self._runner.inbox or self.onlookers.on_progress
        return None if is_needed else self.periodic.lease

    @property
    def was_stopped(self) -> bool:
        """Internal: whether `stop` was called since the latest run began."""
        return self._runner.stopping

    def step(self) -> bool:
        """Run the next instant, even while paused. Return False if nothing was left to do.

        Raises RuntimeError if it is running already.
        """
        self._reached = 0.0
        return self._runner.run(None)

    def stop(self) -> None:
        """End the present `run` after the event in progress. Without a run it does nothing."""
        self._runner.stopping = True
        self._runner.wake()

    def reset(self) -> None:
        """Drop all objects, services and events, and set the time to 0.

        Raises RuntimeError during a run.
        """
        runner = self._runner
        if runner.thread is not None:
            raise RuntimeError("stop() the simulation before you reset it")
        self.periodic.recall()
        for member in self.registry.everyone():
            self.registry.detach(member)
        self._empty(runner.pacer.clock, runner.speed)

    def pause(self) -> None:
        """Hold the time. `run` keeps waiting, and answers `post`."""
        self._runner.paused = self._runner.needs_anchor = True
        self._runner.wake()

    def resume(self) -> None:
        """Let the time go on after `pause`."""
        self._runner.paused = False
        self._runner.wake()

    @property
    def is_running(self) -> bool:
        """Whether a `run`, a `step` or an `advance` is in progress, paused or not."""
        return self._runner.thread is not None

    @property
    def paused(self) -> bool:
        """Whether `pause` holds the time."""
        return self._runner.paused

    @property
    def speed(self) -> float | None:
        """Simulated seconds per second of wall time, or None for flat out.

        It may be set at any time. That raises ValueError unless it is None, or finite and
        above zero.
        """
        return self._runner.speed

    @speed.setter
    def speed(self, speed: float | None) -> None:
        if speed is not None and not 0 < speed < math.inf:
            raise ValueError(
                f"speed must be above zero, or None for flat out, but is {speed!r}"
            )
        if speed != self._runner.speed:
            self._runner.speed, self._runner.needs_anchor = speed, True
            self._runner.wake()

    @property
    def in_sync(self) -> bool:
        """False from 10 ms behind the wall clock until the run has caught up."""
        return self.pacer.in_sync

    @property
    def lag(self) -> float:
        """Seconds of wall time by which the latest event was late."""
        return self.pacer.lag

    @property
    def missed_deadlines(self) -> int:
        """How many events started more than 3 simulated seconds late."""
        return self.pacer.missed_deadlines


@compilable
def simulation_of(obj: object) -> Simulation:
    """Return the simulation that `obj` was added to. Raises LookupError if there is none."""
    simulation: Simulation = member_of(obj).simulation
    return simulation


@compilable
def _callback(fn: Callback) -> Callback:
    if not callable(fn):
        raise TypeError(
            f"the callback is {fn!r}, which cannot be called; "
            "pass the function itself, without parentheses"
        )
    return fn


@association
def _as_routine(simulation: Simulation, cls: type) -> type | None:
    """The class if its objects can come and go without anybody being told, or else None.

    That way the type of the answer tells a kernel's compiler which it is.
    """
    if cls not in simulation._routine:
        plan = plan_of(cls)
        is_known = plan.model in simulation._models if plan else not why_not_plain(cls)
        is_minded = cls in simulation._minded or any(
            hasattr(each, "prepare") and not getattr(each, "is_selective", False)
            for each in simulation.services.values()
        )
        is_markable = cls.__dictoffset__ != 0 and not issubclass(cls, type)
        simulation._routine[cls] = (
            cls if is_known and is_markable and not is_minded else None
        )
    return simulation._routine[cls]


@association
def _twin_for(simulation: Simulation, cls: type[T]) -> type[T]:
    if cls not in simulation._twins:
        simulation._twins[cls] = twin_of(cls, simulation._models)
    return simulation._twins[cls]


@association
def find_service(simulation: Simulation, cls: type) -> object:
    """The service of this class, if it has been made."""
    return simulation.services.get(cls)
