"""Where a broker or another simulation is."""

from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote, urlsplit

PORTS = {"mqtt": 1883, "mqtts": 8883, "http": 80, "https": 443}


@dataclass(frozen=True)
class Address:
    """The parsed URL of a broker or a server. It prints without its user and password."""

    scheme: str
    host: str
    port: int
    path: str
    user: str = field(repr=False)
    password: str = field(repr=False)

    @classmethod
    def parse(cls, url: str, *schemes: str) -> Self:
        """Raise a ValueError that quotes nothing, as any part may be a password."""
        forms = " or ".join(f"{scheme}://" for scheme in schemes)
        problem = ValueError(
            f"an address is {forms}, then [USER:PASSWORD@]HOST[:PORT][/PREFIX]; "
            "write /, ?, # and @ within a part as %2F, %3F, %23 and %40"
        )
        try:
            parts = urlsplit(url.strip())
            host, port = parts.hostname or "", parts.port
            host.encode("idna")
        except ValueError:
            raise problem from None
        # An @ in the path is the mark of a password with a slash in it.
        is_cut = "@" in parts.path or "?" in url or "#" in url
        if parts.scheme not in schemes or not host or port == 0 or is_cut:
            raise problem
        texts = parts.path.strip("/"), parts.username or "", parts.password or ""
        return cls(
            parts.scheme, host, port or PORTS[parts.scheme], *map(unquote, texts)
        )

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}/{self.path}".rstrip("/")
