"""Objects whose numbers live in arrays, and that come back to life when Python looks.

While a kernel holds an object's state, the object is *asleep*: its class is an empty
subclass that catches every access. The first one copies the state back and restores the
class. Before the kernel goes on, only the objects that woke are read again.
"""

import threading
from abc import ABCMeta
from collections.abc import Callable
from typing import Any, Generic

from ..runtime.loops import define
from ..runtime.roster import RESERVED
from . import kinds
from .columns import Column
from .guards import MISSING
from .kinds import Buffer, Scalar, Symbol
from .store import Table

_set_class = vars(object)["__class__"].__set__
_fetch = object.__getattribute__
_IMMUTABLE_TYPE = 1 << 8  # a flag of classes that are written in C


class Residence:
    """The objects of one table."""

    def __init__(self, table: Table, lock: threading.RLock) -> None:
        self.table = table
        self._lock = lock  # other threads may read objects while a kernel runs
        self._can_sleep = _can_sleep(table.cls)
        self.awake = [] if self._can_sleep else list(range(len(table.objects)))
        self._sleeper = self._sleeper_class() if self._can_sleep else table.cls
        names = _names_for(table) | {
            "store": object.__setattr__ if self._can_sleep else setattr
        }
        self._copy_out: Callable[[Any, int], None] = define(
            _copy_out_source(table), names
        )
        self._copy_in: Callable[[Any, int], bool] = define(
            _copy_in_source(table), names
        )

    def begin(self) -> None:
        for obj in self.table.objects if self._can_sleep else ():
            _set_class(obj, self._sleeper)

    def put_to_sleep(self) -> bool:
        """Read the objects that are awake. False if the kernel cannot go on with them."""
        objects, copy_in, awake = self.table.objects, self._copy_in, self.awake
        if not self._can_sleep:
            return all(map(copy_in, objects, awake))
        while awake:
            obj = objects[awake[-1]]
            if not copy_in(obj, awake[-1]):
                return False
            _set_class(obj, self._sleeper)
            awake.pop()
        return True

    def refresh(self) -> None:
        """After a kernel has run, update the objects that cannot sleep or woke meanwhile."""
        for row in self.awake:
            self._copy_out(self.table.objects[row], row)

    def wake_all(self) -> None:
        sleeper, cls, copy_out = self._sleeper, self.table.cls, self._copy_out
        for row, obj in enumerate(self.table.objects if self._can_sleep else ()):
            if type(obj) is sleeper:
                copy_out(obj, row)
                _set_class(obj, cls)
                self.awake.append(row)

    def _sleeper_class(self) -> type:
        cls: Any = self.table.cls
        rows, awake, lock = self.table.rows, self.awake, self._lock

        def wake(obj: Any) -> Any:
            with lock:
                if type(obj) is sleeper:
                    row = rows[id(obj)]
                    self._copy_out(obj, row)
                    _set_class(obj, cls)
                    awake.append(row)
            return obj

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
        "methods": table.methods,
    }
    for at, column in enumerate(table.columns.values()):
        names[f"column_{at}"], names[f"values_{at}"] = column, column.values
        names[f"array_{at}"] = column.arrays[0] if column.arrays else None
    return names


def _copy_out_source(table: Table) -> str:
    lines = ["def copy_out(obj, row):", "    pass"]
    for at, (name, column) in enumerate(table.columns.items()):
        if column.writers and column.arrays:
            plain = {kinds.FLOAT: "", kinds.INT: "", kinds.BOOL: " != 0"}.get(column.kind)  # type: ignore[arg-type]
            value = (
                f"column_{at}.get(row)" if plain is None else f"array_{at}[row]{plain}"
            )
            when = f"if column_{at}.arrays[-1][row]: " * column.is_inherited
            lines.append(f"    {when}store(obj, {name!r}, {value})")
    return "\n".join(lines) + "\n"


def _copy_in_source(table: Table) -> str:
    lines = ["def copy_in(obj, row):", "    if obj.__class__ is not cls: return False"]
    if table.methods and hasattr(table.objects[0], "__dict__"):
        lines.append("    if not obj.__dict__.keys().isdisjoint(methods): return False")
    for at, (name, column) in enumerate(table.columns.items()):
        lines.append(f"    value = getattr(obj, {name!r}, MISSING)")
        lines += (f"    {line}" for line in _taking(column, at))
        if column.is_inherited and column.writers and column.arrays:
            lines.append(f"    column_{at}.arrays[-1][row] = 0")
    return "\n".join([*lines, "    return True\n"])


def _taking(column: Column, at: int) -> list[str]:
    misfits = {
        kinds.FLOAT: "type(value) is not float",
        kinds.BOOL: "type(value) is not bool",
        kinds.INT: f"type(value) is not int or abs(value) >= {kinds.LARGEST}",
    }
    if isinstance(column.kind, Scalar) and column.kind in misfits:
        return [f"if {misfits[column.kind]}: return False", f"array_{at}[row] = value"]
    if isinstance(column.kind, Scalar | Symbol | Buffer):
        return [f"if not column_{at}.put(row, value): return False"]
    return [f"if value is not values_{at}[row]: return False"]
