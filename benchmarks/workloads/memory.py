"""What the scheduler holds for each aligned object, and for those that have gone."""

import os
import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

from psigene import Simulation

from generated.tanks_model import Tank

from ..commands import python
from ..counter import ARRIVALS
from ..harness import Figure

CUSTOMERS = """
import random, sys
from psigene import Simulation
from generated.counter_model import Desk, Door
sim = Simulation(backend="compiled")
sim.add(Door(sim.add(Desk(random.Random(0)))))
sim.run(float(sys.argv[1]))
"""


def measure(quick: bool) -> Iterator[Figure]:
    yield _aligned(20_000 if quick else 1_000_000)
    yield _short_lived(10**7 if quick else 10**8)


def _short_lived(count: int) -> Figure:
    """The peak of a process, over that with a million. A first run fills the cache."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "work")
        folder.mkdir()
        script = f"import sys; sys.path.append({os.getcwd()!r}){CUSTOMERS}"
        _, few, many = (
            python(folder, "-c", script, str(each / ARRIVALS)).memory
            for each in (10**6, 10**6, count)
        )
    detail = f"{many / 1024:.0f} MB against {few / 1024:.0f} MB"
    return Figure(f"{count:,} customers", many / few, "x", detail, at_most=1.1)


def _aligned(count: int) -> Figure:
    tracemalloc.start()
    tanks = [Tank() for _ in range(count)]
    for tank in tanks:
        tank.update(1.0)  # a level of its own is not the scheduler's memory
    before = tracemalloc.get_traced_memory()[0]
    sim = Simulation(backend="python")
    for tank in tanks:
        sim.add(tank)
    sim.run(until=30)
    held = tracemalloc.get_traced_memory()[0] - before
    tracemalloc.stop()
    return Figure(f"{count:,} objects", held / count, "bytes", at_most=150)
