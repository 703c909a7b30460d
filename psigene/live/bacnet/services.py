"""The requests that the device answers. bacpypes3 calls `do_` and a request's class name."""

from types import SimpleNamespace
from typing import Any

from bacpypes3.apdu import (
    ReadPropertyACK,
    ReadPropertyMultipleACK,
    SimpleAckPDU,
    WritePropertyMultipleError,
)
from bacpypes3.app import Application
from bacpypes3.basetypes import (
    ErrorType,
    ObjectPropertyReference,
    PropertyIdentifier,
    ReadAccessResult,
    ReadAccessResultElement,
    ReadAccessResultElementChoice,
)
from bacpypes3.errors import ExecutionError, ObjectError, PropertyError, ServicesError

from ..priorities import PRIORITIES
from .crossing import Crossing
from .device import Device
from .objects import PointObject
from .properties import ARRAYS, GROUPS, Object
from .subscriptions import Key, Subscriptions

# The library's stack reads these as attributes of the device object.
_SETTINGS = (
    "objectIdentifier vendorIdentifier segmentationSupported maxApduLengthAccepted "
    "maxSegmentsAccepted apduTimeout apduSegmentTimeout numberOfApduRetries"
)


class Services(Application):
    """Answers for the device's objects. The library itself answers Who-Is.

    The library's own objects are not used. They would copy what the points hold, they
    take writes to an input that is in service, and their COV misses a fault.
    """

    do_ReadRangeRequest = None  # The library's is a stub.

    def __init__(self, device: Device, crossing: Crossing) -> None:
        super().__init__()
        self._device, self._crossing = device, crossing
        self.subscriptions = Subscriptions(device, crossing, self.request)
        device.subscriptions = self.subscriptions.listing
        self.device_object = SimpleNamespace(
            **{n: device.read(str(PropertyIdentifier(n))) for n in _SETTINGS.split()}
        )

    async def do_WhoHasRequest(self, request: Any) -> None:
        device, limits = self._device, request.limits
        if limits and not (
            limits.deviceInstanceRangeLowLimit
            <= device.identifier[1]
            <= limits.deviceInstanceRangeHighLimit
        ):
            return
        name = request.object.objectName
        [found] = await self._sampled([request.object.objectIdentifier])
        if found := found or (
            device if name == device.name else device.by_name.get(name)
        ):
            self.i_have(found.identifier, found.read("object-name"), request.pduSource)

    async def do_ReadPropertyRequest(self, request: Any) -> None:
        [found] = await self._sampled([request.objectIdentifier])
        name, index = request.propertyIdentifier, request.propertyArrayIndex
        answer = ReadPropertyACK(
            context=request,
            objectIdentifier=_known(found).identifier,
            propertyIdentifier=name,
            propertyArrayIndex=index,
            propertyValue=_known(found).read(str(name), index),
        )
        await self.response(answer)

    async def do_ReadPropertyMultipleRequest(self, request: Any) -> None:
        asked = request.listOfReadAccessSpecs
        found = await self._sampled([each.objectIdentifier for each in asked])
        results = list(map(_results, asked, found))
        await self.response(
            ReadPropertyMultipleACK(context=request, listOfReadAccessResults=results)
        )

    async def do_WritePropertyRequest(self, request: Any) -> None:
        identifier, value = request.objectIdentifier, request.propertyValue
        await self._crossing.call(lambda: self._write(identifier, request, value))
        await self.response(SimpleAckPDU(context=request))

    async def do_WritePropertyMultipleRequest(self, request: Any) -> None:
        orders = [
            (access.objectIdentifier, order)
            for access in request.listOfWriteAccessSpecs
            for order in access.listOfProperties
        ]
        tried: list[tuple[Any, Any]] = []

        def write_each() -> None:
            # The standard keeps the writes that come before one that fails.
            for identifier, order in orders:
                tried.append((identifier, order))
                self._write(identifier, order, order.value)

        try:
            await self._crossing.call(write_each)
        except ExecutionError as error:
            await self.response(_failure(request, error, *(tried or orders[:1])[-1]))
        else:
            await self.response(SimpleAckPDU(context=request))

    async def do_SubscribeCOVRequest(self, request: Any) -> None:
        identifier = request.monitoredObjectIdentifier
        key = Key(request.pduSource, request.subscriberProcessIdentifier, identifier)
        confirmed, lifetime = request.issueConfirmedNotifications, request.lifetime
        if confirmed is None and lifetime is None:
            self.subscriptions.cancel(key)
        else:
            [found] = await self._sampled([identifier])
            if not isinstance(target := _known(found), PointObject):
                raise ObjectError("optional-functionality-not-supported")
            self.subscriptions.add(key, target, bool(confirmed), lifetime or 0)
        await self.response(SimpleAckPDU(context=request))

    async def _sampled(self, identifiers: list[Any]) -> list[Object | None]:
        return await self._crossing.call(lambda: self._device.sampled(identifiers))

    # In the simulation's thread

    def _write(self, identifier: Any, order: Any, value: Any) -> None:
        target = _known(*self._device.sampled([identifier]))
        name, index = str(order.propertyIdentifier), order.propertyArrayIndex
        priority = PRIORITIES[-1] if order.priority is None else int(order.priority)
        if name not in target.properties():
            raise PropertyError("unknown-property")
        if index is not None and name not in ARRAYS:
            raise PropertyError("property-is-not-an-array")
        if priority not in PRIORITIES:
            raise ServicesError("parameter-out-of-range")
        target.write(name, value, priority)


def _known(found: Object | None) -> Object:
    if found is None:
        raise ObjectError("unknown-object")
    return found


def _results(asked: Any, found: Object | None) -> Any:
    results = []
    for reference in asked.listOfPropertyReferences:
        name = str(reference.propertyIdentifier)
        if found and name in GROUPS:
            results += [_result(found, each, None) for each in found.group(name)]
        else:
            results.append(_result(found, name, reference.propertyArrayIndex))
    identifier = found.identifier if found else asked.objectIdentifier
    return ReadAccessResult(objectIdentifier=identifier, listOfResults=results)


def _result(found: Object | None, name: str, index: int | None) -> Any:
    try:
        outcome = {"propertyValue": _known(found).read(name, index)}
    except ExecutionError as error:
        outcome = {"propertyAccessError": _error(error)}
    return ReadAccessResultElement(
        propertyIdentifier=name,
        propertyArrayIndex=index,
        readResult=ReadAccessResultElementChoice(**outcome),
    )


def _failure(request: Any, error: Any, identifier: Any, order: Any) -> Any:
    failed = ObjectPropertyReference(
        objectIdentifier=identifier,
        propertyIdentifier=order.propertyIdentifier,
        propertyArrayIndex=order.propertyArrayIndex,
    )
    return WritePropertyMultipleError(
        context=request, errorType=_error(error), firstFailedWriteAttempt=failed
    )


def _error(error: Any) -> Any:
    return ErrorType(errorClass=error.errorClass, errorCode=error.errorCode)
