"""Slips in expressions and cells are refused, and code that only looks like one is not."""

import pytest

HOUSE = """
from __future__ import annotations
from dataclasses import dataclass, field
from queue import Queue

COUNT = 0

def is_night(): return False
def data(): return 1
def chimes(): yield

@dataclass
class Lamp:
    on: bool = False
    def is_lit(self): return self.on
    def blink(self): yield

class Dimmer(Lamp):
    level = 1.0

class Bag:
    def __init__(self, **values): vars(self).update(values)

class Proxy:
    def __getattr__(self, name): return 1

@dataclass
class Door:
    lamp: Lamp
    lamps: list[Lamp]
    bag: Bag
    proxy: Proxy
    queue: Queue
    locked: bool = False
    handler: object = None

    def is_free(self): return True
    def count(self):
        for self.turn in range(2):
            self.visits = 1
        self.lamp.owner = self
    def later(self, callback): self.handler = callback
    def swing(self): yield 1
    async def creak(self): return 1
"""
OTHERS = """
Bind VariableValue
    target = Door
    variable = made
End
Bind MethodAlias
    target = Door
    alias = sway
    realName = swing
End
"""


def bind(pattern, lines):
    return f"Bind {pattern}\ntarget = Door\n" + lines.replace("; ", "\n") + "\nEnd\n"


def machine(*cells):
    rows = "".join(f"| a | a | e{at} | | {each} |\n" for at, each in enumerate(cells))
    return f"Bind StateMachine\ntarget = Door\ntransitions =\n{rows}End\n{OTHERS}"


SLIPS = {
    "self.is_free |": "write `self.is_free()`",
    "not self.lamp.is_lit |": "`self.lamp.is_lit` is not called",
    "self.locked or self.is_free |": "is not called",
    "self.is_free == True |": "is not called",
    "self.queue.empty |": "is not called",
    "any(each.is_lit for each in self.lamps) |": "`each.is_lit` is not called",
    "is_night |": "write `is_night()`",
    "self.lamps[0].onn |": "did you mean `on`?",
    "self.lockd |": "Door has no member `lockd`",
    "| self.count": "write `self.count()`",
    "| self.sway": "write `self.sway()`",
    "| self.locked = self.is_free": "is not called",
    "| self.count(); self.locked": "has no effect",
    "| self.visits + 1": "has no effect",
    "| self.locked: True": "has no effect",
    "| lambda: self.count()": "has no effect",
    "| self.locked == self.is_free()": "assign with `=`",
    "| self.lokced = True": "did you mean `locked`?",
    "| self.vists += 1": "did you mean `visits`?",
    "| self.lamp.onn = True": "Lamp has no member `onn`",
    "| locked = True": "did you mean `self.locked`?",
    "| self.swing()": "generator or a coroutine",
    "| self.locked and self.creak()": "generator or a coroutine",
    "| self.lamp.blink()": "generator or a coroutine",
    "| self.sway()": "generator or a coroutine",
    "| chimes()": "generator or a coroutine",
    "| self.fire('e11x')": "did you mean `e11`?",
    "| self.fire(event='open')": "knows no event `open`",
}


def test_each_slip_is_told_at_its_row(folder):
    told = folder.refusal(HOUSE, machine(*SLIPS)).split("\n\n")
    assert len(told) == len(SLIPS), "\n".join(told)
    for line, (mistake, words) in enumerate(zip(told, SLIPS.values(), strict=True), 5):
        assert mistake.startswith(f"app.bind:{line}:") and words in mistake


def test_what_is_right_is_accepted(folder):
    right = [
        "self.is_free() and self.lamp.level > self.turn | self.visits += self.made",
        "self.handler == self.count | self.later(self.count)",
        "self.handler is not self.count | self.handler = self.handler or self.count",
        "data | self.handler = self.count if self.locked else is_night",
        "self.bag.any + self.proxy.thing | self.bag.other = self.lamp.owner",
        "self.queue.maxsize | self.made = sum(self.swing())",
        "self.state == 'a' | self.fire('e0'); self.fire(data)",
        "| self.locked or self.count()",
        "| self.count() if self.locked else None",
        "| [each.is_lit() for each in self.lamps]",
        "| self.later([each.is_lit for each in self.lamps])",
        "| self.later(lambda: self.swing())",
        "| old = self.locked; self.made = old",
        "| _ = self.lamps.pop()",
        "| for each in self.lamps: each.on = True",
        "| pass",
    ]
    callback = bind("ConstantValue", "constant = callback; value = self.count")
    assert folder.load(HOUSE, machine(*right) + callback).Door


@pytest.mark.parametrize(
    "pattern, lines, words",
    [
        ("Observer", "attribute = locked; code = self.count", "is not called"),
        ("Observer", "attribute = locked; code = self.fire('e')", "knows no event"),
        ("Observer", "attribute = locked; action = sway", "generator or a coroutine"),
        ("ContinuousComputation", "compute = count; first = self.count", "not called"),
        ("ContinuousComputation", "compute = creak", "generator or a coroutine"),
        (
            "MethodBranch",
            "branch = go; condition = self.is_free; methodOnTrue = count",
            "is not called",
        ),
        (
            "MethodBranch",
            "branch = go; condition = True; methodOnTrue = later; parameter = self.no",
            "no member `no`",
        ),
    ],
)
def test_the_roles_of_other_patterns_are_checked(folder, pattern, lines, words):
    assert words in folder.refusal(HOUSE, machine("|") + bind(pattern, lines))


def test_an_override_that_is_a_generator_is_refused(folder):
    classes = HOUSE + "class Gate(Door):\n  def count(self): yield"
    refusal = folder.refusal(classes, bind("ContinuousComputation", "compute = count"))
    assert "generator or a coroutine" in refusal


@pytest.mark.parametrize(
    "role, code, fits",
    [
        ("work() -> Iterator[int]", "next(self.{{ work }}())", True),
        ("work", "list(self.{{ work }}())", True),
        ("work", "self.{{ work }}()", False),
        ("work() -> float", "print(self.{{ work }}())", False),
    ],
)
def test_a_pattern_takes_a_generator_if_it_runs_it(folder, role, code, fits):
    roles = f"ObjectType use target\nSingleMethod use {role}"
    folder.write("patterns/Run.pedit", f"Pattern Run Category own\n{roles}\nEnd")
    folder.write("templates/Run.py.j2", f"def run(self):\n    {code}")
    folder.write("model.py", HOUSE)
    folder.write("app.bind", "Classes model\n" + bind("Run", "work = swing"))
    outcome = folder.psigene("check")
    assert (outcome.status == 0, "a generator" not in outcome.err) == (fits, fits)
