"""Whatever an object holds, a fork, a restore and a pickle are exact, or are refused."""

import copy
import functools
import itertools
import pickle
import queue
import random
import types
import weakref
from array import array
from collections import ChainMap, OrderedDict, defaultdict
from functools import cache, lru_cache, partial

import numpy
import pandas
import psigene
import pytest
from holders import Plain, chain, pickled
from psigene import Simulation
from psigene.compiled.engine.analysis import Analysis

MARKER = object()
# The cases are text, which uses these too.
NAMES = {each.__name__: each for each in (itertools, pandas, queue, random)}
NAMES |= {each.__name__: each for each in (array, ChainMap, OrderedDict)}


class Counter:
    def __init__(self):
        self.n = 0

    def read(self, *_, **__):
        return self.n

    def add(self, step):
        self.n += step
        return self.n

    add_two = functools.partialmethod(add, 2)

    @functools.cached_property
    def first(self):
        return [self.n]


class Remembering(Counter):
    @cache  # noqa: B019
    def once(self, key):
        return [self.n]


class Bounded(Counter):
    @lru_cache  # noqa: B019
    def once(self):
        return self.n


class Shallow(Plain):
    def __deepcopy__(self, memo):
        return copy.copy(self)


class Deep(Plain):
    def __deepcopy__(self, memo):
        return Deep(copy.deepcopy(self.link, memo))


class Selfish(Plain):
    def __deepcopy__(self, memo):
        return self


def counter(count=0):
    def step():
        nonlocal count
        count += 1

    return step, lambda: count


def cells(*objects):
    return numpy.array(objects, object)


class Probe:
    """Makes its attributes with one piece of code, and logs the value of another."""

    def __init__(self, setup, step, member):
        self.c, self.step, self.log = member, step, []
        exec(setup, globals(), vars(self))  # noqa: S102

    def tick(self):
        self.c.n += 1
        self.log.append(repr(eval(self.step, globals() | vars(self))))


def build(setup, step):
    sim = Simulation(backend="python")
    sim.every(1, sim.add(Probe(setup, step, sim.add(Counter(), "c")), "a").tick)
    sim.run(until=3)
    return sim


def rest(sim):
    sim.run(until=7)
    return sim["a"].log


