"""A simulation's points on an MQTT broker."""

import json
import logging
import secrets
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

from ..runtime import Simulation
from ..support.diagnostics import Mistake
from .feed import PERIOD, Feed, Subscription, Update
from .points import Point, Points, Refused, Value
from .transport.address import Address
from .transport.broker import (
    KEEPALIVE,
    OFFLINE,
    ONLINE,
    Topics,
    decode,
    has_left,
    make_client,
    publish_all,
)
from .transport.failures import explain
from .transport.mailbox import Mailbox

__all__ = ["BrokerError", "connect"]

log = logging.getLogger(__name__)
TIMEOUT = 5.0
MAX_REFUSALS = 100
_RELEASE = object()


class BrokerError(Mistake):
    """The address is wrong, or the broker cannot be reached, or it refuses."""


@contextmanager
def connect(sim: Simulation, url: str) -> Iterator["MqttBridge"]:
    """Publish the points for as long as the `with` block lasts, in which the caller runs `sim`.

    `url` is `mqtt://[USER:PASSWORD@]HOST[:PORT][/PREFIX]`, or `mqtts://` for TLS. The
    block gets an object whose `connected` tells whether the broker is there at present.
    Entering raises BrokerError if the broker cannot be used.
    """
    try:
        bridge = MqttBridge(sim, Address.parse(url, "mqtt", "mqtts"))
    except ValueError as error:
        raise BrokerError(str(error)) from None
    with bridge.running():
        yield bridge


