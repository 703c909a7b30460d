"""Durations as people write them: `500 ms`, `30 s`, `1 h 30 min`."""

import re
from datetime import timedelta
from fractions import Fraction
from functools import lru_cache

Duration = float | timedelta | str
"""Seconds, a `timedelta`, or text with units such as `"15 min"`."""

UNITS: dict[str, Fraction | int] = {
    "ms": Fraction(1, 1000),
    "s": 1,
    "min": 60,
    "h": 3600,
    "d": 86400,
}
UNITS_HELP = "give a unit: ms, s, min, h or d, as in `30 s`"

_LONGEST = 200  # characters
_NUMBER = r"(?:\d{1,18}(?:\.\d{0,18})?|\.\d{1,18})(?:[eE][-+]?\d{1,2})?"
_TERM = re.compile(rf"({_NUMBER})\s*([^\W\d_]+)\s*")
_LOOKALIKE = re.compile(
    r"[-+]?\s*\.?\d[\d.,_]*(?:[eE][-+]?\d+)?\s*(?:[^\W\d_][\w\s.]*)?"
)


class _DefaultStep(float):
    def __reduce__(self) -> str:
        return "DEFAULT_STEP"  # Copies are the very same object.


DEFAULT_STEP: float = _DefaultStep(30.0)
"""As an interval, it is replaced by the simulation's `default_step` when the calls start."""


def seconds(duration: Duration) -> float:
    """Return `duration` as a number of seconds, to calculate with.

    Raises ValueError for text that is no duration.
    """
    if isinstance(duration, str):
        try:
            return parse_duration(duration)
        except ValueError as error:
            raise ValueError(f"{error}; {UNITS_HELP}") from None
    return duration.total_seconds() if isinstance(duration, timedelta) else duration


def looks_like_duration(text: str) -> bool:
    """Whether `text` is a number, with or without a word after it."""
    return bool(_LOOKALIKE.fullmatch(text)) and not re.search(r"\b(if|or|and)\b", text)


@lru_cache(maxsize=256)
def parse_duration(text: str) -> float:
    """The seconds that `text` stands for. Raises ValueError with the cause."""
    text = text.strip()
    if text.startswith("-"):
        raise ValueError(f"a duration cannot be negative, but this is `{text}`")
    if re.fullmatch(_NUMBER, text):
        raise ValueError(f"the duration `{text}` has no unit")
    if not 0 < len(text) <= _LONGEST or _TERM.sub("", text):
        raise ValueError(f"`{text}` is not a duration")
    seconds = Fraction(0)
    for number, unit in _TERM.findall(text):
        if unit not in UNITS:
            raise ValueError(f"`{unit}` is not a unit of time")
        seconds += Fraction(number) * UNITS[unit]
    return float(seconds)
