"""Time inside the scheduler: whole nanoseconds, so that periods never drift."""

from datetime import timedelta

Duration = float | timedelta


def to_nanoseconds(duration: Duration, what: str) -> int:
    """Convert a duration of zero or more; `what` names it if it is refused."""
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    try:
        if 0 <= seconds < 1e18:
            return round(float(seconds) * 1e9)
    except TypeError:
        raise TypeError(
            f"{what} must be seconds or a timedelta, not {duration!r}"
        ) from None
    raise ValueError(f"{what} must be finite and not negative, but is {duration!r}")


def to_period(duration: Duration, what: str) -> int:
    """Convert a duration that repeats, and so must not be zero."""
    if period := to_nanoseconds(duration, what):
        return period
    raise ValueError(f"{what} must be at least a nanosecond, but is {duration!r}")


def to_seconds(nanoseconds: int) -> float:
    return nanoseconds / 1e9
