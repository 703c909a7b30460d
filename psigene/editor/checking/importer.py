"""Importing each of the user's modules only once in the life of a child process."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from ...generator.binder.reflection.importing import ProjectImporter
from ...generator.pedit import Text
from ...support.diagnostics import Mistake
from .messages import Failure


class KeptImporter(ProjectImporter):
    """Keeps what it imports, since the server starts a new child when a module changes.

    It announces each import, so that the server knows whom to blame if the child dies.
    """

    def __init__(
        self, folders: Sequence[Path], announce: Callable[[str | None], None]
    ) -> None:
        super().__init__(folders)
        self.fatal: Mapping[str, Failure] = {}
        self.asked: list[Text] = []
        self._announce = announce
        self.activate()
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def load(self, name: Text) -> ModuleType:
        self.asked.append(name)
        if failure := self.fatal.get(name.text):
            message = f"importing `{name.text}` {failure.cause}"
            raise Mistake(message, name.place, context=("it was here", failure.place))
        if name.text in sys.modules:
            return sys.modules[name.text]
        PathFinder.invalidate_caches()
        self._announce(name.text)
        try:
            return super().load(name)
        finally:
            self._announce(None)
