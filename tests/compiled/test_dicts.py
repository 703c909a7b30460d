"""Dicts and their keys compile, and follow whatever happens to them."""

import pytest

MODEL = """
import enum

class Mode(enum.Enum):
    IDLE = "idle"
    BUSY = "busy"

LOSS = {Mode.IDLE: 0, Mode.BUSY: 0.25}
SOOT = {"oil": 0.8, "gas": 0.5}
NOTHING = {}

class Engine:
    interval = 1.0

    def __init__(self, fuel, gears):
        self.fuel, self.gears = fuel, gears
        self.mode, self.turns, self.x = Mode.IDLE, 0, 0.0

    def step(self, dt):
        self.turns += 1
        self.mode = Mode.BUSY if self.turns % 2 else Mode.IDLE
        self.x += LOSS[self.mode] + self.gears.get(self.turns % 4, -1.5)
        if self.turns % 3 not in self.gears or self.gears.get(2.0) is None:
            self.x *= NOTHING.get(self.fuel, 0.5)
        self.x += SOOT[self.fuel]
"""

CHANGES = {
    "none": "",
    "value": "model.SOOT['gas'] = 7.0",
    "key alone": "engines[0].gears[0] = engines[0].gears.pop(2)",
    "new key": "model.NOTHING['oil'] = 3.0",
    "missing key": "engines[1].fuel = 'coal'",
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_look_up_gives_what_python_gives(agree, change):
    def scenario(bench):
        kinds = [("oil", {1: 2.0, 2: 3.0}), ("gas", {3: 5.0}), ("oil", {})]
        engines = [bench.start(bench.model.Engine(*each)) for each in kinds]
        bench.run(10)
        exec(change, {"model": bench.model, "engines": engines})  # noqa: S102
        bench.run(20)
        bench.note([each.x for each in engines])

    bench = agree(MODEL, scenario)
    assert bench.obstacles() == [[]]
    assert bench.compiled_calls


LEDGER = """
import dataclasses, random, typing

class Spot(typing.NamedTuple):
    x: int
    y: float

@dataclasses.dataclass(frozen=True)
class Frozen:
    x: int
    name: str

class Plain:
    pass

PLAIN = [Plain() for _ in range(60)]
WORDS = [f"word {n}" for n in range(60)]

class Ledger:
    interval = 1.0

    def __init__(self):
        self.rng, self.total, self.turns = random.Random(1), 0, 0
        self.table = {key_for(n): n for n in range(0, 60, 3)}
        self.known = frozenset(self.table)

    def step(self, dt):
        table, self.turns = self.table, self.turns + 1
        for _ in range(5):
            key, deed = key_for(self.rng.randrange(60)), self.rng.random()
            if deed < 0.4:
                table[key] = table.get(key, 0) + self.turns
            elif deed < 0.5:
                self.total += table.setdefault(key, 7)
            elif deed < 0.8:
                self.total += table.pop(key, -1)
            elif deed < 0.9 and key in table:
                del table[key]
            elif deed < 0.905:
                table.clear()
            elif deed < 0.95:
                for each, value in table.items():
                    self.total = (3 * self.total + value + table[each]) % 1_000_003
            self.total += len(table) + (key in table) + (key in self.known)
        if self.turns % 97 == 0:
            str(self.total)  # A side exit must undo all of the above.

def key_for(n):
    return KEY
"""
KEYS = {
    "numbers": "n // 2 if n % 3 else n / 2",
    "texts": "WORDS[n]",
    "objects": "PLAIN[n] if n else None",
    "tuples": "(n % 7, (n // 7, WORDS[n % 2]))",
    "named tuples": "Spot(n % 7, -0.0 if n < 7 else n // 7)",
    "dataclasses": "Frozen(n // 2, WORDS[n % 2])",
}


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
def test_a_large_dict_keeps_its_order_through_changes_on_both_sides(agree, key):
    def scenario(bench):
        ledger = bench.start(bench.model.Ledger())
        for until in range(100, 1000, 100):
            bench.run(until)
            bench.note(ledger.total, list(ledger.table.values()))
            ledger.table.pop(bench.model.key_for(until // 100), None)
            ledger.table[bench.model.key_for(until // 20)] = until

    bench = agree(LEDGER.replace("KEY", key), scenario)
    assert bench.compiled_calls > 850


TALLIES = """
import collections, dataclasses, enum, heapq

Size = enum.Enum("Size", "SMALL LARGE")

@dataclasses.dataclass
class Shop:
    name: str
    queue: collections.deque
    twin: object = None

@dataclasses.dataclass
class Buyer:
    shop: Shop
    items: int
    note: float = dataclasses.field(default=0.0, compare=False)

@dataclasses.dataclass(order=True)
class Job:
    due: float
    size: int = dataclasses.field(compare=False)

ROUTE = [("saw", 3.0), ("mill", 4.5)]

def distance(x, y):
    return abs(x) + abs(y)

class Clerk:
    interval = 1.0

    def __init__(self):
        self.shops = [Shop(name, collections.deque()) for name in "ab"]
        self.counts, self.sums = collections.Counter(), collections.defaultdict(float)
        self.buyers, self.jobs, self.log, self.turns, self.place = [], [], [], 0, (0, 0)

    def step(self, dt):
        n = self.turns = self.turns + 1
        BODY
"""
BODIES = {
    "a Counter": "self.counts[n % 3] += 2; self.log.append(self.counts[n % 5])",
    "a defaultdict": "self.sums[n > 0] += 0.5",
    "equal dataclasses": (
        "self.buyers.append(Buyer(self.shops[n % 2], n % 3, n / 2)); "
        "wanted = Buyer(self.shops[n % 5 % 2], n % 4); "
        "wanted in self.buyers and self.log.append(self.buyers.index(wanted)); "
        "self.log.append(wanted != (self.buyers[0] if n % 2 else None))"
    ),
    "ordered dataclasses": (
        "heapq.heappush(self.jobs, Job(n * 7 % 5 / 2, n)); "
        "n % 2 and self.log.append(heapq.heappop(self.jobs).size)"
    ),
    "pairs of text and number": "self.log.append(sum(2 * t for _, t in ROUTE))",
    "the members of an enum": "self.log.append([each.value + n for each in list(Size)][-1])",
    "a spread tuple": "self.log.append(distance(*self.place)); self.place = n, -n",
}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_everyday_containers_and_records_are_no_obstacle(agree, body):
    def scenario(bench):
        clerk = bench.start(bench.model.Clerk())
        for until in 10, 40:
            bench.run(until)
            bench.note(clerk.log, clerk.counts, clerk.sums)

    bench = agree(TALLIES.replace("BODY", body), scenario)
    assert bench.obstacles() == [[]]
    assert bench.compiled_calls >= 38


@pytest.mark.parametrize(
    "body",
    [
        "self.log.append(Buyer(self.shops[0], 1) in self.counts)",
        "self.place = self.place + (1,) if n == 5 else self.place; distance(*self.place)",
        "self.counts[n] = 1\n        for k in self.counts: n > 5 and self.counts.pop(k)",
    ],
    ids=["a key without a hash", "a longer tuple", "a deletion in a loop"],
)
def test_python_raises_its_own_errors(agree, body):
    def scenario(bench):
        clerk = bench.start(bench.model.Clerk())
        with pytest.raises((TypeError, RuntimeError)) as raised:
            bench.sim.run(20)
        bench.note(raised.value, clerk.counts)

    agree(TALLIES.replace("BODY", body), scenario)
