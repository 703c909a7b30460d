"""The follower that solves a simulation's equations, and how objects join it.

After each instant it reads the states and integrates up to the next, so that it needs no
notice of what has changed. The objects get the results only when their time has come.
"""

from collections.abc import Callable, Iterable
from math import floor, inf
from typing import Any, Self

from ..objects.marks import apart, compilable, constant, interned
from ..objects.registry import Member, describe, member_of
from ..scheduler.timers import FIRST
from ..simulation import Simulation, find_service, simulation_of
from .crossings import Crossing
from .definition import Definition
from .groups import Floats, Group, ObservedGroup, Stay, is_observed
from .search import Search
from .stepper import Stepper
from .system import System
from .watch import Watch

METHODS = ("auto", "explicit", "stiff")
_HORIZON = 10**18  # nanoseconds to look ahead at most

_Transfer = Callable[[Floats, int], None]
_Evaluation = Callable[[float, Floats, int], None]


@constant
class Equations(Definition):
    """Differential equations, which are solved for each object that they are started for.

    `states` are the attributes that change, and `crossings` the texts of the conditions,
    for messages. `method` is `"auto"`, `"explicit"` or `"stiff"`. The error of a step stays
    within `tolerance` times a state, plus that state's one of `absolute_tolerances`. No
    step takes more than `longest_step` seconds.

    Raises ValueError for another method, or a number that is not above zero.
    """

    __slots__ = ()

    def __new__(
        cls,
        states: tuple[str, ...],
        crossings: tuple[str, ...],
        method: str,
        tolerance: float,
        absolute_tolerances: tuple[float, ...],
        longest_step: float = inf,
    ) -> Self:
        if method not in METHODS:
            raise ValueError(f"method is one of {METHODS}, not {method!r}")
        if not states or len(states) != len(absolute_tolerances):
            raise ValueError("there must be states, each with an absolute tolerance")
        if not all(x > 0 for x in (tolerance, *absolute_tolerances, longest_step)):
            raise ValueError("the tolerances and the longest step must be above zero")
        numbers = float(tolerance), (*map(float, absolute_tolerances),)
        return interned(cls, states, crossings, method, *numbers, float(longest_step))

    @compilable
    def start(
        self,
        obj: object,
        read: _Transfer,
        write: _Transfer,
        rates: _Evaluation,
        margins: _Evaluation | None = None,
        act: Callable[[int], None] | None = None,
    ) -> None:
        """Solve them for `obj` until it is removed. The other arguments are its methods.

        `read(values, at)` puts the states into a list of floats, from the index `at` on,
        and `write(values, at)` assigns them from there. `rates(now, values, at)` puts in
        their rates, and `margins(now, values, at)` a `margin` for each crossing.
        `act(row)` is the action of the crossing with that index.

        Raises LookupError if `obj` is in no simulation, and ValueError if one of the
        states has an equation already.
        """
        member = member_of(obj)
        _refuse_doubles(member, self.states)
        solver = find_service(member.simulation, Solver)
        if not isinstance(solver, Solver):
            solver = _start_solver(member.simulation)
        if (group := solver.group_of(self, member)) is None:
            group = solver.add_group(self, member, [read, write, rates, margins])
        member.parts = stay = Stay(group, member)
        group.stays.append(stay)
        group.has_changed = True
        if act is not None:
            tolerance = min(self.absolute_tolerances)
            for row, text in enumerate(self.crossings):
                stay.crossings.append(Crossing(act, row, text, member, tolerance))


def _start_solver(simulation: Simulation) -> "Solver":
    solver = simulation.service(Solver)
    solver.attach()
    return solver


