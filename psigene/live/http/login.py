"""Proof of the token: programs send it, and browsers trade it for a cookie."""

import hashlib
import hmac
from pathlib import Path
from string import Template

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from .access import PublicUrl

_FORM = Template(Path(__file__).with_name("login.html").read_text("utf-8"))
_CHALLENGE = {"WWW-Authenticate": "Bearer", "Cache-Control": "no-store"}
_FORM_POLICY = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; "
    "img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
}


class Login:
    """Checks for the token, and asks for it where it is missing."""

    def __init__(self, token: str, public: PublicUrl | None, port: int) -> None:
        self._secret = _digest(token)
        self._cookie = f"psigene-{port}"  # browsers share cookies between ports
        self._is_secure = public is not None and public.origin.startswith("https:")

    def is_proven(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._matches(_digest(token))
        return self._matches(request.cookies.get(self._cookie, ""))

    def is_attempt(self, request: Request) -> bool:
        """Whether the request comes from the form, or from a link with a token."""
        return request.scope["path"] == "/" and (
            request.method == "POST" or "token" in request.query_params
        )

    def try_out(self, request: Request, form: bytearray) -> Response:
        fields = QueryParams(bytes(form)) or request.query_params
        token = fields.get("token", "")
        # No token has a space. In a link it stands for `+`, and in a form it was pasted.
        token = token.strip() if form else token.replace(" ", "+")
        if self._matches(_digest(token)) or self.is_proven(request):
            return self._welcome()
        return self.challenge(request, "That token is not right.")

    def challenge(self, request: Request, complaint: str = "") -> Response:
        if "text/html" not in request.headers.get("accept", ""):
            advice = "send `Authorization: Bearer TOKEN`, or open /?token=TOKEN"
            return JSONResponse({"detail": advice}, 401, _CHALLENGE)
        root = "../" * (request.scope["path"].count("/") - 1) or "./"
        form = _FORM.substitute(root=root, complaint=complaint)
        return HTMLResponse(form, 401, _CHALLENGE | _FORM_POLICY)

    def _welcome(self) -> Response:
        # The redirect takes the token off the address bar.
        welcome = RedirectResponse("./", 303)
        welcome.set_cookie(
            self._cookie,
            self._secret,
            # Without a path, a browser takes the folder in its address bar, which is
            # right both behind a proxy and without one.
            path=None,
            secure=self._is_secure,
            httponly=True,
            # A strict cookie is withheld after a link on another site. A lax one goes
            # along only with such a GET, which changes nothing.
            samesite="lax",
        )
        return welcome

    def _matches(self, proof: str) -> bool:
        return hmac.compare_digest(proof.encode(), self._secret.encode())


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
