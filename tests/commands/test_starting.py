"""Starting a project, and starting a pattern in a package or a catalog."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from psigene.testing import generate_and_import

TOOLS = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def succeed(script, folder):
    done = subprocess.run(
        ["sh", "-ec", script],
        cwd=folder,
        env=os.environ | {"PATH": TOOLS},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def contents(folder):
    return {
        path: path.is_file() and path.read_bytes() for path in folder.root.rglob("*")
    }


def written(outcome):
    assert outcome.status == 0, outcome.err
    return [line.removeprefix("wrote ") for line in outcome.out.splitlines()]


def step_of(binding):
    sample = generate_and_import(binding).Sample()
    sample.step()
    return sample.mass


def test_the_commands_that_init_prints_work(folder):
    name = "-Tom's first model"
    commands = folder.psigene("init", "--", name).out.partition("Next:")[2]
    checks = "psigene format --check\nruff check .\nblack --check .\nmypy ."
    assert "1 passed" in succeed(commands + checks, folder.root)
    assert (folder.root / name / "levels.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "project"),
    [
        ("class", "class-model"),
        ("json", "json-model"),
        ("psigene", "psigene-model"),
        ("deep/2nd try", "my-2nd-try-model"),
        ("水", "my-model"),
    ],
)
def test_init_takes_any_folder_name(folder, name, project):
    assert folder.psigene("init", name).status == 0
    settings = tomllib.loads(folder.read(f"{name}/pyproject.toml"))
    assert settings["project"]["name"] == project
    assert folder.psigene("generate", f"{name}/supply.bind").status == 0
    assert folder.psigene("run", f"{name}/supply.toml", "--until", "1h").status == 0


def test_init_joins_other_files_and_overwrites_none(folder):
    folder.write("tests/test_mine.py", "mine")
    assert "  cd " not in folder.psigene("init", ".").out
    assert folder.read("tests/test_mine.py") == "mine"
    (folder.root / "README.md").unlink()
    before = contents(folder)
    assert "would overwrite pyproject.toml, " in folder.psigene("init", ".").err
    assert contents(folder) == before


@pytest.mark.parametrize("name", [".", "tests", "new/" + "x" * 300])
def test_init_leaves_nothing_if_it_cannot_finish(folder, name):
    folder.write("tests", "a file")
    before = contents(folder)
    assert "error: cannot write" in folder.psigene("init", name).err
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("settings", "classes"),
    [
        ('paths = ["src"]', "src/wear_classes.py"),
        ('paths = ["src"]\noutput = "src/works/twins"', "src/works/wear_classes.py"),
        ('output = "flat/twins"', "flat/wear_classes.py"),
        ('output = "build/twins"', "wear_classes.py"),
    ],
)
def test_new_follows_the_settings(folder, settings, classes):
    for name in ("src/works/__init__.py", "flat/__init__.py", "models/a.bind"):
        folder.write(name, "")
    head = '[tool.psigene]\nbindings = ["models/*.bind"]'
    folder.write("pyproject.toml", f"{head}\n{settings}")
    files = written(folder.psigene("new", "Wear"))
    assert {"patterns/Wear.pedit", classes} < set(files)
    assert step_of(folder.root / "models/wear_example.bind") == 75


@pytest.mark.parametrize(
    ("package", "before"),
    [
        ("src/works/parts", b'# mine\r\n[project]\r\nname = "works"'),
        ("works.parts", b'[tool.psigene] # mine\npaths = ["src"]\n[tool.other]\n'),
        ("works.parts", b""),
    ],
)
def test_new_writes_into_a_package_and_then_stays_there(folder, package, before):
    for name in ("src/works/__init__.py", "src/works/parts/__init__.py"):
        folder.write(name, "")
    settings = folder.root / "pyproject.toml"
    if before:
        settings.write_bytes(before)
    assert "pyproject.toml" in written(folder.psigene("new", "A", "--package", package))
    assert all(line in settings.read_bytes() for line in before.splitlines(True))
    assert folder.psigene("new", "B").status == 0
    for name in ("patterns/A.pedit", "templates/B.py.j2", "b_classes.py"):
        assert (folder.root / "src/works/parts" / name).is_file()
    assert "Classes works.parts.a_classes" in folder.read("a_example.bind")
    assert step_of(folder.root / "b_example.bind") == 75


@pytest.mark.parametrize(
    ("package", "message"),
    [("wroks", "there is no package `wroks`"), ("works", 'add "works" to `catalogs`')],
)
def test_new_refuses_a_package_that_it_cannot_use(folder, package, message):
    folder.write("works/__init__.py", "")
    folder.write("pyproject.toml", "[tool.psigene]\ncatalogs = []\n")
    before = contents(folder)
    assert message in folder.psigene("new", "Wear", "--package", package).err
    assert contents(folder) == before


def test_a_catalog_grows_and_passes_its_tests(folder):
    """`.ci/wheel` also installs one, which needs a package index."""
    for name in ("Leak", "Wear"):
        files = written(folder.psigene("new", name, "--catalog", "our garage"))
        assert f"our garage/src/our_garage_patterns/patterns/{name}.pedit" in files
    assert "already" in folder.psigene("new", "Wear", "--catalog", "our garage").err
    out = succeed("psigene new Rust; pytest; ruff check .", folder.root / "our garage")
    assert "wrote src/our_garage_patterns/patterns/Rust.pedit" in out
    assert "wrote examples/rust_classes.py" in out
    assert "3 passed" in out
    project = tomllib.loads(folder.read("our garage/pyproject.toml"))["project"]
    assert [*project["entry-points"]["psigene.catalogs"].values()] == [
        "our_garage_patterns"
    ]


def test_a_plain_folder_of_patterns_stays_one(folder):
    folder.write("team/patterns/README", "")
    folder.write("pyproject.toml", '[tool.psigene]\ncatalogs = ["team"]\n')
    files = written(folder.psigene("new", "Wear", "--catalog", "team"))
    assert "team/patterns/Wear.pedit" in files
    assert step_of(folder.root / "wear_example.bind") == 75


def test_a_catalog_does_not_replace_another_project(folder):
    folder.write("pyproject.toml", "")
    before = contents(folder)
    assert "--package" in folder.psigene("new", "Wear", "--catalog", ".").err
    assert contents(folder) == before
