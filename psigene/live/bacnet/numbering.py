"""The type and the instance number of each point's object."""

import hashlib
import re
from collections.abc import Mapping
from typing import NamedTuple

from ..points import Point

INSTANCES = range(2**22 - 1)
"""The one number that is left stands for any instance."""
TYPES = {
    "analog-input": 0,
    "analog-output": 1,
    "analog-value": 2,
    "binary-input": 3,
    "binary-output": 4,
    "binary-value": 5,
    "multi-state-input": 13,
    "multi-state-output": 14,
    "multi-state-value": 19,
    "characterstring-value": 40,
}
_NUMBER = re.compile("0|[1-9][0-9]{0,8}")


class Identifier(NamedTuple):
    """What a controller knows an object by."""

    type: str
    instance: int

    def __str__(self) -> str:
        return f"{self.type} {self.instance}"


class Clash(ValueError):
    """A point cannot have its number, since another has it."""


def family_of(point: Point) -> str:
    if point.choices is not None:
        return "multi-state"
    return {"bool": "binary", "str": "characterstring"}.get(point.type, "analog")


def type_of(point: Point) -> str:
    family = family_of(point)
    if family == "characterstring" or (point.readable and point.writable):
        return f"{family}-value"
    return f"{family}-{'output' if point.writable else 'input'}"


def instance_of(name: str) -> int:
    """A hash of the name without its largest number, plus that number.

    The names of a large model mostly differ in a number, such as that of a room. They
    thus get a run of instances, and runs overlap far more rarely than hashes collide.
    Installed controllers depend on the result, so it must never change.
    """
    stem, offset = name, 0
    if found := max(_NUMBER.finditer(name), key=lambda n: int(n[0]), default=None):
        stem, offset = f"{name[: found.start()]}\0{name[found.end() :]}", int(found[0])
    digest = hashlib.sha256(stem.encode(errors="replace")).digest()
    return (int.from_bytes(digest[:8]) + offset) % len(INSTANCES)


class Numbering:
    """Gives a point the number that is pinned for it, or else the one of its name.

    No number depends on other points, and one that is given out is never given to another.
    """

    def __init__(self, pins: Mapping[str, Identifier]) -> None:
        self.pins = pins
        self._owners = {identifier: name for name, identifier in pins.items()}

    def claim(self, point: Point) -> Identifier:
        name, type_ = point.name, type_of(point)
        identifier = self.pins.get(name) or Identifier(type_, instance_of(name))
        if identifier.type != type_:
            raise ValueError(
                f"{name} is listed as {identifier}, but its type is {type_}; "
                "change that in the list, and in the controller"
            )
        if (owner := self._owners.setdefault(identifier, name)) != name:
            raise Clash(f"{owner} and {name} would both be {identifier}")
        return identifier

    def claim_spare(self, point: Point) -> Identifier:
        """Any free number, which holds only once it is pinned."""
        type_, salt = type_of(point), ""
        while (
            spare := Identifier(type_, instance_of(point.name + salt))
        ) in self._owners:
            salt += "'"
        self._owners[spare] = point.name
        return spare
