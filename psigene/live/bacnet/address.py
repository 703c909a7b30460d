"""Where the device listens."""

import re
import socket
import sys
from contextlib import ExitStack, suppress
from ipaddress import IPv4Interface
from typing import NamedTuple, Self

USUAL_PORT = 0xBAC0


class Endpoint(NamedTuple):
    """An address and a UDP port, with the subnet's broadcast address if that is heard too."""

    host: str
    port: int
    broadcast: str | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        with suppress(ValueError):
            match = re.fullmatch("([^:]+)(?::([0-9]{1,5}))?", text)
            if match and (port := int(match[2] or USUAL_PORT)) < 2**16:
                interface = IPv4Interface(match[1])
                subnet = interface.network
                # The two smallest sizes of subnet have no broadcast address.
                shared = subnet.broadcast_address if subnet.prefixlen < 31 else None
                return cls(str(interface.ip), port, str(shared) if shared else None)
        raise ValueError(
            "a BACnet address is ADDRESS[/PREFIX][:PORT] in IPv4, "
            f"such as 127.0.0.1:{USUAL_PORT}, not {text!r}"
        )

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def listen(endpoint: Endpoint, stack: ExitStack) -> list[socket.socket]:
    """The device's own socket, and then the one for broadcasts if it needs one.

    Neither is allowed to send a broadcast.
    """
    own = _bound(endpoint.host, endpoint.port, stack, is_shared=False)
    # On Windows, the first socket gets the broadcasts too.
    if endpoint.broadcast is None or sys.platform == "win32":
        return [own]
    port = own.getsockname()[1]
    return [own, _bound(endpoint.broadcast, port, stack, is_shared=True)]


def _bound(host: str, port: int, stack: ExitStack, is_shared: bool) -> socket.socket:
    made = stack.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
    made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, is_shared)
    try:
        made.bind((host, port))
    except OSError as error:
        problem = f"cannot listen for BACnet on {host}, port {port}"
        raise ValueError(f"{problem}: {error.strerror}") from None
    return made
