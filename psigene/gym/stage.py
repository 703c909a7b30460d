"""A stage: one simulation, fitted with a probe and actuators, on which episodes take place."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..runtime import Backend, Simulation, to_seconds
from ..study import Scenario
from ..study.recorder import drop_files
from .actions import actuators_in
from .chance import OwnChance
from .costs import Costs
from .draws import Conditions
from .driver import Driver
from .functions import Function, name_of, not_finite, result_of
from .leaks import is_held_by
from .observations import flags_of, readings_of
from .options import option
from .probe import Probe, Reading


@dataclass(frozen=True)
class Script:
    """What all episodes of an environment have in common. The times are nanoseconds."""

    scenario: Scenario
    modules: Collection[str]  # with the model's own code
    draws_from_shared: bool
    observe: list[Any]
    act: Mapping[str, Any]
    costs: Mapping[Any, float]
    endings: list[Any]
    step: int
    steps: int


class Stage:
    """It stands at the start of an episode, after the warm-up and the first instant."""

    def __init__(
        self, script: Script, conditions: Conditions, backend: Backend
    ) -> None:
        self._conditions = conditions
        self._chance = OwnChance(conditions.seed) if script.draws_from_shared else None
        with self._chance or nullcontext():
            costs = self._build(script, backend)
            self._fit_probe(script, costs)
            self._fit_actuators(script)
        if is_held_by(script.modules, self.sim):
            self._driver.reveal()

    @property
    def names(self) -> tuple[list[str], list[str]]:
        """Those of the observations, and those of the actions."""
        return [r.name for r in self.observed], [a.name for a in self.actuators]

    def show(self) -> Simulation:
        """Return the simulation for the user's code, which may then change it in any way."""
        self._driver.reveal()
        return self.sim

    def play(self, values: list[Any]) -> tuple[NDArray[np.float32], float, bool]:
        """Give the actuators these values, take a step, and look."""
        if self._chance is None:
            return self._look(self._driver.take_step(values))
        with self._chance:
            is_stopped = self._driver.take_step(values)
        return self._look(is_stopped)

    def first_look(self) -> tuple[NDArray[np.float32], float, bool]:
        return self._look(is_stopped=True)

    def keep(self) -> None:
        """Remember this moment for other episodes, if their seed cannot matter so far."""
        if not (self._chance or self.sim.is_seed_read):
            self._driver.keep()

    def rewind(self, conditions: Conditions) -> bool:
        """Go back to the start, if that gives the same as a new stage would."""
        if is_back := self.is_for(conditions) and self._driver.rewind():
            self.sim.seed = conditions.seed
        return is_back

    def is_for(self, conditions: Conditions) -> bool:
        """Whether these are its own conditions, apart from the seed."""
        try:
            return self._conditions[1:] == conditions[1:]
        except ValueError:  # An array has no single answer.
            return False

    def _look(self, is_stopped: bool) -> tuple[NDArray[np.float32], float, bool]:
        """The observation, the cost so far, and whether the episode is over."""
        if is_stopped:
            # No step has come to its end, so the probe has not had its turn.
            with self._chance or nullcontext():
                self._probe.observe(self.sim.now)
        cost, is_over, is_finite = self._probe.verdict
        if not is_finite:
            raise not_finite(*self._probe.first_gap(), self.sim)
        observation = self._numbers.astype(np.float32)
        for at, function in self._functions:
            observation[at] = result_of(function, self.show())
        for function, weight in self._cost_functions:
            cost += weight * result_of(function, self.show())
        return observation, cost, is_stopped or is_over > 0

    def _build(self, script: Script, backend: Backend) -> Costs:
        scenario, (seed, start, overrides) = script.scenario, self._conditions
        self.sim = sim = scenario.assemble(overrides, seed, backend, start=start)
        sim.registry.number_everyone()  # Otherwise a kernel needs Python for its first draw.
        drop_files(sim)  # All episodes would write to the same ones.
        scenario.warm(sim)
        with option("cost"):
            length = to_seconds(script.steps * script.step)
            costs = Costs(scenario, sim, script.costs, length)
        self._cost_functions = costs.functions
        with scenario.blaming(sim):
            sim.run(sim.now)
        return costs

    def _fit_probe(self, script: Script, costs: Costs) -> None:
        sim = self.sim
        self._functions: list[tuple[int, Function]] = []
        """The observations that Python works out, each with its place."""

        self.observed: list[Reading] = []
        with option("observe"):
            for entry in script.observe:
                self.observed += self._readings(entry)
        with option("terminate"):
            flags = [flag for each in script.endings for flag in flags_of(sim, each)]
        with option("cost"):
            self._probe = Probe(self.observed, list(costs), flags, costs.catch_up)
        self._probe.start(sim, to_seconds(script.step))
        self._numbers = np.frombuffer(self._probe.row)[: len(self.observed)]

    def _readings(self, entry: Any) -> Iterator[Reading]:
        if callable(entry):
            self._functions.append((len(self.observed), entry))
            yield Reading(name_of(entry), "0.0", None)
        else:
            yield from readings_of(self.sim, entry)

    def _fit_actuators(self, script: Script) -> None:
        with option("act"):
            found = list(actuators_in(self.sim, script.act))
        self.actuators = [actuator for _, actuator in found]
        places = [(column.obj, column.attribute) for column, _ in found]
        self._driver = Driver(script.scenario, self.sim, places, script.step)
