"""What the scheduler holds for each aligned object."""

import tracemalloc
from collections.abc import Iterator

from psigene import Simulation

from generated.tanks_model import Tank

from ..harness import Figure


def measure(quick: bool) -> Iterator[Figure]:
    count = 20_000 if quick else 1_000_000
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
    yield Figure(f"{count:,} objects", held / count, "bytes", at_most=150)
