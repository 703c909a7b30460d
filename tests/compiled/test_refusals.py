"""What stays in Python says where and why, and keeps its place."""

import pytest

MODEL = """
import math, weakref
from fractions import Fraction
from psigene.runtime.objects.registry import find_member

class Part:
    size = 1.0

def down(n):
    return down(n - 1) if n else 0  # down

class Base:
    RATE = 1

class Thing(Base):
    RATE = 2
    interval = 1.0

    def __init__(self):
        self.x, self.big, self.ratio = 1.0, 2**70, Fraction(1, 3)
        self.log, self.other, self.prices, self.part = [1.0], [2.0], {"a": 1}, Part()
        self.proxy = weakref.proxy(self.part)

    @classmethod
    def rate(cls):
        return super().RATE  # rate

    def step(self, dt):
        self.x += dt
        STATEMENT  # step
"""

CASES = [
    ("print(self.x)", "step", "this calls `print`"),
    ("self.log.append(self.x)", "step", "this calls `append` of a collection"),
    ("self.log[0] = dt", "step", "this changes an item of a collection"),
    ("self.prices['a'] = dt", "step", "this changes an item of a collection"),
    ("self.x = self.prices.values()[0]", "step", "this indexes"),
    ("self.x = find_member(self)", "step", "`find_member`, which runs only in Python"),
    ("self.x = round(dt, -2)", "step", "0 to 9 digits"),
    ("self.x = math.gamma(dt)", "step", "this calls `gamma`"),
    ("self.x = self.ratio * 2", "step", "`Thing.ratio` holds a fractions.Fraction"),
    ("self.part = Part()", "step", "this calls `Part`"),
    ("self.part = self", "step", "this assigns an object to `Thing.part`"),
    ("self.x = f'{dt}'", "step", "is not in the compiled subset"),
    ("self.x = max(self.part, 1)", "step", "this calculates with an object"),
    ("self.x = self.proxy.size", "step", "`Thing.proxy` holds a proxy"),
    ("self.x = len(self.log if dt else self.other)", "step", "one collection"),
    ("for _ in reversed(enumerate(self.log)): pass", "step", "this reverses"),
    ("self.x = sum(super().RATE for _ in self.log)", "step", "`super`"),
    ("while dt < 0: pass  # step\n        else: pass", "step", "has an `else`"),
    ("self.x = self.rate()", "rate", "`super`"),
    ("self.x = down(3)", "down", "`down` is recursive"),
]


def refusal_of(make_bench, statement):
    bench = make_bench(MODEL.replace("STATEMENT", statement))
    bench.start(bench.model.Thing())
    return bench, *bench.refusals()


@pytest.mark.parametrize(("statement", "where", "reason"), CASES)
def test_a_refusal_names_the_line_and_the_reason(make_bench, statement, where, reason):
    bench, refusal = refusal_of(make_bench, statement)
    assert reason in refusal.reason
    lines = bench.path.read_text("utf-8").splitlines()
    line = next(n for n, text in enumerate(lines, 1) if text.endswith(f"# {where}"))
    assert refusal.place == (str(bench.path), line)


def test_an_int_that_is_too_large_is_named(make_bench):
    _, refusal = refusal_of(make_bench, "self.x = self.big")
    assert "`Thing.big` holds an int too large" in refusal.reason


def test_python_keeps_its_place_between_kernels(agree):
    source = """
        class Doubler:
            interval, x = 1.0, None
            def step(self, dt):
                self.x *= 2

        class Logger:
            interval = 1.0
            def step(self, dt):
                self.log.append(self.target.x)
                self.target.x += 1

        class Negater:
            interval = 1.0
            def step(self, dt):
                self.target.x = -self.target.x
    """

    def scenario(bench):
        model = bench.model
        doubler, logger, negater = model.Doubler(), model.Logger(), model.Negater()
        doubler.x, logger.log, logger.target, negater.target = 1, [], doubler, doubler
        for order, obj in enumerate([doubler, logger, negater]):
            bench.start(obj, order)
        bench.run(4)
        assert logger.log == [2, -6, 10, -22]
        bench.note(doubler.x)

    bench = agree(source, scenario)
    assert bench.compiled_calls == 8
    assert [each is None for each in bench.refusals()] == [True, False, True]