@compilable
class Solver:
    """A service. Its times are nanoseconds since the last instant."""

    def attach(self) -> None:
        simulation = simulation_of(self)
        self._timers, self._instants = simulation.timers, simulation.instants
        self._system = system = System(simulation)
        self._stepper, self._search = Stepper(system), Search(system)
        self._present: Floats = []
        self._proposal = self._stride = 0.0  # as they were at the last instant
        self._reached = 0  # where the stepper stands, or -1 if that is between two
        simulation.follow(self)

    def group_of(self, equations: Definition, member: Member) -> Group | None:
        for group in self._system.groups:
            if group.definition is equations and group.cls is type(member.obj):
                return group
        return None

    def add_group(
        self, equations: Definition, member: Member, methods: list[Any]
    ) -> Group:
        cls = type(member.obj)
        kind = ObservedGroup if is_observed(equations, cls) else Group
        group = kind(equations, cls, *(each and each.__func__ for each in methods))
        self._system.groups.append(group)
        return group

    # As a follower

    def settle(self) -> bool:
        if self._search.watch is None and self._instants.conditions:
            member = self._instants.conditions[0].member
            self._search.watch = Watch(self._instants, self._system, member)
            self._lay_out()
        elif self._system.has_changed():
            self._lay_out()
        if not self._search.crossings:
            return False
        self._search.look_at_present(self._timers.time() / 1_000_000_000)
        return self._fire(is_located=False)

    def look_ahead(self, wait: int | None) -> int | None:
        system, stepper = self._system, self._stepper
        if system.size == 0:
            return wait
        system.origin = self._timers.time() / 1_000_000_000
        system.read(self._present)
        self._proposal, self._stride = stepper.proposal, self._search.stride
        try:
            self._set_out()
            self._reached = self._integrate(min(wait or _HORIZON, _HORIZON), True)
        except BaseException as error:
            self._reached = -1
            # What lies ahead is an error only once its time has come.
            before = floor(stepper.step.end * 1e9 - 0.5)
            if before > 0 and isinstance(error, Exception) and not stepper.is_stalled():
                return before
            self._rewind()
            stepper.forget_failure()
            raise
        finally:
            system.write(self._present)
        return self._reached

    def catch_up(self, elapsed: int) -> None:
        system, stepper = self._system, self._stepper
        if system.size == 0:
            return
        if elapsed != self._reached:
            self._rewind()
            if elapsed == 0:
                return
            try:
                self._set_out()
                self._integrate(elapsed, False)
            finally:
                system.write(stepper.step.new)
        else:
            system.write(stepper.step.new)
        for group in system.groups:
            group.report(self._present, stepper.step.new)
        self._fire(is_located=True)

    def preview(self, times: Iterable[float], look: Callable[[float], None]) -> None:
        """Call `look` while the objects have their states of each of `times`, in seconds.

        Those lie before the next instant. Another stepper finds the states, so the
        solution stays the same to the last digit.
        """
        system = self._system
        if system.size == 0 or system.has_changed():
            return
        stepper, present = Stepper(system), self._present.copy()
        stepper.lay_out(needs_curves=False)
        stepper.proposal = self._proposal
        system.read(present)
        try:
            stepper.start(self._present)
            for time in times:
                while stepper.step.end < time - system.origin:
                    stepper.advance(time - system.origin, inf)
                system.suppose(stepper.step.end, stepper.step.new)
                look(time)
        finally:
            system.write(present)

    @apart
    def _lay_out(self) -> None:
        system = self._system
        system.lay_out()
        self._present = [0.0] * system.size
        crossings: list[Crossing] = []
        for group in system.groups:
            for stay in group.stays:
                crossings.extend(stay.crossings)
        self._search.lay_out(crossings)
        self._stepper.lay_out(needs_curves=bool(crossings))

    def _fire(self, is_located: bool) -> bool:
        """Each action is an event of its own, ahead of all others."""
        has_fired = False
        for crossing in self._search.crossings:
            if crossing.is_due:
                crossing.fire(self._timers.time() / 1_000_000_000, is_located)
                self._timers.arm(0, crossing, FIRST, 0)
                has_fired = True
                if crossing.margin == -inf and crossing.text:
                    # Nothing tells how soon it will be false again.
                    self._search.stride = 1.0
        return has_fired

    # Integrating

    @apart
    def _set_out(self) -> None:
        stepper, search = self._stepper, self._search
        for crossing in search.crossings:
            crossing.keep()
        stepper.start(self._present)
        if search.crossings:
            search.take_slopes(stepper.step, stepper.proposal)
            for crossing in search.crossings:
                crossing.rest_on_boundary(self._system.origin)
                crossing.keep()
            search.start()

    def _rewind(self) -> None:
        self._stepper.proposal, self._search.stride = self._proposal, self._stride
        for crossing in self._search.crossings:
            crossing.rewind()
        if self._search.watch is not None:
            self._search.watch.forget_trials()

    @apart
    def _integrate(self, end: int, may_stop: bool) -> int:
        """Go to `end`, or if it `may_stop`, to a crossing or for some steps. Return the time."""
        stepper, search, step = self._stepper, self._search, self._stepper.step
        # The work is bounded, so that a run can be stopped and a post is answered.
        steps_left = 8 + 400 // self._system.size
        while step.end < end / 1e9:
            steps_left -= 1
            if steps_left == 0 and may_stop:
                soon = (step.end + min(2.0 * stepper.proposal, 1e9)) * 1e9
                end = min(end, floor(soon) + 1)
            if not search.crossings:
                stepper.advance(end / 1e9, inf)
            elif (hit := self._step_and_search(end)) and may_stop:
                return hit
        return end

    def _step_and_search(self, end: int) -> int:
        """Return the time, if the step has ended at a crossing, and otherwise 0."""
        stepper, search, step = self._stepper, self._search, self._stepper.step
        proposal = stepper.proposal
        stepper.advance(end / 1e9, 32e-9 * search.stride)
        stepper.shape()
        last = end if step.end == end / 1e9 else min(floor(step.end * 1e9), end)
        if not (hit := search.walk(step, last, 0.25e9 * proposal)):
            search.read_levels(step)
            return 0
        # The curve is less exact than a step, so the step is taken again up to there.
        step.take_back()
        while step.end < hit / 1e9:
            stepper.advance(hit / 1e9, inf)
            if search.watch is not None:
                stepper.shape()
                search.read_levels(step)
        if not search.look_at_end(step, hit):
            return 0
        search.take_slopes(step, stepper.proposal)
        return hit


@compilable
def _refuse_doubles(member: Member, states: tuple[str, ...]) -> None:
    part = member.parts
    while part is not None:
        for name in states:
            if type(part) is Stay and name in part.group.definition.states:
                raise ValueError(
                    f"{describe(member.obj)}.{name} has two equations; keep one"
                )
        part = part.next
