"""Running the device in a thread beside the simulation."""

import asyncio
import gc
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
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        loop, ending = runner.get_loop(), asyncio.Event()

        def work() -> None:
            with runner:
                runner.run(_serve(services, sockets, ending))

        _shorten_pauses(stack)
        thread = threading.Thread(target=work, name="psigene BACnet", daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(loop.call_soon_threadsafe, ending.set)
        yield endpoint._replace(port=sockets[0].getsockname()[1])


def _shorten_pauses(stack: ExitStack) -> None:
    stack.callback(sys.setswitchinterval, sys.getswitchinterval())
    sys.setswitchinterval(_SWITCH_INTERVAL)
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
