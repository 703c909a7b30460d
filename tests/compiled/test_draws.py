"""Each method of `random.Random` draws in a kernel what it draws in Python."""

import random

import pytest

DRAWS = {
    "random": "",
    "uniform": "1, 2.5",
    "triangular": "0, 3, 1",
    "randrange": "3, 50, 4",
    "randint": "-2, 2**40",
    "getrandbits": "45",
    "choice": "self.deck",
    "choices": "self.deck, [1, 2, 0.5, 4], k=2",
    "sample": "range(100), 6",
    "shuffle": "self.deck",
    "gauss": "1, 2",
    "normalvariate": "1, 2",
    "lognormvariate": "0, 0.5",
    "expovariate": "2",
    "vonmisesvariate": "1, 4",
    "gammavariate": "0.5 * self.deck[0], 2",
    "betavariate": "2, 3",
    "paretovariate": "3",
    "weibullvariate": "1, 1.5",
}
if hasattr(random, "binomialvariate"):
    DRAWS["binomialvariate"] = "5 * self.deck[0], 0.6"  # Larger ones need `lgamma`.

MODEL = """
import random
import psigene

class Gambler:
    interval = 1.0
    def __init__(self):
        self.own, self.deck, self.log = random.Random(5), [1, 2, 3, 4], []
    def step(self, dt):
        source = {source}
        {draws}
        if len(self.log) % 50 == 0:
            repr(source)
"""


def scenario(bench):
    random.seed(3)
    gambler = bench.start(bench.model.Gambler())
    bench.sim.name_of(gambler)  # Python gives out the first default name.
    for until in (1, 120):
        bench.run(until)
        bench.note(gambler.log, gambler.deck, gambler.own.random(), random.random())


def test_every_method_is_tried():
    others = {"seed", "getstate", "setstate", "randbytes", "VERSION"}
    assert {name for name in dir(random.Random) if name[0] != "_"} == others | {*DRAWS}


@pytest.mark.parametrize("source", ["psigene.random_of(self)", "self.own", "random"])
def test_the_draws_agree_and_a_side_exit_takes_them_back(agree, source):
    draws = ", ".join(f"source.{name}({given})" for name, given in DRAWS.items())
    text = MODEL.format(source=source, draws=f"self.log.append(({draws}))")
    bench = agree(text, scenario)
    assert (bench.compiled_calls, bench.exits) == (118, 2)
