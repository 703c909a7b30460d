"""Finding patterns: the project's own first, then the bundled, then the installed."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from ..support.diagnostics import Mistake, Report, Reported, Source, shown, suggest
from .pedit import Pattern, Text, parse_pattern

ENTRY_POINT_GROUP = "psigene.catalogs"

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the catalog inside the package; a checkout has it at the top.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


@lru_cache(maxsize=512)
def flawless_pattern(source: Source) -> Pattern | None:
    """The pattern, parsed once in a process; None if there is anything to report."""
    report = Report()
    with report.collecting():
        pattern = parse_pattern(source, report)
        return None if report.diagnostics else pattern
    return None


class Shelf:
    """A folder that holds `patterns/` and `templates/`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def descriptions(self) -> dict[str, Path]:
        return self._index("patterns", ".pedit")

    @cached_property
    def templates(self) -> dict[str, Path]:
        return self._index("templates", ".py.j2")

    def _index(self, subfolder: str, suffix: str) -> dict[str, Path]:
        index: dict[str, Path] = {}
        for path in sorted((self.folder / subfolder).rglob(f"*{suffix}")):
            first = index.setdefault(path.name.removesuffix(suffix), path)
            if first is not path:
                message = f"{shown(first)} and {shown(path)} have the same name"
                raise Mistake(message, help="rename or remove one of them")
        return index


class Catalog:
    """Looks up patterns and their templates by name, and parses each pattern once."""

    def __init__(self, folders: Sequence[Path], report: Report) -> None:
        self._near = [Shelf(folder) for folder in dict.fromkeys([*folders, BUNDLED])]
        self._report = report
        self._patterns: dict[str, Pattern | None] = {}

    def shelves(self) -> Iterator[Shelf]:
        yield from self._near
        # Installed catalogs are searched for only if the nearer ones do not suffice.
        yield from self._installed

    def names(self) -> list[str]:
        return sorted({name for shelf in self.shelves() for name in shelf.descriptions})

    def pattern(self, name: Text) -> Pattern:
        if name.text not in self._patterns:
            source = Source.read(self._description(name), name.place)
            # If parsing fails, this entry keeps its mistakes from being reported again.
            self._patterns[name.text] = None
            self._patterns[name.text] = flawless_pattern(source) or parse_pattern(
                source, self._report
            )
        pattern = self._patterns[name.text]
        if pattern is None:
            raise Reported
        return pattern

    def template(self, pattern: Pattern) -> Path:
        for shelf in self.shelves():
            if path := shelf.templates.get(pattern.name):
                return path
        raise Mistake(
            f"{pattern.name} has no template",
            pattern.place,
            f"write templates/{pattern.name}.py.j2",
        )

    def _description(self, name: Text) -> Path:
        for shelf in self.shelves():
            if path := shelf.descriptions.get(name.text):
                return path
        help = suggest(name.text, self.names()) or "`psigene list` shows the catalog"
        raise Mistake(f"there is no pattern `{name.text}`", name.place, help)

    @cached_property
    def _installed(self) -> list[Shelf]:
        from importlib import metadata, util

        shelves = []
        for entry in sorted(metadata.entry_points(group=ENTRY_POINT_GROUP), key=str):
            try:
                spec = util.find_spec(entry.module)
            except ImportError:
                spec = None
            if spec is None or not spec.submodule_search_locations:
                raise Mistake(
                    f"the installed catalog `{entry.name}` names `{entry.module}`, "
                    "which is no package"
                )
            shelves += [Shelf(Path(path)) for path in spec.submodule_search_locations]
        return shelves
