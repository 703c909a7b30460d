"""Who may reach a server, and under which names."""

import ipaddress
import re
import socket
from dataclasses import dataclass
from functools import lru_cache
from typing import Self
from urllib.parse import quote, unquote, urlsplit

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_USUAL_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class PublicUrl:
    """The URL at which a proxy offers the server, spelled as browsers spell it."""

    origin: str
    name: str
    prefix: str  # the decoded path without its last slash

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            url = urlsplit(text)
            port, name = url.port, url.hostname or ""
        except ValueError as error:
            raise ValueError(f"the public URL is malformed: {error}") from None
        if url.scheme not in _USUAL_PORTS or not name:
            raise ValueError("a public URL looks like https://example.org/sim/")
        if url.query or url.fragment or "@" in url.netloc:
            raise ValueError("a public URL has no user, query or fragment")
        host = f"[{name}]" if ":" in name else name
        if not (host.isascii() and _HOST.fullmatch(host)):
            raise ValueError(f"the public URL needs an ASCII host name, not {name!r}")
        if port not in (None, _USUAL_PORTS[url.scheme]):
            host += f":{port}"
        return cls(f"{url.scheme}://{host}", name, unquote(url.path).rstrip("/"))

    def __str__(self) -> str:
        return f"{self.origin}{quote(self.prefix)}/"


class Access:
    """The host names, origins and token that a server accepts.

    Raises ValueError if others could reach the server without a token.
    """

    def __init__(self, host: str, token: str | None, public_url: str | None) -> None:
        self.token = token
        self.public = None if public_url is None else PublicUrl.parse(public_url)
        self._is_exposed = not _is_loopback(host)
        machine = socket.gethostname().lower()
        self._names = {host.lower(), machine, f"{machine}.local"}
        if token is not None and not re.fullmatch("[!-~]+", token):
            raise ValueError("a token is ASCII text without spaces, and not empty")
        if not token and (self._is_exposed or self.public):
            raise ValueError(
                f"others could reach {str(self.public or host)!r}, so serving there "
                "needs a token: pass one, or set PSIGENE_TOKEN for `psigene run`"
            )

    def accepts_host(self, host: str) -> bool:
        """Another name may be one that a hostile site has pointed at this machine."""
        # A proxy may pass the public name with its port or without.
        is_public = self.public is not None and _name_in(host) == self.public.name
        return is_public or self._is_own(host)

    def accepts_origin(self, origin: str, host: str) -> bool:
        if self.public and origin == self.public.origin:
            return True
        return origin in (f"http://{host}", f"https://{host}") and self._is_own(host)

    def _is_own(self, host: str) -> bool:
        if not (name := _name_in(host)):
            return False
        if self._is_exposed and (name in self._names or _address(name)):
            return True
        return _is_loopback(name)


def _name_in(host: str) -> str | None:
    match = _HOST.fullmatch(host)
    return match[1] or match[2] if match else None


@lru_cache(maxsize=16)
def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
