"""How a service offers a form of its periodic step that a back end can compile."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

__all__ = ["Offer", "Reading"]


@dataclass(eq=False)
class Reading:
    """A `function` that copies attributes of objects into a service's arrays.

    A kernel calls it only if they may have changed. One that `mirrors` reads back what
    the service's own step writes, so those writes are no reason.
    """

    function: Callable[[], None]
    mirrors: bool = False


class Offer(NamedTuple):
    """What `offer_kernel()` of a periodic object returns, or else a reason why not.

    The `readings` and `step` are in the compiled subset, and may index `array`s and
    memoryviews unchecked.
    """

    readings: Sequence[Reading]
    step: Callable[[float, float], bool]
    """Takes `dt` and `now`. False means that nothing was done, and `attend` is needed."""

    attend: Callable[[float], bool]
    """In Python, with `dt`. False leaves this step to the object's own method."""

    leave: Callable[[], None]
    """The object's own method is about to take over again."""

    state: Sequence[Any] = ()
    """The `array`s that carry something from one step to the next."""
