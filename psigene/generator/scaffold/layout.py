"""Where in a project the files of a new pattern belong."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ...support.diagnostics import Mistake, shown
from ..project import Project
from .files import quoted_path

_SETTINGS_HEADER = re.compile(r"^\[tool\.psigene\].*?(\r?\n)", re.MULTILINE)


class Layout(NamedTuple):
    """The folders for a pattern and for its example."""

    root: Path  # holds `tests/`
    catalog: Path  # holds `patterns/` and `templates/`
    bindings: Path
    import_path: Path  # holds the classes, or the package that they are in
    package: tuple[str, ...] = ()  # the parts of its dotted name

    def with_classes_in(self, package: Path) -> "Layout":
        home = _import_path_of(package)
        return self._replace(import_path=home, package=package.relative_to(home).parts)


def layout_of(project: Project) -> Layout:
    """What the project's settings tell. Without any, all is in the root."""
    root = project.root

    def own(folders: Iterable[Path]) -> list[Path]:
        return [each for each in folders if root in each.parents]

    catalogs = own(filter(_is_package, project.catalogs))
    bindings = own(
        (root / each.partition("*")[0].rpartition("/")[0]).resolve()
        for each in project.wildcards[:1]
    )
    layout = Layout(
        root,
        catalog=[*catalogs, root][0],
        bindings=[*bindings, root][0],
        import_path=[*own(project.import_paths), root][0],
    )
    for folder in own([*catalogs, project.output.parent]):
        if _is_package(folder) and _import_path_of(folder) in project.import_paths:
            return layout.with_classes_in(folder)
    return layout


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file()


def _import_path_of(package: Path) -> Path:
    """The folder from which a package is imported, such as `src`."""
    return next(folder for folder in package.parents if not _is_package(folder))


def find_package(name: str, project: Project) -> Path:
    """The folder of a package that is given by its path or by its dotted name."""
    homes = (*project.import_paths, project.root / "src")
    for folder in (Path(name), *(home.joinpath(*name.split(".")) for home in homes)):
        if _is_package(folder):
            return folder.resolve()
    help = "name a folder that holds an __init__.py, such as src/works"
    raise Mistake(f"there is no package `{name}` in this project", help=help)


def settings_with(package: Path, project: Project) -> str | None:
    """The text of a pyproject.toml that finds the package's classes and patterns.

    It is None if the present one does. Keys are only added, so one that would have to
    change is a Mistake.
    """
    needs = {
        "paths": (_import_path_of(package), project.import_paths),
        "catalogs": (package, project.catalogs),
    }
    missing = {
        key: quoted_path(folder, project.root)
        for key, (folder, known) in needs.items()
        if folder not in known
    }
    if not missing:
        return None
    path = project.root / "pyproject.toml"
    text = path.read_bytes().decode() if path.is_file() else ""
    if not _SETTINGS_HEADER.search(text):
        text = f"{text}\n[tool.psigene]\n".lstrip("\n")
    text = _SETTINGS_HEADER.sub(
        lambda header: header[0]
        + "".join(f"{key} = [{value}]{header[1]}" for key, value in missing.items()),
        text,
    )
    try:
        tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError:
        wanted = " and ".join(f"{value} to `{key}`" for key, value in missing.items())
        raise Mistake(
            f"{shown(path)} does not lead to {shown(package)}, so nothing is written",
            help=f"in [tool.psigene], add {wanted}",
        ) from None
    return text
