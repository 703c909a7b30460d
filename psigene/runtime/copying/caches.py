"""Copying what `functools.cache` and `lru_cache` remember.

A cache has no interface for its entries, but it shows them to the garbage collector.
"""

import gc
from collections.abc import Callable, Container, Iterable
from functools import cache, lru_cache
from typing import Any

from .classes import hashes_by_value, per_class
from .copier import Copier, Uncopyable
from .functions import is_importable

Cache: Any = type(cache(abs))
_KEYWORDS = next(x for x in gc.get_referents(cache(abs)) if type(x) is object)
"""In a key, this comes between the positional arguments and the keywords."""


def entries_of(cached: Any) -> dict[Any, Any]:
    """The results by key, oldest first. Without a `maxsize` it is the cache's own dict."""
    parts, info = gc.get_referents(cached)[1:], cached.cache_info()
    if info.maxsize is None:
        entries: dict[Any, Any] = parts[0]
        return entries
    links = parts[: 3 * info.currsize]  # Each has a key, a result and a class.
    return dict(zip(links[::3], links[1::3], strict=True))


# A cache that an object holds


def copy_cache(copier: Copier, cached: Any) -> Any:
    """A cache of the copied function, with copies of the entries."""
    if is_importable(cached):
        copier.functions.append(cached)
        return cached
    parameters, relay = cached.cache_parameters(), _Relay()
    result = copier.memo[id(cached)] = lru_cache(**parameters)(relay)

    def fill(copied: Any) -> None:
        attributes, entries = copied
        for key, answer in entries:
            relay.function = lambda *_, _answer=answer, **__: _answer
            arguments, keywords = _call_for(key, parameters["typed"])
            result(*arguments, **keywords)
        vars(result).update(attributes)
        relay.function = attributes["__wrapped__"]

    copier.fill_last(fill, (vars(cached), list(entries_of(cached).items())))
    return result


class _Relay:
    """An entry can be made only by a call, so a new cache is first told the answers."""

    function: Callable[..., Any]

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)


def _call_for(key: Any, is_typed: bool) -> tuple[Any, dict[str, Any]]:
    """The arguments that give a key. A typed one ends with the class of each."""
    if type(key) is not tuple:
        return (key,), {}
    mark = next((at for at, part in enumerate(key) if part is _KEYWORDS), None)
    if mark is None:
        return key[: len(key) // (1 + is_typed)], {}
    count = (len(key) - 1 - mark * (1 + is_typed)) // (2 + is_typed)
    pairs = key[mark + 1 : mark + 1 + 2 * count]
    return key[:mark], dict(zip(pairs[::2], pairs[1::2], strict=True))


# A cache that decorates a method, and so serves all objects of the class


def method_caches(classes: Iterable[type]) -> set[Any]:
    return set().union(*map(_caches_of, classes))


@per_class
def _caches_of(cls: type) -> list[Any]:
    members = (each for base in cls.__mro__ for each in vars(base).values())
    bare = (each.fget if type(each) is property else each for each in members)
    return [each for each in bare if type(each) is Cache]


def entries_for(cached: Any, owners: Container[int]) -> dict[Any, Any]:
    """The entries of the objects with these ids. Equal objects would share theirs."""
    return {
        key: result
        for key, result in entries_of(cached).copy().items()
        if type(key) is tuple and key and id(key[0]) in owners
        if not hashes_by_value(type(key[0]))
    }


def movable_entries(cached: Any, owners: Container[int]) -> dict[Any, Any]:
    """As `entries_for`, but raises Uncopyable if they could not be entered again."""
    entries = entries_for(cached, owners)
    if entries and cached.cache_info().maxsize is not None:
        raise refusal(cached, entries, "use functools.cache, or call its cache_clear()")
    return entries


def refusal(cached: Any, entries: dict[Any, Any], remedy: str) -> Uncopyable:
    why = f"whose results are in the cache of `{cached.__qualname__}`; {remedy} first"
    return Uncopyable(next(iter(entries))[0], why)


def copy_method_entries(copier: Copier) -> set[type]:
    """Enter the originals' results for their copies, and return all classes copied."""
    known = -1
    while known < len(copier.originals):  # A result may have cached methods too.
        known, classes = len(copier.originals), set(map(type, copier.originals))
        for cached in method_caches(classes):
            entries = entries_of(cached)
            for key, result in movable_entries(cached, copier.memo).items():
                entries.setdefault(copier.copy_all(key), copier.copy_all(result))
    return classes
