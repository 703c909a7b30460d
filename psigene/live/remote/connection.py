"""The thread that talks to another simulation, whatever the protocol."""

import atexit
import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from threading import Event, Lock, Thread
from typing import Any

from ..transport.address import Address
from ..transport.mailbox import Mailbox

log = logging.getLogger("psigene.live.remote")
PERIOD = 0.1
TIMEOUT = 5.0
RELEASE = {"release": True}


class Connection(ABC):
    """The base of connections to another simulation, each of which has its own thread.

    `follow`, `send` and `has` never wait. `deliver` is called on other threads.
    """

    def __init__(self, address: Address, deliver: Callable[[str, Any], None]) -> None:
        self.address = address
        self._deliver = deliver
        self._names: set[str] = set()
        self._values: dict[str, Any] = {}  # of the points that are there at present
        self._lock = Lock()  # so that a repeated value never overtakes a newer one
        self._wake = Event()
        self._outbox: Mailbox[str, str] = Mailbox(self._wake.set)
        self._closing = False
        self._losses: set[str] = set()  # the reasons told since the last contact
        self._refusals: dict[str, str] = {}

    def start(self, is_wanted: Callable[[], bool]) -> None:
        self._thread = Thread(
            target=self._work, args=[is_wanted], name=str(self.address), daemon=True
        )
        self._thread.start()
        # Without this, the last writes of a run would be lost.
        atexit.register(self.close)

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join(TIMEOUT)

    def follow(self, name: str) -> None:
        self._names.add(name)
        self._repeat(name)
        self._wake.set()

    def send(self, name: str, command: dict[str, Any]) -> None:
        self._outbox.put(name, json.dumps(command))
        # The point may never report the write that this undoes, so its known value is
        # delivered again.
        if command is RELEASE:
            self._repeat(name)

    def has(self, name: str) -> bool:
        return name in self._values

    @abstractmethod
    def _exchange(self) -> None:
        """Send what is in the outbox, and see that values arrive."""

    @abstractmethod
    def _hang_up(self) -> None: ...

    def _work(self, is_wanted: Callable[[], bool]) -> None:
        try:
            while not self._closing and is_wanted():
                self._wake.clear()
                self._exchange()
                self._wake.wait(PERIOD)
            if not self._losses:
                self._exchange()
        finally:
            self._closing = True
            self._hang_up()
            self._note_loss("closed")
            atexit.unregister(self.close)

    def _note_value(self, name: str, value: Any) -> None:
        self._losses.clear()
        with self._lock:
            self._values[name] = value
            self._deliver(name, value)

    def _note_absence(self, name: str) -> None:
        with self._lock:
            self._values.pop(name, None)

    def _note_refusal(self, name: str, reason: str) -> None:
        if self._refusals.get(name) != reason:
            log.warning("%s refused %r: %r", self.address, name, reason)
        self._refusals[name] = reason
        # A proxy still holds the refused value, so the true one is delivered again.
        self._repeat(name)

    def _note_loss(self, reason: str) -> None:
        if not (reason in self._losses or self._closing):
            log.warning("no connection to %s, still trying: %s", self.address, reason)
        self._losses.add(reason)
        with self._lock:
            self._values.clear()

    def _repeat(self, name: str) -> None:
        with self._lock:
            if name in self._values:
                self._deliver(name, self._values[name])
