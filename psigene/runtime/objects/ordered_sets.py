"""Sets that remember an order, as those of a fork must."""

from collections.abc import Iterator
from typing import Any


class SetInOrder(set[Any]):
    """A set that gives the items of `order` first, as far as it still has them."""

    __slots__ = ("order",)

    def __init__(self, items: Any = ()) -> None:
        self.order = dict.fromkeys(items)
        super().__init__(self.order)

    def __iter__(self) -> Iterator[Any]:
        if self.order.keys() != self:
            kept = dict.fromkeys(filter(self.__contains__, self.order))
            self.order = kept | dict.fromkeys(super().__iter__())
        return iter(self.order)

    def __repr__(self) -> str:
        return f"{{{repr(list(self))[1:-1]}}}" if self else "set()"

    def __reduce__(self) -> tuple[Any, ...]:
        return set, (list(self),)

    def copy(self) -> "SetInOrder":
        return SetInOrder(self)

    def pop(self) -> Any:
        while self.order:
            del self.order[item := next(iter(self.order))]
            if item in self:
                super().remove(item)
                return item
        return super().pop()


class FrozenSetInOrder(frozenset[Any]):
    """A frozenset that gives its items in the order in which it was given them."""

    __slots__ = ("order",)

    def __init__(self, items: list[Any]) -> None:
        self.order = items

    def __iter__(self) -> Iterator[Any]:
        return iter(self.order)

    def __repr__(self) -> str:
        return f"frozenset({{{repr(self.order)[1:-1]}}})"

    def __reduce__(self) -> tuple[Any, ...]:
        return frozenset, (self.order,)
