"""Holding an attribute at a value, whatever the model assigns to it, until released."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

from .objects.hooks import Interception, Override, hooked_at, override_of
from .objects.marks import compilable, revision
from .objects.parts import Part, chain_from
from .objects.registry import find_member, member_of

__all__ = ["override", "release"]


def override(obj: object, attribute: str, value: object) -> None:
    """Set `attribute` of `obj` to `value`, and keep the model's assignments from changing it.

    Raises LookupError if `obj` is in no simulation.
    """
    member, key = member_of(obj), (Override, attribute)
    extras = member.extras = member.extras or {}
    with _handing_over(obj, attribute, value, is_held=True):
        earlier = extras.pop(key, None)
        held = earlier or Override(getattr(obj, attribute))
        interception = extras.get((Interception, attribute))
        interception = interception or Interception(obj.__class__, attribute)
        try:
            setattr(obj, attribute, value)
        except BaseException:
            if earlier:
                extras[key] = earlier
            raise
        extras[key], extras[Interception, attribute] = held, interception
        revision.number += earlier is None


def release(obj: object, attribute: str) -> None:
    """End an override: `attribute` of `obj` gets the value that the model last assigned.

    Without an override it does nothing. Raises LookupError if `obj` is in no simulation.
    """
    extras = member_of(obj).extras or {}
    if held := extras.get((Override, attribute)):
        with _handing_over(obj, attribute, held.wanted, is_held=False):
            del extras[Override, attribute], extras[Interception, attribute]
            revision.number += 1
            setattr(obj, attribute, held.wanted)


class Overrides:
    """Overrides the same attributes again and again, for a controller in lockstep.

    `places` are objects with an attribute each. Those that have left are passed over.
    """

    def __init__(self, places: Iterable[tuple[object, str]]) -> None:
        self._places = list(places)
        # These are the places, each with whether a plain store is all that it needs.
        self._plan: list[tuple[Any, str, bool]] = []
        self._revision = -1

    @property
    def objects(self) -> list[object]:
        return [obj for obj, _ in self._places]

    @property
    def are_plain(self) -> bool:
        """Whether `assign` runs none of the model's code."""
        return all(_is_plain(*place) for place in self._places)

    def assign(self, values: Sequence[object]) -> None:
        if self._revision != revision.number:
            self._plan = [(*place, False) for place in self._places]
        for (obj, attribute, is_plain), value in zip(self._plan, values):  # noqa: B905
            if is_plain:
                obj.__dict__[attribute] = value
            elif find_member(obj):
                override(obj, attribute, value)
        if self._revision != revision.number:
            self._plan = [(*place, _is_plain(*place)) for place in self._places]
            self._revision = revision.number


def _is_plain(obj: object, attribute: str) -> bool:
    """Whether it is held, and nothing needs to hear of a new value."""
    if not is_overridden(obj, attribute) or _keepers(obj, attribute):
        return False
    cls: Any = obj.__class__
    hooked = hooked_at(cls, attribute)
    return bool(hooked and hooked.is_plain and cls.__setattr__ is object.__setattr__)


def _keepers(obj: object, attribute: str) -> list[Part]:
    parts = chain_from(member_of(obj).parts)
    return [part for part in parts if part.keeps(attribute)]


def _handing_over(
    obj: object, attribute: str, value: object, is_held: bool
) -> AbstractContextManager[None]:
    parts = _keepers(obj, attribute)
    return _telling(parts, attribute, value, is_held) if parts else nullcontext()


@contextmanager
def _telling(parts: list[Part], *change: Any) -> Iterator[None]:
    with ExitStack() as stack:
        for part in parts:
            stack.enter_context(part.hand_over(*change))
        yield


@compilable
def is_overridden(obj: object, attribute: str) -> bool:
    """Return whether an override holds `attribute` of `obj` at present."""
    return override_of(obj, attribute) is not None
