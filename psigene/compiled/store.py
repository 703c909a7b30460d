"""The objects that kernels reach: a table for each class, a column for each attribute."""

import re
from collections import Counter
from collections.abc import Hashable
from inspect import getattr_static, isdatadescriptor
from itertools import count, repeat
from typing import Any

from ..runtime.objects.registry import find_member
from .columns import Column
from .guards import MISSING, Guards
from .kinds import Kind
from .refusal import Refusal

Lessons = dict[tuple[type, str], Kind]
"""The kinds of number that attributes have held before, and so may hold again."""


class Table:
    def __init__(self, store: "Store", cls: type, number: int) -> None:
        self.store = store
        self.cls = cls
        self.number = number
        self.objects: list[Any] = []
        self.rows: dict[int, int] = {}  # by id
        self.columns: dict[str, Column] = {}
        self.methods: set[str] = set()  # that no object may hide with its own attribute
        self.must_belong = (
            False  # whether a kernel asks the objects for their simulation
        )

    def admit(self, objects: list[Any]) -> None:
        rows, start = self.rows, len(self.objects)
        if rows.keys() >= set(
            map(id, objects)
        ):  # the usual case, settled without a loop
            return
        distinct = dict(zip(map(id, objects), objects, strict=True))
        self.objects += [obj for key, obj in distinct.items() if key not in rows]
        rows.update(zip(map(id, self.objects[start:]), count(start)))

    def column(self, attribute: str) -> Column:
        if attribute not in self.columns:
            name = self.cls.__name__
            column = self.store.column(f"{name}_{attribute}", f"`{name}.{attribute}`")
            column.family = _root_of(self.cls), attribute
            self.columns[attribute] = column
            self._fill(attribute, column)
            if column.kind and (
                lesson := self.store.lessons.get((self.cls, attribute))
            ):
                column.widen(lesson)
        return self.columns[attribute]

    def catch_up(self) -> bool:
        """Read the objects that were admitted since; False if there were none."""
        behind = [
            (a, c) for a, c in self.columns.items() if len(c.values) < len(self.objects)
        ]
        for attribute, column in behind:
            self._fill(attribute, column)
        return bool(behind)

    def check(self) -> None:
        name = self.cls.__name__
        if self.methods and hasattr(self.objects[0], "__dict__"):
            for names in map(vars, self.objects):
                if not names.keys().isdisjoint(self.methods):
                    hidden = min(self.methods & names.keys())
                    raise Refusal(f"a {name} has `{hidden}` as an attribute of its own")
        for member in map(find_member, self.objects) if self.must_belong else ():
            if member is None or member.simulation is not self.store.simulation:
                raise Refusal(
                    f"a {name} that asks for its simulation is not in this one"
                )

    def _fill(self, attribute: str, column: Column) -> None:
        objects = self.objects[len(column.values) :]
        column.extend(list(map(getattr, objects, repeat(attribute), repeat(MISSING))))
        default = getattr_static(self.cls, attribute, MISSING)
        is_shared = default is not MISSING and not isdatadescriptor(default)
        if is_shared and not column.is_inherited:
            owned = (attribute in getattr(obj, "__dict__", ()) for obj in objects)
            column.is_inherited = not all(owned)
            self.store.changed |= column.is_inherited


class Store:
    def __init__(self, simulation: Any, lessons: Lessons) -> None:
        self.simulation = simulation
        self.lessons = lessons
        self.guards = Guards()
        self.tables: dict[type, Table] = {}
        self.columns: list[Column] = []
        self.changed = False  # a kind has widened, so code made before is out of date
        self.symbols: dict[int, Any] = {-1: None}
        self._numbers: dict[tuple[type, Any], int] = {(type(None), None): -1}
        self._constants: dict[tuple[int, str], Column] = {}
        self._items: dict[Hashable, Column] = {}
        self._names: Counter[str] = Counter()

    def table(self, cls: type) -> Table:
        if cls not in self.tables:
            self.tables[cls] = Table(self, cls, len(self.tables))
        return self.tables[cls]

    def column(self, name: str, label: str) -> Column:
        name = re.sub(r"[^0-9A-Za-z]+", "_", name).lstrip("_0123456789")
        name = name.rstrip("_") or "column"
        # The capital keeps it apart from the kernel's variables and from keywords.
        name = name[0].upper() + name[1:]
        self._names[name] += 1
        name += f"__{self._names[name]}" if self._names[name] > 1 else ""
        self.columns.append(column := Column(self, name, label))
        return column

    def items_of(self, column: Column) -> Column:
        """Where the items of a column's collections are kept."""
        if column.family not in self._items:
            self._items[column.family] = self.column(
                f"{column.name}_item", f"an item of {column.label}"
            )
        return self._items[column.family]

    def constant(self, value: object, name: str) -> Column:
        """A column of one row. So a constant's value is no part of the kernel's text."""
        key = id(value), name
        if key not in self._constants:
            self._constants[key] = column = self.column(name, f"`{name}`")
            column.extend([value])
        return self._constants[key]

    def symbol(self, value: object) -> int:
        number = self._numbers.setdefault((type(value), value), len(self.symbols))
        self.symbols[number] = value
        return number

    def close(self) -> None:
        """Follow the links that are in use until they lead to nobody new."""
        while sum(table.catch_up() for table in list(self.tables.values())):
            pass

    def check(self) -> None:
        for table in self.tables.values():
            table.check()
        for column in self.columns:
            column.check_range()

    def pack(self) -> None:
        for column in self.columns:
            column.pack()
        self.guards.seal()


def _root_of(cls: type) -> type:
    """The base that a class shares with those which may share its methods."""
    general = ("builtins", "abc", "typing", "pydantic.main")
    return next((c for c in cls.__mro__[::-1] if c.__module__ not in general), cls)
