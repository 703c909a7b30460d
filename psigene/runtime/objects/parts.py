"""Parts: what patterns keep for an object during its stay, such as a running machine."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from .marks import compilable


class Part:
    """A link in a member's chain of parts, in which the newest comes first.

    Most objects have one part or none, so a chain is smaller and quicker than a dict.
    """

    __slots__ = ("next",)
    next: "Part | None"

    @compilable
    def leave(self) -> None:
        """The object is about to leave its simulation."""

    def keeps(self, attribute: str) -> bool:
        """Whether the attribute holds its state, so that it must hear of an override."""
        return False

    def hand_over(
        self, attribute: str, value: Any, is_held: bool
    ) -> AbstractContextManager[None]:
        """A context in which an override, or its release, assigns `value` to `attribute`."""
        return nullcontext()


def chain_from(part: Part | None) -> Iterator[Part]:
    while part is not None:
        yield part
        part = part.next
