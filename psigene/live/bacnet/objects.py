"""A point as a BACnet object."""

import logging
from typing import Any, NamedTuple

from bacpypes3.basetypes import EventState, Reliability, StatusFlags
from bacpypes3.errors import PropertyError
from bacpypes3.primitivedata import Boolean, Null, Unsigned

from ..points import Point, Refused, Value
from ..priorities import PRIORITIES
from .listing import description_of
from .numbering import Identifier
from .properties import List, Object, Properties, decoded, text
from .values import Analog, family_for, real

_OPTIONAL = frozenset(
    [
        "description",
        "reliability",
        "min-pres-value",
        "max-pres-value",
        "cov-increment",
        "state-text",
    ]
)
_COMMANDING = {"priority-array", "relinquish-default", "current-command-priority"}

_log = logging.getLogger("psigene")


class Reading(NamedTuple):
    """What an object shows at one moment."""

    value: Value = None
    reliability: str = "unreliable-other"
    is_out_of_service: bool = False

    @property
    def flags(self) -> list[int]:
        """In alarm, fault, overridden, and out of service.

        To BACnet, overridden means that no command has any effect, which is never so.
        """
        is_faulty = self.reliability != "no-fault-detected"
        return [0, int(is_faulty), 0, int(self.is_out_of_service)]


class PointObject(Object):
    """An input, which shows a point that is only read."""

    optional = _OPTIONAL

    def __init__(self, point: Point, identifier: Identifier) -> None:
        super().__init__(point.name, *identifier)
        self.point, self.family = point, family_for(point)
        self.reading = Reading()
        self.increment = 0.0

    def sample(self) -> None:
        if not self.reading.is_out_of_service:
            self._show(self.point.read())

    def properties(self) -> Properties:
        reading, family = self.reading, self.family
        found = super().properties() | {
            "present-value": lambda: family.encode(reading.value),
            "description": lambda: text(description_of(self.point)),
            "status-flags": lambda: StatusFlags(reading.flags),
            "event-state": lambda: EventState("normal"),
            "reliability": lambda: Reliability(reading.reliability),
            "out-of-service": lambda: Boolean(reading.is_out_of_service),
            **family.properties(),
        }
        if isinstance(family, Analog):
            found["cov-increment"] = lambda: real(self.increment)
        return found

    def write(self, name: str, value: Any, priority: int) -> None:
        if name != "cov-increment":
            return self._write_state(name, value, priority)
        increment = self._value_in(value)
        if increment < 0:
            raise PropertyError("value-out-of-range")
        self.increment = increment

    def has_changed(self, old: Reading) -> bool:
        """Whether a subscriber who last heard of `old` is due a notification."""
        new = self.reading
        if new == old:
            return False
        if new.flags != old.flags:
            return True
        before, now = self.family.encode(old.value), self.family.encode(new.value)
        if isinstance(self.family, Analog):
            return bool(before != now and abs(now - before) >= self.increment)
        return bool(before != now)

    def _write_state(self, name: str, value: Any, priority: int) -> None:
        """Out of service, an input shows what a tester writes. The model is unaware."""
        reading = self.reading
        if name == "out-of-service":
            is_out = bool(decoded(value, Boolean))
            self.reading = reading._replace(is_out_of_service=is_out)
        elif name == "present-value" and reading.is_out_of_service:
            self.reading = reading._replace(value=self._value_in(value))
        elif name == "reliability" and reading.is_out_of_service:
            self.reading = reading._replace(reliability=_reliability_in(value))
        else:
            raise PropertyError("write-access-denied")

    def _value_in(self, value: Any) -> Any:
        return self.family.decode(decoded(value, self.family.datatype))

    def _show(self, value: Value) -> None:
        self.reading = Reading(value, self.family.reliability(value))


class CommandableObject(PointObject):
    """An output or a value, which is written through the point's priority array."""

    def __init__(self, point: Point, identifier: Identifier) -> None:
        super().__init__(point, identifier)
        if identifier.type.endswith("value"):
            self.optional = _OPTIONAL | _COMMANDING
        self._commands: dict[int, Value] = {}
        self._default: Value = None

    def sample(self) -> None:
        point = self.point
        self._commands = commands = point.priority_array if point.overridden else {}
        self._default = point.relinquish_default
        self._show(commands[min(commands)] if commands else self._default)

    def properties(self) -> Properties:
        commands, encode = self._commands, self.family.encode
        return super().properties() | {
            "priority-array": lambda: List(
                encode(commands[at]) if at in commands else Null(())
                for at in PRIORITIES
            ),
            "relinquish-default": lambda: encode(self._default),
            "current-command-priority": lambda: (
                Unsigned(min(commands)) if commands else Null(())
            ),
        }

    def _write_state(self, name: str, value: Any, priority: int) -> None:
        if name != "present-value":
            raise PropertyError("write-access-denied")
        written = decoded(value, self.family.datatype, may_be_null=True)
        try:
            if isinstance(written, Null):
                self.point.release(priority)
            else:
                self.point.write(self.family.decode(written), priority)
        except Refused as refusal:
            # BACnet's error has no room for the reason.
            _log.warning("refused a BACnet write: %s", refusal)
            raise PropertyError("value-out-of-range") from None


def object_for(point: Point, identifier: Identifier) -> PointObject:
    return (CommandableObject if point.writable else PointObject)(point, identifier)


def _reliability_in(value: Any) -> str:
    name = str(decoded(value, Reliability))
    if name.isdecimal():  # The standard has no name for this number.
        raise PropertyError("value-out-of-range")
    return name
