"""The user's functions of the simulation, which Python calls between the steps."""

import math
from collections.abc import Callable
from typing import Any

from ..runtime import Simulation
from ..study.times import spelled
from ..study.warm_up import warm_up_of

Function = Callable[[Simulation], Any]


def name_of(function: Function) -> str:
    return str(getattr(function, "__name__", function))


def result_of(function: Function, sim: Simulation) -> float:
    """Call it. Raises TypeError or ValueError unless that gives a finite number."""
    result = function(sim)
    try:
        number = float(result)
    except (TypeError, ValueError):
        name = name_of(function)
        raise TypeError(f"`{name}` must return a number, not {result!r}") from None
    if not math.isfinite(number):
        raise not_finite(name_of(function), number, sim)
    return number


def not_finite(name: str, value: float, sim: Simulation) -> ValueError:
    time = spelled(sim.now - warm_up_of(sim))
    return ValueError(f"`{name}` is {value} at {time} into the episode")
