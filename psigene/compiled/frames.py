"""One call of a Python function, whose body is being written into the kernel."""

import ast
import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from types import FunctionType

from .kinds import Value
from .variables import Local, Variable
from .writer import Writer


@dataclass
class Loop:
    returns: bool = False  # whether a `return` in it must break out of more than it


@dataclass
class Frame:
    writer: Writer
    function: FunctionType
    path: tuple[Hashable, ...]  # the calls that led here; the same in every pass
    trusted: bool  # psigene's own code, whose indices need no check
    caller: "Frame | None" = None
    receiver: Value | None = None  # its first argument, for `super()`
    names: dict[str, Value | Local] = field(default_factory=dict)
    assigned: set[str] = field(default_factory=set)  # on every way to this point
    loops: list[Loop] = field(default_factory=list)
    site: ast.AST | None = None  # the node that is being written

    def variable(self, what: Hashable, hint: str) -> Variable:
        """A variable for this place in this call."""
        return Variable(self.writer, (self.path, what), hint)

    def assign(self, name: str, value: Value) -> None:
        local = self.names[name]
        assert isinstance(local, Local)
        local.assign(value, name in self.assigned)
        self.assigned.add(name)

    def varies(self, name: str) -> bool:
        local = self.names[name]
        return isinstance(local, Local) and local.varies

    @property
    def in_generator(self) -> bool:
        return not all(isinstance(each, Local) for each in self.names.values())

    def is_within(self, function: FunctionType) -> bool:
        return self.function is function or bool(
            self.caller and self.caller.is_within(function)
        )

    def mangled(self, name: str) -> str:
        """`__x` in a class body means `_Class__x`."""
        path = re.sub(r"[^.]+\.<locals>\.", "", self.function.__code__.co_qualname)
        *owners, _ = path.split(".")
        if name.startswith("__") and not name.endswith("__") and owners:
            return f"_{owners[-1].lstrip('_')}{name}"
        return name
