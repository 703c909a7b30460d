"""A large model's draft is remembered, and every change of an input still shows."""

import os
import subprocess
import sys

import black
import pytest

CLASSES = """
from pathlib import Path

from sizes import Size

print("imported")


class Tank:
    level: Size = 1
    label: str = Path("extra.txt").read_text()
"""
BINDINGS = """
Classes model
Bind Padded
    target = Tank
End
"""
PATTERN = """
Pattern Padded Category basic Description Padded.md
    ObjectType use target
End
"""
TEMPLATE = f'def padding(self) -> str:\n    return "{"x" * 60_000}"\n'


@pytest.fixture
def generate(folder, tmp_path_factory):
    """Runs the command, and returns what it prints. It has run once."""
    cache = {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}
    folder.write("model.py", CLASSES)
    folder.write("sizes.py", "Size = float")
    folder.write("extra.txt", "no")
    folder.write("app.bind", BINDINGS)
    folder.write("patterns/Padded.pedit", PATTERN)
    folder.write("templates/Padded.py.j2", TEMPLATE)

    def run(*options, **variables):
        environment = os.environ | cache | variables | {"PYTEST_CURRENT_TEST": ""}
        command = [sys.executable, "-X", "importtime", "-m", "psigene", "generate"]
        done = subprocess.run(
            [*command, *options],
            cwd=folder.root,
            env=environment,
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stdout + done.stderr

    assert "imported\n" in run()
    return run


def test_an_unchanged_run_needs_neither_the_classes_nor_black(generate):
    said = generate()
    assert "is up to date" in said
    assert "imported\n" not in said
    assert " black" not in said


def test_each_kind_of_input_is_noticed(generate, folder):
    for name in [
        "app.bind",
        "model.py",
        "sizes.py",
        "extra.txt",
        "patterns/Padded.pedit",
        "templates/Padded.py.j2",
    ]:
        folder.write(name, folder.read(name) + "\n")
        assert "imported\n" in generate(), name
    folder.write("sizes/__init__.py", "Size = int")  # it hides sizes.py
    assert "imported\n" in generate()
    assert "imported\n" in generate(EXTRA="1")


def test_check_and_force_trust_no_memory(generate):
    assert "imported\n" in generate("--check")
    assert "imported\n" in generate("--force")


def test_a_deleted_module_is_written_again(generate, folder):
    before = folder.read("generated/app.py")
    (folder.root / "generated/app.py").unlink()
    generate()
    assert folder.read("generated/app.py") == before


@pytest.mark.parametrize(
    "more", ["", 'def text(self) -> str:\n    return """\n\n_A"""\n']
)
def test_a_long_module_is_formatted_as_if_in_one_piece(folder, more):
    names = [f"Tank{number}" for number in range(4)]
    parameters = "self, first_long_name: int, second_long_name: int, a_third_long_name: int, **more: Any"
    folder.write("patterns/Padded.pedit", PATTERN)
    folder.write(
        "templates/Padded.py.j2", f"{TEMPLATE}{more}def fill({parameters}) -> None: ..."
    )
    folder.load(
        "\n".join(f"class {name}: ..." for name in names),
        "".join(f"Bind Padded\ntarget = {name}\nEnd\n" for name in names),
    )
    code = folder.read("generated/app.py")
    assert code.count("**more: Any,\n") == 4
    assert black.format_str(code, mode=black.Mode()) == code
