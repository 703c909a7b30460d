import itertools
import math
import sys
import textwrap

import pytest
from bench import Bench
from psigene.compiled.engine import insisting


@pytest.fixture(scope="session")
def make_bench(tmp_path_factory):
    paths = []
    numbers = itertools.count()

    def make(source, backend="compiled"):
        paths.append(tmp_path_factory.mktemp("model") / f"model_{next(numbers)}.py")
        paths[-1].write_text(textwrap.dedent(source), "utf-8")
        return Bench(backend, paths[-1])

    yield make
    for path in paths:
        del sys.modules[path.stem]


@pytest.fixture(scope="session")
def play(make_bench):
    """Plays a scenario on both back ends, and returns the two benches."""

    def play(source, scenario):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(insisting, "ALLOWANCE", math.inf)
            plain, compiled = make_bench(source, "python"), make_bench(source)
            scenario(plain)
            scenario(compiled)
        return plain, compiled

    return play


@pytest.fixture
def agree(play):
    """Checks that both back ends leave the same notes, and returns the compiled bench."""

    def agree(source, scenario):
        plain, compiled = play(source, scenario)
        assert plain.notes
        assert compiled.notes == plain.notes
        return compiled

    return agree
