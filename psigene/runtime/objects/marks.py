"""Marks by which the runtime tells a back end what it may do with the runtime's own parts.

A function of the runtime without a mark runs only in Python.
"""

from collections.abc import Callable
from types import CodeType
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)

_compilable: set[CodeType] = set()
_associations: dict[CodeType, Callable[[Any, Any], Any]] = {}
_reasons: dict[CodeType, str] = {}
_typed_by_site: set[type] = set()


class _Revision:
    number = 0
    memberships = 0


revision = _Revision()
"""Its `number` must be raised whenever an association may have changed.

Objects that come and go raise `memberships` instead, together with their registry's
`changes`, so that a kernel can ignore what happens in other simulations.
"""


def compilable(function: _Function) -> _Function:
    """A kernel may run this function, since it touches nothing of the scheduler."""
    _compilable.add(function.__code__)
    return function


def python_only(reason: str) -> Callable[[_Function], _Function]:
    """Give `explain` the words for why a kernel cannot run this function."""

    def mark(function: _Function) -> _Function:
        _reasons[function.__code__] = reason
        return function

    return mark


def association(function: _Function) -> _Function:
    """`function(obj, key)` gives what the runtime keeps for an object, or None.

    A kernel keeps the answers in a column, and asks again when `revision` has changed.
    """
    _associations[function.__code__] = function
    return function


def typed_by_site(cls: _Class) -> _Class:
    """Each place that holds such objects may have types of its own for their attributes.

    That is safe if the objects never change, or if only one place holds each.
    """
    _typed_by_site.add(cls)
    return cls


def why_python_only(code: CodeType) -> str | None:
    """None if a kernel may run this function of the runtime."""
    usual = f"this calls `{code.co_qualname}`, which runs only in Python"
    return None if code in _compilable else _reasons.get(code, usual)


def association_for(code: CodeType) -> Callable[[Any, Any], Any] | None:
    return _associations.get(code)


def is_typed_by_site(cls: type) -> bool:
    return cls in _typed_by_site
