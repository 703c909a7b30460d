"""Each feature gives Python's values and types, and does so in a kernel."""

import math
import textwrap

import pytest

COMMON = """
import bisect, collections, enum, math
from psigene.runtime import simulation_of

GAIN = 2.5
GRID, PRICES = [[1, 2.5], [], [0.1]], {"day": 3, "night": 1.5}
QUEUE = collections.deque([1, 2])
TABLE = (-1.0, 0.0, 0.5, 3.0)

class Mode(enum.Enum):
    OFF = 0
    ON = 2

def scaled(x, by=GAIN, *, plus=1):
    return x * by + plus

def adder(amount):
    return lambda x: x + amount

add_three = adder(3)

def first_above(parts, limit):
    for part in parts:
        for turn in range(2):
            if part.size + turn > limit:
                return part.size
    return None

class Part:
    def __init__(self, size):
        self.size, self.next, self.weights = size, None, [size, 1]
    def worth(self):
        return self.size
    def weight(self):
        return sum(self.weights)

class Double(Part):
    def worth(self):
        return 2 * super().worth()

class Base:
    interval = 1.0
    LIMIT = 4
    def __init__(self):
        self.a = self.b = self.c = self.d = None
        self.__hidden, self.asked, self.mode, self.label = 0.5, 0, Mode.OFF, "low"
    @property
    def hidden(self):
        return self.__hidden
    @hidden.setter
    def hidden(self, value):
        self.__hidden = value / 2
    def ask(self, answer):
        self.asked += 1
        return answer
    @staticmethod
    def twice(x):
        return x + x
    @classmethod
    def limit(cls):
        return cls.LIMIT
"""

# x is a float, n an int, m any number, o a number or None; a to d take the results.
FEATURES = {
    "floats": "s.a, s.b, s.c, s.d = s.x * dt - 0.1, s.x / 3, -s.x, s.x * 0",
    "ints": "s.a, s.b, s.c, s.d = s.n * 7 - 1, s.n // -3, s.n % -3, s.n / 7",
    "bits": "s.a, s.b, s.c, s.d = s.n & 6 ^ 1, ~s.n << 2, s.n >> 1, (s.n > 0) | False",
    "float division": "s.a, s.b = s.x % -0.7, s.x // 0.7",
    "mixed": "s.a, s.b, s.c, s.d = s.m * -1, -s.m, abs(s.m), s.m + True",
    "mixed division": "s.a, s.b = divmod(s.m, -2)",
    "powers": "s.a, s.b, s.c, s.d = s.n**3, 2**s.n, s.m**2, pow(abs(s.x), 0.3)",
    "rounding": "s.a, s.b, s.c, s.d = round(s.x), int(s.m), math.floor(s.x), math.ceil(s.m)",
    "math": """
        s.a, s.b = math.sin(s.x) + math.exp(s.m), math.atan2(s.x, s.n)
        s.c, s.d = math.log(abs(s.x) + 1, 3), math.sqrt(math.radians(abs(s.n)))
    """,
    "ties": "s.a, s.b, s.c, s.d = min(s.m, 0), max(0.0, s.m), max(s.m, 1, True), min(s.x, 0.0)",
    "not a number": """
        nan = s.x * math.inf * 0
        s.a, s.b, s.c, s.d = min(nan, 1), max(1, nan), nan != nan, not nan
    """,
    "comparisons": "s.a, s.b, s.c, s.d = -1 < s.n <= s.x, s.m == 1, s.n in (0, 3), s.o is None",
    "short circuits": """
        s.a, s.b = s.m and s.ask(s.x), s.o or s.ask(7)
        s.c = s.n != 0 and 1 / s.n > 0
        s.d = 0 < s.n < s.ask(4)
    """,
    "order of evaluation": """
        s.a = s.asked + s.ask(1) + s.asked
        s.asked += s.ask(10)
        p, q = s.n, s.x
        p, q = q, p + 1
        s.b, s.c = p, q
    """,
    "loops": """
        total = 0
        for i in range(s.n, -4, -2):
            if i == 1:
                continue
            total += i
        while total < 20:
            total += 7.5
            if total > 12:
                break
        s.a = total
    """,
    "a local set in a loop": """
        for i in [2, s.x]:
            last = i
        s.a = last
    """,
    "zip, enumerate, reversed": """
        s.a = 0.0
        for i, (part, t) in enumerate(zip(reversed(s.parts), TABLE)):
            s.a += i * part.size * t
    """,
    "early return": "s.a = first_above(s.parts, s.x)",
    "sum": """
        s.a = sum(p.size for p in s.parts if p.size != 2)
        s.b = sum((1e16, s.x, 0.1, s.n, -1e16))
    """,
    "extremes": """
        s.a = min((p.size for p in s.parts), default=None)
        s.b = max(t * s.m for t in TABLE)
    """,
    "any and all": "s.a, s.b = any(s.ask(t) > s.x for t in TABLE), all(p.size for p in s.parts)",
    "tables": "s.a, s.b, s.c = TABLE[s.n % 4 - 4], bisect.bisect(TABLE, s.x), len(s.parts)",
    "helpers": "s.a, s.b, s.c = scaled(s.m), scaled(s.n, plus=s.x, by=2), add_three(s.n)",
    "class members": "s.a, s.b, s.c = s.twice(s.n), s.limit(), Base.LIMIT",
    "properties": "s.hidden += s.x",
    "enums and strings": """
        match s.mode:
            case Mode.OFF if s.x > 0:
                s.mode, s.label = Mode.ON, "high"
            case _:
                s.mode = Mode.OFF
        s.a, s.b, s.c = s.mode.value, s.mode is Mode.ON, s.label == "low"
    """,
    "optional links": """
        part, s.a = s.part, 0
        while part is not None:
            s.a += part.size
            part = part.next
    """,
    "subclasses": """
        if s.part:
            s.a, s.b = s.part.worth(), isinstance(s.part, Double)
            s.part.size += 1
    """,
    "collections of subclasses": "s.a = s.part.weight() if s.part else -1",
    "other collections": """
        s.a = sum(cell * s.x for row in GRID for cell in row)
        s.b, s.c = max(PRICES.values()), QUEUE[-1]
        s.d = math.fabs(s.m) if GRID[0] else None
    """,
    "a search that may find nothing": """
        best = None
        for part in s.parts:
            if best is None or part.size > best.size:
                best = part
        s.a, s.b = best is s.part, best.worth() if best else None
    """,
    "time": "s.a = simulation_of(s).now * dt",
}
STEPS = 3
DATA = [
    (0.0, 0, 0, None),
    (-0.0, 1, -0.0, 0),
    (2.5, 3, True, 1.5),
    (-1.5, -7, -3, None),
    (0.5, 8, 1.0, False),
    (3.7, -1, -2.25, 2),
]


