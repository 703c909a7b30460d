"""The project root, and what `[tool.psigene]` says about it."""

import keyword
import os
import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..support.diagnostics import Mistake, Place, Source, shown, suggest

_DEFAULTS: dict[str, Any] = {
    "bindings": [],
    "paths": [],
    "catalogs": [],
    "output": "generated",
    "outputs": {},
}


@dataclass(frozen=True)
class Project:
    """Where a project keeps its bindings, classes, catalogs and generated modules."""

    root: Path
    bindings: tuple[Path, ...]
    import_paths: tuple[Path, ...]
    catalogs: tuple[Path, ...]
    output: Path
    wildcards: tuple[str, ...] = ()  # that have given the bindings
    outputs: tuple[tuple[Path, Path], ...] = ()  # binding files, each with its module

    @classmethod
    def around(cls, path: Path) -> "Project":
        """The project that a file or folder belongs to."""
        settings = (root := project_root(path)) / "pyproject.toml"
        return cls._at(
            root, _read_settings(settings) if settings.is_file() else _DEFAULTS
        )

    @classmethod
    def _at(cls, root: Path, settings: dict[str, Any]) -> "Project":
        def folders(key: str) -> list[Path]:
            return [(root / each).resolve() for each in settings[key]]

        bindings = (f for each in settings["bindings"] for f in sorted(root.glob(each)))
        return cls(
            root,
            bindings=tuple(dict.fromkeys(bindings)),
            wildcards=tuple(settings["bindings"]),
            import_paths=(*folders("paths"), root),
            catalogs=(root, *folders("catalogs")),
            output=(root / settings["output"]).resolve(),
            outputs=tuple(
                ((root / binding).resolve(), (root / module).resolve())
                for binding, module in settings["outputs"].items()
            ),
        )

    def output_for(self, binding_file: Path) -> Path:
        if module := dict(self.outputs).get(binding_file.resolve()):
            return module
        name = re.sub(r"\W", "_", binding_file.stem)
        if not name.isidentifier() or keyword.iskeyword(name):
            raise Mistake(
                f"{shown(binding_file)} would give a module that cannot be imported",
                help="give the file a name that starts with a letter and is no keyword",
            )
        return self.output / f"{name}.py"

    def owns(self, package: str) -> bool:
        """Whether a top-level package or module is the project's own."""
        places = [home / package for home in self.import_paths]
        found = any(p.is_dir() or p.with_suffix(".py").is_file() for p in places)
        return found and package != "psigene"

    def module_name(self, file: Path) -> str:
        """The name under which a Python file of the project is imported."""
        homes = [home for home in self.import_paths if file.is_relative_to(home)]
        relative = file.relative_to(homes[0] if homes else file.parents[1])
        return ".".join(relative.with_suffix("").parts)


def project_root(path: Path) -> Path:
    """The nearest folder with a pyproject.toml, or else the path's own."""
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    roots = (f for f in (folder, *folder.parents) if (f / "pyproject.toml").is_file())
    return next(roots, folder)


def _read_settings(path: Path) -> dict[str, Any]:
    source = Source.read(path)
    settings = parse_toml(source)
    for table in ("tool", "psigene"):
        for name in settings:
            if name != table and name.strip().lower() == table:
                message = f"{shown(path)} has `{name}` for `{table}`"
                raise Mistake(message, help="write [tool.psigene]")
        if not isinstance(settings := settings.get(table, {}), dict):
            raise Mistake(f"`{table}` must be a table", place_of_key(source, "", table))
    for key, value in settings.items():
        place = place_of_key(source, "tool.psigene", key)
        if key not in _DEFAULTS:
            help = suggest(key, _DEFAULTS, "keys")
            raise Mistake(f"[tool.psigene] has no key `{key}`", place, help)
        if key == "output":
            if not isinstance(value, str) or not value.isprintable():
                raise Mistake("`output` must be a folder's name, in quotes", place)
        elif key == "outputs":
            _check_outputs(path.parent, value, place)
        elif not isinstance(value, list) or not all(isinstance(v, str) for v in value):
            raise Mistake(f"`{key}` must be a list of paths", place, 'as in ["one"]')
        else:
            _check_paths(path.parent, key, value, place)
    return _DEFAULTS | settings


def _check_outputs(root: Path, outputs: Any, place: Place | None) -> None:
    if not isinstance(outputs, dict) or not all(map(_is_module, outputs.values())):
        help = 'as in { "works/parts.bind" = "works/generated.py" }'
        raise Mistake("`outputs` must give a .py file for a binding file", place, help)
    for each in outputs:
        if not os.path.isfile(root / each):
            message = f"`outputs` names {each!r}, which is not in the project"
            raise Mistake(message, place)


def _is_module(path: Any) -> bool:
    is_path = isinstance(path, str) and path.isprintable()
    return is_path and path.endswith(".py") and Path(path).stem.isidentifier()


def _check_paths(root: Path, key: str, paths: list[str], place: Place | None) -> None:
    for each in paths:
        path, found = Path(each), False
        # These errors mean that the text is no valid path or wildcard.
        with suppress(OSError, ValueError):
            if key != "bindings":
                found = (root / path).is_dir()
            elif path.parts and not path.anchor:
                # A wildcard may match nothing yet, as in a project that is new.
                found = any(root.glob(each)) or "*" in path.name
        if not found:
            raise Mistake(f"`{key}` names {each!r}, which is not in the project", place)


def parse_toml(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).partition(" (at ")
        numbers = [int(number) for number in re.findall(r"\d+", where)]
        place = Place(source, *numbers[:2]) if numbers else source.whole_line(10**9)
        raise Mistake(f"this is not valid TOML: {cause}", place) from None
    except RecursionError:
        raise Mistake(f"{shown(source.path)} nests too deeply") from None
    except ValueError:
        raise Mistake(f"a number in {shown(source.path)} is too long") from None


def place_of_key(source: Source, table: str, key: str) -> Place | None:
    """Where a key stands in a TOML file, as far as a search can tell."""
    start = max(0, source.text.find(f"[{table}]"))
    pattern = re.compile(
        rf"^[ \t]*[\"']?({re.escape(key)})[\"']?[ \t]*[=.]", re.MULTILINE
    )
    found = pattern.search(source.text, start) or pattern.search(source.text)
    return source.place_at(found.start(1), len(key)) if found else None
