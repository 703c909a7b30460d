"""A role that holds several attributes."""

import pytest
from psigene.runtime import unit_of

CLASSES = """
from __future__ import annotations
from dataclasses import dataclass, field
from datetime import timedelta

@dataclass
class Wall:
    area: float = 2.0
    height: float = 3.0

@dataclass
class Window:
    area: float = 1.0

@dataclass
class Room:
    heat: float = 10.0
    people: int = 2
    name: str = "hall"
    lit: bool = True
    stay: timedelta = timedelta(hours=1)
    door: Wall | None = field(default_factory=Wall)
    walls: list[Wall] = field(default_factory=list)
    windows: list[Window] = field(default_factory=list)
    @property
    def crowding(self) -> float: return self.people / 4
    def air(self) -> None: self.heat = 0.0
"""
READ = """
def {{ read }}(self) -> list[Any]:
    return [{% for each in values %}{{ each.read }}, {% endfor %}]
"""


def pattern(folder, roles, template=READ, name="Read"):
    head = f"Pattern {name} Category own ObjectType use target"
    folder.write(f"patterns/{name}.pedit", f"{head}\n{roles}\nEnd")
    folder.write(f"templates/{name}.py.j2", template)


def reader(folder, role="values: float"):
    pattern(folder, f"SingleMethod implement preset read AttributeList use {role}")


def bind(values, name="Read"):
    return f"Bind {name}\ntarget = Room\nvalues = {values}\nEnd\n"


def underlined(refusal):
    """The text above the first carets."""
    _, line, carets, *_ = refusal.splitlines()
    return line[carets.index("^") : len(carets)]


def test_a_template_gets_each_member_in_order(folder):
    reader(folder)
    model = folder.load(CLASSES, bind("people, door.area, crowding, heat,"))
    assert model.Room().read() == [2, 2.0, 0.5, 10.0]
    with pytest.raises(AssertionError, match=r"Room\.door is not set"):
        model.Room(door=None).read()


@pytest.mark.parametrize(
    ("role", "values", "fault", "message"),
    [
        ("values", "heat,  poeple", "poeple", "did you mean `people`?"),
        ("values", "heat, door.arae", "arae", "did you mean `area`?"),
        ("values", "heat, people, heat", "heat", "3:24: error: `heat` is listed twice"),
        ("values", "door.area, door . area", "door . area", "is listed twice"),
        ("values", "lit, heat people", "heat people", "write `heat, people`"),
        ("values", "heat, 0.5", "0.5", "the name of an attribute, not `0.5`"),
        ("values", "heat, air", "air", "each of `values` must be an attribute"),
        ("values", ",", ",", "expected the names of attributes"),
        ("values: float", "heat, name", "name", "each of `values` must be a number"),
        ("values: duration", "stay, heat, walls", "walls", "must be a number"),
        ("values: int", "people, heat", "heat", "must be of type int"),
        ("values: bool", "lit, people", "people", "must be of type bool"),
        ("values: str", "name, door.area", "door.area", "must be of type str"),
        ("values: list[Any]", "walls, door", "door", "must be of type list[Any]"),
        ("writable values", "heat, crowding", "crowding", "without a setter"),
    ],
)
def test_the_one_at_fault_is_underlined(folder, role, values, fault, message):
    reader(folder, role)
    refusal = folder.refusal(CLASSES, bind(values).replace("\ntarget", " target"))
    assert message in refusal
    assert underlined(refusal) == fault


@pytest.mark.parametrize(
    ("role", "read"), [("optional values", []), ("values = heat, lit", [10.0, True])]
)
def test_a_list_may_be_left_out(folder, role, read):
    reader(folder, role)
    assert folder.load(CLASSES, "Bind Read target = Room\nEnd").Room().read() == read


def test_a_default_that_does_not_fit_is_blamed_on_the_binding(folder):
    reader(folder, "values = heat, missing")
    assert underlined(folder.refusal(CLASSES, "Bind Read target = Room\nEnd")) == "Read"


def test_each_class_at_a_relation_must_have_them_all(folder):
    roles = "ComplexRelation use parts AttributeList use values: float at parts"
    pattern(folder, roles, "names: str = {{ values | literal }}")
    walls = bind("area, height\nparts = walls")
    assert folder.load(CLASSES, walls).Room().names == "area, height"
    refusal = folder.refusal(CLASSES, walls.replace("walls", "walls, windows"))
    assert "Window has no attribute `height`" in refusal


def test_each_gets_the_unit(folder):
    reader(folder, 'values: float in "kWh"')
    model = folder.load(CLASSES, bind("heat, people"))
    units = [unit_of(model.Room(), name) for name in ("heat", "people", "crowding")]
    assert units == ["kWh", "kWh", None]


def test_apply_hands_the_list_on_with_its_places(folder):
    reader(folder)
    apply = "Apply Read target = target\nvalues = values\nEnd"
    pattern(folder, f"AttributeList use values {apply}", "", "Outer")
    assert folder.load(CLASSES, bind("heat,people", "Outer")).Room().read() == [10, 2]
    refusal = folder.refusal(CLASSES, bind("heat,people,   name", "Outer"))
    assert underlined(refusal) == "name"


def test_a_template_hands_on_a_part(folder):
    reader(folder)
    template = '{% do apply("Read", target=target, values=values[1:] | join(", ")) %}'
    pattern(folder, "AttributeList use values", template, "Rest")
    assert folder.load(CLASSES, bind("name, heat", "Rest")).Room().read() == [10]


def test_show_and_explain_know_a_list(folder):
    reader(folder)
    shown = folder.psigene("show", "Read").out
    assert "# AttributeList: float, names with commas between them" in shown
    clock = "Bind ContinuousComputation target = Room\ncompute = air\nEnd\n"
    folder.load(CLASSES, bind("heat, interval") + clock)
    explained = folder.psigene("explain", "app.bind").out
    assert "Room.heat, Room.interval  from ContinuousComputation" in explained


@pytest.mark.parametrize("words", ["implement", "use preset"])
def test_a_list_creates_nothing(folder, words):
    pattern(folder, f"AttributeList {words} values")
    assert "creates nothing" in folder.psigene("check", "patterns/Read.pedit").err


def test_a_default_ends_before_a_list_on_its_line(folder):
    pattern(folder, "SingleMethod implement read = get AttributeList use values")
    assert "values = ?" in folder.psigene("show", "Read").out
