"""Copying weak references, so that they lead to the copies of their targets."""

import gc
import weakref
from typing import Any

from .classes import layout_of
from .copier import Copier


def copy_reference(copier: Copier, reference: Any) -> Any:
    """It also serves subclasses, such as `WeakMethod` and the entries of weak dicts."""
    cls, target = type(reference), weakref.ref.__call__(reference)
    if target is None:
        return reference
    callback = copier.copy(reference.__callback__)
    result = weakref.ref.__new__(cls, _copy_target(copier, target), callback)
    layout = layout_of(cls)
    for slot in layout.slots:
        slot.__set__(result, copier.copy(slot.__get__(reference)))
    if layout.has_dict:
        copier.fill_last(vars(result).update, vars(reference))
    return result


def copy_proxy(copier: Copier, proxy: Any) -> Any:
    if (target := target_of(proxy)) is None:
        return proxy
    callback = copier.copies(gc.get_referents(proxy))  # It has one or none.
    return weakref.proxy(_copy_target(copier, target), *callback)


def target_of(proxy: Any) -> Any:
    """The object behind a proxy, or None if that is gone or is a class."""
    try:
        return None if isinstance(proxy, type) else proxy.__repr__.__self__
    except ReferenceError:
        return None


def _copy_target(copier: Copier, target: object) -> object:
    if (result := copier.copy(target)) is not target:
        copier.weakly_held.append(result)
    return result
