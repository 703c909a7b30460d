"""A stage: one simulation, fitted with a probe and actuators, on which episodes take place."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..runtime import Backend, Simulation, Snapshot, to_seconds
from ..runtime.backend import NEVER
from ..runtime.overrides import Overrides
from ..study import Scenario
from ..study.recorder import drop_files
from .actions import actuators_in
from .chance import OwnChance
from .costs import Costs
from .draws import Conditions
from .functions import Function, name_of, not_finite, result_of
from .observations import reading_of, readings_of
from .options import columns_of, option
from .probe import Probe, Reading


@dataclass(frozen=True)
class Script:
    """What all episodes of an environment have in common. The times are nanoseconds."""

    scenario: Scenario
    backend: Backend
    draws_from_shared: bool
    observe: list[Any]
    act: Mapping[str, Any]
    costs: Mapping[Any, float]
    endings: list[Any]
    step: int
    steps: int


class Stage:
    """It stands at the start of an episode, after the warm-up and the first instant."""

    def __init__(self, script: Script, conditions: Conditions) -> None:
        self._scenario, self._conditions = script.scenario, conditions
        self._chance = OwnChance(conditions.seed) if script.draws_from_shared else None
        self._snapshot: Snapshot | None = None
        self._bookmark: Callable[[], bool] | None = None
        self.is_private = True
        """Whether the simulation has been hidden from the user's code so far."""

        with self._chance or nullcontext():
            costs = self._build(script)
            self._fit_probe(script, costs)
            self._fit_actuators(script)

    @property
    def names(self) -> tuple[list[str], list[str]]:
        """Those of the observations, and those of the actions."""
        return [r.name for r in self.observed], [a.name for a in self.actuators]

    def show(self) -> Simulation:
        """Return the simulation for the user's code, which may then change it in any way."""
        self.is_private, self._bookmark = False, None
        return self.sim

    def play(self, values: list[Any], end: int) -> bool:
        """Give the actuators these values, and run. Return whether the episode is over."""
        if chance := self._chance:
            chance.swap()
        try:
            self._overrides.assign(values)
            is_stopped = not self.sim.run_through(end) and self._run_loop(end)
        finally:
            if chance:
                chance.swap()
        return is_stopped or self._probe.is_over

    def look(self) -> tuple[NDArray[np.float32], float]:
        """The observation, and the cost so far."""
        if not self._probe.is_finite:
            raise not_finite(*self._probe.first_gap(), self.sim)
        observation, cost = self._numbers.astype(np.float32), self._probe.cost
        for at, function in self._functions:
            observation[at] = result_of(function, self.show())
        for function, weight in self._cost_functions:
            cost += weight * result_of(function, self.show())
        return observation, cost

    def first_look(self) -> tuple[NDArray[np.float32], float]:
        with self._chance or nullcontext():
            self._probe.observe(self.sim.now)
        return self.look()

    def keep(self) -> None:
        """Remember this moment for other episodes, if their seed cannot matter so far."""
        if not (self._chance or self.sim.is_seed_read):
            with suppress(TypeError):  # Something in the model cannot go back.
                self._snapshot = self.sim.snapshot()

    def rewind(self, conditions: Conditions) -> bool:
        """Go back to the start, if that gives the same as a new stage would."""
        if self._snapshot is None or not self.is_for(conditions):
            return False
        if self._bookmark and self._bookmark():
            self._overrides.assign(self._first_values)
        else:
            try:
                self.sim.restore(self._snapshot)
            except (RuntimeError, ValueError):
                return False
            self._leave_bookmark(self._snapshot)
        self.sim.seed = conditions.seed
        return True

    def _leave_bookmark(self, snapshot: Snapshot) -> None:
        """If only a kernel changes the model, a copy of its memory is the quickest way back."""
        sim, self._bookmark = self.sim, None
        if self.is_private and sim.engine and self._overrides.are_plain:
            sim.engine.prepare(NEVER, lambda: False)
            if lease := sim.periodic.lease:
                self._bookmark = lease.bookmark(snapshot.covers)

    def is_for(self, conditions: Conditions) -> bool:
        try:
            return self._conditions[1:] == conditions[1:]
        except ValueError:  # An array has no single answer.
            return False

    def _run_loop(self, end: int) -> bool:
        """Return whether the model has stopped the run."""
        sim, self._bookmark = self.sim, None
        with self._scenario.blaming(sim):
            sim.advance(to_seconds(end - sim.agenda.time))
        if sim.was_stopped:
            self._probe.observe(sim.now)
        return sim.was_stopped

    def _build(self, script: Script) -> Costs:
        scenario, (seed, start, overrides) = script.scenario, self._conditions
        self.sim = sim = scenario.assemble(overrides, seed, script.backend, start=start)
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
            endings = [c for each in script.endings for c in columns_of(sim, each)]
            flags = list(map(reading_of, endings))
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
        self._overrides = Overrides(places)
        self._first_values = [getattr(*place) for place in places]
        # They hold from the start, so that a rewind leaves the kernel's types as they are.
        self._overrides.assign(self._first_values)
