"""What stays in Python says where and why, and keeps its place."""

import pytest

MODEL = """
import enum, logging, math, random, statistics, weakref
import numpy as np, numpy.random
from fractions import Fraction
from psigene.runtime.objects.registry import name_of

Mode, log = enum.Enum('Mode', 'ON OFF'), logging.getLogger()
log.isEnabledFor(logging.WARNING)

class Part:
    size = 1.0

def down(n):
    return down(n - 1) if n > 0 else print(n) if n else 0  # down

class Base:
    RATE = 1

class Thing(Base):
    RATE = 2
    interval = 1.0

    def __init__(self):
        self.x, self.big, self.ratio = 1.0, 2**70, Fraction(1, 3)
        self.log, self.other, self.prices, self.part = [1.0], [2.0], {"a": 1}, Part()
        self.tags, self.curve = {1.0}, np.zeros(2)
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
    ("self.tags.add(self.x)", "step", "this uses `add` of a set"),
    ("self.curve[0] = dt", "step", "this changes an item of a NumPy array"),
    ("self.log = self.log[::2]", "step", "is not in the compiled subset"),
    ("self.x = self.prices.values()[0]", "step", "this indexes"),
    ("self.x = name_of(self)", "step", "`name_of`, which runs only in Python"),
    ("self.x = math.gamma(dt)", "step", "this calls `gamma`"),
    ("self.x = self.ratio * 2", "step", "this calculates with a Fraction"),
    ("self.x = self.big + 1", "step", "an int that is too large"),
    ("self.part = Fraction(1, 2)", "step", "this makes a new Fraction"),
    ("self.x = f'{dt}'", "step", "is not in the compiled subset"),
    ("self.x = max(self.part, 1)", "step", "this calculates with a Part"),
    ("self.x = self.proxy.size", "step", "finds its attributes in a way of its own"),
    ("self.x = np.random.rand()", "step", "this draws a random number with NumPy"),
    ("self.log = {dt}", "step", "this keeps a new set"),
    (
        "for n in (1, 2): self.part = lambda: n",
        "step",
        "captures `n`, which may change",
    ),
    ("for _ in reversed(enumerate(self.log)): pass", "step", "this reverses"),
    ("self.x = max(super().RATE for _ in (1, 2))", "step", "`super`"),
    ("log.warning('low')", "step", "this calls `Logger.warning`"),
    ("self.x = statistics.mean(self.log)", "step", "this calls `mean`"),
    ("self.x = Mode(1)", "step", "this looks up a member of `Mode` by its value"),
    ("np.interp(dt, (0, 1), (0, 1), period=2)", "step", "`interp` with an argument"),
    ("self.x = self.rate()", "rate", "`super`"),
    ("self.x = down(dt)", "down", "this calls `print`"),
]


def verdict_on(make_bench, statement):
    bench = make_bench(MODEL.replace("STATEMENT", statement))
    bench.start(bench.model.Thing())
    return bench, *bench.verdicts()


@pytest.mark.parametrize(("statement", "where", "reason"), CASES)
def test_an_obstacle_has_a_line_a_reason_and_a_remedy(
    make_bench, statement, where, reason
):
    bench, verdict = verdict_on(make_bench, statement)
    (obstacle,) = verdict.obstacles
    assert reason in obstacle.reason and obstacle.remedy
    lines = bench.path.read_text("utf-8").splitlines()
    line = next(n for n, text in enumerate(lines, 1) if text.endswith(f"# {where}"))
    assert obstacle.place == (str(bench.path), line)
    is_in_a_branch = any(each in statement for each in ("down", "for n", "warning"))
    assert verdict.compiles == is_in_a_branch


def test_every_obstacle_is_named(make_bench):
    lines = [
        "noise = np.random.rand()",
        "self.x += noise",
        "if noise > 0.5:",
        "    print(dt)",
        "self.tags.add(dt)",
    ]
    _, verdict = verdict_on(make_bench, "\n        ".join(lines))
    first = verdict.place[1]
    assert [each.place[1] - first for each in verdict.obstacles] == [0, 3, 4]


def test_every_obstacle_within_an_expression_is_named(make_bench):
    _, verdict = verdict_on(
        make_bench, "self.x = max(np.cos(dt) + np.sin(dt), np.tan(dt))"
    )
    names = [each.reason.split("`")[1] for each in verdict.obstacles]
    assert names == ["cos", "sin", "tan"]


def test_python_keeps_its_place_between_kernels(agree):
    source = """
        class Doubler:
            interval, x = 1.0, None
            def step(self, dt):
                self.x *= 2

        class Logger:
            interval = 1.0
            def step(self, dt):
                self.log.append(int(repr(self.target.x)))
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
    assert [each.compiles for each in bench.verdicts()] == [True, False, True]
