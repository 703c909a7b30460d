"""Copying functions with what they have captured, and bound methods with their objects."""

import sys
from contextlib import suppress
from functools import WRAPPER_ASSIGNMENTS
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

from .classes import ATOMS
from .copier import Copier


def copy_function(copier: Copier, function: FunctionType) -> FunctionType:
    """A function with cells and defaults of its own, unless it has nothing to change."""
    copier.functions.append(function)
    if not _has_state(function):
        return function
    cells = tuple(copier.copies(function.__closure__ or ()))
    result = FunctionType(function.__code__, function.__globals__, closure=cells)
    for name in WRAPPER_ASSIGNMENTS:
        setattr(result, name, getattr(function, name))

    def fill() -> None:
        for name in "__defaults__", "__kwdefaults__", "__dict__":
            setattr(result, name, copier.copy(getattr(function, name)))

    copier.fill_soon(fill)
    return result


def _has_state(function: FunctionType) -> bool:
    if not ATOMS.issuperset(map(type, defaults_of(function))):
        return True
    # What a decorator has added to a function of a module belongs to that module.
    return bool(function.__closure__ or vars(function)) and not is_importable(function)


def defaults_of(function: FunctionType) -> list[Any]:
    return [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]


def is_importable(function: Any) -> bool:
    found = sys.modules.get(function.__module__)
    for name in getattr(function, "__qualname__", "").split("."):
        found = getattr(found, name, None)
    return found is function


def copy_cell(copier: Copier, cell: CellType) -> CellType:
    result = CellType()
    with suppress(ValueError):  # The variable has no value yet.
        contents = cell.cell_contents
        copier.fill_soon(
            lambda: setattr(result, "cell_contents", copier.copy(contents))
        )
    return result


def copy_method(copier: Copier, method: MethodType) -> MethodType:
    function, owner = method.__func__, method.__self__
    if is_of_class(method):
        copier.functions.append(function)
    else:
        function = copier.copy(function)
    return MethodType(function, copier.copy(owner))


def is_of_class(method: MethodType) -> bool:
    """Whether the method's function is a member of its object's class."""
    function, owner = method.__func__, method.__self__
    cls = owner if isinstance(owner, type) else type(owner)
    name = getattr(function, "__name__", "")
    return getattr(cls, name, None) is function or any(
        function is (each.__func__ if type(each) is classmethod else each)
        for base in cls.__mro__
        for each in vars(base).values()
    )


def copy_builtin_method(copier: Copier, method: Any) -> Any:
    owner = method.__self__
    if owner is None or isinstance(owner, ModuleType | type):
        return method
    return getattr(copier.copy(owner), method.__name__)
