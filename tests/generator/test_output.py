"""What generated code is like to read, to check, and to meet in a traceback."""

import re
import traceback

import psigene
import pytest
from psigene import Simulation, building

MODEL = """
from dataclasses import dataclass, field

@dataclass
class Room:
    temperature: float = 20.0
    capacity: float = 1e3
    valve: float = 0.0
    log: list[str] = field(default_factory=list)

    def air(self) -> None:
        self.log.append("air")

    def dry(self) -> None:
        self.log.append("dry")

    def sweep(self) -> None:
        self.log.append("sweep")

@dataclass
class Cellar(Room):
    pass

@dataclass
class Wall:
    room: Room
    area: float = 2.0
    u_value: float = 0.5
"""


def bind(pattern, target="Room", **roles):
    lines = (
        f"    {role} = {value}" for role, value in {"target": target, **roles}.items()
    )
    return "\n".join([f"Bind {pattern}", *lines, "End\n"])


MASS = bind("ThermalMass", getHeatCapacity="capacity")
THERMOSTAT = bind(
    "TwoPointControl", sensor="temperature", setpoint=21, actuator="valve"
)
JUNCTION = bind(
    "ThermalJunction", "Wall", a="room", b="room", area="area", conductance="u_value"
)


def methods_of(cls):
    members = vars(cls).items()
    return {
        n for n, m in members if isinstance(m, type(bind) | property) and "__" not in n
    }


def own_pattern(folder, name, template, roles=""):
    description = f"ObjectType use target\n{roles}\nSingleMethod implement preset init"
    folder.write(
        f"patterns/{name}.pedit", f"Pattern {name} Category own\n{description}\nEnd"
    )
    folder.write(f"templates/{name}.py.j2", template)


def test_joining_is_one_method_and_an_applied_pattern_adds_none(folder):
    app = folder.load(MODEL, MASS + THERMOSTAT)
    assert methods_of(app.Room) == {"init", "control"}
    assert methods_of(app.Cellar) == set()
    assert "@psigene.twin()\n" in folder.read("generated/app.py")


@pytest.mark.parametrize(
    ("classes", "bindings"),
    [
        (MODEL + "\ndef rest(room):\n    room.active_object.suspend()\n", ""),
        (
            MODEL,
            bind("Observer", attribute="valve", code="self.active_object.suspend()"),
        ),
    ],
)
def test_a_member_of_an_applied_pattern_stays_if_code_names_it(
    folder, classes, bindings
):
    room = Simulation().add(folder.load(classes, THERMOSTAT + bindings).Room())
    assert room.active_object.event.timestamp == 0
    assert not hasattr(room, "event")


@pytest.mark.parametrize(
    "body",
    [
        "self.log.append({{ word }})",
        "word = {{ word }}\n    self.log.append(word)",
        "self.log.append({{ word }})\n    return",
        '"""Note it."""\n    self.log.append("""\n""".strip() + {{ word }})',
    ],
)
def test_each_binding_joins_in_its_turn_whatever_its_code(folder, body):
    template = f"def {{{{ init }}}}(self) -> None:\n    {body}\n"
    own_pattern(folder, "Note", template, "Expression implement word")
    notes = [("Room", "'a'"), ("Cellar", "'b'"), ("Room", "'c'"), ("Cellar", "'d'")]
    app = folder.load(MODEL, "".join(bind("Note", c, word=w) for c, w in notes))
    sim = Simulation()
    assert sim.add(app.Room()).log == ["a", "c"]
    assert sim.add(app.Cellar()).log == ["a", "b", "c", "d"]


def test_a_pattern_that_calls_its_init_runs_no_other(folder):
    init = "def {{ init }}(self) -> None:\n    self.log.append('%s')\n"
    own_pattern(folder, "Once", init % "once")
    again = "def again(self) -> None:\n    self.{{ init }}()\n"
    own_pattern(folder, "Again", init % "again" + again)
    app = folder.load(MODEL, bind("Again") + bind("Once") + bind("Once", "Cellar"))
    cellar = Simulation().add(app.Cellar())
    cellar.again()
    assert cellar.log == ["again", "once", "once", "again"]
    assert "super().init()" in folder.read("generated/app.py")


