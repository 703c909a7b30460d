"""A deep copy that works through a list instead of recursing, and is quick with plain objects.

Each container is made empty when it is met and filled later, so links may form chains of
any length. It follows the protocols of `copy.deepcopy`, and shares its memo.
"""

import copyreg
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import partial
from operator import is_, itemgetter
from types import MemberDescriptorType
from typing import Any

from .classes import ATOMS, hashes_by_value

Way = Callable[["Copier", Any], Any]
"""Gives the copy of a value. It may leave the filling of that to the copier."""

_SHORT = 8  # Up to this length, a loop in Python is quicker than setting up one in C.
# These keep their arguments without a look into them.
_STORING = (partial, defaultdict, iter, map, filter, zip, enumerate)
_set_attribute = object.__setattr__  # frozen classes too


class Uncopyable(Exception):
    """Raised for a `value` that has no exact copy, such as an open file.

    `why` goes on from "a.b holds a list, ", where there is more to say than that.
    """

    def __init__(self, value: object, why: str = "") -> None:
        self.value, self.why = value, why


class Copier:
    """Makes one deep copy. `memo` maps the id of each original to its copy."""

    def __init__(self, memo: dict[int, Any], way_of: Callable[[type], Way]) -> None:
        self.memo = memo
        # Kept alive, so that their ids stay theirs.
        self.originals: list[Any] = memo.setdefault(id(memo), [])
        # Ways leave notes here, for what can be settled only when all has been copied.
        self.functions: list[Any] = []
        self.self_copied: list[Any] = []
        self.weakly_held: list[Any] = []
        self.detached: list[Any] = []  # arrays whose copies have memory of their own
        self._way_of = way_of
        self._objects: list[tuple[Any, Any]] = []  # each empty one, and its original
        self._containers: list[tuple[Any, Any]] = []
        self._fillers: list[Callable[[], object]] = []
        self._finishing: list[Callable[[], object]] = []  # needs others to be filled
        self._keys: list[Callable[[], object]] = []  # the same, and may be hashed

    def expect(self, values: list[Any]) -> None:
        """Make the empty copies of many objects at once, where they are plain."""
        classes = set(map(type, values))
        plain = {cls for cls in classes if self._way_of(cls) is Copier.plain}
        memo = self.memo
        values = [v for v in values if type(v) in plain and id(v) not in memo]
        empties: list[Any] = list(map(object.__new__, map(type, values)))
        memo.update(zip(map(id, values), empties, strict=True))
        self._objects += zip(empties, values, strict=True)
        self.originals += values

    def copy_all(self, value: Any) -> Any:
        """A complete copy. Raises Uncopyable for a file, a lock or the like."""
        result = self.copy(value)
        self._fill()
        self._finish_keys(0)
        while self._finishing:  # the inner before the outer
            self._finishing.pop()()
        return result

    # For the ways to copy

    def copy(self, value: Any) -> Any:
        """The copy of `value`, which may still be empty."""
        cls = type(value)
        if cls in ATOMS:
            return value
        if (key := id(value)) in self.memo:
            return self.memo[key]
        result = self._way_of(cls)(self, value)
        self.originals.append(value)
        # A circle of references may have led to the value again, and had it copied.
        return self.memo.setdefault(key, result)

    def copies(self, values: Collection[Any]) -> list[Any]:
        """The usual long lists, all atoms or all met before, need no loop in Python."""
        memo = self.memo
        if len(values) > _SHORT:
            if ATOMS.issuperset(map(type, values)):
                return list(values)
            try:
                return list(itemgetter(*map(id, values))(memo))
            except KeyError:
                pass
        copies = []
        for value in values:
            if type(value) not in ATOMS:
                key = id(value)
                value = memo[key] if key in memo else self.copy(value)
            copies.append(value)
        return copies

    def fill_soon(self, fill: Callable[[], object]) -> None:
        """For what only stores copies, and would recurse if it did so at once."""
        self._fillers.append(fill)

    def fill_last(
        self, fill: Callable[[Any], object], contents: Any, owner: object = None
    ) -> None:
        """For what hashes or inspects its contents, which must be complete by then."""
        copied: list[Any] = []
        is_key = owner is not None and hashes_by_value(type(owner))
        (self._keys if is_key else self._finishing).append(lambda: fill(copied[0]))
        copied.append(self.copy(contents))

    def complete(self, value: Any) -> Any:
        """A copy that is filled as far as a constructor may need to look into it."""
        waiting = len(self._keys)
        if (result := self.copy(value)) is not value:
            self._fill()
            self._finish_keys(waiting)
        return result

    def _fill(self) -> None:
        while self._objects or self._containers or self._fillers:
            self._fill_objects()
            self._fill_containers()
            while self._fillers:
                self._fillers.pop()()

    def _fill_objects(self) -> None:
        copy, memo, atoms, objects = self.copy, self.memo, ATOMS, self._objects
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
                empty += self.copies(original)
            elif ATOMS.issuperset(map(type, original)) or all(
                map(is_, self.copies(original), original)
            ):
                empty.update(zip(original, self.copies(original.values()), strict=True))
            else:
                self.fill_last(empty.update, list(original.items()))

    def _finish_keys(self, since: int) -> None:
        while len(self._keys) > since:
            self._keys.pop()()

    # The general ways

    def share(self, value: Any) -> Any:
        return value

    def container(self, value: list[Any] | dict[Any, Any]) -> Any:
        result: Any = [] if isinstance(value, list) else {}
        self._containers.append((result, value))
        return result

    def plain(self, value: Any) -> Any:
        result = object.__new__(type(value))
        self._objects.append((result, value))
        return result

    def by_state(self, value: Any) -> Any:
        result = self.memo[id(value)] = object.__new__(type(value))
        self.fill_last(result.__setstate__, value.__getstate__(), result)
        return result

    def reduced(self, value: Any) -> Any:
        return self.rebuilt(value, recipe_for(value))

    def rebuilt(self, value: Any, recipe: Any) -> Any:
        """A copy of `value`, from a recipe such as `__reduce__` gives."""
        if isinstance(recipe, str):
            return value
        make, arguments, *optional = recipe
        state, items, pairs = (*optional, None, None, None)[:3]
        arguments = (self.copy if make in _STORING else self.complete)(arguments)
        if id(value) in self.memo:
            return self.memo[id(value)]
        result = self.memo[id(value)] = make(*arguments)
        if state is not None:
            self.fill_last(lambda copied: set_state(result, copied), state, result)
        if items is not None:
            self.fill_last(
                lambda copied: [result.append(x) for x in copied], list(items)
            )
        if pairs is not None:
            self.fill_last(
                lambda copied: [result.__setitem__(*x) for x in copied], list(pairs)
            )
        return result


def recipe_for(value: Any) -> Any:
    """What pickle would make of `value`. Raises Uncopyable if it would refuse."""
    reduce = copyreg.dispatch_table.get(type(value))
    try:
        return reduce(value) if reduce else value.__reduce_ex__(4)
    except (TypeError, NotImplementedError) as error:
        raise Uncopyable(value) from error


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
