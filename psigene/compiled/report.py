"""Which of a simulation's computations compile, as data and in words. Needs no Numba."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..runtime.simulation import Simulation
from ..support.diagnostics import shown

if TYPE_CHECKING:
    from .routines import Routine


class Verdict(NamedTuple):
    title: str  # the classes and the call, such as `Tank.update(dt)`
    reason: str | None = None  # why it stays in Python
    place: tuple[str, int] | None = None  # a file and a line

    @property
    def compiles(self) -> bool:
        return self.reason is None

    def __str__(self) -> str:
        if self.compiles:
            return f"compiled  {self.title}"
        at = f"{shown(Path(self.place[0]))}:{self.place[1]}: " if self.place else ""
        return f"Python    {self.title}\n            {at}{self.reason}"


@dataclass(frozen=True)
class Explanation:
    verdicts: list[Verdict]  # in their order within an instant
    kernel: str = field(repr=False)  # empty if nothing compiles

    def __str__(self) -> str:
        return "\n".join(map(str, self.verdicts)) or "There is no periodic computation."


def explain(sim: Simulation) -> Explanation:
    """Between runs. What is due now runs first, as that starts services and recorders."""
    if not sim.paused:
        sim.run(sim.now)
    return as_it_stands(sim)


def as_it_stands(sim: Simulation) -> Explanation:
    """The verdicts on the computations that have started, without running anything."""
    from .program import Program

    program = Program(sim, {})
    kernel = program.text if program.routines else ""
    return Explanation(list(_verdicts(program.every)), kernel)


def _verdicts(routines: list["Routine"]) -> Iterator[Verdict]:
    culprits = {each.lane: each for each in routines if each.refusal}
    for routine in routines:
        if refusal := routine.refusal:
            yield Verdict(routine.title, refusal.reason, refusal.place)
        elif culprit := culprits.get(routine.lane):
            reason = f"it shares its turn with a {culprit.title} that stays in Python"
            yield Verdict(routine.title, reason)
        else:
            yield Verdict(routine.title)
