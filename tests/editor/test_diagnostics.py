"""Mistakes, their fixes and formatting, as Neovim shows and applies them."""

import re
import sys

import pytest
from neovim import line_at, neovim

SLIPS = """\
Classes model
Bind TwoPointControl
    target   = Radiator
    sensor   = room.temperatur
    setpoint = 20
    actuator = power
    coolin   = True
End
Bind ContinuousComputaton
End
Bind StateMachine
    target = Room
    transitions =
        | a | b | go | | | self.name = "😀ü" + self.nme |
End
"""

SCENARIO = """\
model = "generated.app"
untl = "1 h"
[Room.hall]
temperatur = 20
[Room.rooms]
[Radiator]
one = { label = "😀hal", room = "hal", powr = 1 }
[Radiator.two]
room = "room"
others = [
    "rooms",
    "halll",
]
[Towl.three]
"""

PATTERN = """\
Pattern Wear Category own
    ObjectType use target
    Attribute use amount
End
"""


def marked(diagnostics):
    return [(each.line, each.under) for each in diagnostics]


def assert_same_as_check(buffer, folder):
    shown = [(d.line, d.message.split("\n")[0]) for d in buffer.diagnostics()]
    buffer.path.write_text(buffer.text, "utf-8")
    printed = folder.psigene("check", buffer.path.name).err
    found = re.findall(r"^\S+:(\d+):\d+: error: (.*)", printed, re.MULTILINE)
    assert shown and shown == [(int(line), message) for line, message in found]


def test_unsaved_text_gets_the_diagnostics_of_check_and_no_file_is_written(app, home):
    assert app.diagnostics() == []
    assert_same_as_check(app.type(SLIPS), home)
    assert sorted(path.name for path in home.root.iterdir()) == ["app.bind", "model.py"]


@pytest.mark.parametrize("encoding, line_end", [("utf-16", "\r\n"), ("utf-8", "\n")])
def test_each_did_you_mean_is_a_quick_fix(home, tmp_path_factory, encoding, line_end):
    path = home.root / "app.bind"
    path.write_bytes(("# \u2028\n" + SLIPS).replace("\n", line_end).encode())
    with neovim(tmp_path_factory.mktemp("neovim"), encoding=encoding) as editor:
        app = editor.open(path)
        words = ["temperatur", "coolin", "ContinuousComputaton", "nme"]
        assert [each.under for each in app.diagnostics()] == words
        app.call("fix_all")
        assert "= room.temperature\n" in app.text and "cooling " in app.text
        assert '"😀ü" + self.name |' in app.text and "Computation\n" in app.text


def test_a_missing_role_with_one_candidate_is_added(app, home):
    home.write("bell.py", "class Bell:\n    def ring(self) -> None:\n        print()")
    app.type(
        "Classes bell\nBind ContinuousComputation as b # why\n    target = Bell\nEnd"
    )
    assert "did you mean to add" in app.diagnostics()[0].message
    app.call("fix_all")
    assert "# why\n    compute = ring\n" in app.text and app.diagnostics() == []


def test_a_second_place_is_related(app):
    app.type(app.text.replace("= power", "= tick"))
    (shown,) = app.diagnostics()
    assert line_at(shown.related[0]["location"])[1].startswith("def tick")


def test_an_included_file_is_checked_as_a_part_even_if_unsaved(editor, home):
    home.write("parts/more.bind", "")
    app = editor.open(home.write("app.bind", "Classes model\nInclude parts/more.bind"))
    part = editor.open(home.root / "parts/more.bind")
    part.type("\n# More\nBind Singleton\n    target = Rom\nEnd")
    assert marked(part.diagnostics()) == [(3, "Rom")]
    (shown,) = app.diagnostics(until=bool)
    assert marked([shown]) == [(2, "parts/more.bind")]
    assert shown.message.startswith("more.bind:3: there is no class `Rom`")
    part.close()
    app.diagnostics(until=lambda shown: not shown)


