"""Pickling a simulation: for another process of the same version, not for storage."""

import copyreg
import io
import pickle
from types import FunctionType
from typing import Any

from .copying import set_state
from .version import VERSION

_HEADROOM = 40
_NEW = copyreg.__newobj__  # type: ignore[attr-defined]


def blank(cls: type, version: str) -> Any:
    """What a pickle calls first, before it has loaded anything else."""
    if version != VERSION:
        raise pickle.UnpicklingError(
            f"this simulation was pickled by psigene {version}, but this is {VERSION}; "
            "a pickle is not for storage, so build it again from its scenario"
        )
    return object.__new__(cls)


def is_too_deep(simulation: object, state: object) -> bool:
    """Whether pickling the state in the usual way would exhaust the stack."""
    for _ in range(_HEADROOM):
        state = [state]
    try:
        _Probe(io.BytesIO(), simulation).dump(state)
    except RecursionError:
        return True
    except (TypeError, pickle.PicklingError):
        pass  # the caller's pickler may be able to, or will say why not
    return False


class _Probe(pickle.Pickler):
    def __init__(self, file: io.BytesIO, simulation: object) -> None:
        super().__init__(file)
        self._simulation = simulation

    def persistent_id(self, obj: object) -> int | None:
        is_stub = obj is self._simulation or isinstance(obj, FunctionType | type)
        return 0 if is_stub else None


def flatten(simulation: object, state: object, objects: list[Any]) -> bytes:
    """Pickle objects empty at first, and their contents afterwards, side by side.

    Links between them then need no recursion, however long their chains.
    """
    file = io.BytesIO()
    pickler = _Flattener(file, simulation, {type(obj) for obj in objects})
    pickler.dump(objects)
    while pickler.unfilled:
        batch, pickler.unfilled = pickler.unfilled, []
        pickler.dump(batch)
    pickler.dump(None)
    pickler.flattens = False
    pickler.dump(state)
    return file.getvalue()


def unflatten(simulation: object, data: bytes) -> Any:
    unpickler = _Unflattener(io.BytesIO(data), simulation)
    unpickler.load()
    while batch := unpickler.load():
        for obj, state in batch:
            set_state(obj, state)
    return unpickler.load()


class _Flattener(pickle.Pickler):
    def __init__(
        self, file: io.BytesIO, simulation: object, classes: set[type]
    ) -> None:
        super().__init__(file, 4)
        self.unfilled: list[tuple[object, object]] = []
        self.flattens = True
        self._simulation, self._classes = simulation, classes

    def persistent_id(self, obj: object) -> int | None:
        return 0 if obj is self._simulation else None

    def reducer_override(self, obj: Any) -> Any:
        if self.flattens and type(obj) in self._classes:
            match obj.__reduce_ex__(4):
                case (make, arguments, state, None, None) if make is _NEW and state:
                    self.unfilled.append((obj, state))
                    return make, arguments
        return NotImplemented


class _Unflattener(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, simulation: object) -> None:
        super().__init__(file)
        self._simulation = simulation

    def persistent_load(self, pid: object) -> object:
        return self._simulation
