"""What a request must pass before anything else looks at it."""

import hashlib
import hmac
import ipaddress
import re
import socket
from functools import lru_cache

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

LARGEST_BODY = 2**20
BODY = "psigene.body"
"""The key under which the scope holds the request's body."""

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")


@lru_cache(maxsize=16)
def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


class Guard:
    """Middleware that checks each request's host, origin, token and size."""

    def __init__(self, app: ASGIApp, host: str, port: int, token: str | None) -> None:
        self._app = app
        self._is_public = not is_loopback(host)
        machine = socket.gethostname().lower()
        self._names = {host.lower(), machine, f"{machine}.local"}
        self._secret = _digest(token) if token else None
        self._cookie = f"psigene-{port}"  # browsers share cookies between ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            answer = self._screen(request) or await _take_body(request)
        except ClientDisconnect:
            return
        await (answer or self._app)(scope, receive, send)

    def _screen(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._is_own(host):
            return _refusal(403, "the Host header does not name this server")
        origin = request.headers.get("origin")
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            return _refusal(403, "requests from other origins are refused")
        return self._authorise(request, self._secret) if self._secret else None

    def _is_own(self, host: str) -> bool:
        """Another name may be one that a hostile site has pointed at this machine."""
        if not (match := _HOST.fullmatch(host)):
            return False
        name = match[1] or match[2]
        if self._is_public and (name in self._names or _address(name)):
            return True
        return is_loopback(name)

    def _authorise(self, request: Request, secret: bytes) -> Response | None:
        offered = request.query_params.get("token", "")
        if request.scope["path"] == "/" and hmac.compare_digest(
            _digest(offered), secret
        ):
            # The redirect takes the token off the address bar.
            welcome = RedirectResponse("/", 303)
            welcome.set_cookie(
                self._cookie, secret.decode(), httponly=True, samesite="strict"
            )
            return welcome
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        cookie = request.cookies.get(self._cookie, "").encode()
        proof = _digest(token) if scheme.lower() == "bearer" else cookie
        if hmac.compare_digest(proof, secret):
            return None
        refusal = _refusal(
            401, "send `Authorization: Bearer TOKEN`, or open /?token=TOKEN"
        )
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal


async def _take_body(request: Request) -> Response | None:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            return _refusal(413, f"a body may have at most {LARGEST_BODY} bytes")
    request.scope[BODY] = body
    return None


def _refusal(status: int, reason: str) -> Response:
    return JSONResponse({"detail": reason}, status)


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).hexdigest().encode()


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
