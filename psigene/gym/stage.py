"""A stage: one simulation, fitted with a probe and actuators, on which episodes take place."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..runtime import Backend, Simulation, Snapshot, to_seconds
from ..runtime.backend import NEVER
from ..runtime.overrides import Overrides
from ..study import Scenario
from ..study.recorder import drop_files
from .actions import actuators_in
from .costs import Costs
from .draws import Conditions
from .observations import reading_of, readings_of
from .options import columns_of, option
from .probe import Probe, Reading

Function = Callable[[Simulation], Any]


@dataclass(frozen=True)
class Script:
    """What all episodes of an environment have in common. The times are nanoseconds."""

    scenario: Scenario
    backend: Backend
    observe: list[Any]
    act: Mapping[str, Any]
    costs: Mapping[Any, float]
    endings: list[Any]
    step: int
    steps: int


class Stage:
    """It stands at the start of an episode, after the warm-up and the first instant."""

    def __init__(self, script: Script, conditions: Conditions) -> None:
        scenario, (seed, start, overrides) = script.scenario, conditions
        self._scenario, self._conditions = scenario, conditions
        self.sim = sim = scenario.assemble(overrides, seed, script.backend, start=start)
        drop_files(sim)  # All episodes would write to the same ones.
        scenario.warm(sim)
        with option("cost"):
            length = to_seconds(script.steps * script.step)
            costs = Costs(scenario, sim, script.costs, length)
        with scenario.blaming(sim):
            sim.run(sim.now)
        self._fit_probe(script, costs)
        self._fit_actuators(script)
        self._snapshot: Snapshot | None = None
        self._bookmark: Callable[[], bool] | None = None
        self._is_private = True

    @property
    def names(self) -> tuple[list[str], list[str]]:
        """Those of the observations, and those of the actions."""
        return [r.name for r in self.observed], [a.name for a in self.actuators]

    def show(self) -> Simulation:
        """Return the simulation for the user's code, which may then change it in any way."""
        self._is_private, self._bookmark = False, None
        return self.sim

    def play(self, values: list[Any], end: int) -> bool:
        """Give the actuators these values, and run. Return whether the model has stopped."""
        sim = self.sim
        self._overrides.assign(values)
        if sim.run_through(end):
            return False
        self._bookmark = None
        with self._scenario.blaming(sim):
            sim.advance(to_seconds(end - sim.agenda.time))
        if sim.was_stopped:
            self.probe.observe(sim.now)
        return sim.was_stopped

    def keep(self) -> None:
        """Remember this moment for other episodes, if their seed cannot matter so far."""
        if not self.sim.is_seed_read:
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
        if self._is_private and sim.engine and self._overrides.are_plain:
            sim.engine.prepare(NEVER, lambda: False)
            if lease := sim.periodic.lease:
                self._bookmark = lease.bookmark(snapshot.covers)

    def is_for(self, conditions: Conditions) -> bool:
        try:
            return self._conditions[1:] == conditions[1:]
        except ValueError:  # An array has no single answer.
            return False

    def _fit_probe(self, script: Script, costs: Costs) -> None:
        sim = self.sim
        self.functions: list[tuple[int, Function]] = []
        """The observations that Python works out, each with its place."""

        self.observed: list[Reading] = []
        with option("observe"):
            for entry in script.observe:
                self.observed += self._readings(entry)
        with option("terminate"):
            endings = [c for each in script.endings for c in columns_of(sim, each)]
            flags = list(map(reading_of, endings))
        with option("cost"):
            self.probe = Probe(self.observed, list(costs), flags, costs.catch_up)
        self.probe.start(sim, to_seconds(script.step))
        self.numbers = np.frombuffer(self.probe.row)[: len(self.observed)]

    def _readings(self, entry: Any) -> Iterator[Reading]:
        if callable(entry):
            self.functions.append((len(self.observed), entry))
            yield Reading(name_of_function(entry), "0.0", None)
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


def name_of_function(function: Function) -> str:
    return str(getattr(function, "__name__", function))