def class_for(number, body):
    body = textwrap.indent(textwrap.dedent(body), " " * 8)
    return f"class Feature{number}(Base):\n    def step(s, dt):\n{body}\n"


def populate(bench, order):
    model = bench.model
    for row, data in enumerate(DATA):
        obj = getattr(model, f"Feature{order}")()
        obj.x, obj.n, obj.m, obj.o = data
        sizes = [0.1, 2, 0.7, math.pi, 0][:row]
        obj.parts = [(model.Part, model.Double)[i % 2](x) for i, x in enumerate(sizes)]
        obj.part = obj.parts[-1] if obj.parts else None
        if row > 1:
            obj.part.next = obj.parts[0]
        yield bench.start(obj, order)


def scenario(bench):
    groups = [list(populate(bench, order)) for order in range(len(FEATURES))]
    bench.sim.run(STEPS)
    for group in groups:
        bench.note([{**vars(obj), "part": None, "parts": None} for obj in group])


@pytest.fixture(scope="module")
def outcome(play):
    classes = map(class_for, range(len(FEATURES)), FEATURES.values())
    plain, compiled = play("\n".join([COMMON, *classes]), scenario)
    return plain, compiled, compiled.obstacles()


@pytest.mark.parametrize("at", range(len(FEATURES)), ids=list(FEATURES))
def test_a_feature_is_compiled_and_agrees(outcome, at):
    plain, compiled, obstacles = outcome
    assert obstacles[at] == []
    assert compiled.notes[at] == plain.notes[at]


def test_no_call_was_left_to_python(outcome):
    assert outcome[1].compiled_calls == len(FEATURES) * len(DATA) * STEPS
