"""Corners of Python in which a kernel could easily give another answer."""

import textwrap

import pytest

COMMON = """
import enum, math
import numpy as np

class Level(enum.IntEnum):
    LOW = 1

class Alarm(enum.IntEnum):
    QUIET = 1
    def __bool__(self): return False

class Sign(enum.IntEnum):
    ODD = 1
    def __neg__(self): return 7

class Gear(int, enum.Enum):
    def __new__(cls, teeth, value):
        member = int.__new__(cls, teeth)
        member._value_ = value
        return member
    FIRST = 40, 1

class Doubling:
    def __set__(self, obj, value): vars(obj)["doubled"] = 2 * value

class Curve:
    def __call__(self, x, by=2): return x * by

def twice(*generators):
    return sum(generators[0]) + sum(generators[0])

class Base:
    interval, RATE, doubled = 1.0, 3, Doubling()
    def __init__(s, at):
        s.a = s.b = s.c = s.link = None
        s.items, s.curve, s.doubled = [1, 2, 3], Curve(), 1
        s.wide, s.on = (0.5, np.int64(2**60 + 1))[at], np.True_
        if at:
            s.late = 1.5
"""

COMPILED = {
    "getattr with a default": """
        s.a, s.b = getattr(s, "late", -1), getattr(s.link, "late", s.RATE)
        s.c = getattr(s, "RATE", 0)
    """,
    "hasattr": """
        s.a, s.b, s.c = hasattr(s, "late"), hasattr(s, "step"), hasattr(s.link, "late")
    """,
    "tuple": """
        kept = tuple(2 * e for e in s.items)
        s.a, s.b, s.c = kept[-1], isinstance(kept, tuple), isinstance(list(kept), tuple)
    """,
    "a handler that returns": """
        try:
            s.a = 1 / dt
        except ZeroDivisionError:
            return
        finally:
            s.b = 2
    """,
    "__class__": "s.a, s.b = s.__class__.RATE, s.curve.__class__ is Curve",
    "__call__": "s.a, s.b = s.curve(dt), s.curve(3, by=4)",
    "isclose": """
        s.a, s.b = math.isclose(0.1 + 0.2, 0.3), math.isclose(dt, 1.1, rel_tol=0.01)
        s.c = math.isclose(0, 1e-9, abs_tol=1e-6) and not math.isclose(math.inf, 1)
    """,
    "an enum whose value is not its number": "s.a, s.b = Gear.FIRST + 1, Gear.FIRST.value",
    "a large NumPy int among floats": "s.a = s.wide; s.wide = s.a",
}
ONLY_EQUAL = {
    "an enum with a truth of its own": "s.a = not Alarm.QUIET",
    "an enum with an operator of its own": "s.a = -Sign.ODD",
    "a sum that an enum starts": "s.a = sum((Level.LOW, 1e16, 1.0, -1e16))",
    "a descriptor that only sets": "s.doubled = 4",
    "a generator that is spent": "s.a = twice(e for e in s.items)",
    "a list within a comprehension": """
        s.a = sum(b * c for b, c in [(e, 10) for _ in (1, 2) for e in [i for i in s.items]])
    """,
    "unlike items in a new list": """
        s.a = sum([f(2) for f in (lambda e: e, lambda e: e / 4)])
    """,
    "truncating NumPy's int": """
        try:
            s.a = math.trunc(np.int64(3))
        except TypeError:
            s.a = "refused"
    """,
    "the square of NumPy's truth": "s.a = s.on ** 2",
}
CASES = COMPILED | ONLY_EQUAL


def class_for(number, body):
    body = textwrap.indent(textwrap.dedent(body), " " * 8)
    return f"class Case{number}(Base):\n    def step(s, dt):\n{body}\n"


def scenario(bench):
    classes = (getattr(bench.model, f"Case{at}") for at in range(len(CASES)))
    groups = [
        [bench.start(cls(at), order) for at in range(2)]
        for order, cls in enumerate(classes)
    ]
    bench.sim.run(3)
    for group in groups:
        bench.note([(s.a, s.b, s.c, s.wide, vars(s)["doubled"]) for s in group])


@pytest.fixture(scope="module")
def outcome(play):
    classes = map(class_for, range(len(CASES)), CASES.values())
    plain, compiled = play("\n".join([COMMON, *classes]), scenario)
    return plain, compiled, compiled.obstacles()


@pytest.mark.parametrize(("at", "name"), list(enumerate(CASES)), ids=list(CASES))
def test_a_corner_gives_what_python_gives(outcome, at, name):
    plain, compiled, obstacles = outcome
    assert compiled.notes[at] == plain.notes[at]
    if name in COMPILED:
        assert obstacles[at] == []
        exits = compiled.sim.engine.usage.exits
        assert not any(title.startswith(f"Case{at}.") for title, _ in exits)
