"""Holding an attribute at a value, whatever the model assigns to it, until released."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from .objects.hooks import Interception, Override, override_of
from .objects.marks import compilable, revision
from .objects.parts import chain_from
from .objects.registry import member_of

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
        interception = Interception(obj.__class__, attribute)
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


@contextmanager
def _handing_over(
    obj: object, attribute: str, value: object, is_held: bool
) -> Iterator[None]:
    with ExitStack() as stack:
        for part in chain_from(member_of(obj).parts):
            stack.enter_context(part.hand_over(attribute, value, is_held))
        yield


@compilable
def is_overridden(obj: object, attribute: str) -> bool:
    """Return whether an override holds `attribute` of `obj` at present."""
    return override_of(obj, attribute) is not None
