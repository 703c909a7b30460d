"""Reading what a caller passes to an environment, and naming the option that is wrong."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..live.domains import Domain, Refused
from ..runtime import Duration, Simulation, to_period
from ..study.columns import Column, select
from ..study.values import Unfit, duration, python_scalar, with_unit
from ..support.diagnostics import Mistake


@contextmanager
def option(name: str) -> Iterator[None]:
    """A block in which what is unfit becomes a Mistake about this option."""
    try:
        yield
    except Unfit as unfit:
        raise Mistake(f"{name}: {unfit}", help=unfit.help) from None


def listed(given: Any) -> list[Any]:
    """One entry may stand without a list around it."""
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    return list(given) if is_several else [] if given is None else [given]


def keyed(given: Any, default: object) -> dict[Any, Any]:
    """Entries that are only listed get the default."""
    if isinstance(given, Mapping):
        return dict(given)
    return dict.fromkeys(listed(given), default)


def columns_of(sim: Simulation, pattern: object) -> list[Column]:
    if not isinstance(pattern, str):
        raise Unfit(f"{pattern!r} names no attribute", 'write "OBJECT.ATTRIBUTE"')
    return select(sim, [pattern])


def checked(name: str, domain: Domain, value: Any) -> Any:
    """Return the value as the attribute of this name takes it."""
    try:
        return domain.convert(python_scalar(value)) if domain.is_exact else value
    except Refused as wanted:
        raise Unfit(f"`{name}` takes {wanted}, not {value!r}") from None


def nanoseconds_in(span: Duration) -> int:
    if (seconds := duration(with_unit(span))) < 1e-9:
        raise Unfit(f"it must be longer than zero, but is {span!r}")
    return to_period(seconds, "it")
