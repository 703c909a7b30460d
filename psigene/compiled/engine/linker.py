"""Linking: giving a program the state image of one simulation."""

from contextlib import suppress
from typing import NamedTuple

from ..state.census import Census
from ..state.image import Image, Outgrown
from ..state.layout import Layout, Misfit
from ..state.packing import packed, sizes_of
from ..state.schema import Schema
from ..state.tracing import Trace
from ..state.types import Variant
from .exchange import Exchange
from .records import Records

_MOST_TRACED = 200_000  # values, beyond which a trace is not worth its memory


class _Known(NamedTuple):
    layout: Layout
    memory: bytes
    records: Records
    trace: Trace


class Linker:
    """It belongs to one program, and tries the latest layout before it makes another."""

    def __init__(self, schema: Schema, control_words: int, has_scratch: bool) -> None:
        self._schema, self._sizes = schema, (control_words, has_scratch)
        self._known: _Known | None = None
        self._latest: Records | None = None  # They serve any census of the same sizes.

    def link(self, roots: dict[Variant, object], is_typical: bool) -> Exchange:
        """An exchange whose image is up to date. Raises Misfit if there can be none.

        If others are likely to be linked as this one is, its layout is kept for them.
        """
        with suppress(Outgrown):
            if exchange := self._by_trace(roots):
                return exchange
        return self._by_census(roots, is_typical)

    def _by_trace(self, roots: dict[Variant, object]) -> Exchange | None:
        known = self._known
        if not (known and (found := known.trace.follow(roots))):
            return None
        objects, values, updates = found
        image = Image(
            known.layout, memoryview(bytearray(known.memory)), objects, values
        )
        for update in updates:
            image.update(*update)
        image.settle()
        return _up_to_date(image, known.records)

    def _by_census(self, roots: dict[Variant, object], is_typical: bool) -> Exchange:
        if not self._schema.assumptions.hold():
            raise Misfit("a function or a class has been changed")
        census = Census(self._schema)
        for variant, root in roots.items():
            census.admit(variant, [root])
        census.catch_up()
        sizes, records = sizes_of(census), self._latest
        if records and records.layout.sizes != sizes:
            records = None
        layout = (
            records.layout if records else Layout(self._schema, sizes, *self._sizes)
        )
        image = Image.of_census(census, layout, packed(census, layout))
        self._latest = records = records or Records(layout, image.objects)
        if is_typical and layout.size <= _MOST_TRACED and not self._schema.born:
            self._known = _Known(
                layout, bytes(image.memory), records, Trace(census, layout)
            )
        return _up_to_date(image, records)


def _up_to_date(image: Image, records: Records) -> Exchange:
    exchange = Exchange(image, records)
    exchange.take_in()
    return exchange
