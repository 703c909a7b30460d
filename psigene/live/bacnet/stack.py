"""The layers of bacpypes3 between the services and the sockets."""

import asyncio
import logging
import socket
import struct
from typing import Any

from bacpypes3.apdu import AbortPDU, RejectPDU
from bacpypes3.appservice import ApplicationServiceAccessPoint
from bacpypes3.comm import Server, bind
from bacpypes3.ipv4.bvll import BVLLCodec
from bacpypes3.ipv4.service import BIPNormal
from bacpypes3.netservice import NetworkServiceAccessPoint, NetworkServiceElement
from bacpypes3.pdu import PDU, Address, IPv4Address

from .services import Services

# Beyond this many open requests, more are dropped, and their clients repeat them.
MOST_REQUESTS = 500
_SEGMENT_HEADER = 5
_LONGEST_SEQUENCE = 255

_log = logging.getLogger("psigene")


async def connect(services: Services, sockets: list[socket.socket]) -> list[Any]:
    """Start to answer on the sockets, and return the transports to close."""
    link, network, ip = _Link(), NetworkServiceAccessPoint(), BIPNormal()
    transactions = _Transactions(services.device_object, services.device_info_cache)
    bind(services, transactions, network)
    bind(NetworkServiceElement(), network)
    bind(ip, BVLLCodec(), link)
    network.bind(ip, address=IPv4Address(sockets[0].getsockname()))
    for each in sockets:
        await asyncio.get_running_loop().create_datagram_endpoint(
            lambda: link, sock=each
        )
    return link.transports


class _Link(Server, asyncio.DatagramProtocol):
    """Sends and receives on sockets that are bound already, and never broadcasts.

    The library's link shares a port that is taken, retries a failed bind in silence, and
    takes any loopback address with its port for its own.
    """

    def __init__(self) -> None:
        super().__init__()
        self.transports: list[Any] = []
        self._open: set[asyncio.Task[None]] = set()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transports.append(transport)

    def datagram_received(self, data: bytes, addr: Any) -> None:
        if len(self._open) < MOST_REQUESTS:
            task = asyncio.create_task(self._receive(data, addr))
            self._open.add(task)
            task.add_done_callback(self._open.discard)

    async def indication(self, pdu: Any) -> None:
        if (receiver := pdu.pduDestination).addrType == Address.localStationAddr:
            host, port = struct.unpack("!4sH", receiver.addrAddr)
            self.transports[0].sendto(pdu.pduData, (socket.inet_ntoa(host), port))

    async def _receive(self, data: bytes, sender: Any) -> None:
        try:
            await self.response(PDU(data, source=IPv4Address(sender)))
        except Exception as error:  # noqa: BLE001 - the decoders raise many kinds
            _log.debug("dropped a BACnet message from %s: %r", sender, error)


class _Transactions(ApplicationServiceAccessPoint):
    """Mends two ways in which the library's answers depart from the standard."""

    async def sap_request(self, apdu: Any) -> None:
        # This is how the library reports, to us alone, that it cannot decode a request.
        if isinstance(apdu, AbortPDU) and apdu.apduInvokeID is None:
            latest = [
                t for t in self.serverTransactions if t.pdu_address == apdu.pduSource
            ][-1]
            await latest.confirmation(
                RejectPDU(invoke_id=latest.invokeID, reason="other")
            )
        else:
            await super().sap_request(apdu)

    async def sap_confirmation(self, apdu: Any) -> None:
        key = apdu.apduInvokeID, apdu.pduDestination
        for each in self.serverTransactions:
            if (each.invokeID, each.pdu_address) == key:
                # The library leaves no room for the header, and miscounts long answers.
                each.maxApduLengthAccepted -= _SEGMENT_HEADER
                each.maxSegmentsAccepted = each.maxSegmentsAccepted or _LONGEST_SEQUENCE
        await super().sap_confirmation(apdu)
