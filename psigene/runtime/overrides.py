"""Holding an attribute at a value, whatever the model assigns to it, until released."""

from .objects.hooks import Held, add_hook
from .objects.registry import member_of


def override(obj: object, attribute: str, value: object) -> None:
    member = member_of(obj)
    # Only now, so that models which nobody overrides pay nothing for it.
    add_hook(obj.__class__, attribute, None)
    extras = member.extras = member.extras or {}
    held = extras.pop((Held, attribute), None)
    wanted = held.wanted if held else getattr(obj, attribute)
    try:
        setattr(obj, attribute, value)
        held = Held(obj.__class__, attribute, wanted)
    finally:
        if held:
            extras[Held, attribute] = held


def release(obj: object, attribute: str) -> None:
    """Give the attribute the value that the model last wanted it to have."""
    extras = member_of(obj).extras or {}
    if held := extras.pop((Held, attribute), None):
        setattr(obj, attribute, held.wanted)


def is_overridden(obj: object, attribute: str) -> bool:
    return (Held, attribute) in (member_of(obj).extras or ())
