"""Tracking the files that generating reads, the user's code included, to notice changes."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

_READS = {"open", "os.listdir", "os.scandir"}
_ASKS_ELSEWHERE = {"os.system", "socket.connect", "sqlite3.connect", "subprocess.Popen"}
_listening: list["Inputs"] = []


class Inputs:
    """Digests of files and folders, each from just before it was first read."""

    def __init__(self, output: Path) -> None:
        # Creating the output folder must not count as a change of an input.
        self._output = output
        self.digests: dict[str, str] = {}
        # This turns false if anything but files is read, such as a socket.
        self.complete = True

    @contextmanager
    def listening(self) -> Iterator[None]:
        _install_hook()
        _listening.append(self)
        try:
            yield
        finally:
            _listening.remove(self)

    def note(self, path: str | Path) -> None:
        name = os.path.abspath(path)
        if name not in self.digests and "__pycache__" not in name:
            # The digest opens the file, which would note it again without this entry.
            self.digests[name] = ""
            self.digests[name] = self.digest(name)

    def digest(self, name: str) -> str:
        path = Path(name)
        try:
            if path.is_dir():
                entries = set(path.iterdir()) - {path / "__pycache__", self._output}
                content = repr(sorted(each.name for each in entries)).encode()
            elif path.is_file():
                content = path.read_bytes()
            else:
                self.complete &= not path.exists()  # a pipe or a device
                return "absent"
        except (OSError, ValueError):
            return "unreadable"
        return hashlib.sha256(content).hexdigest()


@cache
def _install_hook() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    for inputs in _listening:
        if event in _READS and not isinstance(arguments[0], int):
            inputs.note(os.fsdecode(arguments[0] or "."))
        elif event in _ASKS_ELSEWHERE:
            inputs.complete = False