def test_descriptions_and_templates_reach_their_bindings(editor, home):
    home.write("templates/Wear.py.j2", "worn: float = 0.0\n")
    wear = editor.open(home.write("patterns/Wear.pedit", PATTERN))
    bind = "Classes model\nBind Wear\n target = Room\n amount = größe\nEnd"
    app = editor.open(home.write("app.bind", bind))
    assert app.diagnostics() == []
    wear.type(PATTERN.replace("Attribute", "Atribute"))
    assert marked(wear.diagnostics()) == [(3, "Atribute")]
    assert marked(app.diagnostics(until=bool)) == [(2, "Wear")]
    wear.call("fix_all")
    app.diagnostics(until=lambda shown: not shown)
    home.write("templates/Wear.py.j2", "worn: float = {{ amont }}\n")
    (shown,) = app.diagnostics(until=bool)
    assert marked([shown]) == [(2, "Wear")] and "Wear.py.j2:1" in shown.message
    home.write("templates/Wear.py.j2", "worn: float = 1.0\n")
    app.diagnostics(until=lambda shown: not shown)
    wear.close()
    home.write("patterns/Wear.pedit", PATTERN.replace("amount", "quantity"))
    assert "`quantity`" in app.diagnostics(until=bool)[0].message


@pytest.mark.parametrize("watches_files", [False, True])
def test_an_edit_of_the_classes_is_noticed(home, tmp_path_factory, watches_files):
    scratch = tmp_path_factory.mktemp("neovim")
    with neovim(scratch, watches_files=watches_files) as editor:
        app = editor.open(home.root / "app.bind")
        assert app.diagnostics() == []
        path = home.write("model.py", home.read("model.py").replace("power", "flame"))
        if watches_files:
            editor.call("tell_of_change", path)
        assert marked(app.diagnostics(until=bool)) == [(7, "power")]


def test_a_module_that_appears_is_noticed(app, home):
    assert marked(app.type("Classes later").diagnostics()) == [(1, "later")]
    home.write("later.py", "")
    app.diagnostics(until=lambda shown: not shown)


def test_a_scenario_gets_the_diagnostics_of_check_and_their_fixes(editor, home):
    day = editor.open(home.write("day.toml", 'model = "generated.app"'))
    assert "generated/app.py is missing" in day.diagnostics()[0].message
    home.psigene("generate")
    day.diagnostics(until=lambda shown: not shown)
    assert_same_as_check(day.type(SCENARIO), home)
    day.call("fix_all")
    assert day.diagnostics() == []
    assert 'one = { label = "😀hal", room = "hall", power = 1 }' in day.text


def test_checking_a_scenario_makes_no_object(folder):
    folder.write("loud.py", "class Bell:\n    def __init__(self):\n        1 / 0")
    folder.write("day.toml", 'model = "loud"\n[Bell.one]')
    assert folder.psigene("check", "day.toml") == (0, "day.toml has no mistakes\n", "")


def test_other_toml_files_are_left_alone(editor, home):
    others = [
        editor.open(home.write("pyproject.toml", '[project]\nname = "home"')),
        editor.open(home.write("chat.toml", 'model = "large"\n[broken')),
    ]
    editor.open(home.root / "app.bind").diagnostics()
    assert [each.call("publications") for each in others] == [0, 0]


def test_formatting_aligns_and_leaves_a_syntax_error_alone(editor, home):
    tidy = "# 😀\n" + home.read("app.bind")
    path = home.root / "app.bind"
    path.write_bytes(re.sub(" +", " ", tidy).replace("\n", "\r\n").encode())
    (app := editor.open(path)).call("format")
    assert app.text == tidy
    app.type("Bind   =").call("format")
    assert app.text == "Bind   =\n"


def test_without_pygls_the_command_says_what_to_install(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    status, _, err = folder.psigene("lsp")
    assert status == 1 and "pip install pygls" in err and "[lsp]" in err
