"""Which rates depend on which states, found by trying. This work is done once, in Python.

A *pattern* lists, for each rate, the states that it depends on. States that no rate
shares get the same *colour*, and one evaluation can then vary them all.
"""

from heapq import heapify, heappop, heappush

from .groups import Floats
from .system import System

Pattern = list[list[int]]

_GOLDEN = 0.6180339887498949


def find_pattern(
    system: System, time: float, values: Floats, nudges: Floats
) -> Pattern:
    """It starts with all states in one block, and halves the blocks that a rate needs."""
    size = system.size
    # Unequal nudges cannot cancel, as they would in the difference of two states.
    moved = [values[i] + nudges[i] * (1 + i * _GOLDEN % 1) for i in range(size)]
    before = _rates(system, time, values)
    pattern = [[0]] * size
    for shift in reversed(range((size - 1).bit_length())):
        count = (size - 1 >> shift) + 1
        halves = [
            [
                half
                for block in row
                for half in (2 * block, 2 * block + 1)
                if half < count
            ]
            for row in pattern
        ]
        colours = colours_of(halves, count)
        spread = [colours[i >> shift] for i in range(size)]
        results = []
        for colour in range(max(colours) + 1):
            trial = [
                moved[i] if spread[i] == colour else values[i] for i in range(size)
            ]
            results.append(_rates(system, time, trial))
        pattern = [
            [half for half in row if results[colours[half]][i] != before[i]]
            for i, row in enumerate(halves)
        ]
    return pattern


def _rates(system: System, time: float, values: Floats) -> Floats:
    rates = [0.0] * system.size
    system.rates(time, values, rates)
    return rates


def colours_of(pattern: Pattern, count: int) -> list[int]:
    """For each of `count` columns, the lowest colour that its rows do not have yet."""
    rows_of: Pattern = [[] for _ in range(count)]
    for i, row in enumerate(pattern):
        for column in row:
            rows_of[column].append(i)
    colours, taken = [], [0] * len(pattern)  # Each row has a bit for each colour.
    for rows in rows_of:
        blocked = 0
        for i in rows:
            blocked |= taken[i]
        free = ~blocked & blocked + 1
        for i in rows:
            taken[i] |= free
        colours.append(free.bit_length() - 1)
    return colours


def eliminate(pattern: Pattern) -> dict[int, list[int]]:
    """The states in an order for Gaussian elimination, each with its later neighbours.

    Eliminating a state links its neighbours, so the one with the fewest goes first.
    """
    links = [set(row) - {i} for i, row in enumerate(pattern)]
    for i, row in enumerate(pattern):
        for column in set(row) - {i}:
            links[column].add(i)
    queue = [(len(around), i) for i, around in enumerate(links)]
    heapify(queue)
    later: dict[int, list[int]] = {}
    while queue:
        degree, i = heappop(queue)
        if i not in later and degree == len(links[i]):
            later[i] = sorted(links[i])
            for other in later[i]:
                links[other] |= links[i]
                links[other] -= {i, other}
                heappush(queue, (len(links[other]), other))
    return later
