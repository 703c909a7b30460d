"""What a request must pass before anything else looks at it."""

import logging

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from .access import Access
from .login import Login

LARGEST_BODY = 2**20
BODY = "psigene.body"
"""The key under which the scope holds the request's body."""

_OWN_FOLDERS = ("/api/", "/page/")

_log = logging.getLogger("psigene")


class Guard:
    """Middleware that checks each request's host, origin, token and size."""

    def __init__(self, app: ASGIApp, access: Access, port: int) -> None:
        self._app, self._access = app, access
        self._login = Login(access.token, access.public, port) if access.token else None
        self._has_warned = False
        # A proxy may pass the public path on, or strip it. One that could be mistaken
        # for a path of the server's own has to be stripped by the proxy.
        prefix = f"{access.public.prefix}/" if access.public else "/"
        self._prefix = "/" if prefix.startswith(_OWN_FOLDERS) else prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"].startswith(self._prefix):
            scope["path"] = scope["path"][len(self._prefix) - 1 :]
        request = Request(scope, receive)
        try:
            answer = self._screen(request) or await self._admit(request)
        except ClientDisconnect:
            return
        await (answer or self._app)(scope, receive, send)

    def _screen(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._access.accepts_host(host):
            return self._forbid(f"the Host {host[:200]!r} does not name this server")
        origin = request.headers.get("origin")
        if origin is not None and not self._access.accepts_origin(origin, host):
            return self._forbid(f"the Origin {origin[:200]!r} is another site's")
        return None

    async def _admit(self, request: Request) -> Response | None:
        login = self._login
        if login and login.is_attempt(request):
            return await _take_body(request) or login.try_out(
                request, request.scope[BODY]
            )
        if login and not login.is_proven(request):
            return login.challenge(request)
        return await _take_body(request)

    def _forbid(self, problem: str) -> Response:
        reason = (
            f"{problem}; behind a proxy, --public-url names the URL that browsers open"
        )
        # A page whose scripts are refused cannot show why, so the terminal does.
        if not self._has_warned:
            self._has_warned = True
            _log.warning("refused a request: %s", reason)
        return _refusal(403, reason)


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
