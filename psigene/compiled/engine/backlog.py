"""A kernel's events as Python sees them: taken over from the scheduler, and handed back."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from ...runtime import Duration, Simulation, Timer, find_member, seconds, to_period
from ...runtime.backend import Batches, PeriodicSource, Timing, Turn, key_of, turn_of
from ..state.classify import variant_of
from ..state.types import Variant
from .native import queue
from .native.control import HORIZON, IDLE, Control
from .native.events import Call, Events, is_void
from .routines import Routine

_FREE_LEAVES = int(Control.FREE_LEAVES)


def can_hold(key: int, timer: Timer, kinds: Collection[Variant]) -> bool:
    is_near = turn_of(key)[0] < HORIZON and timer.period < HORIZON
    return (
        is_near and timer.callback is not None and variant_of(timer.callback) in kinds
    )


class Backlog:
    """The timers of some `kinds`, and the calls of some routines, in `native.queue`'s form.

    They stay with the scheduler until `take_over`.
    """

    def __init__(
        self,
        simulation: Simulation,
        kinds: Collection[Variant],
        routines: list[Routine],
    ) -> None:
        self._timers = timers = simulation.timers
        pending = timers.pending.items() if kinds else ()
        self._keys = [key for key, timer in pending if can_hold(key, timer, kinds)]
        self._sources = {each.source.rank: each.source for each in routines}
        found: list[tuple[Turn, Any]] = [
            (turn_of(key), timers.pending[key]) for key in self._keys
        ]
        found += (call for each in routines for call in _calls_of(each, simulation))
        self._turns = [turn for turn, _ in found]
        self._leaves = max(4, 1 << len(found).bit_length())
        entries = [entry for _, entry in found] + [None] * (self._leaves - len(found))
        self.root = Events(timers, simulation.periodic, entries)
        self.words = array("q")
        self._kernel: Any = None

    @property
    def sources(self) -> Collection[PeriodicSource]:
        return self._sources.values()

    @property
    def is_empty(self) -> bool:
        return not self._turns

    def attach(self, kernel: Any) -> None:
        self._kernel = kernel
        self._enter, self._release, self._move = (
            kernel.native(name, count)
            for name, count in (("enter", 3), ("release", 1), ("move", 2))
        )
        self._build(dict(enumerate(self._turns)))

    def take_over(self) -> None:
        for key in self._keys:
            del self._timers.pending[key]
        self._keys, self._turns = [], []

    def hand_back(self) -> None:
        for leaf, turn in self._occupied():
            if type(entry := self.root.entries[leaf]) is Timer and not is_void(entry):
                self._timers.keep(key_of(*turn), entry)

    def batches(self) -> dict[PeriodicSource, Batches]:
        by_source: dict[PeriodicSource, Batches] = defaultdict(list)
        by_source.update((source, []) for source in self.sources)
        for leaf, _ in sorted(self._occupied(), key=lambda each: each[1][2]):
            if type(entry := self.root.entries[leaf]) is Call and not is_void(entry):
                source, obj, timing = self.call_at(leaf)
                by_source[source].append(([obj], timing))
        return by_source

    # Between two stretches

    def first(self) -> tuple[int, Turn]:
        """The leaf and the turn of the earliest event. From `HORIZON` on there is none."""
        words = self.words
        while words[2] < HORIZON and is_void(self.root.entries[words[3]]):
            self._release(words[3])
        return words[3], self._turn_at(words[3])

    def add(self, key: int, timer: Timer) -> None:
        if not self._kernel.control[_FREE_LEAVES]:
            self.grow()
        self.root.entries[self._enter(*turn_of(key))] = timer

    def give_to_python(self, leaf: int) -> None:
        self._timers.keep(key_of(*self._turn_at(leaf)), self.root.entries[leaf])
        self._release(leaf)

    def call_at(self, leaf: int) -> tuple[PeriodicSource, object, Timing]:
        call, (time, rank, _) = self.root.entries[leaf], self._turn_at(leaf)
        return (
            self._sources[rank],
            call.obj,
            Timing(time, call.wait, call.interval, call.period),
        )

    def retime(self, leaf: int, interval: Duration) -> bool:
        call = self.root.entries[leaf]
        period = to_period(interval, call.computation.interval)
        if self._turn_at(leaf)[0] + period >= HORIZON:
            return False
        call.interval, call.period = float(seconds(interval)), period
        return True

    def skip_call(self, leaf: int) -> None:
        """Go past a periodic call that Python has made."""
        call = self.root.entries[leaf]
        call.wait = call.period
        self._move(leaf, self._turn_at(leaf)[0] + call.period)

    def grow(self) -> None:
        """Each event keeps its leaf."""
        turns = dict(self._occupied())
        self.root.entries += [None] * self._leaves
        self._leaves *= 2
        self._build(turns)

    def _build(self, turns: dict[int, Turn]) -> None:
        leaves, control = self._leaves, self._kernel.control
        own = [turns.get(leaf) or (IDLE - leaf, 0, 0) for leaf in range(leaves)]
        levels = [[(*turn, leaf) for leaf, turn in enumerate(own)]]
        while len(levels[-1]) > 1:
            levels.append(list(map(min, levels[-1][::2], levels[-1][1::2])))
        free = [leaf for leaf in range(leaves)[::-1] if leaf not in turns]
        self.words = words = array("q", [0, 0])
        words.extend(
            word for level in levels[::-1] for node in level for word in node[::3]
        )
        words.extend(word for turn in own for word in turn[1:])
        words.extend(free + [0] * len(turns))
        control[Control.QUEUE], control[Control.QUEUE_LEAVES] = (
            words.buffer_info()[0],
            leaves,
        )
        control[_FREE_LEAVES], control[Control.HOLE] = len(free), -1
        self._kernel.carry("queue", [words])

    def _turn_at(self, leaf: int) -> Turn:
        words, at = self.words, queue.TURNS * self._leaves + 2 * leaf
        return words[2 * (self._leaves + leaf)], words[at], words[at + 1]

    def _occupied(self) -> Iterator[tuple[int, Turn]]:
        turns = map(self._turn_at, range(self._leaves))
        return ((leaf, turn) for leaf, turn in enumerate(turns) if turn[0] < HORIZON)


def _calls_of(routine: Routine, simulation: Simulation) -> Iterator[tuple[Turn, Call]]:
    for objects, (due, wait, interval, period) in routine.batches:
        for obj in objects:
            member = find_member(obj) or simulation.registry.search_for(obj)
            call = Call(
                routine.computation, obj, member, wait, float(seconds(interval)), period
            )
            yield (due, routine.source.rank, member.serial), call
