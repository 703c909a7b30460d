"""What all random models share. Its text opens each module, since the models change it."""

# ruff: noqa: F401 - The random code uses these imports.
import bisect
import copy
import dataclasses
import enum
import math
import operator
import random
import typing
from functools import partial

import attrs
import numpy as np
import pydantic
from psigene import Computation, observable, observe
from psigene import simulation_of as sim

# This gives None in Python and a number in machine code, which tells the two apart.
from psigene.compiled.frontend.intrinsics import select
from psigene.runtime.overrides import override, release


class Mode(enum.Enum):
    FAILED = ALIAS = 0
    é = "e"
    mro_ = (1, 2)


class Level(enum.IntEnum):
    NONE = 0
    HIGH = 3


class Word(enum.StrEnum):
    ON = "on"
    EMPTY = ""


class Flags(enum.Flag):
    A = 1
    B = 2
    BOTH = 3


class Sentinel:
    """Its copies are itself."""

    def __init__(self, name):
        self.name = name

    def __repr__(self):
        return self.name

    def __reduce__(self):
        return self.name


NOTES = []
NOTHING, UNSET = Sentinel("NOTHING"), Sentinel("UNSET")
GAIN, TABLE, PRIMES, WORDS = 0.5, (1e16, 0.1, -1e16), {2, 3}, frozenset(["on", "é"])
GAINS, RANKS = {"on": 1.5, "": -0.25}, {Mode.FAILED: 1, Mode.é: -2, Mode.mro_: 0}

FLOATS = [0.0, -0.0, 0.1, 0.5, -1.5, 2.5, 3.0, -7.25, 1e-7, 123.456] * 12
FLOATS += [math.inf, math.nan, 1e300, 2.0**53]
INTS = [0, 1, -1, 2, 3, -5, 17]
POOLS = {float: FLOATS, int: INTS, bool: [0, 1]}
POOLS |= {np.float64: FLOATS, np.int64: INTS, np.bool_: [0, 1]}


def scaled(x, by=1.5, *, plus=1):
    return x * by + plus


def limited(value, limit):
    for turn in range(2):
        if value > limit + turn:
            return limit
    return value


def curve(x, slope=0.5):
    return x * slope


def other_curve(x, slope=0.5):
    return x - slope


def make_shift(shift):
    def set_shift(value):
        nonlocal shift
        shift = value

    def down(x):
        return x - shift

    def up(x):
        return x + shift

    return up, set_shift, down


shifted, set_shift, _ = make_shift(0.25)


class Part:
    __slots__ = ()

    def worth(self):
        return self.size

    def resize(self, size):
        object.__setattr__(self, "size", size)

    def __call__(self, x):
        return x + self.size


class SlottedPart(Part):
    __slots__ = ("size",)

    def __init__(self, size):
        self.size = size

    def worth(self):
        return 2 * super().worth()


@attrs.define
class AttrsPart(Part):
    size: float


@dataclasses.dataclass
class DataPart(Part):
    size: float


NAMES = """x n m o on last late big größe label mode level word flags token interval
    calls errors changes is_due weights spare xs ys counts""".split()  # noqa: SIM905
_OTHERS = ["compiled_calls", "peer", "peers", "part", "curve", "held"]
Fields = pydantic.create_model(
    "Fields", **dict.fromkeys(NAMES + _OTHERS, (typing.Any, 0))
)


def note(s, *values):
    NOTES.append(repr((type(s).__name__, s.calls, *values)))


def state(s):
    """All that can be seen of an object. The `repr` of a number tells its class."""
    values = {name: getattr(s, name, "-") for name in NAMES}
    lists = {k: v.tolist() for k, v in values.items() if isinstance(v, np.ndarray)}
    links = [each and each.calls for each in (s.peer, *s.peers)]
    return values | lists, list(vars(s)), links, s.part and s.part.size


def rebind(name, value):
    globals()[name] = value


def forget_set_fields(s):
    getattr(s, "model_fields_set", set()).difference_update(["x", "m"])


def nudge(s):
    note(s, sim(s).now, state(s))
    s.größe += 1.0


def call(s, name):
    """A kernel cannot see through this, so it is a side exit."""
    operator.methodcaller(name)(s)


