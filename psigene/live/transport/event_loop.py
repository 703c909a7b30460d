"""An event loop in a thread of its own, in which a server works beside the simulation."""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

# With Python's default interval, either thread can keep the other waiting for 5 ms.
_SWITCH_INTERVAL = 0.0005


class LoopThread:
    """Its `loop` exists from the start, but runs only within `running`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self.loop = self._runner.get_loop()

    @contextmanager
    def running(
        self, serve: Callable[[asyncio.Event], Coroutine[Any, Any, None]]
    ) -> Iterator[None]:
        """Run `serve(ending)`. At the end of the block, set that event and wait for it."""
        ending, interval = asyncio.Event(), sys.getswitchinterval()

        def work() -> None:
            with self._runner:
                self._runner.run(serve(ending))

        sys.setswitchinterval(_SWITCH_INTERVAL)
        thread = threading.Thread(target=work, name=self._name, daemon=True)
        thread.start()
        try:
            yield
        finally:
            # If the server has failed, its loop is closed already.
            with suppress(RuntimeError):
                self.loop.call_soon_threadsafe(ending.set)
            thread.join()
            sys.setswitchinterval(interval)
