"""A deep copy that works through a list instead of recursing, and is quick with plain objects.

Each container is made empty when it is met and filled later, so links may form chains of
any length. It follows the protocols of `copy.deepcopy`, and shares its memo.
"""

import copyreg
from collections.abc import Callable, Collection
from datetime import date, datetime, timedelta
from enum import Enum
from functools import lru_cache
from operator import is_
from pathlib import PurePath
from re import Pattern
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    NoneType,
)
from typing import Any

ATOMS = {NoneType, bool, int, float, complex, str, bytes, range, type}
ATOMS |= {date, datetime, timedelta}
SHARED = (type, Enum, ModuleType, PurePath, Pattern, CodeType, property)
_PROTOCOL = (
    "__reduce_ex__",
    "__reduce__",
    "__getstate__",
    "__setstate__",
    "__getnewargs__",
)
# Their `__deepcopy__` would recurse; the state that they give does not.
RECURSING = ("pydantic.main", "psigene.runtime.simulation")
_SHORT = 8  # Up to this length, a loop in Python is quicker than setting up one in C.
_set_attribute = object.__setattr__  # frozen classes too


class Uncopyable(Exception):
    """Raised for a `value` whose state Python cannot reach, such as an open file."""

    def __init__(self, value: object) -> None:
        self.value = value


class Copier:
    """Makes one deep copy. `memo` maps the id of each original to its copy."""

    def __init__(self, memo: dict[int, Any]) -> None:
        self.memo = memo
        self.functions: list[FunctionType] = []  # which copies share with the originals
        # Kept alive, so that their ids stay theirs.
        self._originals = memo.setdefault(id(memo), [])
        self._objects: list[tuple[Any, Any]] = []  # each empty one, and its original
        self._containers: list[tuple[Any, Any]] = []
        self._finishing: list[Callable[[], object]] = []  # needs others to be filled
        self._keys: list[Callable[[], object]] = []  # the same, and may be hashed

    def expect(self, values: list[Any]) -> None:
        """Make the empty copies of many objects at once, where they are plain."""
        plain = {cls for cls in set(map(type, values)) if _way_of(cls) is Copier._plain}
        memo = self.memo
        values = [v for v in values if type(v) in plain and id(v) not in memo]
        empties: list[Any] = list(map(object.__new__, map(type, values)))
        memo.update(zip(map(id, values), empties, strict=True))
        self._objects += zip(empties, values, strict=True)

    def copy_all(self, value: Any) -> Any:
        """Raises Uncopyable for a file, a lock or the like."""
        result = self._copy(value)
        self._fill()
        self._finish_keys(0)
        while self._finishing:  # the inner before the outer
            self._finishing.pop()()
        return result

    def _copy(self, value: Any) -> Any:
        cls = type(value)
        if cls in ATOMS:
            return value
        if (key := id(value)) in self.memo:
            return self.memo[key]
        if cls is list or cls is dict:
            result: Any = cls()
            self._containers.append((result, value))
        else:  # asking for the class wakes an object that a kernel holds
            result = _way_of(value.__class__)(self, value)
        self.memo[key] = result
        self._originals.append(value)
        return result

    def _fill(self) -> None:
        while self._objects or self._containers:
            self._fill_objects()
            self._fill_containers()

    def _fill_objects(self) -> None:
        copy, memo, atoms, objects = self._copy, self.memo, ATOMS, self._objects
        while objects:
            empty, original = objects.pop()
            attributes = original.__dict__.copy()
            for name, value in attributes.items():
                if type(value) not in atoms:
                    key = id(value)
                    attributes[name] = memo[key] if key in memo else copy(value)
            _set_attribute(empty, "__dict__", attributes)

    def _fill_containers(self) -> None:
        while self._containers:
            empty, original = self._containers.pop()
            if type(empty) is list:
                empty += self._copies(original)
            elif all(map(is_, keys := self._copies(original), original)):
                empty.update(zip(keys, self._copies(original.values()), strict=True))
            else:
                self._fill_last(empty.update, list(original.items()))

    def _copies(self, values: Collection[Any]) -> list[Any]:
        """The usual long lists, all atoms or all met before, need no loop in Python."""
        memo = self.memo
        if len(values) > _SHORT:
            if ATOMS.issuperset(map(type, values)):
                return list(values)
            if all(map(memo.__contains__, ids := list(map(id, values)))):
                return list(map(memo.__getitem__, ids))
        copies = []
        for value in values:
            if type(value) not in ATOMS:
                key = id(value)
                value = memo[key] if key in memo else self._copy(value)
            copies.append(value)
        return copies

    def _finish_keys(self, since: int) -> None:
        while len(self._keys) > since:
            self._keys.pop()()

    def _fill_last(
        self, fill: Callable[[Any], object], contents: Any, owner: object = None
    ) -> None:
        """For what hashes or inspects its contents, which must be complete by then."""
        copied: list[Any] = []
        is_key = owner is not None and hashes_by_value(type(owner))
        (self._keys if is_key else self._finishing).append(lambda: fill(copied[0]))
        copied.append(self._copy(contents))

    # The ways to copy

    def _share(self, value: Any) -> Any:
        return value

    def _function(self, function: FunctionType) -> Any:
        self.functions.append(function)
        return function

    def _method(self, method: Any) -> Any:
        owner = method.__self__
        if isinstance(method, MethodType):
            return MethodType(self._copy(method.__func__), self._copy(owner))
        if owner is None or isinstance(owner, ModuleType | type):
            return method
        return getattr(self._copy(owner), method.__name__)

    def _tuple(self, value: tuple[Any, ...]) -> Any:
        parts = self._copies(value)
        return (
            value if all(map(is_, parts, value)) else tuple.__new__(type(value), parts)
        )

    def _set(self, value: set[Any]) -> Any:
        if ATOMS.issuperset(map(type, value)):
            return value.copy()
        result: set[Any] = set()
        self._fill_last(result.update, list(value))
        return result

    def _plain(self, value: Any) -> Any:
        result = object.__new__(value.__class__)
        self._objects.append((result, value))
        return result

    def _by_itself(self, value: Any) -> Any:
        return value.__deepcopy__(self.memo)

    def _by_state(self, value: Any) -> Any:
        result = self.memo[id(value)] = object.__new__(value.__class__)
        self._fill_last(result.__setstate__, value.__getstate__(), result)
        return result

    def _reduced(self, value: Any) -> Any:
        reduce = copyreg.dispatch_table.get(value.__class__)
        try:
            recipe: Any = reduce(value) if reduce else value.__reduce_ex__(4)
        except TypeError as error:
            raise Uncopyable(value) from error
        if isinstance(recipe, str):
            return value
        make, arguments, *optional = recipe
        state, items, pairs = (*optional, None, None, None)[:3]
        waiting = len(self._keys)
        originals, arguments = arguments, self._copy(arguments)
        if arguments is not originals:
            self._fill()
            self._finish_keys(waiting)
        result = self.memo[id(value)] = make(*arguments)
        if state is not None:
            self._fill_last(lambda copied: set_state(result, copied), state, result)
        if items is not None:
            self._fill_last(
                lambda copied: [result.append(x) for x in copied], list(items)
            )
        if pairs is not None:
            self._fill_last(
                lambda copied: [result.__setitem__(*x) for x in copied], list(pairs)
            )
        return result


