"""A one-line method, every 30 s on every object."""

from collections.abc import Iterator

from ..harness import Figure, sizes
from ..tank_farm import race_tanks


def measure(quick: bool) -> Iterator[Figure]:
    for count in sizes(quick):
        yield race_tanks([30.0] * count, quick, at_least=5 if count == 10 else 10)
