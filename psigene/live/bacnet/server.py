"""Running the device in a thread beside the simulation."""

import asyncio
import gc
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from ...runtime import Simulation
from ..points import Points
from ..transport.event_loop import LoopThread
from .address import Endpoint, listen
from .crossing import Crossing
from .device import Device
from .numbering import Numbering
from .services import Services
from .stack import connect


@contextmanager
def serving(
    sim: Simulation, endpoint: Endpoint, instance: int, name: str, numbering: Numbering
) -> Iterator[Endpoint]:
    services = Services(
        Device(sim.service(Points), instance, name, numbering), Crossing(sim)
    )
    with ExitStack() as stack:
        sockets = listen(endpoint, stack)
        _shorten_collections(stack)
        thread = LoopThread("psigene BACnet")
        stack.enter_context(thread.running(partial(_serve, services, sockets)))
        yield endpoint._replace(port=sockets[0].getsockname()[1])


def _shorten_collections(stack: ExitStack) -> None:
    # The library's short-lived objects set off a full collection every few seconds. That
    # would stop the run for 30 ms or more, if it looked at all that exists by now.
    if not gc.get_freeze_count():
        stack.callback(gc.unfreeze)
    gc.freeze()


async def _serve(
    services: Services, sockets: list[socket.socket], ending: asyncio.Event
) -> None:
    transports = await connect(services, sockets)
    watching = asyncio.create_task(services.subscriptions.watch())
    await ending.wait()
    watching.cancel()
    for each in transports:
        each.close()
