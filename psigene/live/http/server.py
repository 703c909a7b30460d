"""Running the web server, uvicorn, in a thread beside the simulation."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

import uvicorn
from starlette.types import ASGIApp

from ...runtime import Simulation
from ..history import Sampler
from ..points import Points
from ..transport.event_loop import LoopThread
from .access import Access
from .api import Api
from .bridge import ThreadBridge
from .guard import Guard
from .streams import Streams

MOST_CONNECTIONS = 500
_LAST_WORDS = 0.3  # seconds for answers to leave, before connections are cut
_LAST_HISTORY = 10.0  # the same, if a page is to get the history


class CannotServe(ValueError):
    """The server cannot start. The message is one line for the user."""


@dataclass(frozen=True)
class Server:
    """The address at which a running server listens, and that of its proxy, if any."""

    host: str
    port: int
    public_url: str | None

    @property
    def url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"


@contextmanager
def serving(
    sim: Simulation, port: int, host: str, token: str | None, public_url: str | None
) -> Iterator[Server]:
    access = Access(host, token, public_url)
    # Making the points now reports a clash of names at once, and not at a request.
    _ = sim.service(Points).by_name
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        server = Server(
            host, listener.getsockname()[1], public_url and str(access.public)
        )
        thread = LoopThread("psigene server")
        bridge = ThreadBridge(sim, thread.loop)
        sampler = Sampler(sim)
        # The first sample is the slowest, so it is taken before the pace is set.
        sim.post(sampler.sample)
        streams = Streams(sim, bridge, sampler)
        stack.enter_context(sim.onlookers.joined_by(sampler.look, streams.note_end))
        app = Guard(Api(sim, bridge, sampler, streams, access), access, server.port)
        serve = partial(_serve, web_server(app), listener, bridge, streams)
        stack.enter_context(thread.running(serve))
        yield server


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not 0 <= port < 2**16:
        raise CannotServe(f"a port is from 0 to 65535, not {port}")
    try:
        listener = socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise CannotServe(f"cannot listen on {host}, port {port}: {reason}") from None
    # Connections inherit it. Without it, each answer's body waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def web_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_keep_alive=600,  # a controller may think for long between requests
        limit_concurrency=MOST_CONNECTIONS,
    )
    config.load()
    return uvicorn.Server(config)


async def _serve(
    web: uvicorn.Server,
    listener: socket.socket,
    bridge: ThreadBridge,
    streams: Streams,
    ending: asyncio.Event,
) -> None:
    answering = asyncio.create_task(web.serve([listener]))
    watching = asyncio.create_task(bridge.watch())
    await ending.wait()
    patience = _LAST_HISTORY if streams.wanting_history else _LAST_WORDS
    bridge.close()
    watching.cancel()
    web.should_exit = True
    while not (await asyncio.wait([answering], timeout=patience))[0]:
        for connection in list(web.server_state.connections):
            connection.transport.abort()
    await answering
