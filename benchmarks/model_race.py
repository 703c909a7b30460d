"""Racing the ways to run a whole model, each in a new process with a cache of its own."""

import json
import math
import shutil
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from .commands import output_of
from .harness import Figure, ratio
from .model_trial import Timing

PEER_TOLERANCE = 0.05
"""A peer draws other random numbers, so its outcome may differ by this share."""


class Entrant(NamedTuple):
    """One way to run a model. Entrants with the same `options` must end in one state."""

    backend: str
    options: tuple[tuple[str, Any], ...] = ()
    warm: bool = False  # whether it starts with all that the entrants before it cached


PYTHON, COMPILED, PEER = Entrant("python"), Entrant("compiled"), Entrant("peer")
COLD, WARM = Entrant("auto"), Entrant("auto", warm=True)
Timings = dict[Entrant, Timing]


def best_of(
    model: str, entrants: list[Entrant], quick: bool, **options: Any
) -> Timings:
    """Each entrant's best times in three rounds. `options` go to the model's `build`."""
    share, count = (0.1, 1) if quick else (1.0, 3)
    rounds = [_round(model, entrants, share, options) for _ in range(count)]
    _check(model, [pair for timings in rounds for pair in timings.items()])
    return {
        entrant: timing._replace(
            whole=min(timings[entrant].whole for timings in rounds),
            pace=min(timings[entrant].pace for timings in rounds),
        )
        for entrant, timing in rounds[0].items()
    }


def compiled_speed(label: str, best: Timings, at_least: float = -math.inf) -> Figure:
    """How many times as fast as the Python back end the compiled one is, once started."""
    paces = {"Python": best[PYTHON].pace, "compiled": best[COMPILED].pace}
    return ratio(f"{label}, compiled", paces, at_least=at_least)


def default_time(label: str, best: Timings, entrant: Entrant) -> Figure:
    """The time of a whole run under default settings, over that of the Python back end."""
    times = {"default": best[entrant].whole, "Python": best[PYTHON].whole}
    cache = "warm" if entrant.warm else "cold"
    return ratio(f"{label}, time {cache}", times, at_most=1.05)


def _round(
    model: str, entrants: list[Entrant], share: float, options: dict[str, Any]
) -> Timings:
    timings = {}
    with tempfile.TemporaryDirectory() as scratch:
        caches = [Path(tempfile.mkdtemp(dir=scratch)) for _ in entrants]
        for place, entrant in enumerate(entrants):
            for earlier in caches[:place] if entrant.warm else []:
                shutil.copytree(earlier, caches[place], dirs_exist_ok=True)
            task = [model, entrant.backend, share, options | dict(entrant.options)]
            command = "-m", "benchmarks.model_trial", json.dumps(task)
            timings[entrant] = Timing(*json.loads(output_of(caches[place], *command)))
    return timings


def _check(model: str, trials: list[tuple[Entrant, Timing]]) -> None:
    states: dict[object, str] = {}
    ours = next(timing for entrant, timing in trials if entrant == PYTHON)
    for entrant, timing in trials:
        if entrant == PEER:
            agrees = math.isclose(timing.outcome, ours.outcome, rel_tol=PEER_TOLERANCE)
        else:
            agrees = states.setdefault(entrant.options, timing.state) == timing.state
        if not agrees:
            raise AssertionError(f"{model}: {entrant} gives a different result")
