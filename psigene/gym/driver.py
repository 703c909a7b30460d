"""Taking a simulation through its steps and back to its start, by the quickest exact way.

The ways to step are a sprint, a kernel without the run loop, and a plain run. The ways
back are a sprint's bookmark and a snapshot.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..runtime import Simulation, Snapshot, to_seconds
from ..runtime.backend import NEVER, Sprint
from ..runtime.overrides import Overrides
from ..study import Scenario


class Driver:
    """It overrides the attributes at `places` from now on. A `step` is in nanoseconds."""

    def __init__(
        self,
        scenario: Scenario,
        sim: Simulation,
        places: list[tuple[object, str]],
        step: int,
    ) -> None:
        self._scenario, self._sim, self._step = scenario, sim, step
        self._start = self._time = sim.agenda.time
        self._overrides = Overrides(places)
        self._first_values = [getattr(*place) for place in places]
        # They hold from the start, so that a rewind leaves the kernel's types as they are.
        self._overrides.assign(self._first_values)
        self._snapshot: Snapshot | None = None
        self._sprint: Sprint | None = None
        self._bookmark: Callable[[], bool] | None = None
        self._may_sprint = True

    def reveal(self) -> None:
        """The user's code may look at the objects and change them, from now on."""
        self._may_sprint = False
        self._finish_sprint()

    def take_step(self, values: list[Any]) -> bool:
        """Give the attributes these values, and run. Return whether the model has stopped."""
        sprint = self._sprint or self._begin_sprint()
        if sprint is None and self._sim.agenda.time != self._time:
            raise self._out_of_step()
        self._time = end = self._time + self._step
        self._overrides.assign(values)
        if sprint.run_to(end) if sprint else self._sim.run_through(end):
            return False
        if sprint:
            self._sprint = self._bookmark = None
            # A kernel that could not take these values in may have written others back.
            self._overrides.assign(values)
        with self._scenario.blaming(self._sim):
            self._sim.advance(to_seconds(end - self._sim.agenda.time))
        return self._sim.was_stopped

    def keep(self) -> None:
        with suppress(TypeError):  # Something in the model cannot go back.
            self._snapshot = self._sim.snapshot()

    def rewind(self) -> bool:
        """Go back to what was kept, if that is possible."""
        self._time = self._start
        if self._bookmark:
            self._overrides.assign(self._first_values)
            if self._bookmark():
                return True
        if self._snapshot is None:
            return False
        self._finish_sprint()
        # Only a run shows the compiler all kinds of event, so the first program comes from one.
        may_sprint = self._may_sprint and self._sim.is_compiled
        try:
            self._sim.restore(self._snapshot)
        except (RuntimeError, ValueError):
            return False
        if may_sprint and self._sim.engine:
            self._sim.engine.prepare(NEVER, lambda: False)
            if sprint := self._begin_sprint():
                self._bookmark = sprint.bookmark()
        return True

    def _begin_sprint(self) -> Sprint | None:
        if self._may_sprint and self._sim.is_compiled:
            if self._overrides.are_plain:
                self._sprint = self._sim.sprint(self._step, self._overrides.objects)
            self._may_sprint = self._sprint is not None
        return self._sprint

    def _finish_sprint(self) -> None:
        if self._sprint:
            self._sprint.finish()
            self._sprint = self._bookmark = None

    def _out_of_step(self) -> RuntimeError:
        return RuntimeError(
            f"the simulation is at {self._sim.now:g} s, but the episode at "
            f"{to_seconds(self._time):g} s; to look ahead, run `env.sim.fork()`"
        )
