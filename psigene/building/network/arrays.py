"""The numbers that a step works on, in lists for Python or in buffers for a kernel."""

import math
from array import array
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar

from .sparsity import Sparsity

T = TypeVar("T")


class Vector(Protocol[T]):
    """What a list and a memoryview have in common."""

    def __len__(self) -> int: ...
    def __getitem__(self, at: int, /) -> T: ...
    def __setitem__(self, at: int, value: T, /) -> None: ...


class Storage(NamedTuple):
    """Makes vectors of a given length, filled with zeros."""

    floats: Callable[[int], Vector[float]]
    ints: Callable[[int], Vector[int]]


def _buffer(code: str, length: int) -> Any:
    return memoryview(array(code, [0]) * length)


LISTS = Storage(lambda length: [0.0] * length, lambda length: [0] * length)
BUFFERS = Storage(lambda size: _buffer("d", size), lambda size: _buffer("i", size))


class NetworkValues:
    """The values of the objects, by slot. Each but `carried` is one of the `quantities`."""

    def __init__(self, sparsity: Sparsity, storage: Storage) -> None:
        self.temperature = storage.floats(sparsity.node_count)
        self.capacity = storage.floats(sparsity.count)
        self.conductance = storage.floats(len(sparsity.near))
        self.power = storage.floats(len(sparsity.heated))
        controllers = len(sparsity.control_paths) // 3
        self.heat_below = storage.floats(controllers)
        self.cool_above = storage.floats(controllers)
        self.max_heating = storage.floats(controllers)
        self.max_cooling = storage.floats(controllers)
        self.forced = storage.floats(controllers)
        for at in range(controllers):
            self.forced[at] = math.inf
        self.load = storage.floats(controllers)
        self.rate = storage.floats(len(sparsity.flow_a))
        self.share = storage.floats(len(sparsity.flow_a))
        for flow in sparsity.derived:
            self.share[flow] = 1.0
        # For each stream, the rate of its flow in its direction, or else zero.
        self.carried = storage.floats(len(sparsity.upstream))
