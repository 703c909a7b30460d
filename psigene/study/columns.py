"""Which attributes of which objects a pattern such as `Room.*.temperature` names."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from enum import Enum
from fnmatch import fnmatchcase
from numbers import Real
from typing import Any, NamedTuple

from ..generator.binder.reflection.hints import alternatives
from ..runtime import Simulation, unit_of
from ..support.diagnostics import closest, suggest
from .aggregates import Aggregate, is_aggregate
from .attributes import attributes_of, split
from .values import Unfit


class Column(NamedTuple):
    """One attribute of one object, as it is recorded over time."""

    name: str
    obj: object
    attribute: str
    is_number: bool
    is_matched: bool = False  # by a wildcard, so that it ends when its object leaves

    @property
    def label(self) -> str:
        """What it shows, in a word."""
        return self.obj.label if isinstance(self.obj, Aggregate) else self.attribute

    @property
    def unit(self) -> str | None:
        """What an annotation such as `Annotated[float, "kWh"]` states, or a pattern."""
        obj = self.obj
        hint = (
            obj.hint if isinstance(obj, Aggregate) else _hints(obj).get(self.attribute)
        )
        _, notes = split(hint)
        texts = (note for note in notes if isinstance(note, str))
        return next(texts, None) or unit_of(self.obj, self.attribute)


def select(sim: Simulation, patterns: Iterable[str]) -> list[Column]:
    """Each column once, in the order of the patterns and then of the objects."""
    columns: dict[str, Column] = {}
    for pattern in patterns:
        if is_aggregate(pattern):
            columns[pattern] = Column(pattern, Aggregate(sim, pattern), "value", True)
            continue
        who, _, what = pattern.rpartition(".")
        if not who:
            raise Unfit(f"`{pattern}` names no object", "write OBJECT.ATTRIBUTE")
        objects, is_matched = _objects(sim, who), who not in sim
        found = [
            c
            for obj in objects
            for c in _columns(sim.name_of(obj), obj, what, is_matched)
        ]
        if not found:
            known = dict.fromkeys(name for obj in objects for name in _names(obj))
            help = suggest(what, known, "attributes")
            raise Unfit(f"`{pattern}` names nothing that can be recorded", help)
        columns |= {column.name: column for column in found}
    return list(columns.values())


def matches(who: str, name: str, cls: type) -> bool:
    """Whether a pattern such as `tank_*` or `Room.*` takes this object."""
    kind, _, rest = who.partition(".")
    return fnmatchcase(name, who) or (fnmatchcase(name, rest) and kind in _kinds(cls))


def _objects(sim: Simulation, who: str) -> list[Any]:
    if who in sim:
        return [sim[who]]
    found = [obj for obj in sim if matches(who, sim.name_of(obj), type(obj))]
    if not found:
        known = {f"{name}.*": None for obj in sim for name in _kinds(type(obj))}
        help = suggest(who, [*map(sim.name_of, sim), *known], "objects")
        if who.endswith(".*") and not closest(who, known):
            help = f"for objects that come later, write count({who[:-2]}) or mean({who[:-2]}.ATTRIBUTE)"
        raise Unfit(f"no object matches `{who}`", help)
    return found


def _hints(obj: object) -> Mapping[str, Any]:
    cls: type = type(obj)
    return attributes_of(cls)


def _kinds(cls: type) -> list[str]:
    return [base.__name__ for base in cls.__mro__[:-1]]


def _names(obj: object) -> list[str]:
    every = [*_hints(obj), *getattr(obj, "__dict__", ())]
    return [name for name in dict.fromkeys(every) if not name.startswith("_")]


def _columns(name: str, obj: object, what: str, is_matched: bool) -> Iterator[Column]:
    if not what.isidentifier():
        for attribute in _names(obj):
            if fnmatchcase(attribute, what) and _is_number(obj, attribute):
                yield Column(f"{name}.{attribute}", obj, attribute, True, is_matched)
    elif _is_property(obj, what) or not callable(getattr(obj, what, callable)):
        yield Column(f"{name}.{what}", obj, what, _is_number(obj, what), is_matched)


def _is_property(obj: object, attribute: str) -> bool:
    return isinstance(getattr(type(obj), attribute, None), property)


def _is_number(obj: object, attribute: str) -> bool:
    hint, _ = split(_hints(obj).get(attribute, Any))
    options = list(alternatives(hint))
    if timedelta in options and str in options:  # A Duration may be text.
        return _is_property(obj, attribute) or hasattr(obj, attribute)
    is_declared = all(each in (float, int, bool, timedelta) for each in options)
    if _is_property(obj, attribute) and hint is not Any:
        # The property is not called, since it may not be ready to be read.
        return is_declared
    if not hasattr(obj, attribute):
        return False
    if (value := getattr(obj, attribute)) is None:
        return is_declared
    return isinstance(value, Real | timedelta) and not isinstance(value, Enum)