VIEW = "y.__iadd__(1).tolist(), x.tolist(), y.flags.writeable"
GRID = "x = numpy.arange(12.0).reshape(3, 4).copy(); "
# The attributes, what is logged, and which of snapshot and pickle may refuse.
CASES = [
    (GRID + "y = x[1:, ::-2]", VIEW, "p"),
    (GRID + "y = x.T[1]", VIEW, "p"),
    (GRID + "x = numpy.asfortranarray(x); y = x[1]", VIEW, "p"),
    (GRID + "y = x[0]; x = x[:, 0]", VIEW, "p"),
    (GRID + "y = x[0]; x = x[1]", VIEW, ""),
    (GRID + "y = x.view('i8')", VIEW, "p"),
    (GRID + "y = x[:0]", VIEW, ""),
    (GRID + "y = x[1]; x.flags.writeable = False", VIEW + ", x.flags.writeable", "p"),
    (GRID + "y = x[0]; x = numpy.broadcast_to(y, (2, 4))", VIEW, "p"),
    (GRID + "y = x[0]; x = numpy.lib.stride_tricks.sliding_window_view(y, 2)", VIEW, "p"),
    ("x = numpy.zeros(2, 'f8,i4'); y = x['f1']", VIEW, "p"),
    ("x = numpy.zeros(2, 'i8,i4'); y = x[1]", "y.__setitem__(0, c.n), x.tolist()", "p"),
    ("x = numpy.zeros(3, 'm8[s]'); y = x[1:]", VIEW, "p"),
    ("x = numpy.ma.array([1, 2, 3], mask=[0, 1, 0]); y = x[1:]", VIEW, "p"),
    ("x = array('d', [1, 2]); y = numpy.frombuffer(x)[1:]", VIEW, "p"),
    ("x = cells(1, 2, 3); y = x[::-2]", VIEW, "p"),
    ("x = bytearray(4); y = memoryview(x)[1:3]", "y.__setitem__(1, c.n), x", "p"),
    (GRID + "y = x.data", "y.__setitem__((1, 1), c.n), x", "p"),
    ("x = weakref.ref(c)", "x().n", "p"),
    ("x = weakref.ref(Counter())", "x()", "p"),
    ("x = weakref.proxy(c)", "x.n", "p"),
    ("y = Counter(); x = weakref.proxy(y)", "x.add(1), y.n", "p"),
    ("x = weakref.WeakMethod(c.read)", "x()()", "p"),
    ("x = weakref.WeakSet([c])", "[each.n for each in x], c in x", "p"),
    ("x = weakref.WeakKeyDictionary({c: []})", "x[c].append(1), x[c]", "p"),
    ("x = weakref.WeakValueDictionary(k=c)", "x['k'].n", "p"),
    ("x = lru_cache(2)(c.read)", "x(c.n // 2), x(0), x.cache_info().currsize", "p"),
    ("x = cache(c.read)", "x(c.n % 3), x('a', k=1), x(), x(k=c.n)", "p"),
    ("x = lru_cache(typed=True)(c.read)", "x(1, 2.0), x(1, k=2), x(c.n)", "p"),
    ("x = Remembering()", "x.add(1), x.once(x.n // 2).append(1), x.once(1), x.once(3)", "p"),
    ("x = Counter()", "x.add_two(), x.first.append(1), x.first", ""),
    ("x = c.add_two", "x()", ""),
    ("y = []; x = y.append", "x(1), y", ""),
    ("y = {}; x = y.__setitem__", "x(c.n, 1), y", ""),
    ("y = random.Random(1); x = y.random", "x(), y.random()", ""),
    ("y = numpy.random.default_rng(1); x = y.random", "x(), y.random()", ""),
    ("x = cells(c, [])", "x[0].n, x[1].append(1), x[1]", ""),
    ("x = cells(lambda c=c: c.n)", "x[0]()", "p"),
    ("x = numpy.array([(c, 1)], 'O,i4')", "x[0][0].n", ""),
    ("x = pandas.Series([c])", "x[0].n", ""),
    ("x = pandas.Series([1], index=[c])", "x[c], x.index[0].n", ""),
    ("x = pandas.DataFrame({'k': [c], 'l': [[]]})", "x.k[0].n, x.l[0].append(1), x.l[0]", ""),
    ("x = pandas.DataFrame({'k': [1.0]}); y = x.k", "y.__setitem__(0, c.n), x.k[0]", ""),
    ("x = pandas.DataFrame({'k': [1.0]}); y = x[:]", "y.iloc.__setitem__(0, c.n), x.k[0]", ""),
    ("x = bytearray(2); y = numpy.frombuffer(x, 'B')", "y.__iadd__(1), x", "p"),
    ("x = Shallow([c])", "x.link[0].n, x.link.append(1), len(x.link)", ""),
    ("x = Shallow(c)", "x.link.n", ""),
    ("x = Deep([c])", "x.link[0].n", ""),
    ("x = defaultdict(c.read); y = Plain(x)", "x[c.n], len(y.link)", ""),
    ("x = defaultdict(lambda c=c: c.n)", "x[c.n]", "p"),
    ("y = {}; x = types.MappingProxyType(y)", "y.update(k=c.n), x['k']", "p"),
    ("y = {}; x = y.keys(), y.values(), y.items()", "y.update({c.n: 1}), x", "p"),
    ("y = OrderedDict(); x = y.items()", "y.update({c.n: 1}), x", "p"),
    ("y = {}; x = ChainMap({}, y)", "y.update(k=c.n), x['k']", ""),
    ("y = [0]; x = iter(y)", "y.append(c.n), next(x)", ""),
    ("y = dict.fromkeys(range(9)); x = iter(y.values())", "y.update({5: c.n}), next(x)", "p"),
    ("y = dict.fromkeys(range(9)); x = reversed(y.items())", "y.update({3: c.n}), next(x)", "p"),
    ("x = itertools.count(5), itertools.count(0, 0.5)", "[*map(next, x)]", "ps"),
    ("x = types.SimpleNamespace(c=c)", "x.c.n", ""),
    ("x = queue.PriorityQueue(); x.put(9)", "x.put(c.n), x.get(), x.qsize()", "ps"),
    ("x, y = counter()", "x(), y()", "p"),
    ("x = lambda a=[], *, b=c: (a.append(b.n), a)", "x()", "p"),
    ("x = types.MethodType(lambda self, a=[]: (a.append(self.n), a), c)", "x()", "p"),
    ("x = counter", "x is counter", ""),
]  # fmt: skip
every_case = pytest.mark.parametrize(("setup", "step", "may_refuse"), CASES)


