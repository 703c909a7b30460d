"""Finding everything that a simulation refers to, without recursion."""

from contextlib import suppress
from typing import Any

from ..objects.registry import Member
from .attributes import attributes_of
from .caches import method_caches, movable_entries
from .classes import ATOMS, RECURSING, layout_of
from .copier import Copier, Uncopyable, recipe_for
from .kinds import is_its_own_copy, kind_of
from .ways import way_of


class Survey:
    """All values that can be reached from `root`. Raises Uncopyable for a file or the like.

    A class may keep such a value out of forks with `__getstate__`. The snapshot then
    keeps which object that attribute holds, but does not look into it.
    """

    def __init__(self, root: object) -> None:
        self.found: dict[int, Any] = {}  # by id, in the order of finding
        self.shared: set[int] = set()  # the ids of the objects that forks share
        self.states: dict[int, Any] = {}  # by id: what `__snapshot__` returned
        self._doubtful: list[tuple[Any, Any]] = []  # an owner, and a value it holds
        self.caches: set[Any] = set()  # those that decorate the methods of the values
        roots = [root]
        while roots:
            for each in roots:
                self._walk(each)
            while self._doubtful:
                self._try_attribute(*self._doubtful.pop())
            roots = self._unseen_results()

    def _unseen_results(self) -> list[Any]:
        self.caches = method_caches(set(map(type, self.found.values())))
        return [
            result
            for cached in self.caches
            for result in movable_entries(cached, self.found).values()
            if type(result) not in ATOMS and id(result) not in self.found
        ]

    def _walk(self, root: object) -> None:
        found, pending = self.found, [root]
        while pending:
            value = pending.pop()
            if type(value) in ATOMS or id(value) in found:
                continue
            found[id(value)] = value
            kind = kind_of(type(value))
            if kind.is_opaque and way_of(type(value)) is Copier.reduced:
                recipe_for(value)  # This raises if it cannot even be copied.
            elif kind.has_attributes:
                pending += self._open(value)
            pending += kind.parts(value)

    def _open(self, obj: Any) -> list[Any]:
        """The values of the object's attributes, as far as they must be carried."""
        cls = type(obj)
        if hasattr(cls, "__snapshot__"):
            self.states[id(obj)] = obj.__snapshot__()
        if not layout_of(cls).copies_itself:
            return [value for _, value in attributes_of(obj)]
        if is_its_own_copy(obj):
            self.shared.add(id(obj))
        else:
            self._doubtful += [
                (obj, value)
                for _, value in attributes_of(obj)
                if type(value) not in ATOMS
            ]
        return []

    def _try_attribute(self, owner: Any, value: object) -> None:
        mark = len(self.found), len(self._doubtful)
        try:
            self._walk(value)
        except Uncopyable:
            self._go_back(*mark)
            self._walk(_what_a_fork_takes(owner))  # This raises if a fork would.
            self._go_back(*mark)

    def _go_back(self, found: int, doubtful: int) -> None:
        while len(self.found) > found:
            key, _ = self.found.popitem()
            self.shared.discard(key)
            self.states.pop(key, None)
        del self._doubtful[doubtful:]


def _what_a_fork_takes(obj: Any) -> Any:
    own = getattr(type(obj), "__deepcopy__", None)
    if own is None:
        return recipe_for(obj)[:3]
    if own.__module__ not in RECURSING and type(obj) is not Member:
        with suppress(TypeError):
            own(obj, {})
            return None  # Its own way of copying gets round the trouble.
    return [value for _, value in attributes_of(obj)]
