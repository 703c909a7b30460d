"""The time of a day of the compiled house, over that of a day that nothing disturbs."""

import multiprocessing
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

from psigene import Simulation
from psigene.runtime.overrides import override
from psigene.study import Scenario

from ..harness import Figure, ratio

DAY = 86_400


class Day(NamedTuple):
    seconds: float
    results: list[float]


Case = Callable[[Simulation], Day]
"""It times one day, and leaves the simulation a day further on."""


def _day(sim: Simulation, since: float | None = None) -> Day:
    start = since or time.perf_counter()
    sim.advance(DAY)
    seconds = time.perf_counter() - start
    if sim.backend == "compiled" and not sim.is_compiled:
        raise AssertionError("the house does not run compiled")
    return Day(seconds, [sim["kitchen"].temperature, sim["meter"].energy])


def _fork_and_day(sim: Simulation) -> Day:
    start = time.perf_counter()
    day = _day(sim.fork(), since=start)
    sim.advance(DAY)
    return day


def _day_in_fork(sim: Simulation) -> Day:
    day = _day(sim.fork())
    sim.advance(DAY)
    return day


def _restore_and_day(sim: Simulation) -> Day:
    snapshot = sim.snapshot()
    sim.advance(DAY)
    start = time.perf_counter()
    sim.restore(snapshot)
    return _day(sim, since=start)


def _day_after_override_in_fork(sim: Simulation) -> Day:
    fork = sim.fork()
    _hold_power(fork)
    fork.advance(3600)
    return _day(sim)


def _day_with_override(sim: Simulation) -> Day:
    if sim.now == 0:
        _hold_power(sim)
    return _day(sim)


def _hold_power(sim: Simulation) -> None:
    """Override an attribute that a controller writes at every step."""
    override(sim["kitchen_radiator"], "power", 400.0)


CASES: dict[Case, tuple[str, dict[str, float]]] = {
    _fork_and_day: ("fork and a day", {"at_most": 2}),
    _day_in_fork: ("a day in a fork", {}),
    _restore_and_day: ("restore and a day", {"at_most": 1.25}),
    _day_after_override_in_fork: ("after override in a fork", {"at_most": 1.25}),
    _day_with_override: ("with an override", {"at_most": 1.25}),
}


def measure(quick: bool) -> Iterator[Figure]:
    days = _take_turns([_day, *CASES], 5 if quick else 51)
    _check(days)
    median = {case: statistics.median(d.seconds for d in days[case]) for case in days}
    for case, (label, target) in CASES.items():
        yield ratio(
            label, {"this": median[case], "undisturbed": median[_day]}, **target
        )


def _take_turns(cases: list[Case], rounds: int) -> dict[Case, list[Day]]:
    """Each case has its own process, so that it cannot slow the day it is compared with."""
    days: dict[Case, list[Day]] = {case: [] for case in cases}
    spawn = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        pools = [stack.enter_context(ProcessPoolExecutor(1, spawn)) for _ in cases]
        for _ in range(rounds):
            for case, pool in zip(cases, pools, strict=True):
                days[case].append(pool.submit(_next_day, case).result())
    return days


def _next_day(case: Case) -> Day:
    return case(_house_of_this_process())


@cache
def _house_of_this_process() -> Simulation:
    return _house("compiled")


def _house(backend: str) -> Simulation:
    return Scenario.load("examples/house/house.toml").build(backend=backend)


def _check(days: dict[Case, list[Day]]) -> None:
    """An override changes the results, so that case is compared with the Python back end."""
    in_python = _house("python")
    held = [_day_with_override(in_python) for _ in days[_day]]
    for case, (label, _) in CASES.items():
        expected = held if case is _day_with_override else days[_day]
        if [day.results for day in days[case]] != [day.results for day in expected]:
            raise AssertionError(f"{label}: the results differ")
