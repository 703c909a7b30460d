"""Objects whose numbers live in arrays, and that come back to life when Python looks.

While a kernel holds an object's state, the object is *asleep*: its class is an empty
subclass that catches every access. The first one copies the state back and restores the
class. Before the kernel goes on, only the objects that woke are read again.
"""

import threading
from abc import ABCMeta
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import repeat
from types import MemberDescriptorType
from typing import Any, Generic

from ..runtime.objects.registry import RESERVED
from ..runtime.scheduler.loops import define
from . import kinds
from .columns import Column
from .guards import MISSING
from .kinds import Buffer, Scalar, Symbol
from .store import Table

_set_class = vars(object)["__class__"].__set__
_fetch = object.__getattribute__
_IMMUTABLE_TYPE = 1 << 8  # a flag of classes that are written in C


# Under a lock, because other threads may read objects while a kernel runs.
_WAKE = """\
def wake(obj):
    with lock:
        if type(obj) is sleeper:
            row = rows[id(obj)]
{copying}
            set_class(obj, cls)
            awake.append(row)
    return obj
"""
_COPY_IN = """\
def copy_in():
    try:
        for row in awake:
            obj = objects[row]
{taking}
            if {sleeps}:
                set_class(obj, sleeper)
    except AttributeError:
        return False
    return True
"""


class Residence:
    """The objects of one table."""

    def __init__(self, table: Table, lock: threading.RLock) -> None:
        self.table = table
        self._can_sleep = _can_sleep(table.cls)
        self.awake = [] if self._can_sleep else list(range(len(table.objects)))
        # Loops written out for the table: a controller may wake objects at every step.
        names = _names_for(table) | {"lock": lock, "awake": self.awake}
        out = _indented(_copying_out(table), 1)
        self._copy_out = define(f"def copy_out(obj, row):\n{out}", names)
        taking = _indented(_copying_in(table), 3)
        self._copy_in = define(
            _COPY_IN.format(taking=taking, sleeps=self._can_sleep), names
        )
        self._wake = define(
            _WAKE.format(copying=_indented(_copying_out(table), 3)), names
        )
        self._sleeper = names["sleeper"] = (
            self._sleeper_class() if self._can_sleep else None
        )

    def begin(self) -> None:
        if self._sleeper:
            deque(map(_set_class, self.table.objects, repeat(self._sleeper)), maxlen=0)

    def put_to_sleep(self) -> bool:
        """Read the objects that are awake. False if the kernel cannot go on with them."""
        fits: bool = self._copy_in()
        if fits and self._sleeper:
            self.awake.clear()
        return fits

    def refresh(self) -> None:
        """After a kernel has run, update the objects that cannot sleep or woke meanwhile."""
        for row in self.awake:
            self._copy_out(self.table.objects[row], row)

    def wake_all(self) -> None:
        if len(self.awake) < len(self.table.objects):
            deque(map(self._wake, self.table.objects), maxlen=0)

    def _sleeper_class(self) -> type:
        cls: Any = self.table.cls
        wake = self._wake

        def __getattribute__(obj: Any, name: str) -> Any:
            return _fetch(obj, name) if name == RESERVED else getattr(wake(obj), name)

        members = {
            "__slots__": (),
            "__module__": cls.__module__,
            "__qualname__": cls.__qualname__,
            "__new__": lambda _, *args, **kwargs: cls(*args, **kwargs),
            "__getattribute__": __getattribute__,
            "__setattr__": lambda obj, name, value: setattr(wake(obj), name, value),
            "__delattr__": lambda obj, name: delattr(wake(obj), name),
        }
        sleeper: type = type(cls)(cls.__name__, (cls,), members)
        return sleeper


def _can_sleep(cls: type) -> bool:
    """Whether a subclass can be made and swapped in without anybody noticing."""
    hooks = [base for base in cls.__mro__ if "__init_subclass__" in vars(base)]
    in_python = not any(
        base.__flags__ & _IMMUTABLE_TYPE
        for base in cls.__mro__[:-1]
        if base is not Generic
    )
    return (
        type(cls) in (type, ABCMeta) and set(hooks) <= {object, Generic} and in_python
    )


def _names_for(table: Table) -> dict[str, Any]:
    names: dict[str, Any] = {
        "cls": table.cls,
        "MISSING": MISSING,
        "objects": table.objects,
        "rows": table.rows,
        "set_class": _set_class,
        "fetch": _fetch,
    }
    for at, (name, column) in enumerate(table.columns.items()):
        names[f"slot_{at}"] = getattr(table.cls, name, None)
        names[f"column_{at}"], names[f"values_{at}"] = column, column.values
        names[f"array_{at}"] = column.arrays[0] if column.arrays else None
    return names


def _indented(lines: Iterable[str], depth: int) -> str:
    return "\n".join("    " * depth + line for line in list(lines) or ["pass"])


def _copying_out(table: Table) -> Iterator[str]:
    plain: dict[object, str] = {kinds.FLOAT: "", kinds.INT: "", kinds.BOOL: " != 0"}
    for at, (name, column) in enumerate(table.columns.items()):
        if column.writers and column.arrays:
            value = f"column_{at}.get(row)"
            if column.kind in plain:
                value = f"array_{at}[row]{plain[column.kind]}"
            when = f"if column_{at}.arrays[-1][row]: " * column.is_inherited
            yield when + _storing(table, at, name).format(value=value)


def _storing(table: Table, at: int, name: str) -> str:
    """Straight to where the value lives, past any hook that the class has been given since."""
    if isinstance(getattr(table.cls, name, None), MemberDescriptorType):
        return f"slot_{at}.__set__(obj, {{value}})"
    if _can_sleep(table.cls):
        return f"fetch(obj, '__dict__')[{name!r}] = {{value}}"
    return f"setattr(obj, {name!r}, {{value}})"


def _copying_in(table: Table) -> Iterator[str]:
    yield "if obj.__class__ is not cls: return False"
    for name in sorted(table.methods) if hasattr(table.objects[0], "__dict__") else ():
        yield f"if {name!r} in obj.__dict__: return False"
    for at, (name, column) in enumerate(table.columns.items()):
        yield (
            f"value = getattr(obj, {name!r}, MISSING)"
            if column.lacking
            else f"value = obj.{name}"
        )
        yield from _taking(column, at)
        if column.is_inherited and column.writers and column.arrays:
            yield f"column_{at}.arrays[-1][row] = 0"


def _taking(column: Column, at: int) -> list[str]:
    misfits = {
        kinds.FLOAT: "type(value) is not float",
        kinds.BOOL: "type(value) is not bool",
        kinds.INT: f"type(value) is not int or abs(value) >= {kinds.LARGEST}",
    }
    same = [f"if value is not values_{at}[row]: return False"]
    if column.is_pinned and not column.writers:
        return same
    if isinstance(column.kind, Scalar) and column.kind in misfits:
        return [f"if {misfits[column.kind]}: return False", f"array_{at}[row] = value"]
    if isinstance(column.kind, Scalar | Symbol | Buffer):
        return [f"if not column_{at}.put(row, value): return False"]
    return same
