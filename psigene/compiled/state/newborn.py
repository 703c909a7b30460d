"""Making Python's objects for the rows that a kernel has made, once Python is to look.

An object that can change is made empty, and the write-back then fills it like any other.
One that cannot is put together here, after all that it holds.
"""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import repeat
from types import CellType, FunctionType, MethodType
from typing import Any

from .image import Image
from .layout import Count
from .schema import Column
from .sources import DEFAULTS, ITEMS, MAXLEN, Place, Source, part_source
from .types import ABSENT, BOUND, Kind, Variant

Cell = tuple[Column, int]
"""A column and one of its rows."""


def make_newborn(image: Image) -> int:
    """Return how many there were."""
    young = {}
    for variant in image.schema.born:
        counts = image.counts(variant)
        if rows := range(counts[Count.OLD], counts[Count.ROWS]):
            young[variant] = rows
    if young:
        _Maker(image).make(young)
    return sum(map(len, young.values()))


def _is_immutable(variant: Variant) -> bool:
    cls = variant.cls
    return cls in BOUND or cls is FunctionType or issubclass(cls, tuple)


class _Maker:
    def __init__(self, image: Image) -> None:
        self._image, self._schema = image, image.schema
        self._spans = image.layout.tables
        self._variants = {tag: variant for variant, tag in image.schema.tags.items()}
        self._arrays: dict[Column, dict[str, Any]] = {}

    def make(self, young: dict[Variant, range]) -> None:
        for variant, rows in young.items():
            self._blank(variant, rows)
        for variant in filter(_is_immutable, young):
            for row in young[variant]:
                self._put_together(variant, row)
        for variant, rows in young.items():
            if variant.kind is Kind.FUNCTION:
                self._fill_cells(variant, rows)
            self._image.admit_newborn(variant, rows)

    def _blank(self, variant: Variant, rows: range) -> None:
        image, cls, first = self._image, variant.cls, self._spans[variant].start
        for column in self._schema.columns_of(variant):
            if not column.has_items:
                start = image.layout.columns[column.number].start
                blanks = [column.blank.subject] * len(rows)
                image.values[start + rows.start : start + rows.stop] = blanks
        if cls is deque:
            limits = self._schema.tables[variant][MAXLEN]
            new: list[Any] = [deque(maxlen=self._decode((limits, row))) for row in rows]
        elif _is_immutable(variant):
            new = [None] * len(rows)
        else:
            new = list(map(cls.__new__, repeat(cls, len(rows))))
        image.objects[first + rows.start : first + rows.stop] = new

    def _put_together(self, variant: Variant, row: int) -> None:
        """Chains of tuples may be too long for recursion."""
        objects, pending = self._image.objects, [(variant, row)]
        while pending:
            variant, row = pending[-1]
            if objects[place := self._spans[variant].start + row] is None:
                cells = list(self._contents(variant, row))
                if missing := [each for each in map(self._target, cells) if each]:
                    pending += missing
                    continue
                objects[place] = _whole(variant, list(map(self._decode, cells)))
            pending.pop()

    def _contents(self, variant: Variant, row: int) -> Iterator[Cell]:
        columns = self._schema.tables[variant]
        if variant.kind is Kind.COLLECTION:
            start = self._image.words((variant, "start"))[row]
            length = self._image.words((variant, "length"))[row]
            return zip(repeat(columns[ITEMS]), range(start, start + length))
        if variant.kind is Kind.FUNCTION:
            return iter([(columns[DEFAULTS], row)])
        count = len(variant.typing.keys if variant.typing else variant.cls._fields)
        return ((columns[part_source(at)], row) for at in range(count))

    def _fill_cells(self, variant: Variant, rows: range) -> None:
        columns, first = self._schema.tables[variant], self._spans[variant].start
        for row in rows:
            for at, cell in enumerate(
                self._image.objects[first + row].__closure__ or ()
            ):
                cell.cell_contents = self._decode(
                    (columns[Source(Place.CELL, at)], row)
                )

    def _words(self, cell: Cell) -> tuple[Variant, dict[str, Any]]:
        column, row = cell
        if (arrays := self._arrays.get(column)) is None:
            arrays = self._arrays[column] = {
                part: self._image.words((column, part), format)
                for part, format in column.formats.items()
            }
        if "tag" in arrays:
            return self._variants[arrays["tag"][row]], arrays
        return next(iter(column.type)), arrays

    def _target(self, cell: Cell) -> tuple[Variant, int] | None:
        """The row that a cell refers to, if that has no object yet."""
        variant, arrays = self._words(cell)
        if variant not in self._schema.born:
            return None
        row = arrays["row"][cell[1]]
        is_made = self._image.objects[self._spans[variant].start + row] is not None
        return None if is_made else (variant, row)

    def _decode(self, cell: Cell) -> Any:
        (variant, arrays), (column, row) = self._words(cell), cell
        if variant.kind is Kind.NUMBER:
            value = variant.cls(arrays["number"][row])
        elif variant.has_rows:
            value = self._image.objects[self._spans[variant].start + arrays["row"][row]]
        else:
            value = variant.subject
        self._image.values[self._image.layout.columns[column.number].start + row] = (
            value
        )
        return value


def _whole(variant: Variant, contents: list[Any]) -> Any:
    cls = variant.cls
    if variant.kind is Kind.FUNCTION:
        code, (defaults,) = variant.subject, contents
        cells = tuple(CellType() for _ in code.co_freevars)
        namespace = variant.site.holder.__globals__
        return FunctionType(
            code, namespace, None, None if defaults is ABSENT else defaults, cells
        )
    if not variant.typing:
        return tuple.__new__(cls, contents)
    names = variant.typing.names
    if variant.cls is partial:
        count = len(contents) - len(names)
        function, *arguments = contents[:count]
        keywords = dict(zip(names, contents[count:], strict=True))
        return partial(function, *arguments, **keywords)
    return cls(*contents) if cls is MethodType else getattr(contents[0], names[0])
