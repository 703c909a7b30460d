"""Object files on the disk, so that a later process need not compile again."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...support.atomic import replacing

_MOST_FILES = 2000
_DIGEST_SIZE = hashlib.sha256().digest_size


def folder() -> Path:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen, "psigene")
    from platformdirs import user_cache_path

    return user_cache_path("psigene", appauthor=False)


def path_for(text: str) -> Path:
    """Where the machine code of this IR is kept."""
    key = hashlib.sha256(_surroundings() + text.encode()).hexdigest()[:32]
    return folder() / f"{key}.o"


def read(path: Path) -> bytes:
    """The machine code, or nothing if the file is missing or damaged."""
    with suppress(OSError):
        stored = path.read_bytes()
        digest, code = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
        if hashlib.sha256(code).digest() == digest:
            return code
    return b""


def write(path: Path, code: bytes) -> None:
    with suppress(OSError):  # Without a cache, the next start is only slower.
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with replacing(path) as scratch:
            scratch.write_bytes(hashlib.sha256(code).digest() + code)
        for pattern in "*.o", "*.seen":
            by_age = sorted(path.parent.glob(pattern), key=os.path.getmtime)
            for old in by_age[:-_MOST_FILES]:
                old.unlink()


@cache
def _surroundings() -> bytes:
    from .target import description

    sources = sorted(Path(__file__).parent.glob("*.py"))
    return b"".join([description().encode(), *map(Path.read_bytes, sources)])
