"""What shows only when the command is a process of its own."""

import errno
import os
import queue
import subprocess
import sys
import threading

import pytest
from psigene.support.extras import MissingExtra, require

PSIGENE = [sys.executable, "-m", "psigene"]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "psigene", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "psigene.cli" in imported
    assert not imported & {
        "black",
        "jinja2",
        "lark",
        "numpy",
        "psigene.generator.pipeline",
    }


@pytest.mark.parametrize("argument", ["list", "--help"])
def test_a_closed_pipe_gives_no_traceback(folder, argument):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as closed:
        done = subprocess.run(
            [*PSIGENE, argument],
            cwd=folder.root,
            stdout=closed,
            stderr=subprocess.PIPE,
            check=False,
        )
    assert done.stderr == b""


@pytest.mark.parametrize("name", [None, "what?.csv"])
def test_a_closed_pipe_as_windows_reports_it(folder, name):
    code = f"""
    import sys
    from psigene import cli

    def run(options):
        sys.platform = "win32"
        raise OSError({errno.EINVAL}, "Invalid argument", {name!r})

    cli.list_.run = run
    sys.exit(cli.main(["list"]))
    """
    command = [sys.executable, folder.write("windows.py", code)]
    done = subprocess.run(command, capture_output=True, check=False)
    assert (done.returncode, bool(done.stderr)) == ((1, True) if name else (141, False))


def test_a_missing_extra_is_one_line(folder, monkeypatch):
    def run(options):
        require("absent.plots", "plotting", extra="plot", package="absent-lib")

    monkeypatch.setattr("psigene.cli.list_.run", run)
    status, _, err = folder.psigene("list")
    assert (status, err.count("\n")) == (1, 1)
    assert "plotting needs absent-lib: run `pip install absent-lib`" in err


def test_a_broken_extra_is_not_called_missing(folder, monkeypatch):
    folder.write("halfway.py", "import absent\n")
    monkeypatch.syspath_prepend(folder.root)
    with pytest.raises(ImportError) as caught:
        require("halfway", "plotting", extra="plot")
    assert not isinstance(caught.value, MissingExtra)
    assert require("os", "plotting", extra="plot") is os


@pytest.fixture
def await_line(folder):
    """Starts `generate --watch` on a new pattern, and gives a way to read it."""
    folder.psigene("new", "Wear")
    folder.write("parts/more.inc", "# nothing yet\n")
    binding = folder.read("wear_example.bind")
    folder.write("wear_example.bind", binding + "Include parts/more.inc\n")
    lines = queue.Queue()

    def await_line(text):
        while text not in lines.get(timeout=60):
            pass

    with subprocess.Popen(
        [*PSIGENE, "generate", "--watch"],
        cwd=folder.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        reader = threading.Thread(target=lambda: list(map(lines.put, process.stdout)))
        reader.start()
        yield await_line
        process.terminate()
        reader.join()


def test_watch_follows_every_source_and_survives_mistakes(folder, await_line):
    def edit(name, old, new, answer="wrote"):
        folder.write(name, folder.read(name).replace(old, new))
        await_line(answer)

    await_line("wrote")
    edit("wear_classes.py", "mass", "load", "error:")
    edit("wear_example.bind", "mass", "load")
    edit("templates/Wear.py.j2", "1 - ", "2 - ")
    edit("patterns/Wear.pedit", "preset step", "preset step -> ", "error:")
    edit("patterns/Wear.pedit", "step -> ", "step", "up to date")
    more = "Bind ContinuousComputation\n target = Sample\n compute = step\nEnd"
    edit("parts/more.inc", "# nothing yet", more)
    folder.write("pyproject.toml", "[tool.psigene]\noutput = 3\n")
    await_line("error:")
    edit("pyproject.toml", "3", '"twins"')
    assert "self.load *= 2 - 0.25" in folder.read("twins/wear_example.py")
    assert "Computation" in folder.read("twins/wear_example.py")
