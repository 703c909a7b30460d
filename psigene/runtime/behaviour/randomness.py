"""A stream of random numbers for each object."""

import os
from operator import index
from random import Random
from typing import Any

from ..objects.digests import digest
from ..objects.marks import compilable
from ..objects.parts import Part
from ..objects.registry import Member, member_of

MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
"""L'Ecuyer has found this to be good for a modulus of 2**128."""

_STATE = 2**128 - 1
_WORD = 2**63 - 1
_ODD = (0x1E3779B97F4A7C15, 0x3F58476D1CE4E5B9, 0x14D049BB133111EB)


class Stream(Random):
    """Lehmer's generator with 128 bits of state, of which a draw takes the highest.

    It is seeded in a small part of the time that the Mersenne Twister takes, which matters
    where each short-lived object has one.
    """

    __slots__ = ("state",)

    @compilable
    def __init__(self, high: int = 0, low: int = 0) -> None:
        self.gauss_next = None
        self.load(high, low)

    # A kernel has forms of its own for the next three.

    def load(self, high: int, low: int) -> None:
        """Make an odd state of two numbers below 2**63."""
        self.state = high << 64 | low << 1 | 1

    def random(self) -> float:
        self.state = state = self.state * MULTIPLIER & _STATE
        return 2.0**-53 * (state >> 75)

    def getrandbits(self, k: int, /) -> int:
        if k < 0 or k > 64 or type(k) is not int:
            return self._many_bits(index(k))
        self.state = state = self.state * MULTIPLIER & _STATE
        return state >> 128 - k

    def _many_bits(self, count: int) -> int:
        if count < 0:
            raise ValueError("number of bits must be non-negative")
        words = (self.getrandbits(64).to_bytes(8) for _ in range(0, count, 64))
        return int.from_bytes(b"".join(words)) >> -count % 64

    def seed(self, a: Any = None, version: int = 2) -> None:
        key = digest(ascii(os.urandom(16) if a is None else a))
        self.gauss_next = None
        self.load(_scrambled(key), key)

    def getstate(self) -> tuple[Any, ...]:
        return self.state, self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        self.state, self.gauss_next = state


@compilable
class _Drawing(Part):
    """An object's stream for one purpose."""

    __slots__ = ("purpose", "stream")

    def __init__(self, member: Member, purpose: str) -> None:
        key = _key_of(member) + _ODD[1] * digest(purpose) & _WORD
        high = _scrambled(key + _ODD[0] * member.number & _WORD)
        self.stream = Stream(high, key + _ODD[2] * high & _WORD)
        self.purpose, self.next = purpose, member.parts


@compilable
def random_of(obj: Any, purpose: str = "") -> Random:
    """The stream of `obj`, which depends on the simulation's seed and its name.

    Each `purpose` has a stream of its own, so that one use does not disturb another.
    Objects that take one name in turn get different streams. Raises LookupError if
    `obj` is in no simulation.
    """
    try:  # A call of `member_of` would take a third of the time.
        member = obj._psigene
        part = member.parts if member.obj is obj else None
    except AttributeError:
        part = None
    while part is not None:
        if type(part) is _Drawing and part.purpose == purpose:
            return part.stream
        part = part.next
    member = member_of(obj)
    member.parts = drawing = _Drawing(member, purpose)
    return drawing.stream


@compilable
def key_for(member: Member, purpose: str) -> int:
    """It stands for the seed, the purpose, and the object's given name or else its turn."""
    # Asking for a default name would begin the numbering, on which streams depend.
    name = member.name
    who = member.serial if name is None or member.number > 0 else digest(name)
    key = _ODD[2] * member.simulation.seed_digest + digest(purpose) & _WORD
    return hashed(key, who)


@compilable
def hashed(key: int, number: int) -> int:
    """A draw of 63 bits that depends on nothing but a key and a number."""
    return _scrambled(key + _ODD[0] * number & _WORD)


@compilable
def _key_of(member: Member) -> int:
    """It stands for the seed, and for the name without any number."""
    simulation, name = member.simulation, member.name
    simulation.registry.number_everyone()
    if name is None or member.number > 0:
        name = member.obj.__class__.__name__
    key: int = _ODD[2] * simulation.seed_digest + digest(name) & _WORD
    return key


@compilable
def _scrambled(word: int) -> int:
    """Each bit of the result depends on every bit of the word."""
    word = (word ^ word >> 30) * _ODD[1] & _WORD
    word = (word ^ word >> 27) * _ODD[2] & _WORD
    return word ^ word >> 31
