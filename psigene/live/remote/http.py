"""Another simulation's points, polled over HTTP."""

import json
from collections.abc import Callable
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import quote

from ..transport.address import Address
from ..transport.broker import MAX_PAYLOAD, decode
from ..transport.failures import explain
from .connection import RELEASE, TIMEOUT, Connection


class HttpConnection(Connection):
    """A connection that polls another simulation's HTTP API."""

    def __init__(self, address: Address, deliver: Callable[[str, Any], None]) -> None:
        super().__init__(address, deliver)
        kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
        self._http = kind(address.host, address.port, timeout=TIMEOUT)
        self._root = quote(f"/{address.path}".rstrip("/"))
        self._headers = {"Content-Type": "application/json"}
        if token := address.password or address.user:
            if not (token.isascii() and token.isprintable()):
                raise ValueError("a token is printable ASCII")
            self._headers["Authorization"] = f"Bearer {token}"
        self._unsent: dict[str, str] = {}

    def _exchange(self) -> None:
        self._unsent |= self._outbox.take()
        try:
            for name, command in list(self._unsent.items()):
                if command == json.dumps(RELEASE):
                    self._ask("DELETE", name)
                else:
                    self._ask("PUT", name, command)
                del self._unsent[name]
            for name in self._names.copy():
                self._poll(name)
        except (OSError, HTTPException, ValueError) as error:
            self._hang_up()
            self._note_loss(explain(error))

    def _hang_up(self) -> None:
        self._http.close()

    def _poll(self, name: str) -> None:
        point = self._ask("GET", name)
        if "value" not in point or not point.get("readable", True):
            self._note_absence(name)
        elif not self.has(name) or point["value"] != self._values[name]:
            self._note_value(name, point["value"])

    def _ask(self, method: str, name: str, body: str | None = None) -> dict[str, Any]:
        """The answer, which is empty if the request is refused."""
        path = f"{self._root}/api/points/{quote(name, safe='')}"
        self._http.request(method, path, body, self._headers)
        response = self._http.getresponse()
        content = response.read(MAX_PAYLOAD + 1)
        is_away = response.status >= HTTPStatus.INTERNAL_SERVER_ERROR
        if is_away or not isinstance(answer := decode(content), dict):
            raise HTTPException(f"it answers with status {response.status}")
        self._losses.clear()
        if response.status == HTTPStatus.OK:
            return answer
        self._note_refusal(name, str(answer.get("detail", response.reason)))
        return {}
