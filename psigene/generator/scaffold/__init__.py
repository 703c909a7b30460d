"""The files that a new pattern starts from."""

from importlib import resources
from pathlib import Path
from string import Template

from ...support.diagnostics import Mistake, Report, shown
from ..binder.resolution.naming import snake_case
from ..catalog import Catalog
from ..pedit.syntax import keywords
from ..project import Project

_DESTINATIONS = {
    "description.txt": "patterns/$Name.pedit",
    "page.txt": "patterns/$Name.md",
    "template.txt": "templates/$Name.py.j2",
    "classes.txt": "${name}_classes.py",
    "binding.txt": "${name}_example.bind",
    "test.txt": "tests/test_$name.py",
}


def create_pattern(name: str, project: Project) -> list[Path]:
    """Write the files of a new pattern, or none if one of them is in the way."""
    _check_name(name, project)
    words = {"Name": name, "name": snake_case(name)}
    texts = {
        project.root / Template(destination).substitute(words): _text(source, words)
        for source, destination in _DESTINATIONS.items()
    }
    if taken := [shown(path) for path in texts if path.exists() or path.is_symlink()]:
        message = f"this would overwrite {', '.join(taken)}, so nothing is written"
        raise Mistake(message, help="choose another name")
    try:
        for path in texts:
            path.parent.mkdir(exist_ok=True)
        for path, text in texts.items():
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise Mistake(f"cannot write {shown(path)}: {error.strerror}") from None
    return list(texts)


def _text(source: str, words: dict[str, str]) -> str:
    text = resources.files(__name__).joinpath(source).read_text("utf-8")
    return Template(text).substitute(words)


def _check_name(name: str, project: Project) -> None:
    if not name.isidentifier() or name in keywords().values():
        help = "use letters and digits, as in `SlowDecay`, and no word of PEdit"
        raise Mistake(f"`{name}` cannot name a pattern", help=help)
    for shelf in Catalog(project.catalogs, Report()).shelves():
        if path := shelf.descriptions.get(name) or shelf.templates.get(name):
            raise Mistake(
                f"there is a pattern `{name}` already: {shown(path)}",
                help="choose another name, or edit a copy of its files in your project",
            )
