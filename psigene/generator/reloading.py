"""Keeping a long-lived process, such as a notebook's, from running a project's old code."""

import struct
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary

import psigene

from .binder.reflection.importing import ProjectImporter

_sources: WeakKeyDictionary[ModuleType, bytes] = WeakKeyDictionary()


@contextmanager
def current_code(folders: Sequence[Path]) -> Iterator[None]:
    """A block in which importing from these folders gives what their files now say.

    If one module has changed, all are imported anew, since they hold each other's
    classes. Otherwise the classes that the caller has imported stay the same.
    """
    importer = ProjectImporter(folders)
    changed = [m for m, path in _with_source(importer) if _has_changed(m, path)]
    for module in changed:
        # Python would trust bytecode of the same size and from the same second.
        with suppress(OSError):
            _bytecode(module).unlink()
    for name in importer.loaded() if changed else ():
        del sys.modules[name]
    try:
        yield
    finally:
        for module, path in _with_source(importer):
            with suppress(OSError):
                _sources.setdefault(module, path.read_bytes())


def _with_source(importer: ProjectImporter) -> Iterator[tuple[ModuleType, Path]]:
    for module in importer.loaded().values():
        path = Path(getattr(module, "__file__", None) or "")
        if path.suffix == ".py" and importer.holds(path):
            yield module, path


def _has_changed(module: ModuleType, path: Path) -> bool:
    if not path.is_file():
        return True
    if module in _sources:
        return _sources[module] != path.read_bytes()
    # The user has imported this one, at a time that nothing has noted.
    return path.stat().st_mtime > psigene._IMPORT_TIME and not _is_compiled(
        module, path
    )


def _is_compiled(module: ModuleType, path: Path) -> bool:
    """Whether its bytecode has the source's present time and size (PEP 552)."""
    status = path.stat()
    stamp = struct.pack("<2I", int(status.st_mtime) % 2**32, status.st_size)
    cached = _bytecode(module)
    return cached.is_file() and cached.read_bytes()[8:16] == stamp


def _bytecode(module: ModuleType) -> Path:
    return Path((module.__spec__ and module.__spec__.cached) or "")
