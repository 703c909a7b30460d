"""What the runtime and pydantic do around an assignment, and the runtime's small helpers."""

from datetime import timedelta
from typing import Any

from ....runtime.backend import (
    differs,
    find_service,
    observers_of,
    override_of,
)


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


def require_set_field(model: Any, name: str) -> None:
    """Only Python makes the first assignment to a field, since pydantic notes that."""
    assert name in model.__pydantic_fields_set__


def seconds(duration: Any) -> Any:
    assert not isinstance(duration, str)  # Only Python reads text.
    return duration.total_seconds() if isinstance(duration, timedelta) else duration


def service(simulation: Any, cls: type) -> Any:
    found = find_service(simulation, cls)
    assert found is not None
    return found
