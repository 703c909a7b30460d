"""How analog, binary, multi-state and text objects put a point's value on the wire."""

import math
import struct
from typing import Any

from bacpypes3.basetypes import BinaryPV, EngineeringUnits, Polarity
from bacpypes3.errors import PropertyError
from bacpypes3.primitivedata import CharacterString, Real, Unsigned

from ..points import Point, Value
from .numbering import family_of
from .properties import List, Properties, text
from .units import engineering_units

LARGEST_REAL = 3.4028234663852886e38


class Family:
    """Turns values into BACnet's and back. The plain one is for text."""

    datatype: Any = CharacterString

    def __init__(self, point: Point) -> None:
        self.point = point

    def reliability(self, value: Value) -> str:
        return "unreliable-other" if value is None else "no-fault-detected"

    def encode(self, value: Any) -> Any:
        return text(value or "")

    def decode(self, written: Any) -> Value:
        return str(written)

    def properties(self) -> Properties:
        """Those that only this family has."""
        return {}


class Analog(Family):
    """A number, as a REAL of 32 bits."""

    datatype = Real

    def reliability(self, value: Any) -> str:
        if value is not None and abs(value) > LARGEST_REAL:
            return "over-range" if value > 0 else "under-range"
        return super().reliability(value)

    def encode(self, value: Any) -> Any:
        return real(value)

    def decode(self, written: Any) -> Value:
        """The shortest decimal with these bits, so that 21.3 is not 21.2999992."""
        if not math.isfinite(written):
            raise PropertyError("value-out-of-range")
        decimals = (float(f"{written:.{digits}g}") for digits in range(1, 10))
        return next(each for each in decimals if real(each) == written)

    def properties(self) -> Properties:
        point = self.point
        found: Properties = {
            "units": lambda: EngineeringUnits(engineering_units(point))
        }
        if point.minimum is not None:
            found["min-pres-value"] = lambda: real(point.minimum)
        if point.maximum is not None:
            found["max-pres-value"] = lambda: real(point.maximum)
        return found


class Binary(Family):
    """True as active, and false as inactive."""

    datatype = BinaryPV

    def encode(self, value: Any) -> Any:
        return BinaryPV(int(bool(value)))

    def decode(self, written: Any) -> Value:
        if written not in (0, 1):
            raise PropertyError("value-out-of-range")
        return bool(written)

    def properties(self) -> Properties:
        is_value = self.point.readable and self.point.writable
        return {} if is_value else {"polarity": lambda: Polarity("normal")}


class MultiState(Family):
    """One of a point's choices, counted from 1."""

    datatype = Unsigned

    def __init__(self, point: Point) -> None:
        super().__init__(point)
        self._states = point.choices or []

    def reliability(self, value: Value) -> str:
        return super().reliability(value if value in self._states else None)

    def encode(self, value: Any) -> Any:
        return Unsigned(self._states.index(value) + 1 if value in self._states else 1)

    def decode(self, written: Any) -> Value:
        if not 1 <= written <= len(self._states):
            raise PropertyError("value-out-of-range")
        return self._states[int(written) - 1]

    def properties(self) -> Properties:
        return {
            "number-of-states": lambda: Unsigned(len(self._states)),
            "state-text": lambda: List(map(text, self._states)),
        }


def family_for(point: Point) -> Family:
    families = {"analog": Analog, "binary": Binary, "multi-state": MultiState}
    return families.get(family_of(point), Family)(point)


def real(value: float | None) -> Any:
    """A missing value is NaN, so that no controller takes it for a reading."""
    if value is None:
        return Real(math.nan)
    bits = struct.pack("f", max(-LARGEST_REAL, min(value, LARGEST_REAL)))
    return Real(*struct.unpack("f", bits))
