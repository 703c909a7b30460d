"""Keeping a second writer, in this process or another, away from a file."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a hidden file beside `path`. Raises BlockingIOError if another holds it.

    The system drops the lock when its process ends, so a crash blocks nobody.
    """
    marker = path.with_name(f".{path.name}.lock")
    with marker.open("ab") as file:
        _lock(file.fileno())
        # Its last holder may have deleted it between the two lines above.
        status = os.fstat(file.fileno())
        if not (marker.exists() and os.path.samestat(status, marker.stat())):
            raise BlockingIOError
        try:
            yield
        finally:
            if sys.platform == "win32":
                file.close()  # An open file cannot be deleted there.
            with suppress(OSError):
                marker.unlink()


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            raise BlockingIOError from None
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
