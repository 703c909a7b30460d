"""A cache of drafts, which are generated modules before formatting, for large models."""

import hashlib
import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from ...support.atomic import write_atomically
from ..project import Project
from .inputs import Inputs

# A draft with fewer characters than this is quick to make again.
_WORTH_KEEPING = 50_000
_SHELL_VARIABLES = {"_", "OLDPWD", "SHLVL"}


class DraftCache:
    """The last draft of one binding file, kept until one of its inputs changes.

    If the cache cannot be read or written, generating only takes longer.
    """

    def __init__(self, binding_file: Path, project: Project) -> None:
        self.inputs = Inputs(project.output)
        self._project, self._folder = project, binding_file.parent
        name = _digest(binding_file.absolute())
        self._file = user_cache_path("psigene") / "drafts" / f"{name}.json"
        variables = sorted(
            v for v in os.environ.items() if v[0] not in _SHELL_VARIABLES
        )
        self._setting = _digest([sys.version, sys.path, Path.cwd(), project, variables])

    def recall(self) -> str | None:
        with suppress(OSError, ValueError):
            setting, digests, draft = json.loads(self._file.read_bytes())
            if setting == self._setting and all(
                self.inputs.digest(name) == digest for name, digest in digests.items()
            ):
                return str(draft)
        return None

    def keep(self, draft: str) -> None:
        if len(draft) < _WORTH_KEEPING:
            return
        for path in self._unheard():
            self.inputs.note(path)
        if self.inputs.complete:
            with suppress(OSError):
                self._file.parent.mkdir(parents=True, exist_ok=True)
                entry = [self._setting, self.inputs.digests, draft]
                write_atomically(self._file, json.dumps(entry))

    def _unheard(self) -> list[str | Path]:
        """Inputs that may not have been opened: loaded before, or not there yet."""
        modules = [getattr(m, "__dict__", {}) for m in list(sys.modules.values())]
        return [
            *(each["__file__"] for each in modules if each.get("__file__")),
            self._folder,
            *sys.path,
            *self._project.import_paths,
            *self._project.catalogs,
        ]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
