"""Completion, hover and definition, mostly on text that does not parse."""

import pytest

CONTROL = """\
Classes model
Bind ConstantValue as unfinished
    tar
Bind VariableValue
    target = Room
End
Bind TwoPointControl
    target = Radiator
"""
MACHINE = CONTROL + "Bind StateMachine\n target = Radiator\n transitions =\n"
CLOCK = "Classes model\nBind ContinuousComputation\n target = Radiator\n"
DAY = """\
model = "generated.app"
[Room.hall]
[Room]
attic = { temperature = 3 }
[Towel.rail]
"""


@pytest.fixture
def day(editor, home):
    return editor.open(home.write("day.toml", DAY))


def assert_offers(buffer, cases):
    for text, wanted, unwanted in cases:
        labels = buffer.type(text).completions().keys()
        assert labels >= set(wanted.split()), text
        assert labels.isdisjoint(unwanted.split()), text


def test_completion_in_a_binding(app):
    cases = [
        ("‸", "Bind Classes Include", "End"),
        ("Classes mo‸", "model", "Bind"),
        ("Classes model\nBind Two‸", "TwoPointControl Observer", "Room"),
        (CONTROL + " sen‸", "sensor setpoint End", "target"),
        (CONTROL + " sensor = # ‸", "", "power sensor"),
        (CONTROL + "End\n‸", "Bind", "sensor"),
        ("Classes model\nBind Singleton\n target = ‸", "Room Radiator", "dataclass"),
        (CONTROL + " Except ‸", "Towel", "Room Radiator"),
        (CONTROL + " sensor = ‸", "power glow room", "label others paint"),
        (CONTROL + " sensor = room.‸", "temperature warmth größe", "name power"),
        (CONTROL + " sensor = others.‸", "", "temperature"),
        (CONTROL + " actuator = ‸", "power label", "glow tick"),
        (CONTROL + " onValue = self.‸", "", "event active_object"),
        (CLOCK + " compute = ‸", "tick", "paint power"),
        (MACHINE + ' | a | b | go | "😀" == self.‸', "power tick is_on state", "self"),
        (MACHINE + " | a | b | go | self.others[0].‸ |", "warmth name", "power"),
        (MACHINE + " | from | ‸", "to event guard", "power"),
        (MACHINE + " | from | to |\n | off | on | go |\n | on | ‸", "off on", "from"),
    ]
    assert_offers(app, cases)


def test_generated_members_are_reached_through_links(app):
    machine = (
        "Bind StateMachine\n target = Room\n state = mood\n transitions =\n |a|b|c|\n"
    )
    app.type(CONTROL + " cooling = self.room.mo‸od ==\n" + machine)
    assert {"mood", "fire"} <= app.completions().keys()
    assert "StateMachine generates" in app.hover()


def test_a_block_with_a_syntax_error_still_generates_its_members(app):
    broken = "Bind PIDControl\n target = Radiator\n control = steer\n sen\nEnd"
    app.type(CLOCK + " compute = ‸\nEnd\n" + broken)
    assert "steer" in app.completions()


def test_a_completion_replaces_what_is_typed(app):
    app.type(CONTROL + " sen‸").accept("sensor")
    assert app.text.endswith("\n sensor = \n")
    app.type(CONTROL + ' cooling = "😀" and self.room.grö‸ > 1').accept("größe")
    assert app.text.endswith('"😀" and self.room.größe > 1\n')


def test_hover_and_definition_in_a_binding(app):
    told = app.type(CONTROL + " hyste‸resis").hover()
    assert "the whole width of the band" in told
    assert "default: 1" in told and "unit: the sensor's, K for °C" in told
    role = "SingleMethod use hysteresis() -> float = 1"
    assert app.definition() == ("TwoPointControl.pedit", role)
    app.type("Bind Two‸PointControl")
    assert "as a thermostat does" in app.hover()
    assert app.definition()[1].startswith("Pattern TwoPointControl")
    app.type("Classes model\nBind Singleton\n target = ‸Room")
    assert "Where people live." in app.hover()
    assert app.definition() == ("model.py", "class Room:")
    app.type(CONTROL + " sensor = room.warm‸th")
    assert "warmth() -> float" in app.hover()
    assert app.definition() == ("model.py", "def warmth(self) -> float:")
    assert app.type("Classes mod‸el").definition()[0] == "model.py"
    assert app.type(CONTROL + " sensor = no‸thing").hover() is None


def test_completion_in_a_description(editor, home):
    wear = editor.open(home.write("Wear.pedit", ""))
    start = "Pattern Wear Category own\n ObjectType use target\n"
    cases = [
        (start + " Sin‸", "SingleMethod Apply", "Bind target"),
        (start + " Apply ‸", "ContinuousComputation", "use"),
        (start + " Apply ContinuousComputation\n ‸", "compute", "use"),
        (start + " Apply ContinuousComputation\n target = ‸", "target", "compute"),
    ]
    assert_offers(wear, cases)


def test_completion_in_a_scenario_that_is_not_yet_generated(day):
    cases = [
        (DAY + "[‸", "Room Towel record", "hall"),
        (DAY + "label = 1\npo‸", "power room is_on", "label glow tick"),
        (DAY + 'room = "‸', "hall attic", "rail"),
        (DAY + "room = ‸", '"hall"', "hall"),
        (DAY + 'label = "‸"', "", "hall"),
        (DAY + 'others = [\n "hall",\n "‸', "attic", "rail"),
        (DAY + '[Radiator]\na = { others = ["hall"], ‸', "power", "others"),
        (DAY + '[Radiator]\na = { power = 1, room = "‸" }', "hall", "a"),
        (DAY + '[record]\ncolumns = ["hall.‸"]', "temperature", "power warmth"),
        (DAY + '[record]\ncolumns = ["Radiator.*.‸"]', "power glow", "tick"),
        (DAY + "[record]\n‸", "every columns", "until"),
        ("‸\n" + DAY, "until seed", "model Room"),
    ]
    assert_offers(day, cases)


def test_the_ready_parts_are_known_in_a_binding_and_in_a_scenario(app, day):
    assert_offers(app, [("Include psigene/parts/‸", "parts.bind", "app.bind")])
    app.type("Include psigene/parts/parts.bind\nBind Singleton\n target = ‸")
    assert "Battery" in app.completions()
    alone = 'model = "psigene.parts.generated"\n[Battery.one]\n'
    assert_offers(day, [(alone + "‸", "capacity interval", "import_price")])
    day.type(alone + "capacity = 1\nstord = 1")
    day.diagnostics(until=lambda shown: shown and "`stored`" in shown[0].message)


def test_hover_and_definition_in_a_scenario(day):
    assert "power: float" in day.type(DAY + "pow‸er =").hover()
    assert day.definition() == ("model.py", "power: float = 0.0")
    assert "attic: Room" in day.type(DAY + 'room = "at‸tic"').hover()
    assert day.definition() == ("day.toml", "attic = { temperature = 3 }")
