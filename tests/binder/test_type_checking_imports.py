"""Annotations may name classes that are imported for type checkers only."""

import sys

import pytest
from psigene.live.domains import domain_of
from psigene.study import Scenario

ROOMS = """
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from heaters import Heater, Mode
    from not_installed import Pipe

@dataclass
class Room:
    heaters: list[Heater] = field(default_factory=list)
    pipes: list[Pipe] = field(default_factory=list)
    mode: Mode | None = None
    power: float = 0.0

    @property
    def first(self) -> Heater:
        return self.heaters[0]

    def wanted(self) -> Mode:
        return self.mode

    def add_up(self, spare: Heater | None = None) -> None:
        self.power = sum(each.power for each in self.heaters)

class Meter:
    def __init__(self, heater: Heater, pipe: Pipe | None = None) -> None:
        self.heater = heater
        self.seen = 0.0
"""
HEATERS = """
from dataclasses import dataclass
from enum import Enum

from rooms import Room

Mode = Enum("Mode", "ECO WARM")

@dataclass
class Heater:
    room: Room
    power: float = 500.0
"""
BINDINGS = """
Classes rooms, heaters
Bind ContinuousComputation
    target = Room
    compute = add_up
End
Bind Pipe
    target = Meter
    source = heater.power
    sink = seen
End
"""
SCENARIO = """
model = "generated.home"
until = "1 min"
[Room.den]
heaters = ["stove"]
pipes = [1, 2]
mode = "eco"
[Heater.stove]
room = "den"
[Meter.meter]
heater = "stove"
"""
_LAZY = pytest.mark.skipif(sys.version_info < (3, 14), reason="needs lazy annotations")


@pytest.fixture(
    params=["from __future__ import annotations", pytest.param("", marks=_LAZY)]
)
def home(folder, request):
    folder.write("rooms.py", request.param + ROOMS)
    folder.write("heaters.py", HEATERS)
    folder.write("home.bind", BINDINGS)
    assert folder.psigene("generate").status == 0
    return folder.write("home.toml", SCENARIO)


def test_a_scenario_sets_them_and_a_display_knows_them(home):
    sim = Scenario.load(home).build()
    sim.run(until=60)
    den = sim["den"]
    assert (den.power, sim["meter"].seen, den.pipes) == (500, 500, [1, 2])
    assert den.mode.name == "ECO"
    assert list(domain_of(den, "wanted").choices) == ["ECO", "WARM"]


def test_the_commands_work(folder, home):
    assert folder.psigene("run", home, "--out", "out.csv").status == 0
    explained = folder.psigene("explain", "home.bind")
    assert explained.status == 0 and "NameError" not in explained.out


def test_a_link_to_the_wrong_class_is_refused(folder, home):
    home.write_text(SCENARIO.replace('["stove"]', '["meter"]'))
    assert "takes a Heater, but `meter` is a Meter" in folder.psigene("run", home).err
