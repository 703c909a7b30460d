"""Marks by which the runtime tells a back end what it may do with the runtime's own parts.

A function of the runtime without a mark runs only in Python.
"""

import ast
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)
_Tuple = TypeVar("_Tuple", bound=tuple[Any, ...])

compilable_code: set[CodeType] = set()
unchecked_code: set[CodeType] = set()
apart_code: set[CodeType] = set()
per_class_code: set[CodeType] = set()
pure_functions: set[object] = set()
associations: dict[CodeType, Callable[[Any, Any], Any]] = {}
constant_classes: set[type] = set()
classes_typed_by_site: set[type] = set()
typing_attributes: dict[type, tuple[str, ...]] = {}
rewritten: dict[CodeType, ast.FunctionDef] = {}
"""The syntax trees of the functions that the runtime has made from a user's own."""

reasons: dict[CodeType, str] = {}
_interned: dict[object, Any] = {}


class _Revision:
    number = 0
    memberships = 0


revision = _Revision()
"""Its `number` must be raised whenever an association may have changed.

Objects that come and go raise `memberships` instead, together with their registry's
`changes`, so that a kernel can ignore what happens in other simulations.
"""


def compilable(subject: _Function) -> _Function:
    """A kernel may run this function, or all the methods that this class defines."""
    compilable_code.update(_code_in(subject))
    return subject


def unchecked(subject: _Function) -> _Function:
    """As `compilable`, for code whose indices are in range and whose ints stay small."""
    unchecked_code.update(_code_in(subject))
    return compilable(subject)


def apart(function: _Function) -> _Function:
    """As `compilable`, for a long function with many callers, which then share its code."""
    apart_code.add(function.__code__)
    return compilable(function)


def per_class(method: _Function) -> _Function:
    """As `compilable`, with code of its own for each class of the first argument."""
    per_class_code.add(method.__code__)
    return compilable(method)


def pure(function: _Function) -> _Function:
    """This function takes one text or class, and always gives the same result for it."""
    pure_functions.add(function)
    return function


def python_only(reason: str) -> Callable[[_Function], _Function]:
    """Give `explain` the words for why a kernel cannot run this function or class."""

    def mark(subject: _Function) -> _Function:
        reasons.update(dict.fromkeys(_code_in(subject), reason))
        return subject

    return mark


def association(function: _Function) -> _Function:
    """`function(obj, key)` gives what the runtime keeps for an object.

    A kernel keeps the answers in a column, and asks again when `revision` has changed.
    """
    associations[function.__code__] = function
    return function


def constant(cls: _Class) -> _Class:
    """Its objects are few and never change, so a kernel has code of its own for each."""
    constant_classes.add(cls)
    return cls


def interned(cls: type[_Tuple], *fields: object) -> _Tuple:
    """The one tuple of a constant class that has these fields, also after a pickle."""
    new = tuple.__new__(cls, fields)
    found: _Tuple = _interned.setdefault((cls, fields), new)
    return found


def typed_by_site(cls: _Class) -> _Class:
    """Each place that holds such objects may have types of its own for their attributes.

    That is safe if the objects never change, or if only one place holds each.
    """
    classes_typed_by_site.add(cls)
    return cls


def typed_by(*names: str) -> Callable[[_Class], _Class]:
    """Objects are of one type only if these attributes of theirs are of the same classes.

    The attributes never change, and are the first arguments of the constructor.
    """

    def mark(cls: _Class) -> _Class:
        typing_attributes[cls] = names
        return cls

    return mark


def why_python_only(code: CodeType) -> str | None:
    """None if a kernel may run this function of the runtime."""
    usual = f"this calls `{code.co_qualname}`, which runs only in Python"
    return reasons.get(code, None if code in compilable_code else usual)


def _code_in(subject: Any) -> Iterator[CodeType]:
    for member in vars(subject).values() if isinstance(subject, type) else [subject]:
        parts = [member.fget, member.fset] if type(member) is property else [member]
        yield from (each.__code__ for each in parts if type(each) is FunctionType)
