"""Giving each variant the user's modules as an import leaves them.

Importing them anew makes new classes, which cannot use the programs that were compiled
for the old ones. So that is done only after a variant that may have changed something.
"""

import gc
import hashlib
import os
import pickle
import random
import sys
import types
from collections.abc import Callable
from enum import Enum
from functools import cached_property
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from ...runtime import plan_of
from ...runtime.backend import unhooked

_HOLDERS = (property, classmethod, staticmethod, types.MappingProxyType, types.CellType)
_STATELESS = (types.ModuleType, types.GetSetDescriptorType, types.MemberDescriptorType)


class FreshCode:
    """`load` imports the model, and `is_users` tells its files from those of libraries."""

    def __init__(
        self, load: Callable[[], None], is_users: Callable[[Path], bool]
    ) -> None:
        self._load, self._is_users = load, is_users
        self._environment = dict(os.environ)
        self._seen: set[str] = set()  # the names of modules
        self._packages: set[str] = set()
        self._fixed = {"psigene", *sys.stdlib_module_names}  # never imported anew
        self._pristine: bytes | None = None

    def renew(self, seed: int) -> None:
        """Undo all that variants have left, and seed the shared generators."""
        _seed(0)  # A module may hold one of them, and it is then part of its state.
        if self._pristine is None or self._digest() != self._pristine:
            self._pristine = None
            for name in self._modules():
                del sys.modules[name]
            os.environ.clear()
            os.environ.update(self._environment)
            self._load()
            _seed(0)
            self._pristine = self._digest()
        _seed(seed)

    def _modules(self) -> dict[str, types.ModuleType]:
        for name in sys.modules.keys() - self._seen:
            self._seen.add(name)
            self._classify(name, sys.modules[name])
        ours = self._packages - self._fixed
        return {n: m for n, m in sys.modules.items() if n.partition(".")[0] in ours}

    def _classify(self, name: str, module: object) -> None:
        file = getattr(module, "__dict__", {}).get("__file__") or ""
        if file.endswith(tuple(EXTENSION_SUFFIXES)):
            # Compiled extensions cannot be imported twice.
            self._fixed.add(name.partition(".")[0])
        elif file and self._is_users(Path(file)):
            # The classes of a model are the user's even if they are installed.
            classes = (each for each in vars(module).values() if isinstance(each, type))
            bases = [cls.__bases__[0].__module__ for cls in classes if plan_of(cls)]
            self._packages.update(each.partition(".")[0] for each in (name, *bases))

    def _digest(self) -> bytes | None:
        """None if there is something that cannot be looked into, such as an open file."""
        modules, digest = self._modules(), hashlib.sha256()
        state = {name: _members(module) for name, module in modules.items()}
        try:
            _StatePickler(digest.update, set(modules)).dump((state, dict(os.environ)))
        except Exception:  # noqa: BLE001 - Pickling runs the user's code.
            return None
        return digest.digest()


class _StatePickler(pickle.Pickler):
    """Writes what classes and functions hold, where a pickle would have only their names.

    What it writes is compared, and never loaded.
    """

    def __init__(self, write: Callable[[bytes], None], modules: set[str]) -> None:
        super().__init__(types.SimpleNamespace(write=write), pickle.HIGHEST_PROTOCOL)
        self._modules = modules

    def reducer_override(self, obj: Any) -> Any:
        if obj is int:
            return NotImplemented
        state = self._state_of(obj)
        return state if state is NotImplemented else (int, (), state)

    def _state_of(self, obj: Any) -> Any:
        if isinstance(obj, type):
            return _members(obj) if obj.__module__ in self._modules else id(obj)
        if isinstance(obj, types.FunctionType):
            held = obj.__defaults__, obj.__kwdefaults__, obj.__closure__, vars(obj)
            return id(obj), held
        if isinstance(obj, _HOLDERS):
            return gc.get_referents(obj)
        if isinstance(obj, Enum):
            return vars(obj)
        if isinstance(obj, cached_property):
            return obj.func
        if hasattr(type(obj), "cache_info") and obj.__module__ in self._modules:
            return tuple(obj.cache_info()), obj.__wrapped__
        # What generated code takes from psigene holds caches, but nothing of a run.
        home = type(obj).__module__.partition(".")[0]
        if isinstance(obj, _STATELESS) or home in ("psigene", "_abc"):
            return id(obj)
        return NotImplemented


def _members(holder: object) -> dict[str, object]:
    """Without the hooks of observers, and Python's own notes such as `__spec__`."""
    members = {name: unhooked(each, None) for name, each in vars(holder).items()}
    return {
        name: each
        for name, each in members.items()
        if isinstance(each, types.FunctionType)
        or not (each is None or (name.startswith("__") and name.endswith("__")))
    }


def _seed(seed: int) -> None:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
