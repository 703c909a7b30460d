"""Checkpoints: the memory that a kernel copies now and then, so that it can roll back."""

import ctypes
import math
from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..state.buffers import address_of
from ..state.cpython import TWISTER_OFFSET, TWISTER_WORDS, word
from ..state.image import Image
from ..state.layout import COUNTS, Count
from ..state.sources import TWISTER
from .native.control import Control

_SHARE = 0.03  # of the running time, at most
_SECONDS_PER_BYTE, _SECONDS_PER_REGION = 1e-10, 1e-8  # of copying
_SHORTEST_STRIDE = 20e-6  # seconds, which is also the most that a rollback repeats
_ONE = array("q", [1])
# These words tell where things are, which may have changed since a state was saved.
_ADDRESSES = (
    Control.REGIONS,
    Control.REGION_COUNT,
    Control.GAUGES,
    Control.GAUGE_COUNT,
)


class _Region(NamedTuple):
    address: int
    item_size: int
    count_address: int = _ONE.buffer_info()[0]
    room: int = 1

    @property
    def used(self) -> int:
        """In bytes."""
        return self.item_size * word(self.count_address, 0)


class Checkpoints:
    """They cover what a kernel changes in the image, in some arrays and in some generators."""

    def __init__(
        self, image: Image, arrays: list[Any], twisters: list[Any], is_needed: bool
    ) -> None:
        regions = list(_regions(image, arrays, twisters)) if is_needed else []
        size = sum(each.item_size * each.room for each in regions)
        self._spare, self._records = bytearray(size + 1), array("q")
        place = address_of(memoryview(self._spare))
        for address, item_size, count_address, room in regions:
            self._records.extend((address, place, item_size, count_address))
            place += item_size * room
        image.control[Control.REGIONS] = self._records.buffer_info()[0]
        image.control[Control.REGION_COUNT] = len(regions)
        copying = size * _SECONDS_PER_BYTE + len(regions) * _SECONDS_PER_REGION
        self.stride_seconds = (
            max(_SHORTEST_STRIDE, copying / _SHARE) if regions else math.inf
        )


class SavedState:
    """A checkpoint that Python keeps."""

    def __init__(self, image: Image, arrays: list[Any], twisters: list[Any]) -> None:
        self._image, self._layout = image, image.layout
        self._beside, self._old = [*arrays, *twisters], self._old_rows()
        self._copies = [
            (each.address, ctypes.string_at(each.address, each.used))
            for each in _regions(image, arrays, twisters)
        ]

    def fits(self, arrays: list[Any], twisters: list[Any]) -> bool:
        """Whether all is where it was, and Python has the same objects."""
        return (
            self._image.layout is self._layout
            and self._old_rows() == self._old
            and list(map(id, self._beside)) == list(map(id, [*arrays, *twisters]))
        )

    def put_back(self) -> None:
        control = self._image.control
        present = [control[at] for at in _ADDRESSES]
        for address, content in self._copies:
            ctypes.memmove(address, content, len(content))
        for at, address in zip(_ADDRESSES, present, strict=True):
            control[at] = address

    def _old_rows(self) -> list[int]:
        return [self._image.counts(each)[Count.OLD] for each in self._layout.growing]


def twisters_in(image: Image) -> list[Any]:
    tables = (each.table for each in image.schema.columns if each.source is TWISTER)
    return [each for table in tables for each in image.rows_of(table)]


def _regions(image: Image, arrays: list[Any], twisters: list[Any]) -> Iterator[_Region]:
    layout, first = image.layout, image.address
    yield _Region(first + layout.changing.start, len(layout.changing))
    for table in layout.growing:
        counts, size = first + layout.offsets[table, COUNTS], layout.sizes[table]
        for each in layout.arrays_of(table, only_changing=True):
            room = size.row_room if each.counter is Count.ROWS else size.item_room
            yield _Region(
                first + each.offset, each.item_size, counts + 8 * each.counter, room
            )
    for view in (memoryview(each) for each in arrays):
        yield _Region(address_of(view), view.nbytes)
    for each in twisters:
        yield _Region(id(each) + TWISTER_OFFSET, 4 * (1 + TWISTER_WORDS))
