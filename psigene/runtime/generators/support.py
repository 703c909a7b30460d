"""What rewritten code calls while it runs."""

import operator
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any

from ..objects.marks import compilable, python_only, typed_by_site


class Frame:
    """The state of one call of a generator. Each generator has a subclass of its own."""

    __slots__ = ("at",)
    at: int
    """0 before the first step, -1 during a step and after the last, or else which `yield`."""

    def step(self, value: Any, error: BaseException | None, /) -> Any:
        """Go on with `value`, or by raising `error`. Return what is yielded or returned."""
        raise NotImplementedError


class Unset(Enum):
    """What a frame holds for a variable that has no value yet."""

    UNSET = 0


@compilable
def bound(value: Any, name: str) -> Any:
    if isinstance(value, Unset):
        raise UnboundLocalError(f"the local variable {name!r} has no value here")
    return value


@compilable
def throw(frame: Frame, error: BaseException) -> Any:
    """Pass an error on to the frame of a `yield from`."""
    if not isinstance(error, GeneratorExit):
        return frame.step(None, error)
    close(frame, error)
    raise error


@compilable
def close(frame: Frame, error: GeneratorExit) -> None:
    try:
        frame.step(None, error)
    except GeneratorExit:
        return
    if frame.at >= 0:
        raise RuntimeError(
            f"`{frame.step.__qualname__}` waits again although its object is being "
            "removed; do not catch GeneratorExit or BaseException"
        )


@compilable
def exit_with(manager: Any, error: BaseException) -> Any:
    return manager.__exit__(type(error), error, error.__traceback__)


def dropped(name: str) -> TypeError:
    return TypeError(
        f"`{name}` is a generator, so this call does nothing; write `yield from "
        f"{name}(...)` to wait for it, or `psigene.spawn({name}, ...)` to go on meanwhile"
    )


# A cursor is the place in a `for` loop. `advance` tells whether there is a further `item`.


@compilable
def whole(number: Any) -> int:
    return number if type(number) is int else operator.index(number)


@compilable
class Counting:
    """A cursor over a `range`."""

    __slots__ = ("_number", "_step", "_stop")

    def __init__(self, start: int, stop: int, step: int) -> None:
        self._stop, self._step = whole(stop), whole(step)
        self._number = whole(start) - self._step
        if step == 0:
            raise ValueError("the step of a range must not be zero")

    def advance(self) -> bool:
        self._number = number = self._number + self._step
        return number < self._stop if self._step > 0 else number > self._stop

    def item(self) -> int:
        return self._number


@typed_by_site
@compilable
class _Indexing:
    __slots__ = ("_index", "_items")

    def __init__(self, items: Sequence[Any]) -> None:
        self._items, self._index = items, -1

    def advance(self) -> bool:
        self._index += 1
        return self._index < len(self._items)

    def item(self) -> Any:
        return self._items[self._index]


@python_only("this waits in a loop over what is no range, list or tuple; make it one")
class _Iterating:
    __slots__ = ("_item", "_iterator")

    def __init__(self, items: Iterable[Any]) -> None:
        self._iterator = iter(items)
        self._item: Any = None

    def advance(self) -> bool:
        self._item = next(self._iterator, Unset.UNSET)
        return self._item is not Unset.UNSET

    def item(self) -> Any:
        return self._item


@compilable
def cursor(items: Iterable[Any]) -> _Indexing | _Iterating:
    if type(items) is list or type(items) is tuple:
        return _Indexing(items)
    return _Iterating(items)


@compilable
def in_step(advanced: tuple[bool, ...]) -> bool:
    """Whether the cursors of a strict `zip` have a further item."""
    if any(advanced) and not all(advanced):
        raise ValueError("the arguments of zip() differ in length")
    return advanced[0]
