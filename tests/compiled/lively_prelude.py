"""What all lively models share. Its text opens each module."""

# ruff: noqa: F401 - The random code uses these imports.
import dataclasses
import heapq
import math
import operator
import random
import typing
from collections import deque
from functools import partial
from types import FunctionType, MethodType

import psigene
from psigene import Computation, Interrupt, all_of, first_of, random_of, spawn
from psigene import simulation_of as sim

# This gives None in Python and a number in machine code, which tells the two apart.
from psigene.compiled.frontend.intrinsics import select

NOTES = []
STEP, AGE = Computation("step(dt)"), Computation("age(dt)", order=1)
TRIM = Computation("trim()", order=2)
LAMP = psigene.Machine("state", ("off", "on"), ("flip", "reset"))
FALL = psigene.Equations(("height",), ("height < 0",), "explicit", 1e-6, (1e-9,))


# Things


class Thing:
    __slots__ = ()

    def worth(self, *, by=1, plus=0):
        return self.size * by + plus

    def depth(self):
        return 1 if self.link is None else 1 + self.link.depth()


class Plain(Thing):
    def __init__(self, size, link=None):
        self.size, self.link = size, link
        if size > 2:
            self.extra = size
        self.marks = [size]


class Slotted(Thing):
    __slots__ = ("extra", "link", "marks", "size")

    def __init__(self, size, link=None):
        self.marks = [getattr(self, "size", 0.5)]
        self.size, self.link = size, link


@dataclasses.dataclass(eq=False)
class Data(Thing):
    size: float
    link: typing.Any = None
    marks: list = dataclasses.field(default_factory=list)


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    size: float
    count: int = 2


class Pair(typing.NamedTuple):
    size: float
    count: int = 1


class Guard:
    def __init__(self, owner):
        self.owner = owner

    def __enter__(self):
        self.owner.n += 1
        return self.owner.n

    def __exit__(self, *error):
        self.owner.x += 0.5


def passed_on(function, *args, **kwargs):
    return function(*args, **kwargs)


def in_python(function, *args):
    """A kernel cannot see through this, so it is a side exit."""
    return operator.call(function, *args)


