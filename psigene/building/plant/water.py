"""The water within a radiator or a tank, as a row of well-mixed sections."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Generic, TypeVar

from ...runtime import Piece, describe

T = TypeVar("T")

WATER_SPECIFIC_HEAT = 4186.0
"""That of water, in J/(kg K)."""

WATER_DENSITY = 1000.0
"""That of water, in kg/m³."""


class Section(Piece, Generic[T]):
    """Well-mixed water within an `owner`, at a `temperature` in °C. Made by `sections`.

    Its `number` counts from 1, and it comes after the section `previous`, which for the
    first is itself.
    """

    owner: T

    def __init__(self, owner: T, label: str, number: int, temperature: float) -> None:
        super().__init__(owner, label)
        self.number, self.temperature, self.previous = number, float(temperature), self


def sections(owner: T, word: str, count: int, temperature: float) -> list[Section[T]]:
    """Return a row of `count` sections of `owner`, all at one `temperature`.

    Messages call each by the `word` and its number. They have no part in the network yet.
    Raises ValueError if `count` is no whole number from 1 up.
    """
    if not isinstance(count, int) or count < 1:
        raise ValueError(f"{describe(owner)} cannot have {count!r} {word}s")
    row = [Section(owner, f"{word} {n}", n, temperature) for n in range(1, count + 1)]
    for previous, section in pairwise(row):
        section.previous = previous
    return row


def mix_by_buoyancy(layers: Sequence[Section[T]]) -> None:
    """Mix `layers` of equal mass, listed from the top, until none is warmer than the one above."""
    for last in range(1, len(layers)):
        first, mean = last, layers[last].temperature
        total = mean
        while first > 0 and mean > layers[first - 1].temperature:
            first -= 1
            total += layers[first].temperature
            mean = total / (last + 1 - first)
        for at in range(first, last + 1):
            layers[at].temperature = mean
