"""Twins, the generated subclasses of users' classes, and the checks that they are used."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

_Class = TypeVar("_Class", bound=type)


class Plan(NamedTuple):
    """What a simulation needs to know about a twin."""

    model: str  # the generated module
    init: tuple[str, ...]
    links: tuple[str, ...]
    units: Mapping[str, str]
    required: bool


_twins: dict[type, dict[str, type]] = {}  # by the user's class, then by model


def twin(
    *,
    init: Iterable[str] = (),
    links: Iterable[str] = (),
    units: Mapping[str, str] | None = None,
    required: bool = True,
) -> Callable[[_Class], _Class]:
    """Mark a class as the twin of its first base.

    `init` names the methods to call when an object joins a simulation, and `links` the
    relations that its patterns follow. `units` are those of attributes, for plots and
    displays. Unless `required`, the base may be used instead.
    """

    def mark(cls: _Class) -> _Class:
        plan = Plan(cls.__module__, tuple(init), tuple(links), units or {}, required)
        cls.__psigene__ = plan  # type: ignore[attr-defined]
        _twins.setdefault(cls.__bases__[0], {})[plan.model] = cls
        return cls

    return mark


def plan_of(cls: type) -> Plan | None:
    return getattr(cls, "__psigene__", None)


def unit_of(obj: object, attribute: str) -> str | None:
    """The unit that a pattern has stated for an attribute."""
    plan = plan_of(type(obj))
    return plan.units.get(attribute) if plan else None


def twin_of(cls: _Class, models: Collection[str]) -> _Class:
    """The class to make in place of `cls`, preferably from one of `models`."""
    twins: dict[str, Any] = _twins.get(cls, {})
    known = [model for model in twins if model in models] or list(twins)
    if len(known) > 1:
        raise TypeError(
            f"{cls.__name__} has twins in {' and '.join(known)}; pass the one you mean"
        )
    return twins[known[0]] if known else cls


def why_not_plain(cls: type) -> str | None:
    """For a class that is no twin: why its objects must not be used, if so."""
    base = next((base for base in cls.__mro__ if base in _twins), None)
    if base is None:
        return None
    model, generated = next(reversed(_twins[base].items()))
    plan = plan_of(generated)
    if plan is None or not plan.required:
        return None
    name = base.__name__
    if base is cls:
        return (
            f"{cls.__module__}.{name} is your own class, so its patterns would never "
            f"run; use the generated class: from {model} import {name}"
        )
    return (
        f"{cls.__name__} derives from your own {name}, so its patterns would never run; "
        f"derive it from the generated class {model}.{name}, or list its module "
        "under Classes and generate again"
    )


def linked(value: object) -> Iterator[object]:
    """The objects in a relation, be it to one, to many or to none."""
    if isinstance(value, Mapping):
        yield from value.values()
    elif isinstance(value, Collection) and plan_of(type(value)) is None:
        yield from value
    elif value is not None:
        yield value
