"""Whatever happens to a model, the answer is Python's."""

import copy
import pickle
import textwrap
from functools import partial

import pytest

RING = """
import math
from dataclasses import dataclass, field

GAIN = 0.5

def pull(x):
    return x * GAIN

@dataclass
class Cell:
    x: float
    count: int = 1
    growth: int = 1
    divisor: float = 2.0
    square: float = 4.0
    interval: float = 1.0
    weights: list = field(default_factory=lambda: [1.0, 2.0])
    next: object = field(default=None, repr=False, compare=False)
    LEAK = 0.125

    def leak(self):
        return self.LEAK

    def step(self, dt):
        self.count *= self.growth
        self.next.x += pull(self.x) / self.divisor
        self.x -= self.leak() * math.sqrt(self.square)
        for weight in self.weights:
            self.x += weight * dt
"""


def ring(bench):
    cells = [bench.start(bench.model.Cell(float(x))) for x in range(3)]
    for at, cell in enumerate(cells):
        cell.next = cells[at - 1]
    return cells


# Each is run with `model`, `sim`, `bench`, `cells`, and `alias` for a cell's list.
CHANGES = {
    "attribute": "cells[1].x = 40.0",
    "attribute through vars": "vars(cells[1])['x'] = 40.0",
    "int in a float attribute": "cells[1].divisor = 3",
    "interval": "cells[1].interval = 0.5",
    "link": "cells[0].next = cells[0]",
    "link to nothing": "cells[1].next = None",
    "list through an alias": "alias.append(5.0)",
    "item through an alias": "alias[0] = -3.0",
    "module constant": "model.GAIN = 0.25",
    "helper": "model.pull = abs",
    "class attribute": "model.Cell.LEAK = 2.0",
    "class attribute hidden": "cells[2].LEAK = 2.0",
    "method of the class": "model.Cell.leak = lambda self: 3.0",
    "method of an object": "cells[1].leak = lambda: 3.0",
    "object added": "cells.append(bench.start(model.Cell(9.0, next=cells[0])))",
    "object removed": "sim.remove(cells[1])",
    "int beyond 64 bits": "cells[1].growth = 10**7",
    "division by zero": "cells[1].divisor = 0.0",
    "math domain error": "cells[1].square = -1.0",
}


@pytest.mark.parametrize("from_callback", [False, True], ids=["between", "callback"])
@pytest.mark.parametrize("change", CHANGES.values(), ids=list(CHANGES))
def test_a_change_takes_effect_at_once(agree, change, from_callback):
    def scenario(bench):
        cells = ring(bench)
        names = {**vars(bench), "bench": bench, "cells": cells}
        apply = partial(exec, change, names | {"alias": cells[1].weights})
        if from_callback:
            bench.sim.at(3.5, apply)
        else:
            bench.run(3.5)
            apply()
        bench.run(8)
        bench.note(cells)

    assert agree(RING, scenario).compiled_calls >= 9


@pytest.mark.parametrize(("name", "bad"), [("divisor", 0.0), ("square", -1.0)])
def test_an_error_leaves_the_same_state_and_the_kernel_resumes(agree, name, bad):
    def scenario(bench):
        cells = ring(bench)
        bench.sim.at(2.5, lambda: setattr(cells[1], name, bad))
        with pytest.raises((ZeroDivisionError, ValueError)) as caught:
            bench.sim.run(10)
        bench.note(caught.value, caught.value.__notes__, cells)
        setattr(cells[1], name, 1.0)
        bench.sim.run(10)
        bench.note(cells)

    assert agree(RING, scenario).compiled_calls == 28


def test_objects_stay_ordinary(agree):
    def scenario(bench):
        cells = ring(bench)
        looks = [
            str,
            lambda cell: list(vars(cell).items())[:-1],
            lambda cell: [cell == other for other in cells],
            lambda cell: cell == copy.copy(cell),
            lambda cell: isinstance(cell, bench.model.Cell),
            lambda cell: type(copy.copy(cell)) is bench.model.Cell,
            lambda cell: copy.deepcopy(cell).next,
        ]
        for at, look in enumerate(looks):
            bench.sim.at(at + 1.5, lambda look=look: bench.note(look(cells[0])))
        bench.sim.at(9.5, lambda: bench.note(pickle.loads(pickle.dumps(cells))))
        for at, look in enumerate([*looks, lambda c: pickle.loads(pickle.dumps(c))]):
            bench.sim.run(11 + at)
            bench.note(look(cells[0]))

    assert agree(RING, scenario).compiled_calls == 3 * 18


