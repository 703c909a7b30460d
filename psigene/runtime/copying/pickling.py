"""Pickling a simulation: for another process of the same version, not for storage."""

import gc
import io
import pickle
import weakref
from collections.abc import Iterable
from types import FunctionType, MethodType
from typing import Any

from ..objects.registry import Registry
from ..version import VERSION
from .arrays import has_memory, is_table, objects_in_table, refuse_shared_memory
from .caches import entries_for, method_caches, refusal
from .classes import hashes_by_value
from .copier import Uncopyable
from .flat import NEW, Flat, can_be_emptied
from .functions import is_of_class
from .reach import explain, holder_of
from .shared_code import describe_function
from .ways import DICT_ITERATORS

_HEADROOM = 40
_HASHING = (dict, set, frozenset)
_INEXACT = {*weakref.ProxyTypes, *DICT_ITERATORS}  # These would load as other things.


def blank(cls: type, version: str) -> Any:
    """What a pickle calls first, before it has loaded anything else."""
    if version != VERSION:
        raise pickle.UnpicklingError(
            f"this simulation was pickled by psigene {version}, but this is {VERSION}; "
            "a pickle is not for storage, so build it again from its scenario"
        )
    return object.__new__(cls)


def picklable(registry: Registry, state: object) -> object:
    """`state`, or if that would exhaust the stack, a flat form that loads as it.

    Raises PicklingError, naming the holder, for what cannot be pickled exactly.
    """
    try:
        _Rehearsal(registry).write_all(_nested(state))
    except RecursionError:
        rehearsal = _FlatRehearsal(registry, whole=set())
        rehearsal.write_all(state)
        if rehearsal.hashed & rehearsal.emptied:  # A key must be complete when loaded.
            rehearsal = _FlatRehearsal(registry, whole=rehearsal.hashed)
            rehearsal.write_all(state)
        return Flat(state, rehearsal.contents)
    return state


def _nested(state: object) -> object:
    """The caller's pickler may be some levels deeper when it comes to the state."""
    for _ in range(_HEADROOM):
        state = [state]
    return state


class _Rehearsal(pickle.Pickler):
    """Pickles the parts of a simulation for a trial, and explains a failure."""

    def __init__(self, registry: Registry) -> None:
        super().__init__(io.BytesIO(), 4)
        self._registry, self._simulation = registry, registry.simulation
        self._met: list[Any] = [None]

    def write_all(self, state: object) -> None:
        try:
            self._write(state)
            self._refuse_inexact()
        except Uncopyable as failure:
            problem = explain(failure, self._registry, "which cannot be pickled")
        except (TypeError, AttributeError, pickle.PicklingError) as error:
            problem = self._explain(error)
        else:
            return
        raise pickle.PicklingError(f"cannot pickle: {problem}")

    def _write(self, state: object) -> None:
        self.dump(state)

    def _refuse_inexact(self) -> None:
        classes = set(map(type, self._met))
        for value in self._met:
            cls = type(value)  # A method is pickled as the name of its function.
            if cls in _INEXACT or (cls is MethodType and not is_of_class(value)):
                raise Uncopyable(value)
        kinds = set(filter(has_memory, classes))
        arrays = [each for each in self._met if type(each) in kinds]
        refuse_shared_memory(arrays, arrays)
        for cached in method_caches(classes):
            if entries := entries_for(cached, set(map(id, self._met))):
                raise refusal(cached, entries, "call its cache_clear()")

    def _explain(self, error: Exception) -> str:
        culprit = self._met[-1]
        what = f"a {type(culprit).__name__}, which cannot be pickled ({error})"
        if type(culprit) is FunctionType:
            what = (
                f"{describe_function(culprit)}, which cannot be imported; use a "
                "method, a function of a module, or functools.partial"
            )
        return f"{holder_of(culprit, self._registry)} holds {what}"

    def persistent_id(self, obj: object) -> int | None:
        if type(obj) is bytearray:  # It never comes to `reducer_override`.
            self._met.append(obj)
        # Classes are left to the caller's pickler, which may send them by value.
        return 0 if obj is self._simulation or issubclass(type(obj), type) else None

    def reducer_override(self, obj: Any) -> Any:
        self._met.append(obj)
        # Tables share memory only until one is changed, so their arrays do not count.
        return (
            (list, (objects_in_table(obj),)) if is_table(type(obj)) else NotImplemented
        )


class _FlatRehearsal(_Rehearsal):
    """Finds the objects that can be pickled empty, with their contents afterwards."""

    def __init__(self, registry: Registry, whole: set[type]) -> None:
        super().__init__(registry)
        self.contents: list[tuple[object, object]] = []  # each object, and its state
        self.emptied: set[type] = set()
        self.hashed: set[type] = set()  # what the hash of some key may depend on
        self._whole = whole

    def _write(self, state: object) -> None:
        self.dump(state)
        done = 0
        while batch := self.contents[done:]:
            done = len(self.contents)
            self.dump(batch)

    def persistent_id(self, obj: Any) -> int | None:
        if issubclass(type(obj), _HASHING):
            self._note_keys(obj)
        return super().persistent_id(obj)

    def reducer_override(self, obj: Any) -> Any:
        cls, usual = type(obj), super().reducer_override(obj)
        if usual is not NotImplemented or cls in self._whole or not can_be_emptied(cls):
            return usual
        match recipe := obj.__reduce_ex__(4):
            case (make, (_,), state, None, None) if make is NEW and state is not None:
                self.emptied.add(cls)
                self.contents.append((obj, state))
                return make, (cls,)
        return recipe

    def _note_keys(self, keys: Iterable[object]) -> None:
        pending, seen = [key for key in keys if type(key) is not str], set()
        while pending:
            part = pending.pop()
            cls = type(part)
            if id(part) not in seen and (cls is dict or hashes_by_value(cls)):
                seen.add(id(part))
                self.hashed.add(cls)
                pending += gc.get_referents(part)
