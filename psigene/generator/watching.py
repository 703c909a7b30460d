"""Noticing that something a generated module is made from has changed."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..support.diagnostics import Mistake, Report
from .pedit import read_bindings
from .project import Project

_POLL_SECONDS = 0.25
_SUFFIXES = (".py", ".bind", ".pedit", ".j2")


def changes(named: Sequence[Path]) -> Iterator[None]:
    """Yield at once, and then after each change, for ever.

    `named` are binding files; with none, the current folder's project is watched.
    """
    handled = previous = _snapshot(named)
    yield
    while True:
        time.sleep(_POLL_SECONDS)
        current = _snapshot(named)
        # The files have changed, and are no longer being saved.
        if current == previous != handled:
            handled = current
            yield
        previous = current


def _snapshot(named: Sequence[Path]) -> dict[Path, tuple[int, int]]:
    stamps = {}
    for path in _sources(named):
        with suppress(OSError):
            status = path.stat()
            # Skipping empty files leaves out the generator's own __init__.py.
            if status.st_size:
                stamps[path] = status.st_mtime_ns, status.st_size
    return stamps


def _sources(named: Sequence[Path]) -> set[Path]:
    sources: set[Path] = set()
    outputs: set[Path] = set()
    folders: set[Path] = set()
    for start in [path.resolve() for path in named] or [Path.cwd()]:
        sources |= {each / "pyproject.toml" for each in (start, *start.parents)}
        with suppress(Mistake):  # generating tells the user about it
            project = Project.around(start)
            folders |= {*project.import_paths, *project.catalogs}
            for path in [start] if named else project.bindings or start.glob("*.bind"):
                sources.add(path)
                with suppress(Mistake):
                    outputs.add(project.output_for(path))
                    sources.update(read_bindings(path, Report()).included)
    return sources.union(*map(_files_below, folders)) - outputs


def _files_below(folder: Path) -> Iterator[Path]:
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [n for n in subfolders if not _is_foreign(Path(parent, n))]
        yield from (Path(parent, name) for name in names if name.endswith(_SUFFIXES))


def _is_foreign(folder: Path) -> bool:
    is_environment = os.path.exists(folder / "pyvenv.cfg")
    return is_environment or folder.name.startswith((".", "node_modules"))
