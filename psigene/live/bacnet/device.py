"""The device object, which lists the others and follows points that come and go."""

import logging
from collections.abc import Callable, Iterable
from typing import Any

from bacpypes3.basetypes import (
    DeviceStatus,
    ObjectTypesSupported,
    Segmentation,
    ServicesSupported,
)
from bacpypes3.primitivedata import Unsigned

from ...runtime import VERSION
from ..points import Point, Points
from .numbering import INSTANCES, TYPES, Clash, Numbering
from .objects import PointObject, object_for
from .properties import List, Object, Properties, text

VENDOR = 999
"""What bacpypes3 uses for a device whose maker has no number."""
LONGEST_APDU = 1476
MOST_SEGMENTS = 64

_SERVICES = (
    "subscribe-cov;read-property;read-property-multiple;write-property;"
    "write-property-multiple;who-has;who-is"
)
_NUMBERS = {
    "vendor-identifier": VENDOR,
    "protocol-version": 1,
    "protocol-revision": 14,
    "max-apdu-length-accepted": LONGEST_APDU,
    "max-segments-accepted": MOST_SEGMENTS,
    "apdu-segment-timeout": 2000,
    "apdu-timeout": 3000,
    "number-of-apdu-retries": 3,
}
_CONSTANTS = {
    "system-status": DeviceStatus("operational"),
    "vendor-name": text("psigene"),
    "model-name": text("psigene simulation"),
    "firmware-revision": text(VERSION),
    "application-software-version": text(VERSION),
    "protocol-services-supported": ServicesSupported(_SERVICES),
    "protocol-object-types-supported": ObjectTypesSupported(
        ";".join(["device", *TYPES])
    ),
    "segmentation-supported": Segmentation("segmented-both"),
    "device-address-binding": List(),
    **{name: Unsigned(number) for name, number in _NUMBERS.items()},
}

_log = logging.getLogger("psigene")


class Device(Object):
    """The device object, and the way to all the others."""

    optional = frozenset({"active-cov-subscriptions"})

    def __init__(
        self, points: Points, instance: int, name: str, numbering: Numbering
    ) -> None:
        if instance not in INSTANCES:
            limits = f"a device's instance is from 0 to {INSTANCES[-1]}"
            raise ValueError(f"{limits}, not {instance}")
        if not name or not name.isprintable():
            raise ValueError(f"a device's name is printable text, not {name!r}")
        super().__init__(name, "device", instance)
        self.subscriptions: Callable[[], List] = List
        self.by_name: dict[str, PointObject] = {}
        self._points, self._numbering = points, numbering
        self._index: dict[str, Point] | None = None
        self._by_identifier: dict[Any, Object] = {}
        self._object_list, self._revision = List(), 0
        self._left_out: set[str] = set()
        self._renew(self._refuse)

    def properties(self) -> Properties:
        return super().properties() | {
            **{name: _constant(value) for name, value in _CONSTANTS.items()},
            "object-list": lambda: self._object_list,
            "database-revision": lambda: Unsigned(self._revision),
            "active-cov-subscriptions": self.subscriptions,
        }

    def sampled(self, identifiers: Iterable[Any]) -> list[Object | None]:
        """In the simulation's thread: these objects, with their present values."""
        if self._points.by_name is not self._index:
            self._renew(self._leave_out)
        found = list(map(self._by_identifier.get, identifiers))
        for each in filter(None, found):
            each.sample()
        return found

    def _renew(self, give_up: Callable[[Point, ValueError], None]) -> None:
        self._index, objects = self._points.by_name, {}
        for name, point in self._index.items():
            try:
                objects[name] = self._object_for(point)
            except ValueError as problem:
                give_up(point, problem)
        self.by_name = objects
        listed = {each.identifier: each for each in (self, *objects.values())}
        self._revision += listed.keys() != set(self._object_list)
        self._object_list = List(listed)
        # A client that does not know the device's instance asks for this one.
        self._by_identifier = listed | {(self.identifier[0], len(INSTANCES)): self}

    def _object_for(self, point: Point) -> PointObject:
        known = self.by_name.get(point.name)
        if known and known.point is point:
            return known
        if point.name == self.name:
            raise ValueError(f"the device and a point are both named {self.name!r}")
        made = object_for(point, self._numbering.claim(point))
        # A restored snapshot makes its points anew, which a client must not notice.
        if known and known.identifier == made.identifier:
            made.reading, made.increment = known.reading, known.increment
        return made

    def _refuse(self, point: Point, problem: ValueError) -> None:
        if isinstance(problem, Clash):
            raise Clash(
                f"{problem}; save a list with `psigene points SCENARIO > FILE`, "
                "which settles this, and run with --bacnet-numbers FILE"
            )
        raise problem

    def _leave_out(self, point: Point, problem: ValueError) -> None:
        if point.name not in self._left_out:
            self._left_out.add(point.name)
            _log.warning("BACnet leaves out %s: %s", point.name, problem)


def _constant(value: Any) -> Callable[[], Any]:
    return lambda: value
