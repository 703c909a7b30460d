"""What both ends of an MQTT link share: the topics, the payloads and the client."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from ...support.extras import require
from .address import Address
from .failures import explain

if TYPE_CHECKING:
    from paho.mqtt.client import Client

MAX_PAYLOAD = 65_536
KEEPALIVE = 10
ONLINE, OFFLINE = b'"online"', b'"offline"'


class Topics:
    """The MQTT topics of one simulation, all under one prefix.

    A `$` in a point's name is escaped, so no name can clash with `$status` or
    `$refused`.
    """

    def __init__(self, address: Address) -> None:
        self.prefix = address.path or "psigene"
        if re.search(r"^\$|[+#]", self.prefix) or not self.prefix.isprintable():
            raise ValueError(
                "a topic prefix cannot start with $, or hold +, # or a control character"
            )
        self.status = f"{self.prefix}/$status"
        self.refused = f"{self.prefix}/$refused"
        self.every_value = f"{self.prefix}/+"
        self.every_set = f"{self.prefix}/+/set"

    def value(self, name: str) -> str:
        return f"{self.prefix}/{''.join(map(_escape, name))}"

    def set(self, name: str) -> str:
        return f"{self.value(name)}/set"

    def name_in(self, topic: str) -> str:
        level = topic.removeprefix(f"{self.prefix}/").partition("/")[0]
        return unquote(level)


def _escape(character: str) -> str:
    is_plain = character.isprintable() and character not in "/+#$%"
    return character if is_plain else quote(character, safe="", errors="replace")


def decode(payload: bytes) -> Any:
    if len(payload) > MAX_PAYLOAD:
        raise ValueError(f"the message is longer than {MAX_PAYLOAD} bytes")
    try:
        return json.loads(payload)
    except (ValueError, RecursionError):
        raise ValueError('the message is not JSON, such as 21.5 or "text"') from None


def make_client(
    address: Address, on_failure: Callable[[str], None], client_id: str = ""
) -> "Client":
    """`on_failure` learns why an attempt to connect in the background has failed."""

    def report(*_: object) -> None:
        # paho does not pass the error, but it calls this while it handles the error.
        error = sys.exception()
        on_failure(explain(error) if error else "cannot reach the broker")

    paho = require("paho.mqtt.client", "MQTT", extra="live", package="paho-mqtt")
    client: Client = paho.Client(paho.CallbackAPIVersion.VERSION2, client_id)
    client.reconnect_delay_set(1, 4)
    client.on_connect_fail = report
    if address.user or address.password:
        client.username_pw_set(address.user, address.password or None)
    if address.scheme == "mqtts":
        client.tls_set()  # which verifies the certificate and the host name
    return client


def publish_all(
    client: "Client", messages: Iterable[tuple[str, str | bytes]], *, retain: bool
) -> Any:
    """Queue the messages, and return a receipt for `has_left`."""
    receipt = None
    for topic, payload in messages:
        receipt = client.publish(topic, payload, retain=retain)
    return receipt


def has_left(receipt: Any) -> bool:
    """Whether messages are sent or lost. paho's queue has no limit, so ask before more."""
    with suppress(RuntimeError):
        return receipt is None or bool(receipt.is_published())
    return True
