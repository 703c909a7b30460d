"""Reads a case file. Whatever is wrong in it is reported with its key."""

import json
import math
import reprlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn


@dataclass(frozen=True)
class Entry:
    """A value in the file, and the keys that lead to it."""

    value: Any
    place: str = ""

    def __getitem__(self, key: str) -> "Entry":
        if not isinstance(self.value, dict):
            self.refuse("an object")
        place = f"{self.place}.{key}".lstrip(".")
        if key not in self.value:
            raise ValueError(f"`{place}` is missing")
        return Entry(self.value[key], place)

    def __bool__(self) -> bool:
        return self.value is not None

    def refuse(self, wanted: str) -> NoReturn:
        place = f"`{self.place}`" if self.place else "the file"
        raise ValueError(f"{place} must be {wanted}, not {reprlib.repr(self.value)}")

    def number(self, low: float = -math.inf, high: float = math.inf) -> float:
        if type(self.value) not in (int, float) or not math.isfinite(self.value):
            self.refuse("a number")
        if not low <= self.value <= high:
            self.refuse(f"at least {low}" if self.value < low else f"at most {high}")
        return float(self.value)

    def positive(self) -> float:
        if self.number() <= 0:
            self.refuse("above 0")
        return self.number()

    def count(self) -> int:
        if not self.positive().is_integer():
            self.refuse("a whole number")
        return int(self.value)

    def choice(self, *choices: object) -> Any:
        if self.value not in choices:
            self.refuse(" or ".join(map(json.dumps, choices)))
        return self.value

    def items(self, length: int | None = None) -> list["Entry"]:
        if not isinstance(self.value, list):
            self.refuse("a list")
        if length not in (None, len(self.value)):
            raise ValueError(
                f"`{self.place}` has {len(self.value)} entries, but needs {length}"
            )
        return [Entry(v, f"{self.place}[{at}]") for at, v in enumerate(self.value)]

    def numbers(self, length: int | None = None, low: float = -math.inf) -> list[float]:
        return [each.number(low) for each in self.items(length)]


def read_case(path: Path) -> Entry:
    return Entry(json.loads(path.read_bytes()))
