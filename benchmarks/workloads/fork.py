"""Forking the house, against `copy.deepcopy` of its bare objects."""

import copy
import dataclasses
import timeit
from collections.abc import Iterator
from typing import Any

from psigene import Simulation
from psigene.study import Scenario

from examples.house import house

from ..harness import Figure


def measure(quick: bool) -> Iterator[Figure]:
    scenario = Scenario.load("examples/house/house.toml")
    for backend in "python", "compiled":
        sim = scenario.build(backend=backend)
        sim.run(until=3600)
        yield _race(backend, sim, 5 if quick else 25)
    yield _compiles(sim)


def _compiles(sim: Simulation) -> Figure:
    from numba.core.event import install_recorder

    with install_recorder("numba:compiler_lock") as recorder:
        fork = sim.fork()
        fork.advance(3600)
    if not fork.is_compiled:
        raise AssertionError("the fork does not run compiled")
    return Figure("calls of the compiler", len(recorder.buffer) // 2, "", at_most=0)


def _race(label: str, sim: Simulation, rounds: int) -> Figure:
    bare = _bare_objects(sim)
    forks, copies = [], []
    for _ in range(rounds):
        sim.advance(30)  # so that a kernel holds the objects again
        forks.append(timeit.timeit(sim.fork, number=1))
        copies.append(timeit.timeit(lambda: copy.deepcopy(bare), number=1))
    fast, slow = min(forks), min(copies)
    detail = f"deepcopy {slow * 1e3:.2f} ms, fork {fast * 1e3:.2f} ms"
    return Figure(label, slow / fast, "x", detail, at_least=3)


def _bare_objects(sim: Simulation) -> list[Any]:
    """Instances of the user's own classes, with their own fields and links alone."""
    bare = {id(o): object.__new__(getattr(house, o.__class__.__name__)) for o in sim}

    def stripped(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(stripped, value))
        return bare.get(id(value), value)

    for twin in sim:
        obj = bare[id(twin)]
        for field in dataclasses.fields(obj):
            setattr(obj, field.name, stripped(getattr(twin, field.name)))
    return list(bare.values())
