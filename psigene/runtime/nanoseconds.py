"""Time inside the scheduler: whole nanoseconds, so that periods never drift."""

from datetime import timedelta
from fractions import Fraction
from math import floor

Duration = float | timedelta

SECOND = 1_000_000_000

_FINE = 1e6  # seconds up to which a float resolves a nanosecond, with room to spare


def to_nanoseconds(duration: Duration, what: str) -> int:
    """Convert a duration of zero or more; `what` names it if it is refused."""
    if type(duration) is float and duration >= 0.0 and duration < _FINE:
        return floor(duration * 1e9 + 0.5)
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    try:
        valid = 0 <= seconds < 1e18
    except TypeError:
        raise TypeError(
            f"{what} must be seconds or a timedelta, not {duration!r}"
        ) from None
    if not valid:
        raise ValueError(f"{what} must be finite and not negative, but is {duration!r}")
    if type(seconds) is int:
        return seconds * SECOND
    if (seconds := float(seconds)) < _FINE:
        return to_nanoseconds(seconds, what)
    return round(Fraction(repr(seconds)) * SECOND)  # the digits as they were written


def to_period(duration: Duration, what: str) -> int:
    """Convert a duration that repeats, and so must not be zero."""
    if period := to_nanoseconds(duration, what):
        return period
    raise ValueError(f"{what} must be at least a nanosecond, but is {duration!r}")


def to_seconds(nanoseconds: int) -> float:
    return nanoseconds / SECOND
