from textwrap import dedent, indent

import pytest
from psigene import Simulation

CLASSES = """\
import functools
from datetime import timedelta
from random import Random

import psigene
from psigene import Event, Interrupt, all_of, first_of, receive, spawn

class Desk:
    pass

class Lift:
    pass

class Shelf:
    pass

class Tank:
    pass

class Base:
    def __init__(self, **values):
        self.log = []
        vars(self).update(values)

    @property
    def sim(self):
        return psigene.simulation_of(self)

    def note(self, *what):
        self.log.append((self.sim.now, *what))

class Actor(Base):
"""
BINDINGS = """
Bind Resource; target = Desk; End
Bind Resource; target = Lift; preemptive = True; End
Bind Store; target = Shelf; capacity = 2; End
Bind Container; target = Tank; capacity = 10; initial = 4; End
Bind Process; target = Actor; run = run; process = process; End
""".replace("; ", "\n")


@pytest.fixture
def sim():
    """Each test has a model of its own, and compiling them all would take minutes."""
    return Simulation(backend="python")


@pytest.fixture
def texts():
    """The classes and the bindings of a model, given the methods of its Actor."""
    return lambda methods: (CLASSES + indent(dedent(methods), "    "), BINDINGS)


@pytest.fixture
def stage(folder, sim, texts):
    """Adds an Actor with these methods, which has one of each thing to queue for."""

    def add(methods, **values):
        app = folder.load(*texts(methods))
        kinds = {n.lower(): getattr(app, n) for n in ("Desk", "Lift", "Shelf", "Tank")}
        things = {name: sim.add(kind(), name) for name, kind in kinds.items()}
        return sim.add(app.Actor(**things, **values), "actor")

    return add


@pytest.fixture
def play(stage, sim):
    """Runs such an Actor to the end, and returns its log."""

    def run(methods, **values):
        actor = stage(methods, **values)
        sim.run()
        return actor.log

    return run