class MqttBridge:
    """Publishes the points to a broker, and applies the writes that come from it.

    Three threads share the work. That of the client library, paho, receives messages.
    The simulation's thread writes the points, and a third one publishes.
    """

    def __init__(self, sim: Simulation, address: Address) -> None:
        self.address, self._topics = address, Topics(address)
        self._sim, self._points, self._feed = sim, sim.service(Points), Feed.of(sim)
        self._values: dict[str, Value] | None = None
        self._withdrawn: set[str] = set()
        self._commands: Mailbox[str, object] = Mailbox(lambda: sim.post(self._obey))
        self._refusals: deque[str] = deque(maxlen=MAX_REFUSALS)
        self._wake = Event()
        self._first_answer: SimpleQueue[str | None] = SimpleQueue()
        self._has_started = self._closing = False
        self._problems: set[str] = set()  # those told since the last connection
        self._retained: set[str] = set()
        # Each connection is known by its own set of the names whose values it found on
        # the broker. This is None while there is no connection.
        self._session: set[str] | None = None
        self._announced: set[str] | None = None
        self._receipt: Any = None
        # With a constant client id, the broker sends a stale connection's last will
        # before our new status.
        self._client = client = make_client(
            address, self._on_failure, f"psigene{secrets.token_hex(8)}"
        )
        client.will_set(self._topics.status, OFFLINE, retain=True)
        client.on_connect, client.on_subscribe = self._on_connect, self._on_subscribe
        client.on_unsubscribe = self._on_unsubscribe
        client.on_disconnect, client.on_message = self._on_disconnect, self._on_message

    @property
    def connected(self) -> bool:
        return self._session is not None

    @contextmanager
    def running(self) -> Iterator[None]:
        # The points are made here, so that no other thread has to make them.
        _ = self._points.by_name
        try:
            self._dial()
            with self._feed.subscribe(self._wake.set) as updates:
                publisher = Thread(target=self._publish, args=[updates], daemon=True)
                publisher.start()
                try:
                    yield
                finally:
                    self._finish(publisher)
        finally:
            self._closing = True
            self._client.disconnect()
            # The client is stopped in a thread, since paho would wait for a broker that
            # has stalled.
            stopper = Thread(target=self._client.loop_stop, daemon=True)
            stopper.start()
            stopper.join(TIMEOUT)

    def _dial(self) -> None:
        try:
            self._client.connect(self.address.host, self.address.port, KEEPALIVE)
            self._client.loop_start()
            problem = self._await_answer()
        except OSError as error:
            problem = explain(error)
        if problem:
            raise BrokerError(f"cannot use the broker at {self.address}: {problem}")

    def _await_answer(self) -> str | None:
        """Wait for as long as retained values keep coming, since there may be many."""
        found = None
        while found != len(self._retained):
            found = len(self._retained)
            with suppress(Empty):
                return self._first_answer.get(timeout=TIMEOUT)
        return f"no answer within {TIMEOUT:g} s"

    def _finish(self, publisher: Thread) -> None:
        try:
            if not self._sim.is_running:  # nobody answers a post any more
                self._feed.sample()
        finally:
            self._closing = True
            self._wake.set()
            publisher.join()

    # In paho's thread

    def _on_connect(self, client: Any, _: Any, __: Any, reason: Any, ___: Any) -> None:
        if reason.is_failure:
            self._on_failure(f"it refuses the connection ({reason})")
        else:
            self._retained = set()
            topics = self._topics
            client.subscribe([(topics.every_set, 0), (topics.every_value, 0)])

    def _on_subscribe(
        self, client: Any, _: Any, __: Any, reasons: Any, ___: Any
    ) -> None:
        if reasons[0].is_failure:
            self._on_failure(f"it refuses a subscription to {self._topics.every_set}")
        else:
            # The answer to this follows the retained values, and so marks their end.
            client.unsubscribe(self._topics.every_value)

    def _on_unsubscribe(self, *_: Any) -> None:
        self._session = self._retained
        self._problems.clear()
        self._wake.set()
        if self._has_started:
            log.warning("connected to %s again", self.address)
        else:
            self._has_started = True
            self._first_answer.put(None)

    def _on_disconnect(self, *_: Any) -> None:
        was_connected, self._session = self.connected, None
        if not self._closing and (was_connected or not self._has_started):
            self._on_failure("it hung up")

    def _on_failure(self, problem: str) -> None:
        if not self._has_started:
            self._first_answer.put(problem)
        elif problem not in self._problems:
            self._problems.add(problem)
            log.warning("lost the broker at %s: %s", self.address, problem)

    def _on_message(self, _: Any, __: Any, message: Any) -> None:
        if not message.payload:  # somebody clears a retained message
            return
        name = self._topics.name_in(message.topic)
        if message.topic.count("/") > self._topics.every_value.count("/"):
            self._on_command(name, message)
        elif message.retain and self._could_be_ours(name, message):
            self._retained.add(name)

    def _could_be_ours(self, name: str, message: Any) -> bool:
        """Whether some run could have left the message as the value of a point."""
        try:
            is_value = isinstance(json.loads(message.payload), Value)
        except (ValueError, RecursionError):
            return False
        return is_value and bool(message.topic == self._topics.value(name))

    def _on_command(self, name: str, message: Any) -> None:
        try:
            if message.retain:
                raise Refused("a retained message is stale, and is not applied")
            self._commands.put(name, self._checked(name, decode(message.payload)))
        except (Refused, ValueError) as refusal:
            self._refuse(name, refusal)

    def _checked(self, name: str, content: Any) -> object:
        point = self._point(name)
        if isinstance(content, dict):
            if content.keys() == {"release"} and content["release"] is True:
                if not point.writable:
                    raise Refused(f"{name} is a sensor, and cannot be released")
                return _RELEASE
            if content.keys() != {"value"}:
                raise Refused('send a value, {"value": ...} or {"release": true}')
            content = content["value"]
        point.check(content)
        return content

    def _point(self, name: str) -> Point:
        if point := self._points.by_name.get(name):
            return point
        raise Refused("no point has this name")

    def _refuse(self, name: str, refusal: Exception) -> None:
        log.warning("refused an MQTT write to %.200r: %s", name, refusal)
        self._refusals.append(json.dumps({"name": name, "reason": str(refusal)}))
        self._wake.set()

    # In the simulation's thread

    def _obey(self) -> None:
        for name, command in self._commands.take().items():
            try:
                if command is _RELEASE:
                    self._point(name).release()
                else:
                    self._point(name).write(command)
            except Refused as refusal:
                self._refuse(name, refusal)

    # In the publishing thread

    def _publish(self, updates: Subscription) -> None:
        while not self._closing:
            self._wake.wait(PERIOD)
            self._wake.clear()
            # Until the last message has left, further updates merge into one.
            if has_left(self._receipt):
                self._send(updates.take())
        self._send(updates.take())
        self._client.publish(self._topics.status, OFFLINE, retain=True)

    def _send(self, update: Update | None) -> None:
        changed = self._absorb(update) if update else {}
        session, topics = self._session, self._topics
        if session is None or self._values is None:
            return
        is_new = session is not self._announced
        if is_new:
            # What an earlier run has left would pass for live once the status is online.
            self._withdrawn |= session - self._values.keys()
        values = self._values if is_new else changed
        retained: list[tuple[str, str | bytes]] = [
            *((topics.value(name), b"") for name in self._withdrawn),
            *((topics.value(name), json.dumps(v)) for name, v in values.items()),
            *([(topics.status, ONLINE)] if is_new else []),
        ]
        self._announced = session
        self._withdrawn.clear()
        count = len(self._refusals)
        refusals = [(topics.refused, self._refusals.popleft()) for _ in range(count)]
        receipt = publish_all(self._client, retained, retain=True)
        self._receipt = publish_all(self._client, refusals, retain=False) or receipt

    def _absorb(self, update: Update) -> dict[str, Value]:
        """Note the values, and return those that differ from the ones before."""
        old, new = self._values or {}, update.values
        changed = {n: v for n, v in new.items() if n not in old or old[n] != v}
        if update.complete:
            self._withdrawn = (self._withdrawn | old.keys()) - new.keys()
        self._values = new if update.complete else old | new
        return changed
