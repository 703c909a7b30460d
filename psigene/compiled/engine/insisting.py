"""The policy of `backend="compiled"`, which waits for the compiler whether or not that pays."""

from ...runtime import Simulation
from ...support.extras import require
from .policy import BUSY, FOR_GOOD, NEXT_INSTANT, Plan, Policy, has_llvmlite

ALLOWANCE = 2.0
"""Seconds that may go into starting anew, beyond what the kernels have saved."""

_WINDOW = 0.01  # seconds


class Insisting(Policy):
    """It leaves to Python only what does not compile, or changes all the time."""

    def __init__(self, simulation: Simulation) -> None:
        if not has_llvmlite():
            require("llvmlite", "the compiled back end", extra="compiled")
        super().__init__(simulation)
        self._analysing = 0.0

    def plan(self) -> Plan:
        while True:
            yield from self._between_instants()
            if self._launch():
                while self.is_compiled:
                    yield FOR_GOOD
            elif self._launcher.program:  # Nothing compiles, until something changes.
                recalls = self._simulation.periodic.recalls
                while self._simulation.periodic.recalls == recalls:
                    yield from self._window(_WINDOW)
            else:
                yield from self._compile()
                if self._analysing < 10 * ALLOWANCE:
                    continue
            while not self._can_afford_another():
                yield from self._window(_WINDOW)

    def _compile(self) -> Plan:
        from ..llvm.workers import standing_by

        simulation, before = self._simulation, self.usage.compiling.seconds
        with standing_by():
            analysis = self._launcher.analysis()
            yield from self._stepwise(analysis.steps())
            program = yield from self._program(analysis)
            self._analysing += self.usage.compiling.seconds - before
            # A paced run that is under way goes on in Python rather than freeze.
            goes_on = (
                simulation.speed
                and not simulation.paused
                and simulation.progress.simulated
            )
            waiting = self._launcher.compile(program, 0.0 if goes_on else 0.005)
            yield from self._stepwise(waiting, NEXT_INSTANT if goes_on else BUSY)

    def _can_afford_another(self) -> bool:
        usage = self.usage
        saved = (
            10 * usage.machine_code.seconds + 0.1 * self._simulation.progress.seconds
        )
        return self._analysing + usage.linking.seconds < ALLOWANCE + saved
