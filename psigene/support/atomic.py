"""Replacing a file all at once, so that a crash leaves the old one whole."""

import glob
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` if the block succeeds."""
    path = path.resolve()
    _remove_orphans(path)
    scratch = path.with_name(f".{path.name}.{threading.get_ident()}.{os.getpid()}.tmp")
    try:
        yield scratch
        # There is no mode to copy for a new file, or on a drive without permissions.
        with suppress(OSError):
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        if scratch.exists():
            scratch.unlink()


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())


def _remove_orphans(path: Path) -> None:
    """The scratch files of processes that were killed while they wrote `path`."""
    # On other systems, `os.kill` would end the process instead of asking whether it
    # lives.
    if os.name != "posix":
        return
    for scratch in path.parent.glob(f".{glob.escape(path.name)}.*.tmp"):
        with suppress(OSError, ValueError, OverflowError):
            try:
                os.kill(int(scratch.suffixes[-2][1:]), 0)
            except ProcessLookupError:
                scratch.unlink()
