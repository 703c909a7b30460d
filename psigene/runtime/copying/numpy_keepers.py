"""Keepers for NumPy's arrays and random generators.

The runtime does not import NumPy. If a model holds such values, it is loaded already.
"""

import sys
from collections.abc import Iterable
from typing import Any

from .classes import package_of
from .keepers import Keeper


class Arrays(Keeper):
    """Keeps the elements of arrays. Views stay views, since all is written in place."""

    @staticmethod
    def parts(value: Any) -> Iterable[Any]:
        bare = _bare(value)
        if bare.dtype.names:
            return [
                bare[name] for name in bare.dtype.names if bare[name].dtype.hasobject
            ]
        if bare.dtype.kind == "O":
            return list(bare.flat)
        # A read-only view still changes with the array that it shows.
        is_view = isinstance(value.base, type(bare))
        return [value.base] if is_view and not value.flags.writeable else []

    def read(self, value: Any) -> Any:
        return _bare(value).copy() if value.flags.writeable else None

    def obstacle(self) -> tuple[object, str] | None:
        for value, saved in zip(self.values, self.saved, strict=True):
            if saved is None:
                continue
            if (value.shape, value.dtype) != (saved.shape, saved.dtype):
                return value, "an array whose shape or type was changed in place"
            if not value.flags.writeable:
                return value, "an array that was made read-only"
        return None

    def write(self, value: Any, saved: Any) -> None:
        if saved is not None:
            _bare(value)[...] = saved


class BitGenerators(Keeper):
    """Keeps the bit generators, in which a `numpy.random.Generator` has its state."""

    @staticmethod
    def parts(value: Any) -> Iterable[Any]:
        return [value.seed_seq]

    def read(self, value: Any) -> Any:
        return value.state

    def write(self, value: Any, saved: Any) -> None:
        value.state = saved


class Generators(Keeper):
    """Leads from each `numpy.random.Generator` to its bit generator."""

    @staticmethod
    def parts(value: Any) -> Iterable[Any]:
        return [value.bit_generator]

    def read(self, value: Any) -> None:
        return None

    def restore(self) -> None:
        pass


class SeedSequences(Keeper):
    """Keeps the count of children, on which the next `spawn` depends."""

    def read(self, value: Any) -> Any:
        return value.state

    def write(self, value: Any, saved: Any) -> None:
        if value.n_children_spawned != saved["n_children_spawned"]:
            value.__init__(**saved)  # The count is a read-only attribute.


class RandomStates(Keeper):
    """Keeps NumPy's older kind of generator."""

    def read(self, value: Any) -> Any:
        return value.get_state(legacy=False)

    def write(self, value: Any, saved: Any) -> None:
        value.set_state(saved)


def _bare(value: Any) -> Any:
    """A view without the behaviour of a subclass, such as a mask."""
    return sys.modules["numpy"].asarray(value)


_BY_NAME: dict[str, type[Keeper]] = {
    "ndarray": Arrays,
    "BitGenerator": BitGenerators,
    "Generator": Generators,
    "SeedSequence": SeedSequences,
    "RandomState": RandomStates,
}


def numpy_keeper(cls: type) -> type[Keeper] | None:
    """The keeper for exactly this class, if it is one of NumPy's."""
    return _BY_NAME.get(cls.__name__) if package_of(cls) == "numpy" else None
