"""The crossing from the network's event loop to the simulation's thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from bacpypes3.errors import ExecutionError

from ...runtime import Simulation

T = TypeVar("T")

PATIENCE = 2.0
"""Seconds that a request waits for the simulation. A client usually waits three."""


class Crossing:
    """Has work done between two events, so that a request sees one moment of the model."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        # The thread that takes an entry out decides whether its work is done.
        self._waiting: dict[Future[Any], Callable[[], Any]] = {}
        self._is_posted = False

    async def call(self, work: Callable[[], T]) -> T:
        """Work that is refused as `device-busy` is never done later."""
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        self._waiting[future] = work
        if not self._is_posted:
            self._is_posted = True
            self._sim.post(self._attend)
        timer = asyncio.get_running_loop().call_later(PATIENCE, self._give_up, future)
        try:
            return await asyncio.wrap_future(future)
        finally:
            timer.cancel()
            self._waiting.pop(future, None)

    def _give_up(self, future: Future[Any]) -> None:
        if self._waiting.pop(future, None):
            future.set_exception(ExecutionError("device", "device-busy"))

    def _attend(self) -> None:
        self._is_posted = False
        for future in list(self._waiting):
            if work := self._waiting.pop(future, None):
                _perform(work, future)


def _perform(work: Callable[[], T], future: Future[T]) -> None:
    try:
        result = work()
    except ExecutionError as refusal:
        future.set_exception(refusal)
    except BaseException:  # The model has raised, which ends the run.
        future.set_exception(ExecutionError("device", "operational-problem"))
        raise
    else:
        future.set_result(result)
