"""Modules that misbehave when they are imported, and the process that imports them."""

import os
import select
import signal

import pytest
from neovim import line_at, neovim

# The pipe ends when the child and the process that it has started are both gone.
LINGERING = """
import os, subprocess, sys

pipe = os.open({pipe!r}, os.O_WRONLY)
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], pass_fds=[pipe])
os.write(pipe, b"%d" % os.getppid())
"""

# The first import waits at the gate. Each one fails, so that every check tries again.
GATED = """
with open({tries!r}, "a") as tries:
    if tries.tell() == 0:
        open({gate!r}).read()
    tries.write("x")
1 / 0
"""


def test_each_misbehaviour_is_a_diagnostic_and_the_server_stays_well(app, home):
    cases = {
        "talks": ("print('hello')", "WARN", "prints 'hello'"),
        "writes": ("import os; os.write(1, b'raw' * 99999)", "WARN", "rawraw"),
        "asks": ("input()", "ERROR", "reads standard input"),
        "reads": ("import sys; sys.stdin.read()", "ERROR", "reads standard input"),
        "exits": ("import sys; sys.exit(3)", "ERROR", "SystemExit: 3"),
        "leaves": ("import os; os._exit(4)", "ERROR", "ends Python with status 4"),
        "crashes": ("import os; os.abort()", "ERROR", "crashes Python"),
    }
    sound = app.text
    for name, (code, _, _) in cases.items():
        home.write(f"{name}.py", code)
    for name, (_, severity, words) in cases.items():
        (shown,) = app.type(f"Classes model {name}").diagnostics()
        assert (shown.under, shown.severity) == (name, severity)
        assert words in shown.message
    assert line_at(shown.related[0]["location"]) == ("crashes.py", cases[name][0])
    assert app.type(sound).diagnostics() == []


def test_a_module_that_hangs_is_tried_again_only_once_it_changes(
    home, tmp_path_factory
):
    scratch = tmp_path_factory.mktemp("neovim")
    tries, classes = scratch / "tries", home.read("model.py")
    home.write("model.py", f"open({str(tries)!r}, 'a').write('x')\nsum(range(10**18))")
    with neovim(scratch, "--time-limit", "2") as editor:
        app = editor.open(home.root / "app.bind")
        (shown,) = app.diagnostics()
        assert shown.message == "importing `model` takes longer than 2 s"
        assert line_at(shown.related[0]["location"])[1] == "sum(range(10**18))"
        assert app.type(app.text + "# more").diagnostics()[0].under == "model"
        assert tries.read_text() == "x"
        home.write("model.py", classes)
        app.diagnostics(until=lambda shown: not shown)


def test_a_file_that_a_module_rewrites_does_not_count_as_an_edit(editor, home):
    home.write("count.txt", "")
    home.write(
        "counts.py",
        "old = open('count.txt').read()\nwith open('count.txt', 'w') as f:\n f.write(old + 'x')",
    )
    app = editor.open(home.write("app.bind", "Classes counts"))
    app.diagnostics()
    app.type("Classes counts # again").diagnostics()
    assert home.read("count.txt") == "x"


def test_edits_during_a_check_are_checked_together(app, home, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("gate")
    os.mkfifo(gate := scratch / "gate")
    home.write("gated.py", GATED.format(gate=str(gate), tries=str(scratch / "tries")))
    app.type("Classes gated")
    with open(gate, "w"):
        for number in range(20):
            app.type(f"Classes gated # {number}")
        app.call("format")  # Its answer shows that the server has all the edits.
    assert "ZeroDivisionError" in app.diagnostics()[0].message
    assert len((scratch / "tries").read_text()) < 10


@pytest.mark.parametrize("ending", ["close", "shutdown", "kill"])
def test_no_child_outlives_the_server(home, tmp_path_factory, ending):
    scratch = tmp_path_factory.mktemp("neovim")
    os.mkfifo(pipe := scratch / "pipe")
    hang = "while True: pass"
    home.write("model.py", LINGERING.format(pipe=str(pipe)) + hang)
    with neovim(scratch) as editor:
        app = editor.open(home.root / "app.bind")
        app.call("format")
        with open(pipe, "rb", buffering=0) as lifeline:
            server = int(lifeline.read(20))
            if ending == "close":
                app.close()
            elif ending == "shutdown":
                assert editor.call("stop") == 0
            else:
                os.kill(server, signal.SIGKILL)
            assert select.select([lifeline], [], [], 15)[0] and not lifeline.read()
