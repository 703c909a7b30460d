"""Another simulation's points, through an MQTT broker."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..transport.address import Address
from ..transport.broker import (
    KEEPALIVE,
    ONLINE,
    Topics,
    decode,
    has_left,
    make_client,
    publish_all,
)
from .connection import Connection


class MqttConnection(Connection):
    """A connection that subscribes to another simulation's points at a broker."""

    def __init__(self, address: Address, deliver: Callable[[str, Any], None]) -> None:
        super().__init__(address, deliver)
        self._topics = Topics(address)
        # None while the other side is away, when its retained values are stale.
        self._subscribed: set[str] | None = None
        self._written: set[str] = set()
        self._receipt = None
        self._client = client = make_client(address, self._on_loss)
        client.on_connect, client.on_message = self._on_connect, self._on_message
        client.on_disconnect = lambda *_: self._on_loss("the broker hung up")
        client.connect_async(address.host, address.port, KEEPALIVE)
        client.loop_start()

    def _exchange(self) -> None:
        subscribed = self._subscribed
        if subscribed is None:
            return
        if names := self._names - subscribed:
            subscribed |= names
            self._client.subscribe([(self._topics.value(name), 0) for name in names])
        if self._closing or has_left(self._receipt):
            commands = self._outbox.take()
            self._written.update(commands)
            messages = [(self._topics.set(n), text) for n, text in commands.items()]
            self._receipt = publish_all(self._client, messages, retain=False)

    def _hang_up(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _on_connect(self, client: Any, _: Any, __: Any, reason: Any, ___: Any) -> None:
        if reason.is_failure:
            self._on_loss(str(reason))
        else:
            client.subscribe([(self._topics.status, 0), (self._topics.refused, 0)])

    def _on_loss(self, reason: str) -> None:
        self._subscribed = None
        self._note_loss(reason)

    def _on_message(self, client: Any, _: Any, message: Any) -> None:
        topic, payload = message.topic, message.payload
        if topic == self._topics.status:
            self._on_status(payload)
        elif topic == self._topics.refused:
            with suppress(ValueError, TypeError, KeyError):  # anyone may publish there
                refusal = decode(payload)
                if refusal["name"] in self._written:
                    self._note_refusal(refusal["name"], refusal["reason"])
        elif self._subscribed is not None:
            self._on_value(self._topics.name_in(topic), payload)

    def _on_status(self, payload: bytes) -> None:
        if payload == ONLINE:
            self._subscribed = set()  # subscribing anew brings the retained values
            self._wake.set()
        else:
            self._on_loss("the simulation is offline")

    def _on_value(self, name: str, payload: bytes) -> None:
        try:
            self._note_value(name, decode(payload))
        # The payload is empty when the point is withdrawn.
        except ValueError:
            self._note_absence(name)
