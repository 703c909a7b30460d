"""What a kernel assumes of the Python around it, and a quick check that it still holds."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from operator import getitem, is_
from typing import Any

MISSING: Any = object()


class Guards:
    def __init__(self) -> None:
        self._items: dict[tuple[int, str], tuple[Mapping[str, Any], str, object]] = {}
        self._attributes: dict[tuple[int, str], tuple[object, str, object]] = {}
        self._absent: dict[int, tuple[Collection[str], set[str]]] = {}
        self._collections: list[Collection[object]] = []

    def lookup(self, owners: Iterable[Any], name: str) -> Any:
        """Find a name in the first of some classes or dicts that has it, or MISSING."""
        for owner in owners:
            names = owner if isinstance(owner, dict) else vars(owner)
            if name in names:
                self._items[id(owner), name] = names, name, names[name]
                return names[name]
            if owner is not object:
                self._absent.setdefault(id(owner), (names.keys(), set()))[1].add(name)
        return MISSING

    def attribute(self, owner: object, name: str) -> Any:
        value = getattr(owner, name)
        self._attributes[id(owner), name] = owner, name, value
        return value

    def contents(self, collections: Iterable[Collection[object]]) -> None:
        """A list cannot report its own changes, so it is compared item by item."""
        self._collections += collections

    def seal(self) -> None:
        self._by_item = list(zip(*self._items.values(), strict=True)) or [(), (), ()]
        self._by_name = list(zip(*self._attributes.values(), strict=True)) or [
            (),
            (),
            (),
        ]
        self._absences = [(keys.isdisjoint, names) for keys, names in self._absent.values()]  # type: ignore[attr-defined]
        self._lengths = list(map(len, self._collections))
        self._contents = list(chain.from_iterable(self._collections))

    def hold(self) -> bool:
        (mappings, keys, items), (owners, names, values) = self._by_item, self._by_name
        try:
            same = all(map(is_, map(getitem, mappings, keys), items))
            same = same and all(map(is_, map(getattr, owners, names), values))
        except (KeyError, ValueError):  # a name was deleted
            return False
        for lacks, absent in self._absences:
            same = same and lacks(absent)
        if same and (collections := self._collections):
            same = list(map(len, collections)) == self._lengths
            same = same and all(
                map(is_, chain.from_iterable(collections), self._contents)
            )
        return same
