"""Starting a project: a small model with its binding, scenario and test."""

from pathlib import Path

from .files import distribution_name, filled, write_new

_DESTINATIONS = {
    "readme": "README.md",
    "pyproject": "pyproject.toml",
    "classes": "waterworks.py",
    "binding": "supply.bind",
    "scenario": "supply.toml",
    "test": "tests/test_supply.py",
}
_COMMANDS = ["psigene generate", "psigene run supply.toml --plot levels.png", "pytest"]


def create_project(folder: Path) -> tuple[list[Path], list[str]]:
    """Write a project into `folder`, which is made if need be.

    Returns its files, and the commands to try in it. Raises Mistake and writes nothing
    if a file is in the way or cannot be written.
    """
    paths = {text: folder / path for text, path in _DESTINATIONS.items()}
    texts = filled("project", paths, name=distribution_name(folder, "model"))
    return write_new(texts, "choose another folder, or move them away"), _COMMANDS
