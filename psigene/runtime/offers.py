"""How the runtime meets a back end that it does not know, and how a service does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from .scheduler.batches import Loaned, PeriodicLane
    from .simulation import Simulation


class Engine(Protocol):
    """Runs some of a simulation's lanes in another way."""

    experience: Any
    """Plain data that a copy of the simulation takes along."""

    @property
    def is_compiled(self) -> bool: ...

    def prepare(self, end: int, is_needed: Callable[[], bool]) -> bool:
        """Between events, in a run up to `end`.

        It may wait until the run loop `is_needed`; False then asks to be called again.
        """

    def drain(self) -> None:
        """In place of `Agenda.drain`. It may stop short of the limit."""

    def rest(self) -> None:
        """The run has ended."""

    def loaned(self) -> "Mapping[PeriodicLane, Loaned]":
        """The batches that it holds, which it keeps; and it updates all objects."""

    def release(self) -> None:
        """Hand all lanes and objects back."""


engine_makers: list[Callable[["Simulation"], Engine]] = []


@dataclass(eq=False)
class Reading:
    """A function that copies attributes of objects into a service's arrays.

    A kernel calls it only if they may have changed. One that `mirrors` reads back what
    the service's own step writes, so those writes are no reason. One that only
    `confirms` links is left out where nothing but a change of link could fail it, since
    that ends the kernel anyway.
    """

    function: Callable[[], None]
    mirrors: bool = False
    confirms: bool = False


class Offer(NamedTuple):
    """What `offer_kernel()` of a periodic object returns, or else a reason why not.

    The functions are in the compiled subset, and may index memoryviews unchecked.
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
