"""Points: the attributes that bindings have published. Nothing else can be reached."""

import logging
import math
import reprlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from functools import reduce
from typing import Any, NamedTuple, TypeVar

from ..runtime import find_member, formulas, member_of, name_of, overrides, seconds
from .domains import Domain, Refused, domain_of
from .priorities import MANUAL, PRIORITIES, PriorityArray

__all__ = ["Point", "Points", "Publication", "Refused", "Value", "add_point", "publish"]

T = TypeVar("T")
Value = float | int | bool | str | None

_log = logging.getLogger("psigene")


class Publication(NamedTuple):
    """What one binding says about a `member`: an attribute, a path, or `method()`.

    - `name`: the point's name; by default `object.attribute`.
    - `readable`, `writable`: what clients may do with it.
    - `shown`, `slider`: whether the page shows it, and whether it has a control there.
    - `binary`: whether a point that is only read is true or false, whatever its type.
    - `minimum`, `maximum`: the range of a write, within that of the annotation.
    - `step`: the slider's increment.
    - `unit`: it replaces that of the annotation.
    """

    member: str
    name: str | None = None
    readable: bool = False
    writable: bool = False
    shown: bool = False
    slider: bool = False
    binary: bool = False
    minimum: float | None = None
    maximum: float | None = None
    step: float | None = None
    unit: str | None = None


def publish(obj: object, publication: Publication) -> None:
    """Make a member of `obj` a point as `publication` says, until `obj` is removed.

    Raises LookupError if `obj` is in no simulation.
    """
    member_of(obj).simulation.service(Points).add(obj, publication)


def add_point(obj: T, member: Callable[[T], object], **traits: Any) -> None:
    """Publish the `member` of `obj`, such as `lambda room: room.temperature`.

    `traits` are the other fields of a Publication.
    """
    publish(obj, Publication(formulas.text_of(member), **traits))


class Point:
    """One published attribute, which outsiders can read or write by name.

    Made by `Points.by_name`. It has its `name`, the names of its `object` and
    `attribute`, and a `type`, which is `"float"`, `"int"`, `"bool"` or `"str"`.
    `readable`, `writable`, `shown`, `slider`, `minimum`, `maximum`, `step` and `unit`
    come from its publications and its annotation. `choices` lists the texts that an Enum
    or a Literal takes.

    Other threads than the simulation's may use only these attributes and `check`.
    """

    def __init__(self, obj: Any, name: str | None, said: Sequence[Publication]) -> None:
        self.source, self.member = obj, said[0].member
        self.object = name_of(obj)
        self.attribute = self.member.removesuffix("()")
        self.name = f"{self.object}.{self.attribute}" if name is None else name
        if not isinstance(self.name, str) or not self.name:
            where = f"{self.object}.{self.attribute}"
            raise ValueError(f"{where}: a point's name must be text, not {name!r}")
        self.readable = any(each.readable for each in said)
        self.writable = any(each.writable for each in said)
        self.shown = any(each.shown for each in said)
        self.slider = any(each.slider for each in said)
        self.step = next((each.step for each in said if each.step), None)
        *self._path, self._leaf = self.attribute.split(".")
        self._has_failed = False
        self._domain = domain = self._find_domain(said)
        self.type, self.minimum, self.maximum = domain.type, domain.low, domain.high
        self.choices = None if domain.choices is None else list(domain.choices)
        self.unit = next((each.unit for each in said if each.unit), domain.unit)

    def __repr__(self) -> str:
        return f"<Point {self.name}>"

    def read(self) -> Value:
        """Return the value as JSON has it: None for NaN, infinity, or what cannot be read."""
        if not self.readable:
            return None
        return self._look(
            lambda: self.plain(formulas.read([self.source], self.member)[0])
        )

    def plain(self, value: Any) -> Value:
        """Internal: the JSON form of a value of the attribute."""
        if value is None:
            return None
        if self.type == "bool":
            return bool(value)
        if self.type == "str":
            return value.name if isinstance(value, Enum) else str(value)
        if self._domain.is_duration:
            value = seconds(value)
        if not math.isfinite(value):
            return None
        return int(value) if self.type == "int" and value % 1 == 0 else float(value)

    def check(self, value: Any) -> Any:
        """Return `value` as the model takes it. Raises Refused if it cannot be written."""
        if not self.writable:
            raise Refused(f"{self.name} is a sensor, and cannot be written")
        try:
            return self._domain.convert(value)
        except Refused as wanted:
            given = reprlib.repr(value)
            raise Refused(f"{self.name} takes {wanted}, not {given}") from None

    def write(self, value: Any, priority: int = MANUAL) -> None:
        """Hold the attribute at `value`, whatever the model assigns, until `release`.

        `priority` is from 1, the highest, to 16. A write waits while a higher one holds
        the attribute. Raises Refused if the point is not writable, or does not take the
        value.
        """
        value, array = self.check(value), self._array
        if array is None:
            raise Refused(f"{self.name} leads to no object of this simulation")
        try:
            array.command(value, _checked(priority))
        except ValueError as error:  # from a setter or a validator
            raise Refused(f"{self.name}: {error}") from error

    def release(self, priority: int = MANUAL) -> None:
        """End the `write` at `priority`, if there is one.

        The attribute gets the highest write that is left, or else what the model last
        assigned.
        """
        if array := self._array:
            array.relinquish(_checked(priority))

    @property
    def overridden(self) -> bool:
        """Whether a `write` holds the attribute at present."""
        if not self.writable or find_member(owner := self._owner) is None:
            return False
        return overrides.is_overridden(owner, self._leaf)

    @property
    def priority(self) -> int | None:
        """The priority of the `write` that holds the attribute, or None if none does."""
        return array.priority if (array := self._array) else None

    @property
    def priority_array(self) -> dict[int, Value]:
        """The value of each `write` that has not been released, by its priority."""
        shown = self._look(
            lambda: {at: self.plain(v) for at, v in sorted(self._commands().items())}
        )
        return shown or {}

    @property
    def relinquish_default(self) -> Value:
        """Internal: the value that the point would have if every write were released."""
        array = self._array
        return self._look(lambda: self.plain(array.default())) if array else None

    def _look(self, get: Callable[[], T]) -> T | None:
        try:
            return get()
        except Exception as error:  # noqa: BLE001 - looking on must not end the run
            if not self._has_failed:
                _log.warning("%s cannot be read: %r", self.name, error)
            self._has_failed = True
            return None

    def _commands(self) -> dict[int, Any]:
        return array.commands() if (array := self._array) else {}

    @property
    def _array(self) -> PriorityArray | None:
        if not self.writable or find_member(owner := self._owner) is None:
            return None
        return PriorityArray(owner, self._leaf)

    @property
    def _owner(self) -> Any:
        return reduce(
            lambda obj, link: getattr(obj, link, None), self._path, self.source
        )

    def _find_domain(self, said: Sequence[Publication]) -> Domain:
        domain = domain_of(self._owner, self._leaf)
        if self.writable and not domain.is_exact:
            raise ValueError(
                f"{self.name} cannot be written from outside: annotate it as a float, "
                "an int, a bool, a str or an Enum"
            )
        if any(each.binary for each in said) and not self.writable:
            return Domain("bool")
        for each in said:
            domain = domain.within(each.minimum, each.maximum)
        return domain


