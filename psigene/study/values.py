"""Turning what a scenario or a command line says into what an annotation asks for."""

import math
import operator
import sys
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, is_dataclass, replace
from datetime import date, datetime, time, timedelta
from enum import Enum
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin

from ..generator.binder.reflection.hints import (
    alternatives,
    is_optional,
    is_union,
    shape_of,
)
from ..runtime.dates import hours_in
from ..runtime.durations import UNITS_HELP, parse_duration
from ..support.diagnostics import suggest
from .attributes import split

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_NUMPY_KINDS = {"b": bool, "i": int, "u": int, "f": float, "U": str}
_PLAIN = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    datetime: "a date and time, such as 2025-01-13T00:00:00",
    date: "a date, such as 2025-01-13",
    time: "a time of day, such as 06:30:00",
}


class Unfit(ValueError):
    """A value that cannot be used. Whoever catches this adds its place in the file."""

    def __init__(self, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.help = help


class ObjectName(NamedTuple):
    """The name of an object, which stands in for it until the object is made."""

    name: str


@dataclass(frozen=True)
class Converter:
    """Checks values against type hints, and converts them to those types."""

    folder: Path  # where relative paths start
    classes: Mapping[str, type]  # of the objects, by their names
    # This is true if a binding uses the attribute as a relation, whatever its hint
    # says.
    is_relation: bool = False

    def from_text(self, value: Any, hint: Any) -> Any:
        """Convert a value from a command line, where text needs no quotes."""
        value, options = python_scalar(value), alternatives(split(hint)[0])
        if timedelta in options:
            value = with_unit(value)
        if isinstance(value, str):
            if value.lower() == "none" and is_optional(split(hint)[0]):
                return None
            if str not in options and Path not in options and value not in self.classes:
                value = _parsed(value)
        return replace(self, folder=Path.cwd()).convert(value, hint)

    def convert(self, value: Any, hint: Any) -> Any:
        if hint is float and type(value) in (float, int):  # Most values are such.
            return _plain(value, float)
        value = python_scalar(value)
        hint, notes = split(hint)
        if hint is float and "h" in notes and isinstance(value, str | time | timedelta):
            value = _hours(value)
        result = self._one_of(value, hint) if is_union(hint) else self._one(value, hint)
        if notes:
            _check_bounds(result, notes)
        return result

    def _one_of(self, value: Any, hint: Any) -> Any:
        options = alternatives(hint)
        if value is None and is_optional(hint):
            return None
        if timedelta in options and float in options:
            return duration(value)
        if self._is_name_for(value, options):
            return ObjectName(value)
        refusals = []
        for option in sorted(options, key=lambda each: not _is_path(each)):
            try:
                return self.convert(value, option)
            except Unfit as unfit:
                refusals.append(unfit)
        if isinstance(value, str) and value in self.classes and len(options) > 1:
            names = (getattr(each, "__name__", str(each)) for each in options)
            kinds = " or ".join("number" if n == "float" else n for n in names)
            found = self.classes[value].__name__
            raise Unfit(f"it takes a {kinds}, but `{value}` is a {found}")
        raise refusals[-1]

    def _one(self, value: Any, hint: Any) -> Any:
        if self._is_name_for(value, [hint]):
            return ObjectName(value)
        cls = get_origin(hint) or hint
        if cls in _PLAIN:
            return _plain(value, cls)
        if cls is Literal:
            return _choice(value, {str(each): each for each in get_args(hint)})
        if cls is timedelta:
            return timedelta(seconds=duration(value))
        if _is_path(cls):
            text = value if isinstance(value, Path) else _plain(value, str)
            if not text:
                raise Unfit("it takes a path, and this one is empty")
            return self.folder / Path(text).expanduser()
        if cls in (Any, object) or not isinstance(cls, type):
            return self._untyped(value)
        if issubclass(cls, Enum):
            return _choice(value, cls.__members__)
        if cls.__module__ == "numpy" and cls.__name__ == "ndarray":
            return _array(value)
        if shape_of(hint).many:
            return self._many(value, cls, get_args(hint))
        return self._link(value, cls)

    def _is_name_for(self, value: Any, options: Sequence[Any]) -> bool:
        """Whether it names an object of one of these classes, none of which takes text."""
        cls = self.classes.get(value) if type(value) is str else None
        if cls is None or not all(map(is_dataclass, options)):
            return False
        return any(each in cls.__mro__ for each in options)

    def _untyped(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._untyped(each) for each in value]
        if self.is_relation or (isinstance(value, str) and value in self.classes):
            return self._link(value, object)
        return python_scalar(value)

    def _many(self, value: Any, cls: type, arguments: tuple[Any, ...]) -> Any:
        if issubclass(cls, Mapping):
            if not isinstance(value, dict):
                raise Unfit(f"it takes a table, not {value!r}")
            hint = arguments[-1] if arguments else Any
            return {key: self.convert(each, hint) for key, each in value.items()}
        value = value.tolist() if _is_numpy(value) else value
        values = value if isinstance(value, list | tuple) else [value]
        hints = [arguments[0] if arguments else Any] * len(values)
        if cls is tuple and arguments and ... not in arguments:
            if len(values) != len(arguments):
                raise Unfit(f"it takes {len(arguments)} values, not {len(values)}")
            hints = list(arguments)
        kind = cls if cls in (tuple, set, frozenset) else list
        return kind(map(self.convert, values, hints))

    def _link(self, value: Any, cls: type) -> ObjectName:
        if not isinstance(value, str):
            raise Unfit(f"it takes an object's name in quotes, not {value!r}")
        if value not in self.classes:
            fitting = [name for name, has in self.classes.items() if _fits(has, cls)]
            help = suggest(value, fitting, "objects that fit")
            raise Unfit(f"no object is named `{value}`", help)
        if not _fits(found := self.classes[value], cls):
            raise Unfit(
                f"it takes a {cls.__name__}, but `{value}` is a {found.__name__}"
            )
        return ObjectName(value)


def python_scalar(value: Any) -> Any:
    """Python's own form of a NumPy scalar or 0-d array. Any other value is left alone."""
    if _is_numpy(value) and getattr(value, "ndim", None) == 0:
        kind = _NUMPY_KINDS.get(value.dtype.kind)
        return kind(value) if kind else value
    return value


def _is_numpy(value: Any) -> bool:
    """It goes by the module's name, since NumPy may not be installed."""
    return type(value).__module__ == "numpy" and hasattr(value, "tolist")


def _array(value: Any) -> Any:
    """A list of numbers becomes an array of floats. An array is taken as it is."""
    import numpy as np

    if isinstance(value, np.ndarray):
        return value.copy()
    with suppress(ValueError):
        if (array := np.array(value)).ndim and array.dtype.kind in "iuf":
            return array.astype(float)
    raise Unfit(f"it takes a list of numbers, not {value!r}")


def with_unit(value: Any) -> Any:
    """A number that comes from Python is seconds, where a file must name the unit."""
    value = python_scalar(value)
    return f"{value:.9f} s" if type(value) in (int, float) else value


def duration(value: Any) -> float:
    """Seconds, from text with a unit or from a timedelta."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    try:
        return parse_duration(str(value))
    except ValueError as error:
        raise Unfit(str(error), UNITS_HELP) from None


def _hours(value: str | time | timedelta) -> float:
    """An attribute in hours also takes a time of day, or a duration."""
    try:
        return hours_in(value)
    except ValueError:
        raise Unfit(
            f"it takes hours, not {value!r}", 'write 7.5, "7:30" or "90 min"'
        ) from None


def _parsed(text: str) -> Any:
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        return float(text)
    with suppress(tomllib.TOMLDecodeError):
        word = text.lower() if text in ("True", "False") else text
        return tomllib.loads(f"value = {word}")["value"]
    return text


def _is_path(hint: Any) -> bool:
    cls = get_origin(hint) or hint
    return isinstance(cls, type) and issubclass(cls, PathLike)


def _fits(cls: type, wanted: type) -> bool:
    return getattr(wanted, "_is_protocol", False) or issubclass(cls, wanted)


def _plain(value: Any, cls: type) -> Any:
    if cls is float and type(value) is int:
        if abs(value) > sys.float_info.max:
            raise Unfit("this number is too large")
        return float(value)
    if cls is datetime and type(value) is date:
        return datetime.combine(value, time())
    if cls is datetime and isinstance(value, str):
        with suppress(ValueError):
            return datetime.fromisoformat(value)
    is_nan = isinstance(value, float) and math.isnan(value)
    is_stray_bool = isinstance(value, bool) and cls is not bool
    if is_nan or is_stray_bool or not isinstance(value, cls):
        raise Unfit(f"it takes {_PLAIN[cls]}, not {value!r}")
    return value


def _choice(value: Any, choices: Mapping[str, Any]) -> Any:
    word = value.name if isinstance(value, Enum) else str(value)
    alike = [name for name in choices if name.lower() == word.lower()]
    if word not in choices and len(alike) != 1:
        raise Unfit(f"`{word}` is not a choice", suggest(word, choices, "choices"))
    return choices[word if word in choices else alike[0]]


def _check_bounds(value: Any, notes: tuple[Any, ...]) -> None:
    if any(getattr(note, "or_zero", False) for note in notes) and value == 0:
        return
    bounds = {
        name: bound
        for note in notes
        for name in _BOUNDS
        if (bound := getattr(note, name, None)) is not None
    }
    kept = (getattr(operator, name)(value, bound) for name, bound in bounds.items())
    if value is not None and not all(kept):
        wanted = " and ".join(f"{_BOUNDS[name]} {at}" for name, at in bounds.items())
        unit = next((f" {note}" for note in notes if isinstance(note, str)), "")
        raise Unfit(f"it must be {wanted}{unit}, not {value}")
