"""Numbers that stand for texts, from which random streams are seeded."""

import hashlib
from functools import lru_cache

from .marks import pure


@pure
@lru_cache(maxsize=1024)
def digest(text: str) -> int:
    """A number below 2**63, which is the same in every process."""
    hashed = hashlib.blake2b(ascii(text).encode(), digest_size=8)
    return int.from_bytes(hashed.digest()) >> 1
