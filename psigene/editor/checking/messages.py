"""What the server and its child process tell each other."""

import os
import pickle
import struct
from pathlib import Path
from typing import NamedTuple

from ...generator.pedit import Text
from ...support.diagnostics import Diagnostic, Place
from ..outline import Outline

LENGTH = struct.Struct("<Q")
# The child writes this among its output before and after each import.
IMPORT_MARK = b"\0psigene\0"

Stamp = tuple[int, int] | None


class Failure(NamedTuple):
    """Why a child ended, and the line of the user's code at which it did."""

    cause: str
    place: Place | None


class Request(NamedTuple):
    """A file to check. The child answers `Checked`, and then with an `Outline`."""

    path: Path
    whole: Path  # the file itself, or the binding file that it is a part of
    root: Path  # of its project
    texts: dict[Path, str]  # of all open files
    fatal: dict[str, Failure]  # the modules whose import has ended an earlier child
    disk_changes: int  # how often a file has been seen to change


class Opened(NamedTuple):
    """A file or folder that the child is about to read for the first time."""

    path: Path
    stamp: Stamp


class Written(NamedTuple):
    """A file that the user's code writes, so that its changes are no edits."""

    path: Path


class Importing(NamedTuple):
    """The module whose import begins, or None when it has ended."""

    module: str | None


class Checked(NamedTuple):
    """The mistakes of a file, and the names of the modules that it has imported."""

    diagnostics: list[Diagnostic]
    modules: list[Text]


Answer = Opened | Written | Importing | Checked | Outline


def packed(message: Request | Answer) -> bytes:
    data = pickle.dumps(message)
    return LENGTH.pack(len(data)) + data


def stamp_of(path: Path) -> Stamp:
    """What changes whenever the file does; None if it is not there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size
