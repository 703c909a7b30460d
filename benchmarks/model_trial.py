"""One timed run of a whole model. `model_race` starts this as a process of its own."""

import hashlib
import importlib
import json
import sys
from collections.abc import Callable
from dataclasses import fields
from typing import Any, NamedTuple

from psigene import Simulation, name_of

from .long_runs import seconds_of

LEAD_IN = 0.1
"""The share of a run that is left out of its pace, so that starting up does not count."""


class Timing(NamedTuple):
    whole: float  # the seconds that the run took
    pace: float  # the seconds that it would take at its speed after the lead-in
    state: str  # a digest of the final state, or nothing for a peer
    outcome: float | None  # the one result that a model and its peer have in common


def run(model: str, backend: Any, share: float, options: dict[str, Any]) -> Timing:
    """Time a `share` of the model's span on a back end, or else on its "peer"."""
    scenario = importlib.import_module(f"benchmarks.models.{model}.scenario")
    until = scenario.UNTIL * share
    if backend == "peer":
        peer = importlib.import_module(f"benchmarks.models.{model}.peer").start()
        return Timing(*_time(peer.run_until, until, LEAD_IN), "", peer.result())
    sim = Simulation(backend=backend, seed=1)
    scenario.build(sim, **options)
    # The default settings get one call of `run`, as they would from a user.
    whole, pace = _time(sim.run, until, 0 if backend == "auto" else LEAD_IN)
    outcome = scenario.outcome(sim) if hasattr(scenario, "outcome") else None
    return Timing(whole, pace, _digest(sim), outcome)


def _time(
    run_until: Callable[[float], object], until: float, lead_in: float
) -> tuple[float, float]:
    start = seconds_of(lambda: run_until(until * lead_in)) if lead_in else 0.0
    rest = seconds_of(lambda: run_until(until))
    return start + rest, rest / (1 - lead_in)


def _digest(sim: Simulation) -> str:
    """A hash of every dataclass field of every object, exact to the bit."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(plain, value))
        if isinstance(value, int | float | str):
            return value
        return name_of(value) if value in sim else type(value).__name__

    state = [
        (name_of(obj), [plain(getattr(obj, field.name)) for field in fields(obj)])
        for obj in sim
    ]
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()


if __name__ == "__main__":
    print(json.dumps(run(*json.loads(sys.argv[1]))))
