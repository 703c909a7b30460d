"""Stores of objects and containers of amounts, which processes put into and get from."""

from collections import deque
from collections.abc import Callable, Iterable
from math import inf
from typing import Any

from ..durations import Duration
from ..objects.marks import apart, compilable
from ..processes.process import Process
from ..scheduler.agenda import DEFAULT_PRIORITY
from ..scheduler.nanoseconds import SECOND
from .requests import FOREVER, GRANTED, IDLE, QUEUED, REFUSED, Claim, Line, patience_of
from .station import Station

_ROUNDING = (
    1e-12  # Amounts that differ by this share of a container's level count as equal.
)


@compilable
class Transfer(Claim):
    """A `put` or a `get`. It is withdrawn when its process stops waiting for it.

    Made by a Store or a Container. Yielding it waits, and gives its `value`.
    """

    __slots__ = ("_amount", "_is_new", "_item", "_patience", "_stock", "_test")

    def __init__(
        self, stock: "Stock", line: Line, priority: float, patience: Duration | None
    ) -> None:
        self._stock, self._line, self._priority = stock, line, priority
        self._patience = FOREVER if patience is None else patience_of(patience)
        self._state, self._since, self._process, self._timer = IDLE, 0, None, None
        self._is_new = False  # whether it is a `get` that has never been yielded
        self._amount = 1.0
        self._item: Any = None
        self._test: Callable[[Any], object] | None = None

    @property
    def is_granted(self) -> bool:
        """Whether the goods have changed hands."""
        return self._state == GRANTED

    @property
    def value(self) -> Any:
        """For the `get` of a store, the item or else None. Otherwise `is_granted`."""
        return self._outcome()

    def _mention(self, process: Process) -> None:
        if self._is_new:
            self._is_new = False
            process._unyielded -= 1
        if self._process is None:
            self._process = process

    def _watch(self, process: Process) -> bool:
        self._mention(process)
        if self._state == IDLE:
            self._stock._submit(self)
        if self._state != QUEUED:
            return True
        if self._process is not process:
            raise RuntimeError(
                "another process is waiting for this request; make a new one"
            )
        return False

    def _unwatch(self, process: Process) -> None:
        if self._state == QUEUED and self._process is process:
            self._process = None
            self._line.withdraw(self)
            self._left_early()

    def _left_early(self) -> None:
        if self._line.waiting:  # The next in line may want less.
            self._stock._serve_soon()

    def _outcome(self) -> Any:
        if self._line is self._stock._line and isinstance(self._stock, Store):
            return self._item
        return self._state == GRANTED

    def _has_delivered(self) -> bool:
        return self._state == GRANTED


@compilable
class Stock(Station):
    """What stores and containers share: a second line, for the `put`s that find no room.

    Made by `Store` and `Container`, which are its subclasses.
    """

    __slots__ = ("_is_behind", "_puts")

    def __init__(self) -> None:
        super().__init__()
        self._puts = Line()
        self._is_behind = False  # whether some who wait could be served

    @property
    def put_queue_length(self) -> int:
        """How many `put`s wait for room."""
        return len(self._puts.waiting)

    @property
    def mean_put_wait(self) -> float:
        """The mean seconds that the granted `put`s have waited; 0 before the first."""
        return self._puts.waited / max(self._puts.granted, 1) / SECOND

    def _lines(self) -> list[Line]:
        return [self._line, self._puts]

    def _new_put(self, priority: float, patience: Duration | None) -> Transfer:
        if self._member is None or self._member.obj is None:
            raise self._unusable("put")
        return Transfer(self, self._puts, priority, patience)

    def _new_get(self, priority: float, patience: Duration | None) -> Transfer:
        """It takes nothing until it is yielded, so only one of a `first_of` can."""
        process = self._caller("get")
        get = Transfer(self, self._line, priority, patience)
        get._is_new = True
        process._unyielded += 1
        return get

    @apart
    def _submit(self, transfer: Transfer) -> None:
        line = transfer._line
        now = line.timers.time()
        if self._is_behind:
            self._catch_up()
        if self._member is None or self._member.obj is None:
            transfer._state = REFUSED
        elif (not line.waiting or self._may_pass(transfer)) and self._move(
            transfer, now
        ):
            transfer._state = GRANTED
            line.granted += 1
            if (self._line if line is self._puts else self._puts).waiting:
                self._serve_soon()
        else:
            line.join(transfer, transfer._patience, now)

    def _may_pass(self, transfer: Transfer) -> bool:
        """Whether it may be served although others wait."""
        return bool(transfer._priority < transfer._line.waiting[0]._priority)

    def _move(self, transfer: Transfer, now: int) -> bool:
        """Let the goods change hands, if they can."""
        raise NotImplementedError

    def leave(self) -> None:
        """Internal: serve those whose goods have just come, and turn the others away."""
        self._catch_up()
        super().leave()

    def _serve_soon(self) -> None:
        """In an event of its own, which gives ties the order that they have in SimPy."""
        self._is_behind = True
        self._line.timers.arm(0, self._catch_up, DEFAULT_PRIORITY, 0)

    @apart
    def _catch_up(self) -> None:
        self._is_behind = False
        self._serve(self._now())

    def _serve(self, now: int) -> None:
        while self._serve_one(self._line, now) or self._serve_one(self._puts, now):
            pass

    def _serve_one(self, line: Line, now: int) -> bool:
        if line.waiting and self._move(line.waiting[0], now):
            line.grant(line.waiting.popleft(), now)
            return True
        return False


