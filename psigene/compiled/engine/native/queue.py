"""A kernel's queue of events: a tournament tree whose leaves are taken and given back.

Each node holds the time and the leaf of the earliest event below it. The root is node 1, and
n has 2n and 2n + 1. Behind the nodes stand each leaf's rank and serial number, which
settle ties, and then the leaves that are free. What the events are is not known here.
"""

from ....runtime.backend import marks
from ...frontend.intrinsics import peek, poke, select
from .control import HORIZON, IDLE, Control, set_word, word

WORDS_PER_LEAF = 7
TURNS, FREE = 4, 6
"""Where those two parts begin, in words for each leaf."""


@marks.unchecked
def first() -> tuple[int, int]:
    """The time and the leaf of the earliest event. From `HORIZON` on there is none."""
    return _load(2), _load(3)


@marks.unchecked
def first_time_but_for_hole() -> int:
    if word(Control.HOLE) < 0:
        return _load(2)
    node, time = word(Control.QUEUE_LEAVES) + word(Control.HOLE), IDLE
    while node > 1:
        time, node = min(time, _load(2 * (node ^ 1))), node >> 1
    return time


@marks.unchecked
def turn_of(leaf: int) -> tuple[int, int]:
    at = TURNS * word(Control.QUEUE_LEAVES) + 2 * leaf
    return _load(at), _load(at + 1)


@marks.unchecked
def is_first_before(time: int, rank: int, serial: int) -> bool:
    own_time, leaf = first()
    if own_time != time:
        return own_time < time and own_time < HORIZON
    own_rank, own_serial = turn_of(leaf)
    return own_rank < rank or (own_rank == rank and own_serial < serial)


@marks.unchecked
def enter(time: int, rank: int, serial: int) -> int:
    """Give an event the hole, or else a free leaf, and return that."""
    leaves, hole = word(Control.QUEUE_LEAVES), word(Control.HOLE)
    leaf = hole
    if hole < 0:
        set_word(Control.FREE_LEAVES, free := word(Control.FREE_LEAVES) - 1)
        leaf = _load(FREE * leaves + free)
    _store(TURNS * leaves + 2 * leaf, rank)
    _store(TURNS * leaves + 2 * leaf + 1, serial)
    if hole < 0:
        _rise(leaf, time)
    else:
        set_word(Control.HOLE, -1)
        move(leaf, time)
    return leaf


@marks.unchecked
def release(leaf: int) -> int:
    free = word(Control.FREE_LEAVES)
    _store(FREE * word(Control.QUEUE_LEAVES) + free, leaf)
    set_word(Control.FREE_LEAVES, free + 1)
    # Free leaves differ in their times, since a tie would take a branch.
    return move(leaf, IDLE - leaf)


@marks.unchecked
def move(leaf: int, time: int) -> int:
    """Give a leaf another time, and play its matches again."""
    node, winner = word(Control.QUEUE_LEAVES) + leaf, leaf
    _store(2 * node, time)
    while node > 1:
        rival_time, rival = _load(2 * (node ^ 1)), _load(2 * (node ^ 1) + 1)
        loses = _precedes(rival, winner) if rival_time == time else rival_time < time
        time, winner = select(loses, rival_time, time), select(loses, rival, winner)
        node >>= 1
        _store(2 * node, time)
        _store(2 * node + 1, winner)
    return 0


@marks.unchecked
def _rise(leaf: int, time: int) -> None:
    node = word(Control.QUEUE_LEAVES) + leaf
    _store(2 * node, time)
    while (node := node >> 1) and (
        time < _load(2 * node)
        or (time == _load(2 * node) and _precedes(leaf, _load(2 * node + 1)))
    ):
        _store(2 * node, time)
        _store(2 * node + 1, leaf)


@marks.unchecked
def _precedes(leaf: int, other: int) -> bool:
    (rank, serial), (other_rank, other_serial) = turn_of(leaf), turn_of(other)
    return (rank < other_rank) | (rank == other_rank) & (serial < other_serial)


def _load(index: int) -> int:
    found: int = peek(word(Control.QUEUE), index, "q", "queue")
    return found


def _store(index: int, value: int) -> None:
    poke(word(Control.QUEUE), index, value, "q", "queue")
