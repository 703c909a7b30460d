"""The policy of `backend="compiled"`, which waits for the compiler whether or not that pays."""

from ...runtime import Simulation
from ...runtime.backend import EventSource
from ...support.extras import require
from .policy import BUSY, FOR_GOOD, NEXT_INSTANT, Plan, Policy, has_llvmlite

ALLOWANCE = 0.25
"""Seconds that may go into starting anew, beyond what the kernels have saved."""

_TRANSLATING_SHARE = 0.05  # A model may need several programs before its types stand.
_WINDOW = 0.01  # seconds


class Insisting(Policy):
    """It leaves to Python only what does not compile, or exits or changes all the time."""

    def __init__(self, simulation: Simulation) -> None:
        if not has_llvmlite():
            require("llvmlite", "the compiled back end", extra="compiled")
        super().__init__(simulation)
        self._translating = 0.0
        self._first_start: float | None = None

    def plan(self) -> Plan:
        periodic, launcher = self._simulation.periodic, self._launcher
        hopeless = frozenset[EventSource]()
        while True:
            yield from self._between_instants()
            if self._launch(hopeless):
                self._first_start = self._first_start or self._spent()
                while self.is_compiled:
                    yield FOR_GOOD
                hopeless |= self._run.hopeless
            elif launcher.program is None:
                yield from self._compile()
            elif launcher.is_waiting:
                yield from self._wait()
            else:  # Nothing compiles, until something changes.
                self.usage.why_python = "too many calls need Python"
                recalls, waited = periodic.recalls, 0.0
                seconds = _WINDOW
                while periodic.recalls == recalls:
                    yield from self._window(_WINDOW)
                    # Looking through the timers takes time, so it is done ever less often.
                    if (waited := waited + _WINDOW) >= seconds:
                        if launcher.has_new_work():
                            break
                        seconds *= 2
            while not self._can_afford_another():
                self.usage.why_python = "kernels have ended too often to pay"
                yield from self._window(_WINDOW)

    def _compile(self) -> Plan:
        before = self.usage.compiling.seconds
        with self._worker_ahead():
            analysis = self._launcher.analysis()
            yield from self._stepwise(analysis.steps())
            program = yield from self._program(analysis)
            self._translating += (seconds := self.usage.compiling.seconds - before)
            self._launcher.compile(program, seconds)
            yield from self._wait()

    def _wait(self) -> Plan:
        """A paced run that is under way goes on in Python rather than freeze."""
        simulation = self._simulation
        if simulation.speed and not simulation.paused and simulation.progress.simulated:
            return self._stepwise(self._launcher.wait(0.0), NEXT_INSTANT)
        return self._stepwise(self._launcher.wait(0.005), BUSY)

    def _spent(self) -> float:
        return self.usage.linking.seconds + _TRANSLATING_SHARE * self._translating

    def _can_afford_another(self) -> bool:
        saved = (
            10 * self.usage.machine_code.seconds
            + 0.05 * self._simulation.progress.seconds
        )
        return (
            self._first_start is None
            or self._spent() < 3 * self._first_start + ALLOWANCE + saved
        )
