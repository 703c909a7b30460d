"""Time inside the scheduler: whole nanoseconds, so that periods never drift."""

from math import floor

from ..durations import Duration, seconds
from ..objects.marks import apart, compilable

SECOND = 1_000_000_000

_FINE = 1e6  # seconds up to which a float resolves a nanosecond, with room to spare


@compilable
def to_nanoseconds(duration: Duration, what: str) -> int:
    """Convert a duration of zero or more; `what` names it if it is refused."""
    if type(duration) is float and duration >= 0.0 and duration < _FINE:
        return floor(duration * 1e9 + 0.5)
    span = seconds(duration)
    try:
        valid = -0.5e-9 < span < 1e18  # Rounding may leave a zero a little below.
    except TypeError:
        raise TypeError(
            f"{what} must be seconds, a timedelta or text such as '15 min', not {duration!r}"
        ) from None
    if not valid:
        raise ValueError(
            f"{what} must be finite and not negative, and below 1e18 s, but is {duration!r}"
        )
    if type(span) is int:
        return span * SECOND
    span = max(float(span), 0.0)
    return floor(span * 1e9 + 0.5) if span < _FINE else _of_long(span)


@compilable
@apart
def _of_long(span: float) -> int:
    """A float this large is coarse, so the milliseconds or microseconds as written count."""
    whole = floor(span)
    for parts in 1000, 1_000_000:
        share = floor((span - whole) * parts + 0.5)
        if (whole * parts + share) / parts == span:
            return whole * SECOND + share * (SECOND // parts)
    return whole * SECOND + floor((span - whole) * 1e9 + 0.5)


@compilable
def to_period(duration: Duration, what: str) -> int:
    """Convert a duration that repeats, and so must not be zero."""
    if period := to_nanoseconds(duration, what):
        return period
    raise ValueError(f"{what} must be at least a nanosecond, but is {duration!r}")


def to_seconds(nanoseconds: int) -> float:
    return nanoseconds / SECOND