@compilable
class Store(Stock):
    """Objects that wait to be taken, the oldest first. It is for a pattern, which calls `open`."""

    __slots__ = ("_items",)

    def __init__(self) -> None:
        super().__init__()
        self._items: deque[Any] = deque()

    @property
    def items(self) -> list[Any]:
        """A copy of what is in store, the oldest first."""
        return list(self._items)

    def fill(self, items: Iterable[Any]) -> None:
        """Set the first `items`. Raises ValueError if they exceed the capacity."""
        self._items = deque(items)
        if len(self._items) > self._capacity:
            raise ValueError(
                f"{self._name()} starts with {len(self._items)} items, but its capacity "
                f"is {self._capacity:g}"
            )
        self._level.set(float(len(self._items)), self._now())

    def put(
        self, item: Any, priority: float = 0, patience: Duration | None = None
    ) -> Transfer:
        """Put `item` in, now or when there is room, and return the Transfer.

        It need not be yielded, and so works outside a process too. `priority` and
        `patience` are as for `Resource.request`. Raises LookupError if the store is in
        no simulation.
        """
        put = self._new_put(priority, patience)
        put._item = item
        self._submit(put)
        return put

    def get(
        self,
        test: Callable[[Any], object] | None = None,
        priority: float = 0,
        patience: Duration | None = None,
    ) -> Transfer:
        """Return a Transfer that, when yielded, takes the oldest item that passes `test`.

        `priority`, `patience` and the errors are as for `Resource.request`. Raises
        TypeError if `test` is no function.
        """
        if test is not None and not callable(test):
            raise TypeError(
                f"a Store gives one item at a time, and {test!r} is no function to choose "
                "it with; a Container holds amounts"
            )
        get = self._new_get(priority, patience)
        get._test = test
        return get

    def _may_pass(self, transfer: Transfer) -> bool:
        return True  # Those who wait have no use for what is here.

    def _move(self, transfer: Transfer, now: int) -> bool:
        items = self._items
        if transfer._line is self._puts:
            if len(items) + 1 > self._capacity:
                return False
            items.append(transfer._item)
            self._level.add(1.0, now)
            return True
        test, at = transfer._test, 0
        while test is not None and at < len(items) and not test(items[at]):
            at += 1
        if at == len(items):
            return False
        transfer._item = items[at]
        del items[at]
        self._level.add(-1.0, now)
        return True

    def _serve_one(self, line: Line, now: int) -> bool:
        # One `get` that is particular about its item does not hold up the others.
        for transfer in line.waiting:
            if self._move(transfer, now):
                line.waiting.remove(transfer)
                line.grant(transfer, now)
                return True
            if line is self._puts or not self._items:
                break
        return False


@compilable
class Container(Stock):
    """An amount of something. It is for a pattern, which calls `open` and then `fill`."""

    __slots__ = ()

    def fill(self, level: float) -> None:
        """Set the first `level`. Raises ValueError unless it is from 0 to the capacity."""
        if not (0 <= level <= self._capacity and level < inf):
            raise ValueError(
                f"the first level of {self._name()} must be from 0 to its capacity of "
                f"{self._capacity:g}, not {level!r}"
            )
        self._level.set(float(level), self._now())

    def put(
        self, amount: float, priority: float = 0, patience: Duration | None = None
    ) -> Transfer:
        """Add `amount`, now or when all of it fits, and return the Transfer.

        `priority`, `patience` and the rest are as for `Store.put`. Raises ValueError for
        an amount that is negative or above the capacity.
        """
        put = self._new_put(priority, patience)
        put._amount = self._checked(amount)
        self._submit(put)
        return put

    def get(
        self, amount: float, priority: float = 0, patience: Duration | None = None
    ) -> Transfer:
        """Return a Transfer that, when yielded, takes `amount` once all of it is there.

        `priority`, `patience` and the errors are as for `Resource.request`. Raises
        ValueError for an amount that is negative or above the capacity.
        """
        self._caller("get")
        amount = self._checked(amount)
        get = self._new_get(priority, patience)
        get._amount = amount
        return get

    def _checked(self, amount: float) -> float:
        if not (0 <= amount <= self._capacity and amount < inf):
            raise ValueError(
                f"an amount for {self._name()} must be from 0 to its capacity of "
                f"{self._capacity:g}, not {amount!r}"
            )
        return float(amount)

    def _move(self, transfer: Transfer, now: int) -> bool:
        level, amount = self._level.value, transfer._amount
        slack = _ROUNDING * max(level, amount)
        if transfer._line is self._puts:
            if level + amount > self._capacity + slack:
                return False
            after = min(level + amount, self._capacity)
        elif amount > level + slack:
            return False
        else:
            after = max(level - amount, 0.0)
        self._level.set(after, now)
        return True
