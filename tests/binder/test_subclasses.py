"""What subclasses inherit of their bases' patterns, and what they keep of their own."""

import pytest
from psigene import Simulation

FAMILY = """
from dataclasses import dataclass

@dataclass
class Base:
    n: int = 0
    def tick(self): self.n += 1
    def tock(self): self.n += 100

class Left(Base): ...
class Right(Base): ...
class Both(Left, Right): ...
"""


def bind(target, compute="tick", *lines):
    lines = "\n".join([f"target = {target}", f"compute = {compute}", *lines])
    return f"Bind ContinuousComputation\n{lines}\nEnd\n"


def counts(sim, *objects):
    for each in objects:
        sim.add(each)
    sim.run(until=30)
    return [each.n for each in objects]


def test_a_diamond_gets_the_patterns_of_both_sides(folder, make_sim):
    app = folder.load(FAMILY, bind("Left") + bind("Right", "tock", "interval = 10 s"))
    assert counts(make_sim(), app.Base(), app.Left(), app.Right(), app.Both()) == [
        0,
        1,
        300,
        301,
    ]


def test_an_exception_holds_for_its_subclasses_and_for_one_binding(folder, make_sim):
    app = folder.load(
        FAMILY, bind("Base", "tick", "Except Left") + bind("Base", "tock")
    )
    objects = app.Base(), app.Left(), app.Right(), app.Both()
    assert counts(make_sim(), *objects) == [101, 100, 101, 100]


def test_an_excepted_class_can_be_bound_in_its_own_way(folder, make_sim):
    own = bind("Left", "tick", "interval = 10 s")
    app = folder.load(FAMILY, bind("Base", "tock", "Except Left") + own)
    assert counts(make_sim(), app.Left(), app.Right(), app.Both()) == [3, 100, 3]


def test_a_member_of_a_subclass_is_not_captured(folder, make_sim):
    classes = (
        FAMILY + "class Own(Base):\n  interval = ['x']\n  def init(self): self.n = -9"
    )
    own = folder.load(classes, bind("Base")).Own()
    assert (counts(make_sim(), own), own.interval) == ([1], ["x"])


def test_a_constructor_of_a_subclass_sees_the_generated_attributes(folder):
    classes = """
        class Base:
            interval: float
            def __init__(self): self.n, self.rate = 0, 1 / self.interval
            def tick(self): self.n += 1

        class Child(Base): ...

        class Polite(Child):
            def __init__(self): super().__init__()

        class Careless(Base):
            def __init__(self): self.n, self.rate = 0, 1 / self.interval
    """
    app = folder.load(classes, bind("Base"))
    for cls in (app.Base, app.Child, app.Polite, app.Careless):
        assert cls(interval=2).rate == 0.5, cls


def test_a_value_that_a_subclass_gives_to_a_declared_attribute_is_kept(folder, sim):
    classes = """
        class Base:
            interval: float
            n = 0
            def tick(self): self.n += 1

        class Quick(Base):
            interval = 10.0
    """
    refusal = folder.refusal(classes, bind("Base"))
    assert "Quick has its own `interval`" in refusal and "give Base a value" in refusal
    classes = classes.replace("interval: float", "interval = 30.0")
    app = folder.load(classes, bind("Base", "tick", "interval = interval"))
    assert app.Quick().interval == 10
    assert counts(sim, app.Base(), app.Quick()) == [1, 3]


def test_an_override_with_other_parameters_is_refused(folder):
    classes = FAMILY + "class Odd(Base):\n  def tick(self, speed): pass"
    assert "is overridden in Odd" in folder.refusal(classes, bind("Base"))


def test_the_users_own_class_is_refused_by_a_simulation(folder):
    app = folder.load(FAMILY, bind("Base"))
    with pytest.raises(TypeError, match="use the generated class"):
        Simulation().add(app.model.Left())
