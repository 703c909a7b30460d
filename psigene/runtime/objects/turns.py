"""Counting how often each name has been used, in little memory."""

_BLOCK = 3  # Names that differ only in so many last digits share one integer.


class Turns:
    """A count for each name. One such as `car17` takes a bit, until it is used again."""

    def __init__(self) -> None:
        self._used: dict[str, int] = {}  # by stem, with a bit for each ending
        self._repeats: dict[str, int] = {}

    def count(self, name: str) -> int:
        stem, bit = _split(name)
        return 1 + self._repeats.get(name, 0) if self._used.get(stem, 0) & bit else 0

    def add(self, name: str) -> None:
        stem, bit = _split(name)
        if earlier := self.count(name):
            self._repeats[name] = earlier
        else:
            self._used[stem] = self._used.get(stem, 0) | bit


def _split(name: str) -> tuple[str, int]:
    stem = name[:-_BLOCK] + name[-_BLOCK:].rstrip("0123456789")
    # The leading 1 tells `car7` from `car07`.
    return stem, 1 << int("1" + name[len(stem) :])