def nap(s, cls):
    periodic, obj = sim(s).periodic, next(e for e in sim(s) if type(e) is cls)
    periodic.suspend(obj, None)
    sim(s).after(0.75, partial(wake, obj))


def wake(s):
    sim(s).periodic.resume(s, None)


def replace(s):
    """Take an object out and add it again, which puts it behind the others."""
    (simulation := sim(s)).remove(s)
    STARTS[type(s)](simulation.add(s))


def find(simulation, s):
    return list(simulation)[list(map(id, sim(s))).index(id(s))]


STARTS = {}


class Model:
    """Three objects of one random class, and what Python does to them."""

    def __init__(self, simulation, seed):
        self.rng = rng = random.Random(seed)
        kind, heir = globals()[f"Kind{seed}"], globals()[f"Heir{seed}"]
        self.objects = [kind(), kind(), rng.choice([kind, heir])()]
        self.classes = self._choose_classes()
        self.shuffle()
        step, priority = Computation("step(dt)", order=seed % 1000), rng.randrange(2, 5)
        STARTS[kind] = STARTS[heir] = partial(step.start, priority=priority)
        parts = rng.choices([SlottedPart, AttrsPart, DataPart], k=2)
        for at, obj in enumerate(self.objects):
            self._equip(obj, at)
            obj.part = parts[at % 2](0.5 + at)
            STARTS[kind](simulation.add(obj))
        if rng.random() < 0.2:
            observable(name := rng.choice(["x", "m", "größe"]))(kind)
            observe(self.objects[0].on_change, name)
        if rng.random() < 0.2:
            override(self.objects[1], rng.choice(["x", "größe"]), 1.5)

    def _choose_classes(self):
        """An object keeps the classes of its numbers, so that one program serves."""
        rng, has_numpy = self.rng, self.rng.random() < 0.4
        options = {
            "x": [float, np.float64],
            "n": [int, np.int64],
            "on": [bool, bool, np.bool_],
            "m": [float, int, bool, np.float64, np.int64],
        }
        allowed = POOLS if has_numpy else (float, int, bool)
        return [
            {
                name: rng.choice([each for each in classes if each in allowed])
                for name, classes in options.items()
            }
            for _ in self.objects
        ]

    def _equip(self, obj, at):
        rng = self.rng
        obj.calls = obj.compiled_calls = obj.errors = obj.changes = obj.last = 0
        obj.größe, obj.is_due, obj.curve = 0.0, False, curve
        obj.interval, obj.big = rng.choice([0.5, 1.0, 1.0]), 2**70 if at else 2**62
        obj.o, obj.token = (None, 0.5, 2)[at], (NOTHING, UNSET, None)[at]
        obj.label, obj.word = rng.choice(["on", "", "é"]), rng.choice(list(Word))
        obj.mode, obj.level = rng.choice(list(Mode)), rng.choice(list(Level))
        obj.flags = Flags(rng.randrange(4))
        obj.peer = (None, obj, self.objects[0])[at]
        obj.peers = [self.objects[at - 1], self.objects[at - 2]]
        obj.weights, obj.spare = [rng.choice(FLOATS), at, 0.1], [2.0, 1]
        size, stride = rng.choice([3, 4, 7, 13]), rng.choice([1, 2, -1])
        points = rng.choices(FLOATS, k=size)
        obj.xs = np.array(sorted(points) if rng.random() < 0.7 else points)
        obj.ys = np.array(rng.choices(FLOATS, k=size * abs(stride)))[::stride]
        obj.counts, obj.held = np.array(rng.choices(INTS, k=3)), {}
        if at:
            obj.late = 1.0

    def shuffle(self):
        for obj, classes in zip(self.objects, self.classes, strict=True):
            for name, cls in classes.items():
                setattr(obj, name, cls(self.rng.choice(POOLS[cls])))

    def hold_dicts(self):
        for obj in self.objects:
            obj.held = vars(obj)

    def look(self):
        for obj in self.objects:
            note(obj, state(obj))
        self.shuffle()

    def act_mildly(self):
        self.rng.choice(self.objects).mild_act()

    def act_drastically(self):
        obj = self.rng.choice(self.objects)
        if self.rng.random() < 0.5:
            obj.is_due = True
        else:
            obj.drastic_act()
