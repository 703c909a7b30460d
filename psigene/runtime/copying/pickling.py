"""Pickling a simulation: for another process of the same version, not for storage."""

import copyreg
import gc
import io
import pickle
from collections.abc import Iterable
from types import FunctionType
from typing import Any

from ..objects.registry import Registry
from ..version import VERSION
from .copier import hashes_by_value, set_state
from .forking import describe_function, holder_of

_HEADROOM = 40
_HASHING = (dict, set, frozenset)
_NEW = copyreg.__newobj__  # type: ignore[attr-defined]


def blank(cls: type, version: str) -> Any:
    """What a pickle calls first, before it has loaded anything else."""
    if version != VERSION:
        raise pickle.UnpicklingError(
            f"this simulation was pickled by psigene {version}, but this is {VERSION}; "
            "a pickle is not for storage, so build it again from its scenario"
        )
    return object.__new__(cls)


def is_too_deep(registry: Registry, state: object) -> bool:
    """Whether pickling the state in the usual way would exhaust the stack.

    Raises PicklingError, naming the holder, for what cannot be pickled in any way.
    """
    for _ in range(_HEADROOM):
        state = [state]
    try:
        _Probe(registry).write(state)
    except RecursionError:
        return True
    return False


def flatten(registry: Registry, state: object) -> bytes:
    """Pickle objects empty at first, and their contents afterwards, side by side.

    Links between them then need no recursion, however long their chains.
    """
    pickler = _Flattener(registry, whole=set())
    pickler.write_all(state)
    if pickler.hashed & pickler.emptied:  # a key must be complete when it is loaded
        pickler = _Flattener(registry, whole=pickler.hashed)
        pickler.write_all(state)
    return pickler.file.getvalue()


def unflatten(simulation: object, data: bytes) -> Any:
    unpickler = _Unflattener(io.BytesIO(data), simulation)
    state, contents = unpickler.load(), []
    while batch := unpickler.load():
        contents += batch
    # A `__setstate__` may look into its parts: those go last, the inner ones first.
    contents.reverse()
    contents.sort(key=lambda pair: hasattr(type(pair[0]), "__setstate__"))
    for obj, content in contents:
        set_state(obj, content)
    return state


class _Pickler(pickle.Pickler):
    """Pickles the parts of a simulation, and explains a failure."""

    def __init__(self, registry: Registry) -> None:
        self.file = io.BytesIO()
        super().__init__(self.file, 4)
        self._registry, self._simulation = registry, registry.simulation
        self._latest: object = None

    def write(self, value: object) -> None:
        try:
            self.dump(value)
        except (TypeError, AttributeError, pickle.PicklingError) as error:
            culprit = self._latest
            what = f"a {type(culprit).__name__}, which cannot be pickled ({error})"
            if isinstance(culprit, FunctionType):
                what = (
                    f"{describe_function(culprit)}, which cannot be imported; use a "
                    "method, a function of a module, or functools.partial"
                )
            holder = holder_of(culprit, self._registry)
            raise pickle.PicklingError(
                f"cannot pickle: {holder} holds {what}"
            ) from None

    def persistent_id(self, obj: object) -> int | None:
        return 0 if obj is self._simulation else None

    def reducer_override(self, obj: Any) -> Any:
        self._latest = obj
        return NotImplemented


class _Probe(_Pickler):
    def persistent_id(self, obj: object) -> int | None:
        # Classes are left to the caller's pickler, which may send them by value.
        return 0 if obj is self._simulation or isinstance(obj, type) else None


class _Flattener(_Pickler):
    def __init__(self, registry: Registry, whole: set[type]) -> None:
        super().__init__(registry)
        self.emptied: set[type] = set()
        self.hashed: set[type] = set()  # what the hash of some key may depend on
        self._whole = whole
        self._unfilled: list[tuple[object, object]] = []

    def write_all(self, state: object) -> None:
        self.write(state)
        while self._unfilled:
            batch, self._unfilled = self._unfilled, []
            self.write(batch)
        self.write(None)

    def persistent_id(self, obj: Any) -> int | None:
        if issubclass(type(obj), _HASHING):
            self._note_keys(obj)
        return 0 if obj is self._simulation else None

    def reducer_override(self, obj: Any) -> Any:
        self._latest, cls = obj, obj.__class__
        is_global = isinstance(obj, type | FunctionType)
        if is_global or cls in self._whole or cls in copyreg.dispatch_table:
            return NotImplemented
        match recipe := obj.__reduce_ex__(4):
            case (make, arguments, state, None, None) if (
                make is _NEW and state is not None
            ):
                self.emptied.add(cls)
                self._unfilled.append((obj, state))
                return make, arguments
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


class _Unflattener(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, simulation: object) -> None:
        super().__init__(file)
        self._simulation = simulation

    def persistent_load(self, pid: object) -> object:
        return self._simulation