@lru_cache(maxsize=1024)
def _way_of(cls: Any) -> Callable[[Copier, Any], Any]:
    if issubclass(cls, SHARED):
        return Copier._share
    if cls is FunctionType:
        return Copier._function
    if cls in (MethodType, BuiltinMethodType):
        return Copier._method
    if cls is set:
        return Copier._set
    if own := getattr(cls, "__deepcopy__", None):
        recurses = getattr(own, "__module__", None) in RECURSING
        return Copier._by_state if recurses else Copier._by_itself
    if cls is tuple or (
        issubclass(cls, tuple) and hasattr(cls, "_fields") and not cls.__dictoffset__
    ):
        return Copier._tuple
    is_usual = all(
        getattr(cls, name, None) is getattr(object, name, None) for name in _PROTOCOL
    )
    has_slots = any(vars(base).get("__slots__") for base in cls.__mro__)
    is_plain = (
        is_usual
        and cls.__new__ is object.__new__
        and cls.__dictoffset__
        and not has_slots
    )
    return Copier._plain if is_plain else Copier._reduced


def hashes_by_value(cls: Any) -> bool:
    return cls.__hash__ not in (None, object.__hash__)


def set_state(obj: Any, state: Any) -> None:
    if hasattr(obj.__class__, "__setstate__"):
        obj.__setstate__(state)
        return
    attributes, slots = state if type(state) is tuple else (state, {})
    if attributes:
        obj.__dict__.update(attributes)
    for name, value in slots.items():
        # The slot itself takes the value, since no observer or override may hear of it.
        if type(slot := getattr(type(obj), name, None)) is MemberDescriptorType:
            slot.__set__(obj, value)
        else:
            object.__setattr__(obj, name, value)