def test_a_method_edited_after_import_runs_as_it_was_loaded(agree):
    def scenario(bench):
        cells = ring(bench)
        bench.path.write_text(RING.replace("self.x -=", "self.x +="), "utf-8")
        bench.run(3)
        bench.note(cells)

    (verdict,) = agree(RING, scenario).verdicts()
    assert "not that of the code which is loaded" in verdict.reason


def test_a_helper_in_another_file_counts_as_it_was_loaded(agree):
    def scenario(bench):
        cells, path = ring(bench), bench.path.with_name("edited_helper.py")
        for at, (text, is_loaded) in enumerate(
            [("x * 0.5", True), ("x - 0.25", True), ("x + 0.125", False)], 1
        ):
            path.write_text(f"def pull(x):\n    return {text}\n", "utf-8")
            if is_loaded:
                bench.model.pull = bench.load(path).pull
            cells[0].next = cells[at % 3]
            bench.run(2 * at)
            bench.note(cells)

    assert agree(RING, scenario).compiled_calls >= 12


def test_objects_of_every_make(agree):
    source = """
        import dataclasses, typing
        import attrs, pydantic

        class Slotted:
            __slots__ = ("x",)
            def __init__(self, x): self.x = x

        @attrs.define
        class Attrs:
            x: float

        class Pydantic(pydantic.BaseModel):
            x: float

        @dataclasses.dataclass(frozen=True)
        class Frozen:
            x: float

        class Named(typing.NamedTuple):
            x: float

        class Driver:
            interval = 1.0
            def step(self, dt):
                for part in self.parts:
                    for constant in self.constants:
                        part.x += constant.x * dt
    """

    def scenario(bench):
        model, driver = bench.model, bench.model.Driver()
        driver.parts = [model.Slotted(1.0), model.Attrs(2.0), model.Pydantic(x=3.0)]
        driver.constants = [model.Frozen(0.1), model.Named(0.7)]
        bench.start(driver)
        bench.sim.every(2, lambda: bench.note([part.x for part in driver.parts]))
        for part in driver.parts:
            bench.sim.at(2.5, partial(setattr, part, "x", -1.0))
        bench.run(6)
        bench.note(driver.parts[1:], driver.constants)

    assert agree(source, scenario).compiled_calls == 6


def test_a_class_default_is_hidden_only_where_it_was_assigned(agree):
    source = """
        class Alarm:
            interval, rings = 1.0, 0
            def step(self, dt):
                if self.is_set:
                    self.rings += 1
    """

    def scenario(bench):
        alarms = [bench.start(bench.model.Alarm()) for _ in range(2)]
        alarms[0].is_set, alarms[1].is_set = True, False
        bench.run(3)
        bench.model.Alarm.rings = 100
        bench.note([alarm.rings for alarm in alarms])

    bench = agree(source, scenario)
    assert (bench.compiled_calls, bench.exits) == (5, 1)  # Python makes the attribute.


MISTAKES = [
    "s.x / 0",
    "s.x = 1 << 70",
    "s.x = 4000000000000 * 4000000000000",
    "s.x = (-s.x) ** 0.5",
    "s.x = math.exp(1000)",
    "s.x = int(math.inf)",
    "s.x = (1, 2)[s.nothing]",
    "s.x = s.items[-3]",
    "s.x = 1 if 1 | s.nothing else 2",
    "s.x = min(i for i in s.items if i > 9)",
    "s.x = later; later = 1",
    "s.x = s.missing",
    "a, b, c = s.items",
    "assert s.x < 0, 'too high'",
]


def test_what_a_kernel_cannot_do_is_done_by_python(agree):
    branches = "".join(
        f"if s.turn == {turn}: {text}\n" for turn, text in enumerate(MISTAKES)
    )
    source = "import math\nclass Clumsy:\n  def step(s, dt):\n"
    source += textwrap.indent(f"s.turn += 1\n{branches}", "    ")

    def scenario(bench):
        obj = bench.model.Clumsy()
        obj.interval, obj.turn, obj.nothing, obj.items = 1.0, -2, None, [1, 2]
        bench.start(obj)
        for until in range(1, len(MISTAKES) + 3):
            obj.x = 2.0
            bench.run(until)
            bench.note(obj.turn, obj.x)

    assert agree(source, scenario).compiled_calls == 2