def _checked(priority: int) -> int:
    if type(priority) is not int or priority not in PRIORITIES:
        raise Refused(f"a priority is a whole number from 1 to 16, not {priority!r}")
    return priority


def write_all(writes: Iterable[tuple[Point, Any]]) -> None:
    """Write every value or, if one is refused, none."""
    checked = [(point, point.check(value)) for point, value in writes]
    done: list[tuple[Point, dict[int, Any]]] = []
    try:
        for point, value in checked:
            before = point._commands()
            point.write(value)
            done.append((point, before))
    except Refused:
        for point, before in reversed(done):
            if MANUAL in before and (array := point._array):
                array.command(before[MANUAL], MANUAL)
            else:
                point.release()
        raise


class Points:
    """The service that holds all the points of a simulation.

    Made by `sim.service(Points)`.
    """

    is_selective = True
    """Internal: it need not be prepared when objects come or go that publish nothing."""

    transient = ("_made", "_by_name")
    lasting = True  # A server holds on to it, even if it began after a snapshot.

    def __init__(self) -> None:
        # For each object's serial number, this holds the object and then its
        # publications.
        self._published: dict[int, list[Any]] = {}
        self._made: dict[int, list[Point]] = {}
        self._by_name: dict[str, Point] | None = None
        self._is_watching = False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_made": {}, "_by_name": None}

    def __restore__(self, state: None) -> None:
        was_in_use, self._made = bool(self._made), {}
        self._by_name = self._index() if was_in_use else None

    def __discard__(self) -> None:
        self._published, self._is_watching = {}, False
        self.__restore__(None)

    def add(self, obj: object, publication: Publication) -> None:
        """Internal: list a publication. Its point is only made when `by_name` is read."""
        member = member_of(obj)
        member.simulation.mind(obj)
        if not self._is_watching:
            member.simulation.registry.on_departure.append(self._forget)
            self._is_watching = True
        self._published.setdefault(member.serial, [obj]).append(publication)
        self._made.pop(member.serial, None)
        self._by_name = None

    @property
    def by_name(self) -> dict[str, Point]:
        """The points by their names. Raises ValueError if two have one name.

        The dict never changes: it is replaced when a publishing object joins or leaves.
        """
        found = self._by_name
        if found is None:
            found = self._by_name = self._index()
        return found

    def prepare(self) -> None:
        """Internal: once in use, renew the index here, so that no other thread has to."""
        if self._made and self._by_name is None:
            self._by_name = self._index()

    def _forget(self, obj: object) -> None:
        member = find_member(obj)
        if member and self._published.pop(member.serial, None):
            self._made.pop(member.serial, None)
            self._by_name = None

    def _index(self) -> dict[str, Point]:
        index: dict[str, Point] = {}
        for serial, (obj, *publications) in list(self._published.items()):
            if serial not in self._made:
                self._made[serial] = list(_merged(obj, publications))
            for point in self._made[serial]:
                if (other := index.setdefault(point.name, point)) is not point:
                    raise ValueError(
                        f"{other.object}.{other.attribute} and {point.object}."
                        f"{point.attribute} are both published as {point.name!r}"
                    )
        return index


def _merged(obj: object, publications: Iterable[Publication]) -> Iterator[Point]:
    """A point for each name of a member. A binding without a name adds to all of them."""
    by_member = defaultdict(list)
    for each in publications:
        by_member[each.member].append(each)
    for said in by_member.values():
        names = [each.name for each in said if each.name is not None]
        for name in dict.fromkeys(names) or [None]:
            yield Point(obj, name, [each for each in said if each.name in (name, None)])
