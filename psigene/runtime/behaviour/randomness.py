"""A stream of random numbers for each object."""

from random import Random

from ..objects.registry import name_of
from ..objects.turns import Turns
from ..simulation import simulation_of
from .active import extras_of


def random_of(obj: object, purpose: str = "") -> Random:
    """The stream of `obj`, which depends on the simulation's seed and its name.

    Each `purpose` has a stream of its own, so that one use does not disturb another.
    Objects that take one name in turn get different streams. Raises LookupError if
    `obj` is in no simulation.
    """
    extras = extras_of(obj)
    if (Random, purpose) not in extras:
        simulation, name = simulation_of(obj), name_of(obj)
        if Turns not in extras:
            extras[Turns] = simulation.registry.take_turn(name)
        seed = simulation.seed, name, purpose, extras[Turns]
        extras[Random, purpose] = Random(ascii(seed if extras[Turns] else seed[:-1]))
    stream: Random = extras[Random, purpose]
    return stream
