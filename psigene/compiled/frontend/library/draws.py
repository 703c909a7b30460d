"""Random draws. All other methods of `random.Random` are translated from their own source."""

import math
from bisect import bisect_right
from operator import index
from random import Random
from typing import Any

from ....runtime.backend import MULTIPLIER, Stream, marks
from ...state.cpython import TWISTER_WORDS
from ..intrinsics import peek, poke, select
from .primitives import address_of_twister, halves, high_product, replaces, set_halves

_REGION = "twisters"


def _signed(word: int) -> int:
    return word - 2**64 if word >= 2**63 else word


_HIGH, _LOW = map(_signed, divmod(MULTIPLIER, 2**64))

# The streams of `random_of`


@replaces(Stream.load)
@marks.unchecked
def _load(stream: Stream, high: int, low: int) -> None:
    set_halves(stream, "state", 2 * low + 1, high)


@replaces(Stream.random)
@marks.unchecked
def _stream_random(stream: Stream) -> float:
    return _stream_bits(stream, 53) * 2.0**-53


@replaces(Stream.getrandbits)
@marks.unchecked
def _stream_bits(stream: Stream, k: int, /) -> int:
    assert type(k) is int and 0 < k <= 62
    low, high = halves(stream, "state")
    high = high_product(low, _LOW) + low * _HIGH + high * _LOW
    set_halves(stream, "state", low * _LOW, high)
    bits: int = (high >> 2 & (1 << 62) - 1) >> 62 - k
    return bits


# The Mersenne Twister, as Matsumoto and Nishimura define it


@replaces(Random.random)
@marks.unchecked
def _twister_random(generator: Random, /) -> float:
    upper = _next_word(generator) >> 5
    return (upper << 26 | _next_word(generator) >> 6) * 2.0**-53


@replaces(Random.getrandbits)
@marks.unchecked
def _twister_bits(generator: Random, k: int, /) -> int:
    assert type(k) is int and 0 < k <= 62
    if k <= 32:
        return _next_word(generator) >> 32 - k
    return _next_word(generator) | _next_word(generator) >> 64 - k << 32


@marks.unchecked
def _next_word(generator: Random) -> int:
    state = address_of_twister(generator)
    at = peek(state, 0, "I", _REGION)
    if at >= TWISTER_WORDS:
        _twist(state + 4)
        at = 0
    poke(state, 0, at + 1, "I", _REGION)
    word: int = peek(state, at + 1, "I", _REGION)
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680
    word ^= word << 15 & 0xEFC60000
    return word ^ word >> 18


@marks.apart
@marks.unchecked
def _twist(words: int) -> None:
    for at in range(TWISTER_WORDS - 397):
        _renew(words, at, at + 1, at + 397)
    for at in range(TWISTER_WORDS - 397, TWISTER_WORDS - 1):
        _renew(words, at, at + 1, at + 397 - TWISTER_WORDS)
    _renew(words, TWISTER_WORDS - 1, 0, 396)


@marks.unchecked
def _renew(words: int, at: int, following: int, distant: int) -> None:
    top = peek(words, at, "I", _REGION) & 0x80000000
    mixed = top | peek(words, following, "I", _REGION) & 0x7FFFFFFF
    word = (
        peek(words, distant, "I", _REGION)
        ^ mixed >> 1
        ^ select(mixed & 1 == 1, 0x9908B0DF, 0)
    )
    poke(words, at, word, "I", _REGION)


# Methods whose source is outside the subset. They draw just as that does.


@replaces(Random.randrange)
def _randrange(
    generator: Any, start: int, stop: int | None = None, step: int = 1
) -> Any:
    assert stop is not None or step == 1
    options = range(start) if stop is None else range(start, stop, step)
    assert len(options) > 0
    return options[generator._randbelow(len(options))]


@replaces(Random.sample)
def _sample(generator: Any, population: Any, k: int) -> Any:
    size = len(population)
    assert 0 <= index(k) <= size
    taken: list[int] = []
    if size <= (21 + 4 ** math.ceil(math.log(3 * k, 4)) if k > 5 else 21):
        left = list(range(size))
        while len(taken) < k:
            at = generator._randbelow(len(left))
            taken.append(left[at])
            left[at] = left[-1]
            left.pop()
    while len(taken) < k:
        if (at := generator._randbelow(size)) not in taken:
            taken.append(at)
    return [population[at] for at in taken]


@replaces(Random.choices)
def _choices(
    generator: Any,
    population: Any,
    weights: Any = None,
    *,
    cum_weights: Any = None,
    k: int = 1,
) -> Any:
    size = len(population)
    if weights is None and cum_weights is None:
        return [population[math.floor(generator.random() * size)] for _ in range(k)]
    assert weights is None or cum_weights is None
    sums = cum_weights if weights is None else _running_sums(weights)
    total = sums[-1] + 0.0
    assert len(sums) == size and 0.0 < total < math.inf
    return [
        population[bisect_right(sums, generator.random() * total, 0, size - 1)]
        for _ in range(k)
    ]


def _running_sums(weights: Any) -> Any:
    sums: list[Any] = []
    for weight in weights:
        sums.append(sums[-1] + weight if sums else weight)
    return sums
