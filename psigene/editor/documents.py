"""What an open file is to psigene, as far as its name and a glance at its text tell."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..generator.emit.files import origin_of
from ..generator.pedit import Text
from ..generator.project import Project, project_root
from ..runtime import find_in_package
from ..support.diagnostics import Mistake, Source
from .sketch import includes_of, sketch_bindings

_FIRST_TABLE = re.compile(r"^[ \t]*\[", re.MULTILINE)
_MODEL = re.compile(r"""^[ \t]*model[ \t]*=[ \t]*["']([\w.]+)""", re.MULTILINE)
_UNTIL = re.compile(r"""^[ \t]*until[ \t]*=[ \t]*["'][\d.]+ *[a-z]""", re.MULTILINE)
_CLASSES = re.compile(r"^[ \t]*Classes\b", re.MULTILINE)
_ORIGINS = re.compile(r"^[ \t]*(?:Classes\b|Include\b|model[ \t]*=).*", re.MULTILINE)


def as_read(path: Path, text: str) -> Source:
    """An editor's text with the line ends that reading its file would give."""
    # A space in place of a byte order mark keeps the editor's columns.
    return Source(path, re.sub(r"\r\n?", "\n", re.sub("^\ufeff", " ", text)))


def is_pedit(path: Path) -> bool:
    return path.suffix.lower() in (".bind", ".pedit")


def is_scenario(source: Source) -> bool:
    """Other tools' files have a `model` too, so it must name a module of the project, or a generated one."""
    if source.path.suffix.lower() != ".toml":
        return False
    if model := model_of(source):
        with suppress(Mistake):
            project, package = Project.around(source.path), model.text.split(".")[0]
            if package == project.output.name or project.owns(package):
                return True
            if is_installed(model):
                return True
    return bool(_UNTIL.search(_before_tables(source)))


def is_installed(model: Text) -> bool:
    """Whether it is a generated module that a package brings."""
    file = find_in_package(f"{model.text.replace('.', '/')}.py")
    return file is not None and origin_of(file) is not None


def model_of(scenario: Source) -> Text | None:
    found = _MODEL.search(_before_tables(scenario))
    return found and Text(found[1], scenario.place_at(found.start(1), len(found[1])))


def origins(source: Source) -> list[str]:
    """The lines that say where a file's classes come from."""
    return _ORIGINS.findall(source.text)


def whole_of(source: Source, open_files: Iterable[Path]) -> Path:
    """The file itself, unless it has no `Classes` line and another file includes it."""
    path = source.path
    if path.suffix.lower() != ".bind" or _CLASSES.search(source.text):
        return path
    for other in dict.fromkeys([*open_files, *_bindings_around(path)]):
        with suppress(Mistake):
            includer = Source.read(other.resolve())
            if other.suffix.lower() == ".bind" and any(includes_of(includer)):
                file = sketch_bindings(includer)
                if file.modules and path in file.included:
                    return file.path
    return path


def root_of(path: Path) -> Path:
    """The folder of the file's project."""
    # Without a pyproject.toml, only this folder tells where a description belongs.
    shelves = (each.parent for each in path.parents if each.name == "patterns")
    home = next(shelves, path) if path.suffix.lower() == ".pedit" else path
    return project_root(home)


def _bindings_around(path: Path) -> list[Path]:
    with suppress(Mistake):
        project = Project.around(path)
        folders = [each for each in path.parents if each.is_relative_to(project.root)]
        return [
            *project.bindings,
            *(f for d in folders for f in sorted(d.glob("*.bind"))),
        ]
    return []


def _before_tables(source: Source) -> str:
    return _FIRST_TABLE.split(source.text, maxsplit=1)[0]
