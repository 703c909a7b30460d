"""Importing the user's modules: always from today's source, and leaving no trace."""

import importlib
import os
import pkgutil
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import TYPE_CHECKING

from ....support.diagnostics import Mistake, Place, Source, suggest

if TYPE_CHECKING:
    # A scenario of ready parts is to run without loading the parser.
    from ...pedit import Text

_HERE = Path(__file__)


class _FreshLoader(SourceFileLoader):
    """Neither reads nor writes cached bytecode, which is judged by dates."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class ProjectImporter(MetaPathFinder):
    """Imports a project's modules from their source, ahead of others of their names."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = [str(folder) for folder in folders]

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """A block in which the project's modules are imported anew, for it alone."""
        hidden = self._evict()
        search_path = list(sys.path)
        sys.path[:0] = self.folders
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        importlib.invalidate_caches()
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._evict()
            sys.path[:] = search_path
            sys.modules.update(hidden)

    def activate(self) -> None:
        """From now on, let the project's modules win over others of their names."""
        for name, module in self._evict().items():
            homes = [
                getattr(module, "__file__", None),
                *vars(module).get("__path__", ()),
            ]
            if any(home and self.holds(Path(home)) for home in homes):
                sys.modules[name] = module
        sys.path[:] = dict.fromkeys([*self.folders, *sys.path])
        importlib.invalidate_caches()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not self._is_ours(name.partition(".")[0]):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _FreshLoader(name, spec.origin)
        return spec

    def load(self, name: "Text") -> ModuleType:
        try:
            return importlib.import_module(name.text)
        except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's code
            missing = error.name if isinstance(error, ModuleNotFoundError) else None
            if missing and f"{name.text}.".startswith(f"{missing}."):
                raise self._not_found(name, missing) from None
            cause = "".join(traceback.format_exception_only(error)[-1:]).strip()
            message = f"importing `{name.text}` failed: {cause}"
            context = "it failed here", self._place_of(error)
            raise Mistake(message, name.place, context=context) from None

    def loaded(self) -> dict[str, ModuleType]:
        """The imported modules that have a name of the project's."""
        # A process may have hundreds of packages, and looking for each takes time.
        listed = {each.partition(".")[0] for each in self._entries()} - {"__main__"}
        names = [name for name in sys.modules if name.partition(".")[0] in listed]
        ours = set(filter(self._is_ours, {name.partition(".")[0] for name in names}))
        return {n: sys.modules[n] for n in names if n.partition(".")[0] in ours}

    def holds(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self.folders)

    def _entries(self) -> Iterator[str]:
        for folder in self.folders:
            with suppress(OSError):
                yield from os.listdir(folder)

    def _is_ours(self, package: str) -> bool:
        if package == "psigene" or package in sys.stdlib_module_names:
            return False
        spec = PathFinder.find_spec(package, self.folders)
        # A bare folder must not hide an installed package of its name.
        loaded = getattr(sys.modules.get(package), "__file__", None)
        return spec is not None and (spec.origin is not None or loaded is None)

    def _evict(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in self.loaded()}

    def _not_found(self, name: "Text", missing: str) -> Mistake:
        package, dot, last = missing.rpartition(".")
        folders = getattr(sys.modules.get(package), "__path__", self.folders)
        known = [package + dot + each.name for each in pkgutil.iter_modules(folders)]
        if last == "py":
            help = f"name the module, `{package}`, not its file"
        else:
            help = suggest(missing, known) or (
                f"modules are looked for in {', '.join(self.folders)}; "
                "`paths` in [tool.psigene] adds more"
            )
        return Mistake(f"there is no module `{missing}`", name.place, help)

    def _place_of(self, error: BaseException) -> Place | None:
        frames = traceback.extract_tb(error.__traceback__)
        stops = [(frame.filename, frame.lineno) for frame in frames]
        if isinstance(error, SyntaxError):
            stops.append((error.filename or "", error.lineno))
        for filename, line in reversed(stops):
            path = Path(filename)
            if self.holds(path) and path != _HERE and "site-packages" not in path.parts:
                text = path.read_text("utf-8-sig", errors="replace")
                return Source(path, text).whole_line(line or 1)
        return None
