"""Checking that the code which a fork shares with its original cannot reach the original.

The search starts at the callbacks and the periodic methods. What `a.b()` will call is not
known, so it goes on to the member `b` of each of the model's classes.
"""

import dis
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from .caches import Cache, method_caches
from .classes import ATOMS, is_library
from .custom import is_mutable
from .functions import defaults_of
from .reach import parts_of, reachable

_CONSTRUCTORS = frozenset(["__new__", "__init__", "__post_init__"])
# Special methods are searched though no code names them, except for these.
_HARMLESS = _CONSTRUCTORS | {"__repr__", "__str__", "__eq__", "__deepcopy__"}
_HARMLESS |= {"__getstate__", "__setstate__", "__reduce__", "__annotate_func__"}

_Members = set[tuple[type, str]]


class _Uses(NamedTuple):
    """The names in a function's code, and in that of the functions within it."""

    attributes: frozenset[str]
    globals: frozenset[str]
    called: frozenset[str]  # of the globals


class SharedCode:
    """The search for one fork. `copied` maps the id of each original to its copy."""

    def __init__(self, simulation: Any, copied: dict[int, Any]) -> None:
        self._simulation, self._copied = simulation, copied
        self._seen: set[int] = set()
        self._pending: list[FunctionType] = []
        self._names: set[str] = set()
        self._classes: set[type] = set()
        self._read: _Members = set()  # those that were looked at

    def check(self, held: Iterable[Any], classes: Iterable[type]) -> None:
        """Raise TypeError if the functions or the classes' methods reach the original."""
        for each in dict.fromkeys(held):
            if type(each) is FunctionType:
                self._follow(each)
            else:
                self._inspect(each, each.__qualname__, None)
        self._classes.update(classes)
        self._names.update(self._scheduled_names())
        while self._pending or self._read_members():
            while self._pending:
                self._read_function(self._pending.pop())

    def _scheduled_names(self) -> Iterator[str]:
        for computation in self._simulation.periodic.sources:
            yield from computation.call.partition("(")[0].split(".")
            yield from computation.interval.split(".")
        for service in self._simulation.services.values():
            yield from getattr(service, "called_methods", tuple)()

    def _follow(self, function: FunctionType) -> None:
        if id(function) not in self._seen:
            self._seen.add(id(function))
            self._pending.append(function)

    def _read_members(self) -> bool:
        """Look at the members that have been named since. False if there were none."""
        bases = _own_bases(frozenset(self._classes))
        by_name, special = _members(bases, sum(map(len, map(vars, bases))))
        named = special.union(*map(by_name.__getitem__, by_name.keys() & self._names))
        unread, self._read = named - self._read, named
        for cls, name in unread:
            self._read_member(cls, name)
        return bool(unread)

    def _read_member(self, cls: type, name: str) -> None:
        if type(member := cls.__dict__.get(name)) is FunctionType:
            self._follow(member)
        elif type(member) not in ATOMS:
            self._inspect(member, f"{cls.__name__}.{name}", None)

    def _read_function(self, function: FunctionType) -> None:
        uses = _uses(function.__code__)
        is_shared = self._copied.get(id(function), function) is function
        if is_shared and (function.__closure__ or defaults_of(function)):
            for name, value in _captures(function):
                self._read_value(value, name, function)
        if is_library(function.__globals__.get("__name__")):
            return
        self._names |= uses.attributes
        for name in uses.globals:
            self._read_value(function.__globals__.get(name), name, function)

    def _read_value(self, value: Any, name: str, user: FunctionType) -> None:
        if issubclass(type(value), type):
            self._classes.add(value)
            uses = _uses(user.__code__)
            if "." in name or name in uses.called or "create" in uses.attributes:
                for member in product(_own_bases(frozenset([value])), _CONSTRUCTORS):
                    self._read_member(*member)
        elif type(value) is ModuleType:
            if not is_library(value.__name__):
                self._read_module(value, name, user)
        elif type(value) not in ATOMS:
            self._inspect(value, name, user)
            # It may be a timer, or an object that is linked but was never added.
            is_copied = self._copied.get(id(value), value) is not value
            if is_copied and is_mutable(value) and user.__name__ not in _CONSTRUCTORS:
                raise _refusal(f"a {type(value).__name__}", name, user)

    def _read_module(self, module: ModuleType, name: str, user: FunctionType) -> None:
        for attribute in _uses(user.__code__).attributes - set(name.split(".")[1:]):
            self._read_value(vars(module).get(attribute), f"{name}.{attribute}", user)

    def _inspect(self, start: object, name: str, user: FunctionType | None) -> None:
        """Search a value for the simulation and its members, and for more code."""
        simulation = self._simulation
        for value in reachable(start, self._seen, self._parts):
            if value is simulation:
                raise _refusal("the simulation object", name, user)
            if id(value) in self._copied and simulation.registry.find(value):
                raise _refusal(simulation.name_of(value), name, user)
            if type(value) is FunctionType:
                self._pending.append(value)
            self._classes.add(type(value))

    def _parts(self, value: Any) -> list[Any]:
        if type(value) is Cache and value in method_caches(self._classes):
            return [value.__wrapped__]  # The fork has entries of its own.
        if type(value) is property:
            return [value.fget, value.fset]
        is_end = type(value) in (FunctionType, type(self._simulation))
        return [] if is_end else parts_of(value)


