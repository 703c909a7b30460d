"""A frame does what the generator would, however it is driven and copied."""

import copy
import pickle
import random
import sys

import pytest
from psigene.runtime import begin
from random_generators import Writer


def load(folder, text, name="steps"):
    folder.write(f"{name}.py", text)
    sys.path.insert(0, str(folder.root))
    return __import__(name)


class Real:
    def __init__(self, function):
        self.log = []
        self.generator = function(self.log, 0)

    def step(self, value, error):
        try:
            send = self.generator.send
            return "yields", self.generator.throw(error) if error else send(value)
        except StopIteration as end:
            return "returns", end.value


class Rewritten:
    def __init__(self, function):
        self.log = []
        self.frame = begin(function, self.log, 0)

    def step(self, value, error):
        result = self.frame.step(value, error)
        return "yields" if self.frame.at >= 0 else "returns", result


def story(runner, boom, seed, copier=lambda runner: runner):
    """All that happens when random values and errors are sent in."""
    draw, outcomes, value, error = random.Random(seed), [], None, None
    for _ in range(40):
        try:
            outcomes.append(runner.step(value, error))
        except (boom, ValueError, NameError) as failure:
            outcomes.append(("raises", isinstance(failure, NameError) or type(failure)))
        if outcomes[-1][0] != "yields":
            break
        runner = copier(runner)
        value, error = draw.randrange(3), boom(1) if draw.random() < 0.1 else None
    return outcomes, list(runner.log)


def compare(folder, seed):
    module = load(folder, Writer(seed).module(), f"random{seed}")
    copiers = [copy.deepcopy, lambda runner: pickle.loads(pickle.dumps(runner))]
    for run in range(8):
        expected = story(Real(module.main), module.Boom, run)
        found = story(Rewritten(module.main), module.Boom, run, *copiers[run : run + 1])
        assert found == expected, (seed, run)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("seed", range(8))
def test_random_generators(folder, seed):
    compare(folder, seed)
