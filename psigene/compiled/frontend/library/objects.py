"""What the runtime and pydantic do around an assignment, and the runtime's small helpers."""

from datetime import timedelta
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any

from ....runtime import to_seconds
from ....runtime.backend import (
    differs,
    find_service,
    marks,
    observers_of,
    override_of,
    refuse_suspended,
    refuse_suspending,
)
from ....runtime.durations import parse_duration
from .primitives import replaces


def store(obj: object, name: str, value: object) -> None:
    """The assignment itself. The front end puts its own code in place of this call."""
    raise NotImplementedError


def assign(obj: object, name: str, value: object) -> None:
    """An assignment to an attribute that may be overridden or observed."""
    override = override_of(obj, name)
    if override is not None:
        override.wanted = value
        return
    observers = observers_of(obj, name)
    if observers is None:
        store(obj, name, value)
        return
    old = getattr(obj, name)
    store(obj, name, value)
    new = getattr(obj, name)
    if differs(old, new):
        for observer in observers:
            observer(old, new)


def require_no_hooks(obj: object, name: str) -> None:
    """Whether a forced assignment meets them depends on the class, so Python makes it."""
    assert override_of(obj, name) is None and observers_of(obj, name) is None


def require_set_field(model: Any, name: str) -> None:
    """Only Python makes the first assignment to a field, since pydantic notes that."""
    assert name in model.__pydantic_fields_set__


def seconds(duration: Any) -> Any:
    if type(duration) is str:
        span = _seconds_in(duration)
        assert span >= 0.0
        return span
    assert not isinstance(duration, str)
    return duration.total_seconds() if isinstance(duration, timedelta) else duration


@marks.pure
def _seconds_in(text: str) -> float:
    """It is asked about every text, so one that is no duration gives -1."""
    try:
        return parse_duration(text)
    except (ValueError, OverflowError):
        return -1.0


@replaces(to_seconds)
def in_seconds(time: int) -> float:
    """`time / 10**9`, rounded once as Python does it."""
    if time < 9_007_199_254_740_992:
        return time / 1e9
    return time // 1_000_000_000 + time % 1_000_000_000 / 1e9


@replaces(refuse_suspended)
def _refuse_suspended(result: object) -> None:
    assert not isinstance(result, GeneratorType | CoroutineType | AsyncGeneratorType)


@replaces(refuse_suspending)
def _refuse_suspending(function: object) -> None:
    """A kernel leaves the call of such a function to Python, which then refuses the result."""


def do_nothing(obj: object) -> None:
    """The constructor of `object`."""


def ignore(error: BaseException, *arguments: object) -> None:
    """The constructor of an exception, of which a kernel keeps only the attributes."""


def service(simulation: Any, cls: type) -> Any:
    found = find_service(simulation, cls)
    assert found is not None
    return found