@every_case
def test_a_fork_is_exact_and_independent(setup, step, may_refuse):
    expected, sim = rest(build(setup, step)), build(setup, step)
    fork = sim.fork()
    second = fork.fork()
    assert [rest(fork), rest(sim), rest(second)] == [expected] * 3


@every_case
def test_a_restore_is_exact(setup, step, may_refuse):
    expected, sim = rest(build(setup, step)), build(setup, step)
    try:
        snapshot = sim.snapshot()
    except TypeError as error:
        assert "s" in may_refuse and "a.x holds" in str(error)
        return
    for _ in range(3):
        assert rest(sim) == expected
        sim["c"].n += 50
        sim.advance(1)
        sim.restore(snapshot)


@every_case
@pytest.mark.filterwarnings("ignore:Pickle.*itertools")
def test_a_pickle_is_exact(setup, step, may_refuse):
    try:
        loaded = pickled(build(setup, step))
    except pickle.PicklingError as error:
        assert "p" in may_refuse and str(error).startswith("cannot pickle: a.")
        return
    assert rest(loaded) == rest(build(setup, step))


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ("x = Selfish(c)", "a.x holds a Selfish, whose `__deepcopy__` keeps a Counter"),
        ("x = Deep([weakref.ref(c)])", "a.x holds a Deep, whose `__deepcopy__` keeps"),
        (GRID + "y = Deep(x[0])", "a.y holds a ndarray, which shares memory"),
        (
            "x = Bounded(); x.once()",
            "a.x holds a Bounded.*`Bounded.once`; use functools",
        ),
        ("x = memoryview(bytearray(4))[::2]", "a.x holds a memoryview"),
        ("x = queue.SimpleQueue()", "a.x holds a SimpleQueue"),
        ("x = random.SystemRandom()", "a.x holds a SystemRandom"),
        ("x = lambda g=(n for n in 'a'): 0", "a.x holds a generator"),
    ],
)
def test_what_has_no_exact_copy_is_named(setup, message):
    with pytest.raises(TypeError, match=message):
        build(setup, "0").fork()


def test_a_restore_drops_the_later_results_of_a_bounded_cache():
    sim = Simulation()
    bounded = sim.add(Bounded(), "b")
    snapshot = sim.snapshot()
    bounded.add(1), bounded.once()
    with pytest.raises(TypeError, match="b is a Bounded, whose results"):
        sim.snapshot()
    sim.restore(snapshot)
    assert bounded.once() == 0


def test_a_marker_stays_itself():
    assert build("x = MARKER", "0").fork()["a"].x is MARKER


def test_a_weak_reference_ends_with_its_own_target():
    sim = build("y = Counter(); x = weakref.WeakValueDictionary(k=y)", "0")
    outsider = sim["a"].x["outside"] = Counter()
    fork = sim.fork()
    del fork["a"].y
    assert list(fork["a"].x) == ["outside"] and len(sim["a"].x) == 2
    assert fork["a"].x["outside"] is not outsider


@pytest.mark.parametrize(
    "wrap",
    [
        lambda node: lambda: node,
        lambda node: partial(node.__eq__, 1),
        lambda node: defaultdict(node.__dir__),
        lambda node: frozenset([node]),
        lambda node: cells(node),
        weakref.ref,
    ],
)
def test_no_kind_of_link_makes_a_fork_recurse(wrap):
    sim, nodes = Simulation(), chain(Plain, 2000)
    for node in nodes[1:]:
        sim.add(node).link = wrap(node.link)
    assert len(list(sim.fork())) == 1999


@pytest.mark.parametrize("kind", [set, frozenset])
def test_a_set_of_objects_keeps_its_order(kind):
    sim = Simulation()
    held = sim.add(Plain(kind(map(Plain, range(50)))), "a")
    sims = [sim, sim.fork(), sim.fork().fork()]
    sims[1].restore(sims[1].snapshot())
    assert len({tuple(each.link for each in s["a"].link) for s in sims}) == 1
    assert all(isinstance(s["a"].link, kind) for s in sims)
    assert len(pickled(sims[1])["a"].link) == len(held.link)


