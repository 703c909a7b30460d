"""`round` with digits decides by the exact value, also where scaling makes a tie."""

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
