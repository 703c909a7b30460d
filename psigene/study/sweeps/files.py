"""The files that variants need, which a cluster is sent and no result may replace."""

import hashlib
import os
import sys
import sysconfig
import threading
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr/share/zoneinfo")
_INSTALLED = {"site-packages", "dist-packages"}


def digest(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    with suppress(OSError), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


class Reads:
    """Notes what this process reads of the user's, as it was when it was opened.

    The notes are never cleared, since a module or a cache serves later variants too.
    """

    def __init__(self, root: Path) -> None:
        self._digests: dict[str, str | None] = {}
        self._stamps: dict[str, object] = {}
        self._written: set[str] = set()
        ours = [str(Path(__file__).parents[2]), sysconfig.get_path("stdlib"), *_SYSTEM]
        self._ours = [home for home in ours if not root.is_relative_to(home)]
        self._lock = threading.RLock()
        sys.addaudithook(self._hear)

    def so_far(self) -> dict[str, str | None]:
        with self._lock:
            return {k: v for k, v in self._digests.items() if k not in self._written}

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))
        with self._lock:
            if arguments[2] & (os.O_WRONLY | os.O_CREAT):
                self._written.add(path)
            elif self.is_users(Path(path)):
                with suppress(ValueError):
                    path = source_from_cache(path)
                self._note(path)

    def is_users(self, path: Path) -> bool:
        is_kernel = path.suffix == ".o" and "psigene" in path.parts
        if is_kernel or _INSTALLED & {*path.parts} or str(path) in sys.path:
            return False
        return not any(map(path.is_relative_to, self._ours))

    def _note(self, path: str) -> None:
        stamp = None
        with suppress(OSError):
            stamp = (status := os.stat(path)).st_mtime_ns, status.st_size
        if path not in self._stamps or self._stamps[path] != stamp:
            # The stamp is stored first, since `digest` opens the file again.
            self._stamps[path] = stamp
            found = digest(path)
            if self._digests.setdefault(path, found) != found:
                self._digests[path] = "changed"
