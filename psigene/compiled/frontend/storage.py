"""Loading values from columns, and storing them there."""

from collections.abc import Sequence

from ..ir.builder import literal
from ..ir.nodes import I64, Memory, Operand
from ..state.layout import COUNTS
from ..state.schema import Column
from ..state.sources import Source
from ..state.types import INT, Type, Variant, formats_of
from .context import Context
from .flow import assemble, by_variant, words_of
from .values import Scalar, Value

INDEXES = "indexes"
"""The region of the hash tables. Making one changes nothing that a model could see."""


def read(cx: Context, owner: Scalar, source: Source) -> Scalar:
    """What an object holds in a place, whichever variant the object has."""

    def act(alike: Scalar, _: object) -> Value:
        return load(cx, _columns(cx, alike, source), alike.tag, alike.row)

    _expose(cx, owner, source)
    value = by_variant(cx, owner, lambda table: type_of(cx, table, source), act)
    assert isinstance(value, Scalar)
    return value


def _expose(cx: Context, owner: Scalar, source: Source) -> None:
    """An object that is being made may be read before it has its attribute."""
    for birth in cx.births:
        if birth.obj.type <= owner.type and not birth.has_stored(cx.ir, source):
            birth.exposed.add(source)
            column = cx.column(birth.obj.only, source)
            cx.schema.widen(column, frozenset([column.blank]))


def type_of(cx: Context, table: Variant, source: Source) -> Type:
    return _used(cx, table, source).type


def is_written(cx: Context, table: Variant, source: Source) -> bool:
    column = cx.column(table, source)
    column.watchers.add(cx.ir.function.name)
    return column.is_written


def widen(
    cx: Context, owner: Scalar, source: Source, type_: Type, is_change: bool = True
) -> None:
    """Make a place ready to take values of a type."""
    for column in _columns(cx, owner, source):
        cx.schema.widen(column, type_)
        if is_change and not column.is_written:
            column.is_written = True
            cx.schema.outdated |= column.watchers


def write(
    cx: Context,
    owner: Scalar,
    source: Source,
    value: Scalar,
    row: Operand | None = None,
) -> None:
    """Store into a place that is ready for the value. An item has a `row` of its own."""

    def act(alike: Scalar, _: object) -> None:
        columns = _columns(cx, alike, source)
        type_ = columns[0].type
        words = words_of(cx, value, type_)
        for (part, format), word in zip(formats_of(type_).items(), words, strict=True):
            base = _base(cx, columns, alike.tag, part)
            cx.ir.store(_memory(columns[0], part, format), base, row or alike.row, word)

    by_variant(cx, owner, lambda table: type_of(cx, table, source), act)


def mark_blank(cx: Context, column: Column, row: Operand) -> None:
    base, tag = _base(cx, [column], row, "tag"), literal(cx.schema.tag(column.blank))
    cx.ir.store(_memory(column, "tag", "H"), base, row, tag)


def load(cx: Context, columns: Sequence[Column], tag: Operand, row: Operand) -> Scalar:
    """A row of one of some columns of the same type. The tag says whose table it is in."""
    type_ = columns[0].type
    if not type_:  # No object that could lead here has been seen yet.
        cx.exit()
    words = (
        cx.ir.load(
            _memory(columns[0], part, format), _base(cx, columns, tag, part), row
        )
        for part, format in formats_of(type_).items()
    )
    value = assemble(cx, type_, lambda _: next(words))
    assert isinstance(value, Scalar)
    return value


def item(cx: Context, table: Variant, source: Source, row: Operand) -> Scalar:
    """One of the items or keys that a table of collections holds."""
    return load(cx, [_used(cx, table, source)], literal(0), row)


def place_of(cx: Context, table: Variant, part: str) -> tuple[Memory, Operand]:
    """The array of a table's `start`s, `length`s or `capacity`s, or that of its counts."""
    base = cx.ir.value("slot", I64, literal(cx.schema.slot((table, part))))
    is_index = part in ("buckets", "heads", "links")
    return (
        Memory("q", INDEXES if is_index else f"{part} of {cx.schema.tag(table)}"),
        base,
    )


def extent(cx: Context, table: Variant, part: str, row: Operand) -> Operand:
    return cx.ir.load(*place_of(cx, table, part), row)


def count(cx: Context, table: Variant, which: int) -> Operand:
    return extent(cx, table, COUNTS, literal(which))


def half_of(
    cx: Context, owner: Scalar, source: Source, part: str
) -> tuple[Memory, Operand]:
    """The array of the low or the high words of a wide int."""
    widen(cx, owner, source, frozenset([INT]))
    columns = _columns(cx, owner, source)
    return _memory(columns[0], part, "q"), _base(cx, columns, owner.tag, part)


def _used(cx: Context, table: Variant, source: Source) -> Column:
    column = cx.column(table, source)
    column.users.add(cx.ir.function.name)
    return column


def _columns(cx: Context, owner: Scalar, source: Source) -> list[Column]:
    return [cx.column(table, source) for table in cx.schema.ordered(owner.type)]


def _memory(column: Column, part: str, format: str) -> Memory:
    """Two attributes of different names never overlap, and nor do two tables' items."""
    name = f"column {column.number}" if column.has_items else f".{column.source}"
    return Memory(format, f"{part} of {name}")


def _base(cx: Context, columns: Sequence[Column], tag: Operand, part: str) -> Operand:
    """The address of an array. Those of several columns are laid out by their tables' tags."""
    if len(columns) == 1:
        return cx.ir.value("slot", I64, literal(cx.schema.slot((columns[0], part))))
    by_tag = {cx.schema.tag(column.table): (column, part) for column in columns}
    tags = range(min(by_tag), max(by_tag) + 1)
    first = cx.schema.slot(*map(by_tag.get, tags))
    index = cx.ir.op("add", tag, first - tags.start)
    return cx.ir.value("slot", I64, index, detail=(first, first + len(tags)))
