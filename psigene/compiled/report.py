"""Which of a simulation's computations compile, and where its time has gone.

It needs no llvmlite.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from ..runtime import Simulation
from ..runtime.backend import PeriodicSource
from ..support.diagnostics import shown
from .engine.analysis import Analysis, Translation
from .engine.launcher import profile_for
from .engine.native.control import Status
from .engine.policy import Policy
from .engine.program import Program
from .engine.routines import Routine, routines_of
from .engine.usage import Tally, Usage
from .frontend.context import is_runtimes
from .frontend.exits import RARE_BRANCH, TOO_LONG, Exit
from .ir.nodes import text_of

__all__ = ["Cost", "Explanation", "Obstacle", "Verdict", "explain"]

Place = tuple[str, int] | None

_INDENT = " " * 12
_OTHER_EXITS = {
    Status.ATTEND: "the service needed Python between two steps",
    Status.RETIMED: "an interval was changed from outside",
    Status.FULL: "a single call made very many objects",
}


class Obstacle(NamedTuple):
    """Something that a kernel leaves to Python.

    Made by `explain`. It has the `reason`, a `remedy`, and the `place`, which is a file
    and a line, or None.
    """

    reason: str
    remedy: str
    place: Place = None

    def __str__(self) -> str:
        lines = [f"{_at(self.place)}{self.reason}", f"  help: {self.remedy}"]
        return "\n".join(_INDENT + line for line in lines)


class Verdict(NamedTuple):
    """Whether a computation `compiles`. If so, only calls that meet its `obstacles` need Python.

    Made by `explain`. Its `title` has the classes and the call, such as
    `Tank.update(dt)`.
    """

    title: str
    compiles: bool = True
    obstacles: tuple[Obstacle, ...] = ()

    @property
    def reason(self) -> str | None:
        """Why it stays in Python; None if it compiles."""
        return None if self.compiles else self.obstacles[0].reason

    @property
    def place(self) -> Place:
        """The file and line of the `reason`, if there is one."""
        return None if self.compiles else self.obstacles[0].place

    def __str__(self) -> str:
        heading = f"{'compiled' if self.compiles else 'Python':10}{self.title}"
        if self.compiles and self.obstacles:
            heading += ", but for the calls that reach:"
        return "\n".join([heading, *map(str, self.obstacles)])


class Cost(NamedTuple):
    """One use of the running time: `what` it was, how many `times`, and for how many `seconds`.

    Made by `explain`. A side exit also has its `place`.
    """

    what: str
    times: int | None
    seconds: float
    place: Place = None

    def __str__(self) -> str:
        times = "" if self.times is None else f"{self.times:,}"
        return f"{self.seconds:9.3f} {times:>14}  {self.what}"


@dataclass(frozen=True)
class Explanation:
    """The `verdicts` in their order within an instant, and the `costs` of the runs so far.

    Made by `explain`. The largest cost comes first. As text, it is a report for people.
    """

    verdicts: list[Verdict]
    costs: list[Cost]
    _print_kernel: Callable[[], str] = field(repr=False)

    @cached_property
    def kernel(self) -> str:
        """The intermediate code that would be compiled; empty if nothing compiles."""
        return self._print_kernel()

    def __str__(self) -> str:
        lines = [*map(str, self.verdicts)] or [
            "No periodic computation, process or recurring event is pending."
        ]
        if self.costs:
            lines += ["", f"{'seconds':>9} {'times':>14}  spent on"]
            lines += map(str, self.costs)
        return "\n".join(lines)


def explain(sim: Simulation) -> Explanation:
    """Return which computations of `sim` compile, and where its time has gone.

    Call it between runs. Unless `sim` is paused, what is due now runs first, as that
    starts services and recorders.
    """
    if not sim.paused:
        sim.run(sim.now)
    return as_it_stands(sim)


def as_it_stands(sim: Simulation) -> Explanation:
    """Of the computations that have started, without running anything."""
    routines = routines_of(sim)
    with sim.instants.taking_part():
        real = _analysed(sim, routines, is_thorough=False)
        thorough = _analysed(sim, routines, True) if _has_obstacles(real) else real
    others = {each.routine: each for each in thorough.translations}
    verdicts = [
        _verdict(each, others.get(each.routine, each), real)
        for each in real.translations
    ]
    verdicts += _event_verdicts(real, thorough)
    return Explanation(verdicts, _costs(sim, routines), partial(_kernel_text, real))


def _kernel_text(analysis: Analysis) -> str:
    return text_of(Program(analysis).functions) if analysis.roots else ""


def _analysed(sim: Simulation, routines: list[Routine], is_thorough: bool) -> Analysis:
    profile = profile_for(sim, routines).copy()
    analysis = Analysis(sim, routines, profile, is_thorough=is_thorough)
    for _ in analysis.steps():
        pass
    return analysis


def _has_obstacles(analysis: Analysis) -> bool:
    kinds = (analysis.left_out | analysis.kinds).values()
    return any(each.obstacles for each in analysis.translations) or any(
        kind.procedure.obstacles for kind in kinds
    )


def _verdict(
    translation: Translation, thorough: Translation, analysis: Analysis
) -> Verdict:
    obstacles = _obstacles_among(translation.obstacles, thorough.obstacles)
    compiles = translation in analysis.compiled
    if not compiles and not translation.is_blocked:
        obstacles = {_shared_turn(translation, analysis): None} | obstacles
    return Verdict(translation.routine.title, compiles, tuple(obstacles))


def _event_verdicts(real: Analysis, thorough: Analysis) -> Iterator[Verdict]:
    """A callback that stays in Python only because it is rare gets none."""
    others = thorough.left_out | thorough.kinds
    blocked = {v: kind for v, kind in real.left_out.items() if not kind.compiles}
    told: dict[Obstacle, None] = {}
    kinds = sorted(
        (blocked | real.kinds).items(), key=lambda each: not each[1].is_process
    )
    for variant, kind in kinds:
        recurs = variant in real.kinds or real.is_frequent(variant) or kind.is_process
        hidden = others.get(variant, kind).procedure.obstacles
        obstacles = _obstacles_among(kind.procedure.obstacles, hidden)
        if kind.is_process:
            told |= obstacles
        elif kind.compiles:
            # It may only wake a process, whose obstacles have been told.
            obstacles = {each: None for each in obstacles if each not in told}
        if recurs and (kind.is_users or obstacles):
            yield Verdict(kind.title, kind.compiles, tuple(obstacles))


def _obstacles_among(met: list[Exit], hidden: list[Exit]) -> dict[Obstacle, None]:
    """What lies `hidden` behind an obstacle within the runtime is nothing to act on."""
    users = (e for e in hidden if not (e.origin and is_runtimes(e.origin[0])))
    exits = [*met, *(each for each in users if each.obstacle != TOO_LONG)]
    return dict.fromkeys(
        Obstacle(*each.obstacle, each.place) for each in exits if each.obstacle
    )


def _shared_turn(translation: Translation, analysis: Analysis) -> Obstacle:
    source = translation.routine.source
    blocked = (each.routine for each in analysis.translations if each.is_blocked)
    culprit = next(routine for routine in blocked if routine.source is source)
    reason = f"it shares its turn with a {culprit.title} that stays in Python"
    return Obstacle(reason, RARE_BRANCH)


def _costs(sim: Simulation, routines: list[Routine]) -> list[Cost]:
    """The largest comes first. Compiling is not counted as running, but is listed."""
    if not sim.progress.simulated:
        return []
    usage = sim.engine.usage if isinstance(sim.engine, Policy) else Usage()
    running = list(_running_costs(usage, routines))
    rest = max(sim.progress.seconds - sum(each.seconds for each in running), 0.0)
    why = f"; {usage.why_python}" if usage.why_python else ""
    costs = [
        *running,
        _cost("compiling", usage.compiling),
        _cost("starting kernels", usage.linking),
        Cost(f"Python without a kernel, and the scheduler{why}", None, rest),
    ]
    happened = (each for each in costs if each.times != 0)
    return sorted(happened, key=lambda cost: -cost.seconds)


def _running_costs(usage: Usage, routines: list[Routine]) -> Iterator[Cost]:
    yield _cost("calls in machine code", usage.machine_code)
    yield _cost("taking back the room of objects that have gone", usage.collecting)
    yield _cost("exchanges between machine code and Python's objects", usage.exchange)
    for (title, exit), tally in usage.exits.items():
        place = exit.place if isinstance(exit, Exit) else None
        reason = exit.reason if isinstance(exit, Exit) else _OTHER_EXITS[exit]
        yield _cost(f"side exits of {title}: {_at(place)}{reason}", tally, place)
    titles = {each.source: each.title for each in routines}
    for source, tally in usage.python.tallies.items():
        title = "callbacks and sent events"
        if isinstance(source, PeriodicSource):
            title = titles.get(source, source.call)
        yield _cost(f"Python beside a kernel: {title}", tally)


def _cost(what: str, tally: Tally, place: Place = None) -> Cost:
    return Cost(what, tally.count, tally.seconds, place)


def _at(place: Place) -> str:
    return f"{shown(Path(place[0]))}:{place[1]}: " if place else ""
