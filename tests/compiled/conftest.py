import importlib.util
import itertools
import math
import sys
import textwrap

import pytest
from psigene import Simulation
from psigene.compiled import pilot
from psigene.compiled.abi import Control
from psigene.compiled.loan import Loan
from psigene.compiled.program import Program
from psigene.runtime.scheduler.periodic import Computation


class Bench:
    """A simulation with its own copy of a model's module, and notes on what it does."""

    def __init__(self, backend, path):
        self.sim = Simulation(backend=backend)
        self.path = path
        self.model = self.load(path)
        self.notes = []
        self.compiled_calls = 0

    def load(self, path):
        spec = importlib.util.spec_from_file_location(path.stem, path)
        sys.modules[path.stem] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def start(self, obj, order=0, **timing):
        """Add an object whose `step(dt)` is called at its `interval`."""
        Computation("step(dt)", order=order).start(self.sim.add(obj), **timing)
        return obj

    def note(self, *values):
        self.notes.append(repr((self.sim.now, *values)))

    def run(self, until):
        """Run on after each error, and note it."""
        while True:
            try:
                return self.sim.run(until)
            except (ArithmeticError, AttributeError, LookupError) as error:
                self.note(error)
            except (AssertionError, NameError, TypeError, ValueError) as error:
                self.note(error)

    def refusals(self):
        """For each computation in turn, why it stays in Python, or None."""
        return [routine.refusal for routine in Program(self.sim, {}).every]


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
        run_chunk = Loan._run_chunk

        def counted(loan):
            status = run_chunk(loan)
            compiled.compiled_calls += loan._control[Control.CALLS]
            return status

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(pilot, "ALLOWANCE", math.inf)
            patch.setattr(Loan, "_run_chunk", counted)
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
