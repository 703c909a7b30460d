"""A running simulation's points, for programs and people outside it."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from ..runtime import Simulation
from ..support.extras import require
from .feed import Feed
from .points import Point, Points, Publication, Refused, add_point, publish

if TYPE_CHECKING:
    from .http.server import Server

__all__ = [
    "Feed",
    "Point",
    "Points",
    "Publication",
    "Refused",
    "add_point",
    "publish",
    "serve",
]


def serve(
    sim: Simulation,
    port: int = 0,
    host: str = "127.0.0.1",
    token: str | None = None,
    public_url: str | None = None,
) -> AbstractContextManager["Server"]:
    """Answer HTTP for as long as the `with` block lasts, in which the caller runs `sim`.

    It listens at `host` and `port`, where 0 picks a free one. Clients must send the
    `token`, if there is one. Behind a proxy, `public_url` is the URL that browsers open.
    The block gets the server, which has `host`, `port`, `url` and `public_url`.

    Entering raises ValueError if an address cannot be used, if a public URL or a host
    other than loopback has no token, or if two points have one name.
    """
    modules = "fastapi", "uvicorn", "httptools"
    for module in modules:
        require(module, "serving", extra="live", package=" ".join(modules))
    from .http.server import serving

    return serving(sim, port, host, token, public_url)
