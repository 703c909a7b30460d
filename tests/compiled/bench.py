"""A simulation of a model that is given as source text."""

import importlib.util
import sys

from psigene import Computation, Simulation
from psigene.compiled.report import as_it_stands


class Bench:
    """A simulation with its own copy of a model's module, and notes on what it does."""

    def __init__(self, backend, path):
        self.sim = Simulation(backend=backend)
        self.path = path
        self.model = self.load(path)
        self.notes = []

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

    def verdicts(self):
        return as_it_stands(self.sim).verdicts

    def obstacles(self):
        """For each computation in turn, what a kernel leaves to Python."""
        return [list(verdict.obstacles) for verdict in self.verdicts()]

    @property
    def compiled_calls(self):
        return self.sim.engine.usage.machine_code.count

    @property
    def exits(self):
        return sum(each.count for each in self.sim.engine.usage.exits.values())

    @property
    def programs(self):
        return self.sim.engine.usage.compiling.count
