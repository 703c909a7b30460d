"""What all objects have in common: properties, which are read by name and index."""

from collections.abc import Callable
from typing import Any

from bacpypes3.basetypes import PropertyIdentifier
from bacpypes3.errors import PropertyError
from bacpypes3.primitivedata import (
    CharacterString,
    ObjectIdentifier,
    TagList,
    Unsigned,
)

Properties = dict[str, Callable[[], Any]]
"""For each property's name, a function that gives its value in a type of bacpypes3."""

GROUPS = ("all", "required", "optional")
ARRAYS = ("object-list", "priority-array", "property-list", "state-text")
_IDENTITY = ("object-identifier", "object-name", "object-type")


class List(list[Any]):
    """A list or an array. The library's own would check and copy each element."""

    def encode(self) -> Any:
        return TagList([tag for element in self for tag in element.encode()])


class Object:
    """An object of the device. It holds no values but what it last sampled."""

    optional: frozenset[str]
    """Those of its properties that the standard does not require."""

    def __init__(self, name: str, type_: str, instance: int) -> None:
        self.name, self.identifier = name, ObjectIdentifier((type_, instance))

    def sample(self) -> None:
        """In the simulation's thread: note what the properties need of the model."""

    def properties(self) -> Properties:
        return {
            "object-identifier": lambda: self.identifier,
            "object-name": lambda: text(self.name),
            "object-type": lambda: self.identifier[0],
            "property-list": self._property_list,
        }

    def read(self, name: str, index: int | None = None) -> Any:
        if not (getter := self.properties().get(name)):
            raise PropertyError("unknown-property")
        value = getter()
        if index is None:
            return value
        if name not in ARRAYS:
            raise PropertyError("property-is-not-an-array")
        if index > len(value):
            raise PropertyError("invalid-array-index")
        return value[index - 1] if index else Unsigned(len(value))

    def write(self, name: str, value: Any, priority: int) -> None:
        """In the simulation's thread: set a property that exists to an encoded value."""
        raise PropertyError("write-access-denied")

    def group(self, which: str) -> list[str]:
        """The names of all properties, of the required or of the optional ones."""
        names = [name for name in self.properties() if name != "property-list"]
        if which == "all":
            return names
        return [n for n in names if (n in self.optional) == (which == "optional")]

    def _property_list(self) -> List:
        names = (name for name in self.group("all") if name not in _IDENTITY)
        return List(map(PropertyIdentifier, names))


def text(value: str) -> Any:
    # UTF-8 has no form for a lone surrogate.
    return CharacterString(value.encode(errors="replace").decode())


def decoded(value: Any, datatype: Any, may_be_null: bool = False) -> Any:
    try:
        return value.cast_out(datatype, null=may_be_null)
    except Exception:  # noqa: BLE001 - the decoders raise many kinds
        raise PropertyError("invalid-data-type") from None
