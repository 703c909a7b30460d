"""The crossing between the server's event loop and the simulation's thread."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from time import monotonic
from typing import Any, TypeVar

from fastapi import HTTPException

from ...runtime import Simulation
from ..points import Refused

T = TypeVar("T")

_FIRST_RUN = 10.0  # seconds that a request waits for the first run to begin
# A request waits this many seconds for a later run to begin.
NEXT_RUN = 0.5
_NOT_RUNNING = "the simulation is not running"


class ThreadBridge:
    """Lets a request run a function in the simulation's thread, and await its result."""

    def __init__(self, sim: Simulation, loop: asyncio.AbstractEventLoop) -> None:
        self.is_closed = False
        self.streams: set[asyncio.Event] = set()
        self._sim, self._loop = sim, loop
        # Each request has a lock. Either the simulation takes it to do the work, or the
        # server takes it to give up.
        self._waiting: dict[asyncio.Future[Any], Lock] = {}
        self._patience = _FIRST_RUN
        self._is_ringing = False
        sim.post(self._note_start)

    async def call(self, work: Callable[[], T]) -> T:
        """Do `work` between events. An error of the model also ends the run."""
        began = monotonic()
        while self.is_closed or not self._sim.is_running:
            if self.is_closed or monotonic() - began > self._patience:
                raise HTTPException(503, _NOT_RUNNING)
            await asyncio.sleep(0.005)
        future: asyncio.Future[T] = self._loop.create_future()
        claim = self._waiting[future] = Lock()

        def request() -> None:
            if claim.acquire(blocking=False):
                self._perform(work, future)

        self._sim.post(request)
        try:
            return await future
        finally:
            del self._waiting[future]

    async def watch(self) -> None:
        """Fail the requests that a run has left behind, and let the streams tell of it."""
        while not self.is_closed:
            await asyncio.sleep(NEXT_RUN)
            if not self._sim.is_running:
                self._give_up()
                self._wake_streams()

    def ring(self) -> None:
        """From any thread: wake the streams, all at one go."""
        if not self._is_ringing:
            self._is_ringing = True
            self.soon(self._wake_streams)

    def close(self) -> None:
        self.is_closed = True
        self._give_up()
        self._wake_streams()

    def soon(self, callback: Callable[..., object], *arguments: object) -> None:
        with suppress(RuntimeError):  # the server has gone
            self._loop.call_soon_threadsafe(callback, *arguments)

    def _perform(self, work: Callable[[], T], future: asyncio.Future[T]) -> None:
        try:
            result = work()
        except HTTPException as error:
            self.soon(_settle, future, None, error)
        except Refused as refusal:
            self.soon(_settle, future, None, HTTPException(422, str(refusal)))
        except BaseException as error:
            failure = HTTPException(500, f"the model raised {error!r}; the run is over")
            self.soon(_settle, future, None, failure)
            raise
        else:
            self.soon(_settle, future, result, None)

    def _give_up(self) -> None:
        for future, claim in self._waiting.items():
            if claim.acquire(blocking=False):
                _settle(future, None, HTTPException(503, _NOT_RUNNING))

    def _note_start(self) -> None:
        self._patience = NEXT_RUN

    def _wake_streams(self) -> None:
        self._is_ringing = False
        for stream in self.streams:
            stream.set()


def _settle(future: asyncio.Future[Any], result: Any, error: Exception | None) -> None:
    if future.done():
        return
    if error:
        future.set_exception(error)
    else:
        future.set_result(result)
