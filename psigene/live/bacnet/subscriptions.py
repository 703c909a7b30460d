"""Subscriptions to changes of value (COV), and their notifications."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from bacpypes3.apdu import (
    ConfirmedCOVNotificationRequest,
    ErrorRejectAbortNack,
    UnconfirmedCOVNotificationRequest,
)
from bacpypes3.basetypes import (
    COVSubscription,
    DeviceAddress,
    ObjectPropertyReference,
    PropertyValue,
    Recipient,
    RecipientProcess,
    StatusFlags,
)
from bacpypes3.errors import ExecutionError

from ..feed import PERIOD
from .crossing import Crossing
from .device import Device
from .objects import PointObject, Reading
from .properties import List

MOST_SUBSCRIPTIONS = 20_000
# A client has only 256 numbers for open requests, and bacpypes3 hangs once all are in use.
_MOST_UNANSWERED = 8
# So many are sampled between two events, which then wait for about a millisecond.
_BATCH = 250


class Key(NamedTuple):
    """What tells a new subscription from the renewal of an old one."""

    client: Any
    process: int
    identifier: Any


@dataclass
class _Subscription:
    key: Key
    target: PointObject
    is_confirmed: bool
    end: float
    window: asyncio.Semaphore  # The subscriptions of one client share it.
    reported: Reading | None = None
    sending: asyncio.Task[None] | None = None

    @property
    def remaining(self) -> int:
        """In seconds, where 0 means for ever."""
        return 0 if self.end == math.inf else max(1, math.ceil(self.end - monotonic()))

    @property
    def is_due(self) -> bool:
        is_news = self.reported is None or self.target.has_changed(self.reported)
        return is_news and self.sending is None


class Subscriptions:
    """Samples the objects that have subscribers, and tells them of changes.

    A subscription has one notification under way at most, so a slow client skips to the
    latest value.
    """

    def __init__(
        self, device: Device, crossing: Crossing, send: Callable[[Any], Awaitable[Any]]
    ) -> None:
        self._device, self._crossing, self._send = device, crossing, send
        self._all: dict[Key, _Subscription] = {}
        self._windows = WeakValueDictionary[Any, asyncio.Semaphore]()

    def add(
        self, key: Key, target: PointObject, confirmed: bool, lifetime: int
    ) -> None:
        if key not in self._all and len(self._all) >= MOST_SUBSCRIPTIONS:
            raise ExecutionError("resources", "no-space-to-add-list-element")
        end = monotonic() + lifetime if lifetime else math.inf
        window = self._windows.setdefault(
            key.client, asyncio.Semaphore(_MOST_UNANSWERED)
        )
        self._all[key] = _Subscription(key, target, confirmed, end, window)

    def cancel(self, key: Key) -> None:
        self._all.pop(key, None)

    def listing(self) -> List:
        return List(map(_entry, self._all.values()))

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(PERIOD)
            now = monotonic()
            for expired in [each for each in self._all.values() if each.end <= now]:
                self.cancel(expired.key)
            watched = list(self._all.values())
            with suppress(ExecutionError):  # No run is under way.
                for first in range(0, len(watched), _BATCH):
                    await self._look(watched[first : first + _BATCH])

    async def _look(self, watched: list[_Subscription]) -> None:
        identifiers = [each.key.identifier for each in watched]
        found = await self._crossing.call(lambda: self._device.sampled(identifiers))
        for each, target in zip(watched, found, strict=True):
            if isinstance(target, PointObject):
                each.target = target
            else:  # A point that has gone is a fault, until it comes back.
                each.target.reading = Reading()
            if each.is_due:
                each.sending = asyncio.create_task(self._notify(each))
                # Requests get their turn in the midst of many notifications.
                await asyncio.sleep(0)

    async def _notify(self, subscription: _Subscription) -> None:
        try:
            async with subscription.window:
                if self._all.get(subscription.key) is subscription:
                    subscription.reported = reading = subscription.target.reading
                    await self._send(self._notification(subscription, reading))
        except ErrorRejectAbortNack:
            pass  # The stack has repeated it. The client may be back for the next one.
        finally:
            subscription.sending = None

    def _notification(self, subscription: _Subscription, reading: Reading) -> Any:
        values = {
            "present-value": subscription.target.family.encode(reading.value),
            "status-flags": StatusFlags(reading.flags),
        }
        request = UnconfirmedCOVNotificationRequest
        if subscription.is_confirmed:
            request = ConfirmedCOVNotificationRequest
        return request(
            destination=subscription.key.client,
            subscriberProcessIdentifier=subscription.key.process,
            initiatingDeviceIdentifier=self._device.identifier,
            monitoredObjectIdentifier=subscription.key.identifier,
            timeRemaining=subscription.remaining,
            listOfValues=[
                PropertyValue(propertyIdentifier=name, value=value)
                for name, value in values.items()
            ],
        )


def _entry(subscription: _Subscription) -> Any:
    client, process, identifier = subscription.key
    address = DeviceAddress(
        networkNumber=client.addrNet or 0, macAddress=client.addrAddr
    )
    return COVSubscription(
        recipient=RecipientProcess(
            recipient=Recipient(address=address), processIdentifier=process
        ),
        monitoredPropertyReference=ObjectPropertyReference(
            objectIdentifier=identifier, propertyIdentifier="present-value"
        ),
        issueConfirmedNotifications=subscription.is_confirmed,
        timeRemaining=subscription.remaining,
    )
