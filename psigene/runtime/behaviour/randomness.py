"""A stream of random numbers for each object."""

from random import Random

from ..objects.registry import name_of
from ..simulation import simulation_of
from .active import extras_of


def random_of(obj: object, purpose: str = "") -> Random:
    """The stream of `obj`, which depends on the simulation's seed and its name alone.

    Each `purpose` has a stream of its own, so that one use does not disturb another.
    """
    extras = extras_of(obj)
    if (Random, purpose) not in extras:
        seed = simulation_of(obj).seed, name_of(obj), purpose
        extras[Random, purpose] = Random(ascii(seed))
    stream: Random = extras[Random, purpose]
    return stream
