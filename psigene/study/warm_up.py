"""The time at the beginning of a simulation that is run, but is not part of its results."""

from collections.abc import Callable
from datetime import datetime

from ..runtime import Simulation, simulation_of
from ..runtime.backend import to_nanoseconds
from ..support.diagnostics import Mistake


class WarmUp:
    """A service, which only a simulation with a warm-up has."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.is_over = False
        self.waiting: list[Callable[[], None]] = []

    def run(self, until: float = 0.0) -> None:
        """Run it flat out, and then let the objects and the recorders know.

        If a run `until` some time follows, that counts towards whether compiling pays.
        """
        sim = simulation_of(self)
        sim.horizon = to_nanoseconds(until, "until")
        speed, sim.speed = sim.speed, None
        sim.run(self.seconds)
        sim.horizon = 0
        if sim.now < self.seconds:
            message = f"the model stopped the run at {sim.now:g} s, within its warm-up"
            raise Mistake(message, help="shorten `warm_up`")
        sim.speed, self.is_over = speed, True
        for obj in sim:
            if callable(getattr(type(obj), "end_warm_up", None)):
                obj.end_warm_up()
        while self.waiting:
            self.waiting.pop(0)()


def warm_up_of(sim: Simulation) -> float:
    """The time at which the results of `sim` start."""
    return sim.service(WarmUp).seconds if WarmUp in sim.services else 0.0


def start_of_results(sim: Simulation) -> datetime | None:
    return sim.date_at(warm_up_of(sim)) if sim.start and warm_up_of(sim) else sim.start


def after_warm_up(sim: Simulation, action: Callable[[], None]) -> None:
    if WarmUp in sim.services and not sim.service(WarmUp).is_over:
        sim.service(WarmUp).waiting.append(action)
    else:
        action()
