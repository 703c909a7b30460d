"""Looking ahead at an input, exactly or with an error.

An error is a function of the seed, the object, the time that it is for and the time of
its issue. So it has no state, and asking for a forecast changes nothing.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from ..durations import Duration, seconds
from ..objects.marks import apart, association, compilable
from ..objects.registry import describe, member_of
from .randomness import hashed, key_for

Forecaster = Callable[[Any, float, float], Any]
_Method = TypeVar("_Method", bound=Forecaster)

_DAY = 86400.0
# Errors are drawn so many seconds apart, along the horizon and from issue to issue.
_ALONG, _BETWEEN = 6 * 3600.0, 12 * 3600.0
_THIRD = 2**21  # A draw of 63 bits is cut into three numbers below this.


@compilable
def forecast(obj: object, attribute: str, lead: Duration, exact: bool = False) -> Any:
    """Return what a pattern is expected to give `attribute` of `obj` after the duration `lead`.

    It has the error that the binding states, unless `exact`. Raises ValueError if no
    pattern offers such a forecast, or for a negative lead. Raises LookupError if `obj` is
    in no simulation.
    """
    now, ahead = member_of(obj).simulation.now, seconds(lead)
    method = _forecaster_of(obj, attribute)
    if method is None:
        raise _no_forecast(obj, attribute)
    if not 0 <= ahead < math.inf:
        raise ValueError(f"a forecast's lead must be 0 or more, but is {lead!r}")
    return method(obj, now + ahead, now + ahead if exact else now)


def offers_forecast(attribute: str) -> Callable[[_Method], _Method]:
    """Return a decorator for the method that `forecast` calls for `attribute`.

    The method takes a `time` and the time at which the forecast is `issued`, in simulated
    seconds, and returns the value. It must leave the run as it is.
    """

    def mark(method: _Method) -> _Method:
        vars(method)["forecast_of"] = attribute
        return method

    return mark


@compilable
def forecast_error(obj: object, purpose: str, time: float, issued: float) -> float:
    """Return the error for `time` of a forecast that is `issued` earlier.

    Its standard deviation is 0 without a lead, 1 for a day ahead, and never above 2. Each
    `purpose` of `obj` has errors of its own. In a fork that runs on a forecast, that
    one's time of issue counts. Raises LookupError if `obj` is in no simulation.
    """
    member = member_of(obj)
    issued = min(issued, member.simulation.forecast_issued)
    if time <= issued:
        return 0.0
    lead = time - issued
    return 2 * lead / (lead + _DAY) * _noise(key_for(member, purpose), time, issued)


@compilable
def with_error(
    value: float, error: float, minimum: float = -math.inf, maximum: float = math.inf
) -> float:
    """Return `value` plus as much of `error` as keeps it from `minimum` to `maximum`.

    Either way, the error is at most the distance to the minimum. So a value that rests
    there, such as the sun at night, has none.
    """
    room = max(value - minimum, 0.0)
    return min(value + max(-room, min(error, room)), max(maximum, value))


@association
def _forecaster_of(obj: object, attribute: str) -> Forecaster | None:
    cls: Any = type(obj)
    return _forecasters(cls).get(attribute)


@lru_cache(maxsize=256)
def _forecasters(cls: type) -> dict[str, Forecaster]:
    return {
        vars(member)["forecast_of"]: getattr(cls, name)
        for base in reversed(cls.__mro__)
        for name, member in vars(base).items()
        if callable(member) and "forecast_of" in getattr(member, "__dict__", ())
    }


def _no_forecast(obj: object, attribute: str) -> ValueError:
    cls: Any = type(obj)
    offered = ", ".join(sorted(_forecasters(cls))) or "none"
    return ValueError(
        f"{describe(obj)} has no forecast of `{attribute}`; its patterns offer {offered}"
    )


@apart
def _noise(key: int, time: float, issued: float) -> float:
    """It passes smoothly between draws on a grid of both times, and has a variance of 1."""
    column, left, right = _between(time / _ALONG)
    row, lower, upper = _between(issued / _BETWEEN)
    first, second = hashed(key, row), hashed(key, row + 1)
    earlier = left * _draw(first, column) + right * _draw(first, column + 1)
    later = left * _draw(second, column) + right * _draw(second, column + 1)
    return lower * earlier + upper * later


@compilable
def _between(position: float) -> tuple[int, float, float]:
    """The grid's line before a position, and weights whose squares add up to 1."""
    line = math.floor(position)
    share = position - line
    after = share * share * (3 - 2 * share)
    length = math.sqrt(after * after + (1 - after) * (1 - after))
    return line, (1 - after) / length, after / length


@compilable
def _draw(key: int, number: int) -> float:
    """The sum of three even draws is nearly normal, and has no outliers."""
    word = hashed(key, number)
    total = word % _THIRD + word // _THIRD % _THIRD + word // _THIRD // _THIRD
    return 2 * (total + 1.5) / _THIRD - 3
