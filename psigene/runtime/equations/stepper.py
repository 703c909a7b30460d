"""Takes steps that keep to the tolerances, each with the method that suits it."""

from math import inf, isfinite

from ..objects.marks import apart, compilable, unchecked
from .eighth import EighthOrder
from .fifth import FifthOrder
from .groups import Floats
from .steps import Step
from .stiff import Rodas
from .system import System

_FIRST_STEP = 1e-6
_SHORTEST_STEP = 1e-24
_STRETCH = 3.0  # A step of order 8 is about so many times as long as one of order 5.
# Their lengths times the fastest rate of change cannot exceed these.
_LONG_STABLE, _STABLE = 6.1, 3.3
_PATIENCE = 15  # steps that must speak for the other method
# Steps have stalled if so many are this short, while the state that limits them stays put.
_STALLED, _TINY_STEP = 4000, 1e-5


@compilable
class Stepper:
    """The solution stands at the end of `step`. `proposal` is a length for order 5."""

    def __init__(self, system: System) -> None:
        self._system = system
        self.step = Step(0)
        self.proposal = _FIRST_STEP
        self._fifth, self._eighth = FifthOrder(0), EighthOrder(0)
        self._stiff: Rodas | None = None  # It is made when it is first needed.
        self._is_stiff = False
        self._is_long = False  # whether the step is of order 8
        self._needs_curves = False
        self._votes = 0  # for the other method
        self._patience = _PATIENCE
        self._stiff_steps = 0
        self._worst = 0  # the state with the largest error
        self._tiny_steps = 0
        self._suspect, self._suspect_value = 0, 0.0

    def lay_out(self, needs_curves: bool) -> None:
        size, method = self._system.size, self._system.method
        self.step, self._needs_curves = Step(size), needs_curves
        self._fifth, self._eighth = FifthOrder(size), EighthOrder(size)
        self._stiff = None
        self._worst = self._suspect = self._tiny_steps = 0
        if method != "auto":
            self._is_stiff, self._votes = method == "stiff", 0

    def start(self, values: Floats) -> None:
        """Stand at `values`, at the system's origin."""
        step, system = self.step, self._system
        step.end = 0.0
        for i in range(system.size):
            step.new[i] = values[i]
        system.rates(0.0, values, step.new_rates)
        if not isfinite(sum(values) + sum(step.new_rates)):
            self._refuse_what_is_not_finite()

    @apart
    def advance(self, end: float, longest: float) -> None:
        """Take one step, to `end` at most. If that raises, the solution stays where it was."""
        step, longest = self.step, min(longest, self._system.longest_step)
        self._choose_method()
        has_room = min(end - step.end, longest) > _STRETCH / 2 * self.proposal
        self._is_long = has_room and not (self._is_stiff or self._needs_curves)
        step.move_on()
        try:
            self._find_step(end, longest)
        except BaseException:
            step.take_back()
            raise
        if self._system.method == "auto":
            self._vote()

    def shape(self) -> None:
        """Prepare the last step for `interpolate`."""
        if self._is_stiff:
            self._rodas().shape(self.step)
        else:
            self._fifth.shape(self.step)

    # The length of a step

    def _find_step(self, end: float, longest: float) -> None:
        step, is_linearised, growth = self.step, False, 10.0
        shortest = max(4e-15 * step.start, _SHORTEST_STEP)
        stretch = _STRETCH if self._is_long else 1.0
        wanted = max(stretch * self.proposal, shortest)
        while True:
            length = min(wanted, max(longest, shortest))
            step.end = end if step.start + 1.01 * length >= end else step.start + length
            step.length = step.end - step.start
            try:
                if self._is_stiff and not is_linearised:
                    self._linearise()
                    is_linearised = True
                error = self._attempt()
            except Exception:
                # The trial values may lie where the rates are not defined.
                if 0.2 * step.length < shortest or self.is_stalled():
                    raise
                error = inf
            factor = 0.9 * max(error, 1e-12) ** (-1 / 8 if self._is_long else -1 / 5)
            following = min(max(factor, 0.2), growth) * step.length
            if error <= 1.0 and step.length < 0.9 * wanted:
                # A step that was cut short is no reason to shorten the next.
                self.proposal = max(wanted, following) / stretch
                return
            self._watch_for_stall()
            if error <= 1.0:
                self.proposal = following / stretch
                return
            if following < shortest:
                raise self._collapse()
            wanted, growth = following, 1.0

    def _linearise(self) -> None:
        rodas = self._rodas()
        try:
            rodas.linearise(self._system, self.step)
        except Exception:
            rodas.jacobian.looks_down = not rodas.jacobian.looks_down
            raise

    @unchecked
    def _attempt(self) -> float:
        """Return the largest error of a state, as a share of its tolerance."""
        system, step = self._system, self.step
        if self._is_stiff:
            self._rodas().attempt(system, step)
        elif self._is_long:
            self._eighth.attempt(system, step)
        else:
            self._fifth.attempt(system, step)
        old, new, rates, errors = step.old, step.new, step.new_rates, step.errors
        absolute, relative, largest = system.absolute, system.relative, 0.0
        for i in range(system.size):
            allowed = absolute[i] + relative[i] * max(abs(old[i]), abs(new[i]))
            allowed += 0.0 * (new[i] + rates[i])  # This is NaN unless both are finite.
            if not abs(errors[i]) <= largest * allowed:
                largest, self._worst = abs(errors[i]) / allowed, i
                if not isfinite(largest):
                    return inf
        return largest

    # The method

    def _rodas(self) -> Rodas:
        if (rodas := self._stiff) is None:
            self._stiff = rodas = Rodas(self._system)
        return rodas

    def _vote(self) -> None:
        step = self.step
        if self._is_stiff:
            jacobian = self._rodas().jacobian
            is_better = step.length * jacobian.norm < _STABLE * jacobian.cost
            self._stiff_steps += 1
        elif self._is_long:
            is_better = (
                step.length * self._eighth.fastest_rate(step) > 0.6 * _LONG_STABLE
            )
        else:
            is_better = step.length * self._fifth.fastest_rate(step) > 0.6 * _STABLE
        self._votes = self._votes + 1 if is_better else max(self._votes - 1, 0)

    def _choose_method(self) -> None:
        if not self._is_stiff:
            # A large system waits longer, since its analysis costs more.
            if self._votes >= self._patience + self._system.size // 100:
                self._is_stiff, self._votes, self._stiff_steps = True, 0, 0
        elif self._votes >= _PATIENCE:
            was_in_vain = self._stiff_steps < 2 * _PATIENCE
            self._patience = 4 * self._patience if was_in_vain else _PATIENCE
            self._is_stiff, self._votes = False, 0

    # Failures

    def is_stalled(self) -> bool:
        return self._tiny_steps > _STALLED // 2

    def forget_failure(self) -> None:
        self.proposal, self._tiny_steps = _FIRST_STEP, 0

    def _watch_for_stall(self) -> None:
        step, at = self.step, self._suspect
        leeway = 1e3 * self._system.absolute[at] + 1e-4 * abs(self._suspect_value)
        if step.length > _TINY_STEP or abs(step.old[at] - self._suspect_value) > leeway:
            self._suspect, self._suspect_value = self._worst, step.old[self._worst]
            self._tiny_steps = 0
        elif self._tiny_steps < _STALLED:
            self._tiny_steps += 1
        else:
            raise RuntimeError(
                f"the steps for {self._where()} stay at {step.length:.0e} s; if a rate "
                "switches back and forth there, let two crossings with a gap between them "
                "switch it, and if the equations are stiff, allow that method"
            )

    def _collapse(self) -> RuntimeError:
        step = self.step
        return RuntimeError(
            f"no step is short enough for {self._where()}, where it is "
            f"{step.old[self._worst]:g} and its rate is {step.old_rates[self._worst]:g}; "
            "it may grow without bound, or its rate may not be a number beyond that"
        )

    def _where(self) -> str:
        now = self._system.origin + self.step.start
        return f"{self._system.name_at(self._worst)} at t = {now:.12g} s"

    def _refuse_what_is_not_finite(self) -> None:
        system = self._system
        for what, numbers in ("", self.step.new), ("the rate of ", self.step.new_rates):
            for at, number in enumerate(numbers):
                if not isfinite(number):
                    raise ValueError(
                        f"{what}{system.name_at(at)} is {number} "
                        f"at t = {system.origin:.12g} s"
                    )
