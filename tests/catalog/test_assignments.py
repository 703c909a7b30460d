"""Observer and InverseRelation, which see assignments in the same way."""

import pytest
from psigene import Simulation

MODEL = """
from dataclasses import dataclass
import pydantic

class Room:
    @property
    def area(self) -> float:
        return 1.0

"""
LAMPS = {
    "field": "@dataclass\nclass Lamp:\n    room: Room",
    "default": "@dataclass\nclass Lamp:\n    room: Room | None = None",
    "slot": "@dataclass(slots=True)\nclass Lamp:\n    room: Room",
    "pydantic": "class Lamp(pydantic.BaseModel, arbitrary_types_allowed=True):\n    room: Room",
}
OBSERVER = """
Bind Observer
    target = Lamp
    attribute = room
    code = print(len(old.lamps), len(new.lamps))
End
"""
INVERSE = """
Bind InverseRelation
    target = Room
    inverse = lamps
    source = Lamp
    relation = room
End
"""


@pytest.mark.parametrize("bindings", [OBSERVER + INVERSE, INVERSE + OBSERVER])
@pytest.mark.parametrize("kind", LAMPS)
def test_an_observer_finds_the_inverse_filled(folder, capsys, kind, bindings):
    app, sim = folder.load(MODEL + LAMPS[kind], bindings), Simulation()
    hall, den = sim.add(app.Room()), sim.add(app.Room())
    lamp = sim.add(app.Lamp(room=hall))
    lamp.room = den
    lamp.room = den
    assert lamp.room is den
    assert capsys.readouterr().out == "0 1\n"
    assert (app.Lamp.__setattr__ is object.__setattr__) == (kind != "pydantic")


def test_a_field_is_read_without_a_detour(folder):
    app = folder.load(MODEL + LAMPS["field"], INVERSE)
    assert not hasattr(vars(app.Lamp)["room"], "__get__")


def test_a_default_in_the_class_still_shows(folder):
    app = folder.load(MODEL + "class Lamp:\n    room: Room | None = None", INVERSE)
    assert app.Lamp.room is None
    assert app.Lamp().room is None


def test_an_attribute_is_missing_until_assigned(folder):
    lamp = LAMPS["field"] + "\n    def __init__(self) -> None: pass"
    assert not hasattr(folder.load(MODEL + lamp, INVERSE).Lamp(), "room")


def test_only_sources_that_stay_away_are_dropped(folder, sim):
    app = folder.load(MODEL + LAMPS["field"], INVERSE)
    room = sim.add(app.Room())
    back, gone, kept = (sim.add(app.Lamp(room)) for _ in range(3))
    sim.run(until=0)
    sim.remove(back)
    sim.remove(gone)
    sim.add(back)
    sim.run(until=1)
    assert list(map(id, room.lamps)) == [id(back), id(kept)]
    assert list(map(id, sim)) == [id(room), id(kept), id(back)]


def test_a_source_may_leave_before_the_first_run(folder, sim):
    app = folder.load(MODEL + LAMPS["field"], INVERSE)
    room = sim.add(app.Room())
    sim.remove(sim.add(app.Lamp(room)))
    sim.run(until=1)
    assert room.lamps == []


def test_a_property_without_a_setter_cannot_be_observed(folder):
    bindings = "Bind Observer\ntarget = Room\nattribute = area\ncode = print(new)\nEnd"
    assert "`area` is a property without a setter" in folder.refusal(MODEL, bindings)
