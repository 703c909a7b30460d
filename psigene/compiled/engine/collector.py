"""The collector as Python sees it: its records for one image, and the room that it leaves."""

from array import array
from collections.abc import Iterable
from functools import cache
from itertools import chain
from time import perf_counter

from ..frontend.procedures import library_code
from ..llvm.machine_code import MachineCode
from ..state.image import Image
from ..state.layout import COUNTS, EXTENTS, Count
from ..state.schema import Column, Slot
from ..state.types import Variant
from .native.collect import Heap, collect
from .records import address

_AMPLE = 8192  # This many spare rows are enough for a table with few that live.
_GROWTH = 4
_ENLARGING, _ENLARGING_A_CELL = 1e-3, 2e-8  # seconds


@cache
def collector_code() -> MachineCode:
    return library_code({collect: 0})


class Collector:
    """It must be made anew when the image has been enlarged."""

    def __init__(self, image: Image) -> None:
        self._image, self._layout, schema = image, image.layout, image.schema
        self._collect = collector_code().function("collect", 0)
        self._kept: list[array[int]] = []  # The records point into these.
        self._seconds = 0.0
        growing = set(self._layout.growing)
        tables = [
            each
            for each in self._layout.tables
            if each in growing or any(c.is_written for c in self._links(each))
        ]
        heaps = self._keep(chain.from_iterable(map(self._heap, tables)))
        by_tag = [0] * (max(schema.tags.values()) + 1)
        for at, table in enumerate(tables):
            if table in schema.born:
                by_tag[schema.tags[table]] = heaps + 8 * Heap.SIZE * at
        most = max(max(self._layout.sizes[each][2:]) for each in self._layout.growing)
        header = [heaps, len(tables), self._keep(by_tag), self._zeros("q", most)]
        self._address = self._keep([self._keep(header)])  # a directory of one slot
        self.gauges = array("q", chain.from_iterable(self._gauges()))
        """For the main loop: where each count is, and at which value to collect."""

    def collect(self) -> None:
        self._collect(self._address)

    def make_room(self, is_stuck: bool) -> bool:
        """Collect, and return True if the image had to be enlarged too.

        A kernel `is_stuck` if a single call needs more room than there is.
        """
        started = perf_counter()
        cost = _ENLARGING + _ENLARGING_A_CELL * len(self._image.values)
        before = self._in_use() if self._seconds > cost else None
        self.collect()
        self._seconds += perf_counter() - started + 10e-6
        if not (is_stuck or before or self._is_crowded()):
            return False
        self._seconds, after = 0.0, {t: self._alive(t) for t in self._layout.growing}
        rooms = {
            table: self._rooms_for(table, (before or after)[table], after, is_stuck)
            for table in after
        }
        if all(room == self._layout.sizes[table][2:] for table, room in rooms.items()):
            return False
        self._image.enlarge(rooms)
        return True

    def _rooms_for(
        self,
        table: Variant,
        before: tuple[int, int],
        after: dict[Variant, tuple[int, int]],
        is_stuck: bool,
    ) -> tuple[int, int]:
        """A collection's time goes by all that lives, so a busy table gets room to match."""
        ample = max(_AMPLE, sum(map(sum, after.values())))

        def room_for(used: int, live: int, room: int) -> int:
            is_busy = 3 * used > room and room < max(ample, 2 * _GROWTH * live)
            return _GROWTH * room if is_stuck or is_busy else room

        rooms = self._layout.sizes[table][2:]
        rows, items = map(room_for, before, after[table], rooms)
        return rows if table in self._image.schema.born else rooms[0], items

    def _in_use(self) -> dict[Variant, tuple[int, int]]:
        return {
            each: tuple(self._image.counts(each)[:2]) for each in self._layout.growing
        }

    def _alive(self, table: Variant) -> tuple[int, int]:
        """A collection moves items together only if they take much of their room."""
        rows, items = self._image.counts(table)[:2]
        return rows, items and sum(self._image.words((table, "capacity"))[:rows])

    def _is_crowded(self) -> bool:
        words, first = self._image.memory.cast("q"), self._image.address
        pairs = zip(self.gauges[::2], self.gauges[1::2], strict=True)
        return any(3 * words[(place - first) // 8] > 2 * most for place, most in pairs)

    def _gauges(self) -> Iterable[tuple[int, int]]:
        for table in self._layout.growing:
            counts, size = self._at((table, COUNTS)), self._layout.sizes[table]
            if table in self._image.schema.born:
                yield counts + 8 * Count.ROWS, size.row_room * 3 // 4
            if size.item_room:
                yield counts + 8 * Count.ITEMS, size.item_room * 3 // 4

    def _links(self, table: Variant) -> list[Column]:
        schema = self._image.schema
        return [
            c
            for c in schema.columns_of(table)
            if not schema.born.keys().isdisjoint(c.type)
        ]

    def _heap(self, table: Variant) -> list[int]:
        layout, schema, links = self._layout, self._image.schema, self._links(table)
        arrays = layout.arrays_of(table, only_changing=False)
        arrays.sort(key=lambda each: each.counter)
        item_arrays = sum(each.counter is Count.ITEMS for each in arrays)
        room = layout.sizes[table].row_room if table in schema.born else 0
        link_words = (
            (
                self._at((c, "tag")),
                schema.tags[next(iter(c.type))],
                self._at((c, "row")),
                c.is_written,
            )
            for c in links
        )
        array_words = (
            (self._image.address + each.offset, each.item_size) for each in arrays
        )
        return [
            self._at((table, COUNTS)),
            *(self._keep(chain.from_iterable(link_words)), len(links)),
            self._keep(chain.from_iterable(array_words)),
            *(len(arrays) - item_arrays, item_arrays),
            *(self._at((table, part)) for part in EXTENTS),
            *(self._zeros("I", room), self._zeros("I", room), 0, 0),
            *(self._at((table, part)) for part in ("buckets", "holes", "links")),
        ]

    def _at(self, slot: Slot) -> int:
        offset = self._layout.offsets.get(slot)
        return self._image.address + offset if offset else 0

    def _keep(self, words: Iterable[int]) -> int:
        self._kept.append(array("q", words))
        return address(self._kept[-1])

    def _zeros(self, format: str, count: int) -> int:
        self._kept.append(array(format, [0]) * count)
        return address(self._kept[-1])