def halvings(n):
    return 0 if n < 2 else 1 + halvings(n // 2)


# What is in the simulation


class Actor:
    """`life`, `errand`, `tick` and the like are random, and come from a subclass."""

    def __init__(self, home, number):
        self.home, self.number, self.interval = home, number, 0.5
        self.n, self.x, self.xs, self.thing = 0, 0.5, [1.5], home.thing
        self.later, self.timer = self.nudge, None

    def begin(self):
        """Count a call, and let the home's trace depend on the order of all calls."""
        home = self.home
        home.calls += 1
        home.compiled_calls += select(True, 1, 1) or 0
        home.mix(self.number + int(4 * sim(home).now))

    def nudge(self, by=0.25):
        self.begin()
        self.x = (self.x + by) % 64

    def fail(self, error):
        self.home.errors += 1
        NOTES.append(repr((self.number, error)))
        if self.home.errors % 4 == 0:
            raise error

    def may_schedule(self):
        """Events must not multiply without end."""
        self.home.credit -= 1
        return self.home.credit > 0


class Home(Actor):
    def __init__(self, simulation, number):
        self.thing = Plain(1.0)
        super().__init__(self, number)
        self.calls = self.compiled_calls = self.errors = self.trace = 0
        self.ys, self.ks, self.heap, self.things = [], [3, 1], [], [self.thing]
        self.queue, self.recent, self.record = deque([1]), deque(maxlen=3), Pair(0.5)
        self.table, self.rows, self.pairs = {"a": 1}, [[0.5]], [(1, 0.5)]
        self.state, self.process = "off", None
        self.twister, self.credit, self.young = random.Random(number), 0, []
        self.desk, self.tally = psigene.Resource(self.priority > 3), psigene.Tally(True)
        self.shelf, self.tank = psigene.Store(), psigene.Container()
        self.signal = psigene.Event()
        simulation.name_of(simulation.add(self))
        self.desk.open(self, 1)
        self.shelf.open(self, 3)
        self.tank.open(self, 8)
        STEP.start(self, priority=self.priority)
        TRIM.start(self)
        LAMP.start(self, self.react, self.enter)
        if self.has_equations:
            self.height = 1.0
            FALL.start(self, self.read, self.write, self.rate, self.margin, self.lift)

    def read(self, values, at):
        values[at] = self.height

    def write(self, values, at):
        self.height = values[at]

    def rate(self, now, rates, at):
        rates[at] = -self.height - 0.5 - self.n % 3

    def margin(self, now, margins, at):
        margins[at] = psigene.margin(self.height, 0.0)

    def lift(self, crossing):
        self.height = 1.0 + self.x % 4
        self.nudge()

    def mix(self, n):
        self.trace = (self.trace * 6364136223846793005 + n) & 2**40 - 1

    def trim(self):
        """Nothing must grow without end."""
        self.n, self.credit = self.n % 97, 8
        if len(self.xs) + len(self.ys) + len(self.ks) + len(self.queue) > 50:
            self.xs.clear()
            self.ys.clear()
            self.ks.clear()
            self.queue.clear()
        if len(self.things) + len(self.rows) + len(self.pairs) + len(self.heap) > 30:
            self.things.clear()
            self.rows.clear()
            self.pairs.clear()
            self.heap.clear()
        if self.thing.depth() > 8:
            self.thing.link = None

    def react(self, event, data):
        self.nudge()
        return "on" if event == "flip" and self.state == "off" else "off"

    def enter(self):
        if self.state == "on":
            LAMP.time_out(self, "reset", 0.75)

    def welcome(self, child):
        self.young = [each for each in self.young if each in sim(self)]
        if len(self.young) > 5:
            sim(self).remove(self.young.pop(0))
        self.young.append(child)
        return child

    def ring(self, value):
        self.signal.trigger(value)
        self.signal = psigene.Event()

    def look(self):
        """Python's regular visit."""
        young = [sim(self).name_of(each) for each in self.young if each in sim(self)]
        figures = [
            (each.mean_level, each.mean_wait, each.queue_length, each.requests_granted)
            for each in (self.desk, self.shelf, self.tank)
        ]
        seen = young, figures, self.shelf.items, vars(self.tally)
        NOTES.append(repr((sim(self).now, picture([seen, self], {}))))


def picture(value, seen):
    """All that can be seen of a value, with which of its changeable parts are the same."""
    cls = type(value)
    if isinstance(value, tuple):
        return cls.__name__, [picture(each, seen) for each in value]
    if cls is MethodType:
        return value.__name__, picture(value.__self__, seen)
    if cls is partial:
        return picture((value.func, value.args, *value.keywords.items()), seen)
    if cls is FunctionType:
        cells = (each.cell_contents for each in value.__closure__ or ())
        return value.__qualname__, picture((value.__defaults__, *cells), seen)
    if cls is random.Random:
        return hash(value.getstate()[1]), value.gauss_next
    if cls is psigene.Process:
        return value.is_alive, picture(value.result, seen)
    if not isinstance(value, list | deque | dict | Thing | Actor):
        return cls.__name__ if cls.__repr__ is object.__repr__ else repr(value)
    if id(value) in seen:
        return f"#{seen[id(value)][0]}"
    seen[id(value)] = len(seen), value
    return cls.__name__, [picture(each, seen) for each in _parts_of(value)]


def _parts_of(value):
    if isinstance(value, list | deque):
        return value
    if type(value) is Slotted:
        return [getattr(value, name, "-") for name in Slotted.__slots__]
    entries = value if type(value) is dict else vars(value)
    return [each for each in entries.items() if each[0] not in _UNSEEN]


_UNSEEN = ("compiled_calls", "_psigene")


def note(s):
    NOTES.append(repr(picture(s, {})))
