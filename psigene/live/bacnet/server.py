"""Running the device in a thread beside the simulation."""

import asyncio
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ...runtime import Simulation
from ..points import Points
from .address import Endpoint, listen
from .crossing import Crossing
from .device import Device
from .numbering import Numbering
from .services import Services
from .stack import connect

# With Python's default interval, a long answer would keep each event waiting for 5 ms.
_SWITCH_INTERVAL = 0.0005


@contextmanager
def serving(
    sim: Simulation, endpoint: Endpoint, instance: int, name: str, numbering: Numbering
) -> Iterator[Endpoint]:
    services = Services(
        Device(sim.service(Points), instance, name, numbering), Crossing(sim)
    )
    with ExitStack() as stack:
        sockets = listen(endpoint, stack)
        runner, ending = (
            asyncio.Runner(loop_factory=asyncio.new_event_loop),
            asyncio.Event(),
        )
        loop = runner.get_loop()

        def work() -> None:
            with runner:
                runner.run(_serve(services, sockets, ending))

        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_INTERVAL)
        thread = threading.Thread(target=work, name="psigene BACnet", daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(loop.call_soon_threadsafe, ending.set)
        yield endpoint._replace(port=sockets[0].getsockname()[1])


async def _serve(
    services: Services, sockets: list[socket.socket], ending: asyncio.Event
) -> None:
    transports = await connect(services, sockets)
    watching = asyncio.create_task(services.subscriptions.watch())
    await ending.wait()
    watching.cancel()
    for each in transports:
        each.close()