def test_a_thinned_set_goes_on_in_its_order():
    def play(items):
        items.discard(195)
        return list(items), items.pop(), items.pop(), repr(items)

    sim, items = Simulation(), set(range(200))
    for item in range(3, 190):
        items.remove(item)
    sim.add(Plain(items), "a")
    assert play(sim.fork()["a"].link) == play(items)


def test_a_forks_set_can_be_a_relation():
    class Room:
        house = None

    inverse = psigene.Inverse(Room, "house", ("rooms",), many=False, polled=True)

    @inverse.watch
    class House:
        def __init__(self, rooms):
            self.rooms = rooms

    sim = Simulation()
    inverse.join(sim.add(House({sim.add(Room()) for _ in range(20)}), "a"))
    sim.run(until=0)
    fork = sim.fork().fork()
    names = [[*map(each.name_of, each["a"].rooms)] for each in (sim, fork)]
    fork["a"].rooms.add(room := fork.add(Room()))
    assert names[0] == names[1] and room.house is fork["a"]
    assert fork["a"].rooms.pop().house is None


# Shared code

MODEL = """
import functools, types, psigene
size = functools.cache(lambda tank: tank.level)
config = types.ModuleType("config")
class Tank:
    level, interval = 0, 1
    def update(self): self.helper()
    def helper(self): {}
    def report(self): print(sim.now)
    @property
    def far(self): return tank.level
    @staticmethod
    def fill(): tank.level += 1
class Drop:
    def __init__(self): sim.add(self)
class Gauge:
    def __call__(self): return tank.level
sim = psigene.Simulation()
tank = Tank.main = config.tank = sim.add(Tank(), "main")
Tank.everyone = [tank]
tank.table = Tank.default = [1 + size(tank)]
sim.every(1, tank.update)
"""


def model(body):
    exec(MODEL.format(body), names := {"__name__": "model"})  # noqa: S102
    return names["sim"]


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("tank.level += 1", "tank"),
        ("self.far", "tank"),
        ("Tank.fill()", "tank"),
        ("getattr(self, 'fill')()", "tank"),
        ("Gauge()()", "tank"),
        ("Tank.main.level += 1", "Tank.main"),
        ("len(self.everyone)", "Tank.everyone"),
        ("config.tank.level += 1", "config.tank"),
        ("Drop()", "sim"),
        ("size(self)", "size"),
    ],
)
def test_a_method_that_reaches_the_original_is_named(body, name):
    sim = model(body)
    with pytest.raises(TypeError, match=f"of the original, through `{name}`"):
        sim.fork()


def test_code_that_no_run_calls_is_no_obstacle():
    sim = model("self.level += self.default[0] + isinstance(self, Drop)")
    fork = sim.fork()
    fork.run(until=2)
    assert (fork["main"].level, sim["main"].level) == (2, 0)


def test_an_observer_that_reaches_the_original_is_named():
    sim = model("pass")
    psigene.observe(sim["main"].report, "level")
    with pytest.raises(TypeError, match=r"Tank\.report.*through `sim`"):
        sim.fork()


# The compiled back end


class Boiler:
    def __init__(self, gain):
        self.interval, self.heat, self.total = 1.0, 1.0, 0.0
        self.parts = {Plain(0.1 * 7**n) for n in range(20)}
        self.source = lambda scale=[2.0]: self.heat * gain * scale[0]
        self.loss = types.MethodType(lambda this: (self.heat + this.heat) / 16, self)

    def update(self, dt):
        self.heat += self.source() - self.loss()
        for part in self.parts:
            self.total = self.total / 2 + part.link


def test_a_kernel_reads_the_forks_own_closures_and_sets(monkeypatch):
    def outcome(sim):
        sim.run(until=20)
        assert sim.is_compiled
        return sim["a"].heat, sim["a"].total

    sim = Simulation(backend="compiled")
    psigene.Computation("update(dt)").start(sim.add(Boiler(0.25), "a"))
    sim.run(until=5)
    translated, steps = [], Analysis.steps
    monkeypatch.setattr(Analysis, "steps", lambda *a: translated.append(a) or steps(*a))
    same, changed, before = sim.fork(), sim.fork(), sim["a"].heat
    changed["a"].source.__defaults__[0][0] = 0.25
    assert outcome(changed)[0] == pytest.approx(before * (15 / 16) ** 15)
    assert sim["a"].heat == before
    assert outcome(same) == outcome(sim) and translated == []
