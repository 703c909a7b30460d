"""Starting a pattern: in a project, in one of its packages, or in a catalog to share.

Each public function returns the files that it wrote. It raises Mistake if the name is
unfit or taken, or if a file is in the way or cannot be written.
"""

from pathlib import Path

from ...support.atomic import write_atomically
from ...support.diagnostics import Mistake, Report, shown, writing
from ..binder.resolution.values import snake_case
from ..catalog import Catalog
from ..pedit.syntax import keywords
from ..project import Project
from .files import distribution_name, filled, quoted_path, write_new
from .layout import Layout, find_package, layout_of, settings_with


def add_to_project(name: str, project: Project) -> list[Path]:
    """Write the pattern `name` where the project's settings tell."""
    return _add(name, project, layout_of(project))


def add_to_package(name: str, project: Project, package: str) -> list[Path]:
    """Write the pattern `name` into a package, and let pyproject.toml lead there."""
    folder = find_package(package, project)
    settings = settings_with(folder, project)
    layout = layout_of(project).with_classes_in(folder)._replace(catalog=folder)
    written = _add(name, project, layout)
    if settings:
        with writing(path := project.root / "pyproject.toml"):
            write_atomically(path, settings)
        written.append(path)
    return written


def add_to_catalog(name: str, folder: Path) -> list[Path]:
    """Write the pattern `name` into the catalog in `folder`, which is started if need be."""
    project = Project.around(folder)
    layout = layout_of(project)
    if folder in project.catalogs and (folder / "patterns").is_dir():
        return _add(name, project, layout._replace(catalog=folder))
    if folder == project.root and layout.catalog != folder:
        return _add(name, project, layout)
    return _start_catalog(name, folder)


def _add(name: str, project: Project, layout: Layout) -> list[Path]:
    _check_name(name, project.catalogs)
    return write_new(_pattern_texts(name, layout), "choose another name")


def _start_catalog(name: str, root: Path) -> list[Path]:
    _check_name(name, ())
    distribution = distribution_name(root, "patterns")
    package, examples = root / "src" / distribution.replace("-", "_"), root / "examples"
    destinations = {
        "readme": root / "README.md",
        "pyproject": root / "pyproject.toml",
        "package": package / "__init__.py",
    }
    texts = filled("catalog", destinations, name=distribution, package=package.name)
    texts |= _pattern_texts(name, Layout(root, package, examples, examples))
    help = "choose another folder, or use --package for a package that you have"
    return write_new(texts, help)


def _pattern_texts(name: str, layout: Layout) -> dict[Path, str]:
    snake = snake_case(name)
    paths = {
        "description": layout.catalog / "patterns" / f"{name}.pedit",
        "page": layout.catalog / "patterns" / f"{name}.md",
        "template": layout.catalog / "templates" / f"{name}.py.j2",
        "classes": layout.import_path.joinpath(*layout.package, f"{snake}_classes.py"),
        "binding": layout.bindings / f"{snake}_example.bind",
        "test": layout.root / "tests" / f"test_{snake}.py",
    }
    classes = ".".join([*layout.package, paths["classes"].stem])
    example = quoted_path(paths["binding"], layout.root)
    return filled("pattern", paths, Name=name, classes=classes, example=example)


def _check_name(name: str, catalogs: tuple[Path, ...]) -> None:
    if not name.isidentifier() or name in keywords().values():
        help = "use letters and digits, as in `SlowDecay`, and no word of PEdit"
        raise Mistake(f"`{name}` cannot name a pattern", help=help)
    for shelf in Catalog(catalogs, Report()).shelves():
        if path := shelf.descriptions.get(name) or shelf.templates.get(name):
            raise Mistake(
                f"there is a pattern `{name}` already: {shown(path)}",
                help="choose another name, or edit a copy of its files in your project",
            )