def test_the_users_own_init_is_left_alone(folder):
    classes = MODEL.replace("def sweep", "def init")
    app = folder.load(classes, bind("ContinuousComputation", compute="air") + MASS)
    sim = Simulation()
    room = sim.add(app.Room())
    sim.run(until=30)
    assert room.log == ["air"]
    assert "continuous_computation_init" in methods_of(app.Room)
    assert sim.service(building.ThermalNetwork).temperature_of(room) == 20


def test_names_come_from_what_is_bound(folder):
    computations = (
        bind("ContinuousComputation", compute=m) for m in ("air", "dry", "sweep")
    )
    room = folder.load(MODEL, "".join(computations)).Room(sweep_interval=5)
    assert (room.interval, room.continuous_computation_interval) == (30, 30)
    code = folder.read("generated/app.py").partition('"""')[2]
    assert not re.search(r"_\d", code)


def test_moving_a_binding_down_changes_nothing(folder):
    folder.load(MODEL, MASS + THERMOSTAT)
    before = folder.read("generated/app.py")
    folder.load(MODEL, f"\n# Rooms\n{MASS}\n\n{THERMOSTAT}")
    assert folder.read("generated/app.py") == before
    assert "# Bind TwoPointControl: sensor = temperature" in before


def test_a_type_checker_sees_into_formulas(folder):
    folder.load(MODEL, MASS + JUNCTION + bind("ContinuousComputation", compute="air"))
    folder.write("model.py", re.sub(r" (u_value:|capacity:|air\()", r" new_\1", MODEL))
    said = folder.tool("mypy --strict generated").out
    assert set(re.findall(r'(?m)^generated.*no attribute "(\w+)"', said)) == {
        "u_value",
        "capacity",
        "air",
    }


@pytest.mark.parametrize(
    "formula",
    [
        lambda wall: wall.a + wall.b,
        lambda wall: wall.a / (wall.b * wall.c),
        lambda wall: wall.a if wall.b else wall.c,
        lambda wall, scale=2: wall.a * scale,
    ],
)
def test_a_formula_that_cannot_be_followed_is_refused(formula):
    node = Simulation().add(type("Node", (), {})())
    with pytest.raises(TypeError, match=r"line \d+: a formula only.*in a method"):
        building.add_source(node, power=formula)


MACHINE = """\
Bind StateMachine as {name}
    target = Room
    transitions =
        | from | to | event | guard          | action              |
        | a    | b  | go    | self.valve > 1 | self.valve /= 0     |
        | a    | b  | go    |                | self.valve /= 0     |  # this one
End
"""


def test_a_traceback_names_the_row_and_little_of_the_scheduler(folder, sim):
    folder.write(
        "parts/doors.bind", MACHINE.format(name="one") + MACHINE.format(name="two")
    )
    cellar = sim.add(folder.load(MODEL, "Include parts/doors.bind\n").Cellar())
    sim.send(cellar, "go")
    note = "generated from parts/doors.bind:{}: | a | b | go | | self.valve /= 0 |"
    with pytest.raises(ZeroDivisionError) as caught:
        sim.run()
    assert caught.value.__notes__[1].startswith(note.format(6))
    names = [each.name for each in traceback.extract_tb(caught.value.__traceback__)]
    assert names[1:] == ["run", "_one_react"]
    with pytest.raises(ZeroDivisionError) as caught:
        cellar.two_fire("go")
    assert caught.value.__notes__[0].startswith(note.format(13))


def test_a_traceback_names_the_role_of_an_expression(folder, sim):
    laws = [("valve", "value"), ("capacity", "value / 0")]
    controls = (
        bind("GenericControl", sensor="temperature", actuator=a, law=law)
        for a, law in laws
    )
    sim.add(folder.load(MODEL, "".join(controls)).Room())
    with pytest.raises(ZeroDivisionError) as caught:
        sim.run(until=0)
    assert caught.value.__notes__[1] == "generated from app.bind:12: law = value / 0"


def test_code_of_another_format_says_to_regenerate(folder):
    folder.load(MODEL, MASS)
    code = re.sub(
        r"require_format\(\d+\)", "require_format(99)", folder.read("generated/app.py")
    )
    with pytest.raises(ImportError, match="run `psigene generate`"):
        exec(code, {"psigene": psigene})  # noqa: S102