def _refusal(found: str, name: str, user: FunctionType | None) -> TypeError:
    return TypeError(
        f"cannot fork: {describe_function(user) if user else 'the fork'} would still "
        f"act on {found} of the original, through `{name}`; keep it in an attribute of "
        "an object in the simulation, or pass it with functools.partial"
    )


def describe_function(function: FunctionType) -> str:
    code = function.__code__
    return f"`{function.__qualname__}` ({code.co_filename}, line {code.co_firstlineno})"


@lru_cache(maxsize=256)
def _own_bases(classes: frozenset[type]) -> frozenset[type]:
    """The model's own among the classes and their bases."""
    bases = (base for cls in classes for base in cls.__mro__)
    return frozenset(base for base in bases if not is_library(base.__module__))


@lru_cache(maxsize=256)
def _members(
    classes: frozenset[type], count: int
) -> tuple[dict[str, _Members], _Members]:
    """The members by name, and the special methods. `count` tells when there are more."""
    by_name: dict[str, _Members] = {}
    special: _Members = set()
    for cls in classes:
        for name, member in vars(cls).items():
            by_name.setdefault(name, set()).add((cls, name))
            is_special = name.startswith("__") and name not in _HARMLESS
            if is_special and type(member) is FunctionType:
                special.add((cls, name))
    return by_name, special


def _captures(function: FunctionType) -> Iterator[tuple[str, object]]:
    names = function.__code__.co_freevars
    for name, cell in zip(names, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has no value yet.
            yield name, cell.cell_contents
    for default in defaults_of(function):
        yield "a default", default


@lru_cache(maxsize=4096)
def _uses(code: CodeType) -> _Uses:
    instructions = list(dis.get_instructions(code))
    loads = [each for each in instructions if each.opname == "LOAD_GLOBAL"]
    named = (each for each in instructions if each.opcode in dis.hasname)
    attributes = {each.argval for each in named if "GLOBAL" not in each.opname}
    texts = {each for each in code.co_consts if type(each) is str}  # as for getattr
    inner = [_uses(each) for each in code.co_consts if isinstance(each, CodeType)]
    own = _Uses(
        frozenset(attributes | texts) - _CONSTRUCTORS,
        frozenset(each.argval for each in loads),
        # The lowest bit says that the value is loaded in order to be called.
        frozenset(each.argval for each in loads if (each.arg or 0) & 1),
    )
    return _Uses(*map(frozenset().union, own, *inner))
