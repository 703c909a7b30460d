"""Holding an attribute at a value, whatever the model assigns to it, until released."""

from .objects.hooks import Interception, Override, override_of
from .objects.marks import compilable, revision
from .objects.registry import member_of


def override(obj: object, attribute: str, value: object) -> None:
    """Set the attribute, and keep the model's own assignments from changing it."""
    member, key = member_of(obj), (Override, attribute)
    extras = member.extras = member.extras or {}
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
    """Give the attribute the value that the model last wanted it to have."""
    extras = member_of(obj).extras or {}
    if held := extras.pop((Override, attribute), None):
        del extras[Interception, attribute]
        revision.number += 1
        setattr(obj, attribute, held.wanted)


@compilable
def is_overridden(obj: object, attribute: str) -> bool:
    """Whether an override holds the attribute at present."""
    return override_of(obj, attribute) is not None
