"""Copying sets, so that they go through their items in the same order.

That order depends on the set's history and on the addresses of its objects. Where a
built-in set might get another, the copy is of a subclass that remembers the original's.
"""

from operator import is_
from typing import Any

from ..objects.ordered_sets import FrozenSetInOrder, SetInOrder
from .classes import ATOMS, hashes_by_value
from .copier import Copier


def copy_set(copier: Copier, value: set[Any]) -> set[Any]:
    if ATOMS.issuperset(map(type, value)):
        result = set(value)
        return result if all(map(is_, result, value)) else SetInOrder(value)
    # The copies cannot be hashed yet, so there is no telling what their order would be.
    result = SetInOrder() if len(value) > 1 else set()
    copier.fill_last(result.__init__, list(value))  # type: ignore[misc]
    return result


def copy_frozenset(copier: Copier, value: frozenset[Any]) -> frozenset[Any]:
    items = tuple(value)
    needs_contents = any(map(hashes_by_value, set(map(type, items))))
    copies = (copier.complete if needs_contents else copier.copy)(items)
    return value if copies is items else FrozenSetInOrder(list(copies))
