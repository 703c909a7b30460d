"""The reference is whole and current, and its script notices when it is not."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import griffe
import pytest

CHECKOUT = Path(__file__).parents[1]
reference = SimpleNamespace(**runpy.run_path(str(CHECKOUT / "tools" / "reference.py")))

SAMPLE = '''
from typing import NamedTuple

__all__ = ["LIMIT", "Handle", "Pair", "Tank", "bare"]
LIMIT = 1

def bare(): ...

def unlisted(): ...

class Pair(NamedTuple):
    """It has `left`."""
    left: int
    right: int

class Handle:
    """Made by a tank."""
    def __init__(self, key): ...

class Tank:
    """A level, and a `size`."""
    def __init__(self, size, level):
        self.gears = []
    @property
    def mass(self): ...
    def fill(self, cls: type, /, *, rate: float = LIMIT) -> None:
        """Add a `cls`."""
    def tick(self, dt):
        """Internal: the scheduler calls it."""
'''


@pytest.fixture(scope="module")
def modules():
    return reference.load()


def test_every_public_name_and_parameter_is_described(modules):
    assert reference.gaps(modules) == []


def test_the_page_is_current(modules):
    is_current = reference.PAGE.read_text("utf-8") == reference.page(modules)
    assert is_current, "run `make reference`"


def test_what_the_manual_imports_is_public(modules):
    public = {f"{each.path}.{name}" for each in modules for name in each.exports}
    pages = [*CHECKOUT.glob("docs/*.md"), *CHECKOUT.glob("patterns/*/*.md")]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    text = text.replace("from psigene.parts.generated", "from psigene.parts")
    imports = re.findall(r"^from (psigene[\w.]*) import (.+)", text, re.MULTILINE)
    used = {f"{home}.{name}" for home, names in imports for name in names.split(", ")}
    assert used - public - set(reference.MODULES) == set()


def test_gaps_are_found_and_internals_are_left_out(tmp_path):
    (tmp_path / "sample.py").write_text(SAMPLE)
    sample = [griffe.load("sample", search_paths=[tmp_path])]
    assert reference.gaps(sample) == [
        "sample.bare has no docstring",
        "sample.LIMIT has no docstring",
        "sample.Pair does not mention `right`",
        "sample.Tank does not mention `level`",
        "sample.Tank.mass has no docstring",
        "sample.Tank.fill does not mention `rate`",
    ]
    page = reference.page(sample)
    assert "Tank.fill(cls: type, /, *, rate: float = 1) -> None" in page
    assert re.findall("unlisted|key|gears|tick", page) == []
