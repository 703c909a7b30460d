"""Which of a simulation's computations compile, and where its time has gone.

It needs no llvmlite.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..runtime import Simulation
from ..runtime.backend import PeriodicSource
from ..support.diagnostics import shown
from .engine.analysis import Analysis, Translation
from .engine.native.queue import Status
from .engine.policy import Policy
from .engine.program import Program
from .engine.routines import Routine, routines_of
from .frontend.exits import RARE_BRANCH, Exit
from .ir.nodes import text_of
from .state.schema import TypeProfile

Place = tuple[str, int] | None

_INDENT = " " * 12
_OTHER_EXITS = {
    Status.ATTEND: "the service needed Python between two steps",
    Status.RETIMED: "an interval was changed from outside",
}


class Obstacle(NamedTuple):
    """Something that a kernel leaves to Python, where it is, and what to do about it."""

    reason: str
    remedy: str
    place: Place = None  # a file and a line

    def __str__(self) -> str:
        return (
            f"{_INDENT}{_at(self.place)}{self.reason}\n{_INDENT}  help: {self.remedy}"
        )


class Verdict(NamedTuple):
    """Whether a computation compiles. If so, only calls that meet an obstacle need Python."""

    title: str  # the classes and the call, such as `Tank.update(dt)`
    compiles: bool = True
    obstacles: tuple[Obstacle, ...] = ()

    @property
    def reason(self) -> str | None:
        """Why it stays in Python, if it does."""
        return None if self.compiles else self.obstacles[0].reason

    @property
    def place(self) -> Place:
        return None if self.compiles else self.obstacles[0].place

    def __str__(self) -> str:
        heading = f"{'compiled' if self.compiles else 'Python':10}{self.title}"
        note = ", but for the calls that reach:" * bool(
            self.compiles and self.obstacles
        )
        return "\n".join([heading + note, *map(str, self.obstacles)])


class Cost(NamedTuple):
    """One use of the running time: what it was, how often, and for how many seconds."""

    what: str
    count: int | None  # type: ignore[assignment]
    seconds: float
    place: Place = None  # that of a side exit

    def __str__(self) -> str:
        count = "" if self.count is None else f"{self.count:,}"
        return f"{self.seconds:9.3f} {count:>14}  {self.what}"


@dataclass(frozen=True)
class Explanation:
    """The verdicts in their order within an instant, and the costs of the runs so far."""

    verdicts: list[Verdict]
    costs: list[Cost]
    _print_kernel: Callable[[], str] = field(repr=False)

    @cached_property
    def kernel(self) -> str:
        """The IR that would be compiled, or nothing."""
        return self._print_kernel()

    def __str__(self) -> str:
        verdicts = (
            "\n".join(map(str, self.verdicts)) or "There is no periodic computation."
        )
        costs = (
            [f"\n{'seconds':>9} {'times':>14}  spent on", *self.costs]
            if self.costs
            else []
        )
        return "\n".join([verdicts, *map(str, costs)])


def explain(sim: Simulation) -> Explanation:
    """Between runs. What is due now runs first, as that starts services and recorders."""
    if not sim.paused:
        sim.run(sim.now)
    return as_it_stands(sim)


def as_it_stands(sim: Simulation) -> Explanation:
    """Of the computations that have started, without running anything."""
    routines = routines_of(sim)
    real, thorough = (_analysed(sim, routines, each) for each in (False, True))
    verdicts = [
        _verdict(each, every, real)
        for each, every in zip(real.translations, thorough.translations, strict=True)
    ]
    costs = (
        sorted(_costs(sim, routines), key=lambda cost: -cost.seconds)
        if sim.progress.simulated
        else []
    )
    return Explanation(
        verdicts,
        costs,
        lambda: text_of(Program(real).functions) if real.compiled else "",
    )


def _analysed(sim: Simulation, routines: list[Routine], is_thorough: bool) -> Analysis:
    analysis = Analysis(sim, routines, TypeProfile(), is_thorough=is_thorough)
    for _ in analysis.steps():
        pass
    return analysis


def _verdict(
    translation: Translation, thorough: Translation, analysis: Analysis
) -> Verdict:
    exits = [*translation.obstacles, *thorough.obstacles]
    obstacles = dict.fromkeys(
        Obstacle(*each.obstacle, each.place) for each in exits if each.obstacle
    )
    compiles, source = translation in analysis.compiled, translation.routine.source
    if not compiles and not translation.is_blocked:
        culprit = next(
            e
            for e in analysis.translations
            if e.is_blocked and e.routine.source is source
        )
        reason = (
            f"it shares its turn with a {culprit.routine.title} that stays in Python"
        )
        obstacles = {Obstacle(reason, RARE_BRANCH): None} | obstacles
    return Verdict(translation.routine.title, compiles, tuple(obstacles))


def _costs(sim: Simulation, routines: list[Routine]) -> Iterator[Cost]:
    engine, running = sim.engine, list[Cost]()
    if isinstance(engine, Policy):
        usage, titles = engine.usage, {each.source: each.title for each in routines}
        running += [Cost("calls in machine code", *_pair(usage.machine_code))]
        running += [
            Cost(
                "exchanges between machine code and Python's objects",
                *_pair(usage.exchange),
            )
        ]
        running += [
            _exit_cost(title, exit, tally)
            for (title, exit), tally in usage.exits.items()
        ]
        for source, tally in usage.python.tallies.items():
            title = (
                titles.get(source, source.call)
                if isinstance(source, PeriodicSource)
                else "callbacks and sent events"
            )
            running.append(Cost(f"Python beside a kernel: {title}", *_pair(tally)))
        starting = [
            Cost("compiling", *_pair(usage.compiling)),
            Cost("starting kernels", *_pair(usage.linking)),
        ]
        yield from (each for each in running + starting if each.count)
    rest = sim.progress.seconds - sum(each.seconds for each in running)
    yield Cost("Python without a kernel, and the scheduler", None, max(rest, 0.0))


def _exit_cost(title: str, exit: Exit | Status, tally: Any) -> Cost:
    place, reason = (
        (exit.place, exit.reason)
        if isinstance(exit, Exit)
        else (None, _OTHER_EXITS[exit])
    )
    return Cost(f"side exits of {title}: {_at(place)}{reason}", *_pair(tally), place)


def _pair(tally: Any) -> tuple[int, float]:
    return tally.count, tally.seconds


def _at(place: Place) -> str:
    return f"{shown(Path(place[0]))}:{place[1]}: " if place else ""
