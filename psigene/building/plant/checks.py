"""Refusing values that plant cannot have."""

import math

from ...runtime import describe


def require_within(
    obj: object, name: str, value: float, low: float, high: float = math.inf
) -> None:
    """Raise ValueError unless the `value` of what `obj` calls `name` is from `low` to `high`."""
    if not low <= value <= high:
        raise ValueError(
            f"{describe(obj)}: `{name}` is {value!r}, but must be {_span(low, high)}"
        )


def require_above(obj: object, name: str, value: float, low: float) -> None:
    """Raise ValueError unless the `value` of what `obj` calls `name` is finite and above `low`."""
    if not low < value < math.inf:
        raise ValueError(
            f"{describe(obj)}: `{name}` is {value!r}, but must be finite and above {low:g}"
        )


def _span(low: float, high: float) -> str:
    if low == high:
        return f"{low:g}"
    return f"from {low:g} to {high:g}" if high < math.inf else f"at least {low:g}"
