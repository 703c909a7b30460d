"""The policy of `backend="auto"`, which compiles only where that promises to pay.

Each step towards a kernel costs more than the one before, and is taken only if the forecast
still holds: timing the sources, translating them, counting their obstacles, compiling.
"""

from collections.abc import Generator
from typing import Any

from ...runtime import Simulation
from ...runtime.backend import EventSource
from .forecast import Forecast
from .policy import BUSY, Pause, Plan, Policy, has_llvmlite
from .programs import programs
from .usage import Stopwatch

Decision = Generator[Pause | None, None, bool]

_GLANCE, _WINDOW, _TRIAL = 0.002, 0.02, 0.04  # seconds of running
_SURVEY = 0.1  # Events come unevenly, so their pace takes this long to tell.
_USUAL_SURPRISES = 2  # Each is a new type, which calls for another program.
_MOST_STEPS = 6  # towards one kernel, if the model keeps changing while it compiles
# After a failed attempt, Python runs this many times as long as that has taken.
_PATIENCE = 50


class Automatic(Policy):
    """Its `experience` is Python's pace, once a kernel has proved faster than that."""

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self._forecast = Forecast(simulation)
        self._sampler: Any = None
        self._excluded: frozenset[EventSource] = frozenset()
        self.usage.why_python = "too little work lies ahead to repay compiling"

    def plan(self) -> Plan:
        if self.experience:  # This is a fork of a simulation that runs compiled.
            self._forecast.pace, self._pace, self._longest_span = self.experience
            yield from self._run_compiled()
        while True:
            spent = self._overhead()
            yield from self._wait_for_reason()
            if not has_llvmlite():
                self.usage.why_python = "llvmlite is not installed"
                return
            if self._is_proven() or (yield from self._attempt()):
                yield from self._run_compiled()
            yield from self._rest(self._overhead() - spent)

    def _is_proven(self) -> bool:
        """Whether a simulation like this one has found a kernel worth its while."""
        forecast = self._forecast
        return forecast.history.is_promising and programs.may_serve(forecast.classes)

    def _attempt(self) -> Decision:
        """Time the sources. The history notes this first, as a fork may not live to the end."""
        history = self._forecast.history
        history.attempts += 1
        history.next_attempt = history.python_seconds + _WINDOW * 2**history.attempts
        history.is_promising = yield from self._time_sources()
        if history.is_promising and history.has_events and history.attempts == 1:
            yield from self._run_python(_SURVEY)
        # The timing may have shown that a program is dearer than was thought.
        while history.is_promising and not self._repays_a_kernel():
            yield from self._run_python(_WINDOW)
        return history.is_promising

    def _rest(self, wasted: float) -> Plan:
        """Let Python run for so long that a failed attempt hardly counts."""
        self.experience, self._excluded = None, frozenset()
        self.usage.why_python = "too much would stay in Python for a kernel to pay"
        if self._forecast.is_too_dear:
            # The next attempt waits for a longer outlook, which a later run may bring at once.
            self.usage.why_python = "compiling would take longer than the run"
            self._forecast.is_too_dear, wasted = False, 0.0
        history = self._forecast.history
        seconds = max(_WINDOW * 2**history.attempts, _PATIENCE * wasted)
        history.is_promising = False
        history.next_attempt = history.python_seconds + seconds
        yield from self._run_python(seconds)

    def _run_python(self, seconds: float) -> Plan:
        progress = yield from self._window(seconds)
        self._forecast.note(progress.seconds, progress.simulated)

    def _wait_for_reason(self) -> Plan:
        """Until enough Python lies ahead to repay a kernel."""
        while not self._has_reason():
            seconds = min(_WINDOW, max(_GLANCE, self._forecast.seconds))
            yield from self._run_python(seconds)

    def _has_reason(self) -> bool:
        simulation, forecast = self._simulation, self._forecast
        keeps_up = simulation.speed and not simulation.paused and simulation.in_sync
        if keeps_up or not forecast.repays_linking(self._end):
            return False
        if self._is_proven():
            return True
        is_due = forecast.history.python_seconds >= forecast.history.next_attempt
        return is_due and self._repays_a_kernel()

    def _repays_a_kernel(self) -> bool:
        forecast = self._forecast
        return programs.may_serve(forecast.classes) or forecast.repays_compiling(
            forecast.outlook(self._end)
        )

    def _time_sources(self) -> Decision:
        forecast = self._forecast
        forecast.stopwatch = Stopwatch(self._simulation.periodic)
        forecast.blocked = set()
        yield from self._probe(forecast.stopwatch)
        forecast.note_events()
        if not forecast.promises_gain():
            return False
        from .sampling import CallSampler

        sampler = self._sampler = self._sampler or CallSampler()
        sampler.allow_more(len(forecast.stopwatch.tallies))
        yield from self._probe(sampler)
        rates = sampler.rates()
        forecast.blocked = {
            each for each in rates if forecast.is_too_often(rates[each])
        }
        return forecast.promises_gain()

    def _probe(self, probe: Any) -> Plan:
        """In a short-lived simulation a probe is shorter, so that all of them fit in."""
        life = self._simulation.progress.seconds + self._forecast.ahead(self._end)
        self._simulation.agenda.probe = probe
        yield from self._window(min(_GLANCE, max(life / 8, _GLANCE / 8)))
        self._simulation.agenda.probe = None

    def _run_compiled(self) -> Plan:
        """For as long as kernels are faster than Python, counting all that they cost."""
        seconds = simulated = 0.0
        while True:
            linking = self.usage.linking.seconds
            if not self.is_compiled and not (yield from self._start()):
                return
            self.experience = self._forecast.pace, self._pace, self._longest_span
            trial = max(_TRIAL, 100 * self._forecast.linking())
            progress = yield from self._window(trial)
            seconds += progress.seconds
            if simulated:  # Starting once is the price of the trial, but again is not.
                seconds += self.usage.linking.seconds - linking
            simulated += progress.simulated
            if seconds > _TRIAL:
                is_slower = seconds > self._forecast.pace * simulated
                if not self._exclude_costly_sources(simulated) and is_slower:
                    return self._simulation.periodic.recall()
                seconds = simulated = 0.0

    def _exclude_costly_sources(self, simulated: float) -> bool:
        """Those whose side exits take longer than Python would for all their calls."""
        forecast, run = self._forecast, self._run
        python = forecast.pace * simulated
        costly = {
            source
            for source, seconds in run.exit_seconds.items()
            if seconds > max(forecast.share_of(source), 0.1) * python
        }
        run.exit_seconds.clear()
        if costly:
            self._excluded |= costly
            self._simulation.periodic.recall()
        return bool(costly)

    def _start(self) -> Decision:
        launcher = self._launcher
        for _ in range(_MOST_STEPS):
            yield from self._between_instants()
            if self._launch(self._excluded):
                return True
            if launcher.program is None:
                if self._repays_another_program():
                    if not (yield from self._compile()):
                        break
                elif not (yield from self._comes_to_repay()):
                    break
            elif launcher.is_waiting:
                yield from self._wait()
            else:
                break
        return False

    def _repays_another_program(self) -> bool:
        """Each program that a model has needed makes yet another more likely."""
        outlook = self._forecast.outlook(self._end)
        return self._forecast.repays_compiling(
            outlook / (1 + self.usage.compiling.count)
        )

    def _comes_to_repay(self) -> Decision:
        """A surprise or two are usual, such as a NumPy float where a plain one was."""
        if self.usage.compiling.count > _USUAL_SURPRISES:
            return False
        while not self._repays_another_program():
            yield from self._run_python(_WINDOW)
        return True

    def _wait(self) -> Plan:
        for _ in self._stepwise(self._launcher.wait(0.0)):
            yield from self._run_python(2 * _GLANCE)

    def _compile(self) -> Decision:
        forecast, launcher = self._forecast, self._launcher
        if not forecast.stopwatch.tallies and not (yield from self._time_sources()):
            return False
        # Most models that gain nothing show it in their heaviest computation.
        heaviest = forecast.heaviest()
        if heaviest and not (
            yield from self._stays_promising(launcher.analysis(heaviest))
        ):
            return False
        before = self.usage.compiling.seconds
        with self._worker_ahead():
            analysis = launcher.analysis()
            if not (yield from self._stays_promising(analysis)):
                return False
            program = yield from self._program(analysis)
            launcher.compile(program, self.usage.compiling.seconds - before)
            yield from self._wait()
        return True

    def _stays_promising(self, analysis: Any) -> Decision:
        """Translate, and see how often the obstacles that turn up are met."""
        forecast, blocked, before = self._forecast, set(), self.usage.compiling.seconds
        for _ in self._stepwise(analysis.steps()):
            if not forecast.affords(self.usage.compiling.seconds - before, self._end):
                return False
            stuck = (each for each in analysis.translations if each.is_blocked)
            blocked = {each.routine.source for each in stuck}
            if not forecast.promises_gain(blocked):
                return False
            yield BUSY
        sources = [each.routine.source for each in analysis.compiled]
        obstacles, timers = analysis.obstacles, self._simulation.timers
        if analysis.has_events:
            sources += [timers, *(each.source for each in analysis.moving)]
            kinds = analysis.left_out.values()
            obstacles += (exit for each in kinds for exit in each.procedure.obstacles)
        elif analysis.has_timers:
            blocked.add(timers)
        if not obstacles:
            return forecast.promises_gain(blocked)
        from .sampling import ObstacleCounter

        yield from self._probe(counter := ObstacleCounter(obstacles, sources))
        return forecast.promises_gain(blocked, counter.hits / max(counter.calls, 1))
