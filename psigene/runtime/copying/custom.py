"""Copying objects that have a `__deepcopy__`, which may leave parts shared."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from random import Random
from types import CellType
from typing import Any

from ..objects.registry import RESERVED, find_member
from .arrays import is_array
from .attributes import attributes_of
from .classes import SHARED, hashes_by_value, is_library, layout_of
from .copier import Copier
from .reach import parts_of, reachable

_MUTABLE = (list, dict, set, deque, bytearray, Random, CellType)


def copy_by_own_method(copier: Copier, value: Any) -> Any:
    """What `__deepcopy__` gives, with copies in the attributes that it left shared."""
    known = len(copier.originals)
    result = copier.memo[id(value)] = value.__deepcopy__(copier.memo)
    copier.detached += filter(is_array, copier.originals[known:])
    copier.self_copied.append(value)
    if result is not value and not is_library(type(value).__module__):
        originals = dict(attributes_of(value))
        for name, item in attributes_of(result):
            if name != RESERVED and _share_state(item, originals.get(name)):
                store = partial(object.__setattr__, result, name)
                copier.fill_last(store, originals[name])
    return result


def _share_state(copy: object, original: object) -> bool:
    theirs = set(map(id, _mutable_parts(original)))
    return not theirs.isdisjoint(map(id, _mutable_parts(copy)))


def _mutable_parts(start: object) -> Iterator[object]:
    parts = reachable(start, set(), lambda v: [] if find_member(v) else parts_of(v))
    return filter(is_mutable, parts)


def is_mutable(value: object) -> bool:
    """Whether `value` itself has state that a model may change."""
    cls = type(value)
    if issubclass(cls, _MUTABLE) or is_array(value):
        return True
    if issubclass(cls, SHARED) or hashes_by_value(cls):
        return False
    layout = layout_of(cls)
    return not layout.is_native and (layout.has_dict or bool(layout.slots))
