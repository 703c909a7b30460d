"""A one-line method, each object at its own interval of 20 to 40 s."""

import random
from collections.abc import Iterator

from ..harness import Figure, sizes
from ..tank_farm import race_tanks


def measure(quick: bool) -> Iterator[Figure]:
    draw = random.Random(0).randint
    for count in sizes(quick):
        intervals = [draw(20_000, 40_000) / 1000 for _ in range(count)]
        yield race_tanks(intervals, quick, at_least=2)
