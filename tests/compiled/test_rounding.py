"""Shortcuts in arithmetic give Python's last bit, also close to a tie."""

import math
import random

MODEL = """
class Meter:
    interval, shown, fine, whole = 1.0, 0.0, 0.0, 0.0

    def __init__(self, x):
        self.x = x

    def step(self, dt):
        self.shown, self.fine = round(self.x, 2), round(self.x, 9)
        self.whole = round(self.x, 0)
        self.x = -self.x
"""


def test_rounding_to_digits_gives_what_python_gives(agree):
    draw = random.Random(1).randrange
    values = [(draw(10**6) + 0.5) / scale for scale in (1, 100, 1e9) * 300]
    values += [2.675, 0.125, 0.001, 0.0, 7, True, math.inf, math.nan]

    def scenario(bench):
        meters = [bench.start(bench.model.Meter(x)) for x in values]
        for until in 4, 9:
            bench.run(until)
            bench.note([(each.shown, each.fine, each.whole) for each in meters])

    bench = agree(MODEL, scenario)
    assert bench.obstacles() == [[]]
    assert bench.compiled_calls > 5 * len(values)


SQUARES = """
class Square:
    interval = 1.0

    def __init__(self, side):
        self.side, self.area = side, 0.0

    def step(self, dt):
        self.area = self.side**2
"""


def test_a_square_is_what_python_gives_even_where_that_is_not_the_product(agree):
    draw = random.Random(1).uniform
    sides = [draw(-50, 50) for _ in range(200_000)]
    sides = [x for x in sides if x**2 != x * x] + sides[:200]
    sides += [0.0, -0.0, 1e-170, 1e150, math.inf, math.nan]

    def scenario(bench):
        squares = [bench.start(bench.model.Square(side)) for side in sides]
        bench.run(2)
        bench.note([each.area for each in squares])

    assert agree(SQUARES, scenario).compiled_calls > len(sides)
