"""Making objects, collections and bound functions: each takes the next row of its table.

A value that only the front end knows, such as a written-out tuple, gets a row when it is
*kept*. Nothing is freed here; the engine's collector does that between events.
"""

from collections import deque
from collections.abc import Callable, Hashable, Sequence

from ..ir.builder import literal
from ..ir.nodes import Operand
from ..state.classify import variant_of
from ..state.layout import COUNTS, EXTENTS, Count
from ..state.schema import Column, Schema
from ..state.sources import ITEMS, KEYS, MAXLEN, Source, part_source
from ..state.types import DICTS, Kind, Origin, Typing, Variant, Watched, key_of
from . import storage
from .context import Context, is_ours
from .exits import RARE_BRANCH, Escape
from .flow import by_variant
from .library import dicts, lists
from .values import Macro, Scalar, ScratchList, Tuple, Value

CHANGEABLE = (list, deque, *DICTS)


def new_row(cx: Context, variant: Variant) -> Scalar:
    """Whoever calls this must tell the schema what it then stores, by `note_birth`."""
    cx.schema.born.setdefault(variant, None)
    obj = cx.single(variant, row=claim(cx, variant, Count.ROWS, literal(1)))
    cx.blanked[variant] = columns = tagged_blanks(cx.schema, variant)
    for column in columns:
        storage.mark_blank(cx, column, obj.row)
    return obj


def tagged_blanks(schema: Schema, variant: Variant) -> list[Column]:
    return [each for each in schema.blanks_of(variant) if len(each.type) > 1]


def claim(cx: Context, variant: Variant, which: Count, count: Operand) -> Operand:
    """Take some rows or items, and return the first."""
    ir, first = cx.ir, storage.count(cx, variant, which)
    end = ir.op("add", first, count)
    room = Count.ROW_ROOM if which is Count.ROWS else Count.ITEM_ROOM
    cx.exit_if_full(ir.op("lt", storage.count(cx, variant, room), end))
    ir.store(*storage.place_of(cx, variant, COUNTS), literal(which), end)
    return first


def put(
    cx: Context,
    owner: Scalar,
    source: Source,
    value: Value,
    *,
    row: Operand | None = None,
    is_change: bool = False,
) -> None:
    """Store any value in a place. An item has a `row` of its own."""
    scalar = ready_for(cx, owner, source, value)
    storage.widen(cx, owner, source, scalar.type, is_change)
    storage.write(cx, owner, source, scalar, row)


def ready_for(cx: Context, owner: Scalar, source: Source, value: Value) -> Scalar:
    """A collection must have the site that a census would give it in that place."""
    sites = [cx.column(each, source).site for each in cx.schema.ordered(owner.type)]
    scalar = kept(cx, value, sites[0])
    for variant in cx.schema.ordered(scalar.type):
        is_homeless = (
            type(variant.site) is Origin and variant.site not in cx.schema.profile.homes
        )
        if variant.kind is Kind.OBJECT and is_homeless:
            raise Escape(frozenset([variant.site]), sites[0])
        if variant.kind is Kind.COLLECTION and type(variant.site) is not Watched:
            for site in sites:
                cx.schema.profile.merge(variant.site, site)
    return scalar


def kept(cx: Context, value: Value, site: Hashable = None) -> Scalar:
    if isinstance(value, Macro):
        return value.keep()
    if isinstance(value, Tuple | ScratchList) and value.origins:
        raise Escape(value.origins, site)
    if isinstance(value, Tuple | ScratchList) and value.cls is tuple:
        return _filled(cx, value, site or cx.schema.profile.site_for(cx.origin()))
    if not isinstance(value, Scalar):
        cx.refuse(f"this keeps {value}", "make it a list or a tuple")
    return value


# Collections


def fresh(cx: Context, value: Tuple | ScratchList) -> Value:
    """A collection that was just made. It stays in the front end unless it is known to escape."""
    if value.cls not in CHANGEABLE:
        return value
    if (site := home_of_new(cx)) is not None:
        return _filled(cx, value, site)
    value.origins = frozenset([cx.origin()])
    return value


def home_of_new(cx: Context) -> Hashable:
    """The site for the collections that the present expression makes, if they are real."""
    profile = cx.schema.profile
    return profile.site_for(profile.homes.get(cx.origin()))


def new_collection(
    cx: Context, cls: type, site: Hashable, room: Operand, maxlen: Value | None = None
) -> Scalar:
    variant = Variant(Kind.COLLECTION, cls, site)
    new = new_row(cx, variant)
    for source in sources_of(variant):
        storage.widen(cx, new, source, frozenset(), cls in CHANGEABLE)
    if cls is deque:
        put(cx, new, MAXLEN, maxlen or cx.constant(None))
    start = claim(cx, variant, Count.ITEMS, room)
    for part, word in zip(EXTENTS, (start, literal(0), room), strict=True):
        set_extent(cx, new, part, word)
    for part in ("buckets", "holes") if variant.is_dict else ():
        set_extent(cx, new, part, literal(0))
    cx.schema.note_birth(variant, [MAXLEN])
    return new


def sources_of(variant: Variant) -> tuple[Source, ...]:
    return (ITEMS, KEYS) if variant.is_dict else (ITEMS,)


def set_extent(cx: Context, collection: Scalar, part: str, word: Operand) -> None:
    variant = collection.only
    cx.ir.store(*storage.place_of(cx, variant, part), collection.row, word)


def allow_changes(cx: Context, collection: Scalar) -> None:
    """Leave to Python unless a kernel may change the collection."""
    variant = collection.only
    if variant.subject not in CHANGEABLE:
        cx.refuse(f"this changes {variant}", "use a list, a deque or a dict")
    if type(variant.site) is Watched:
        cx.refuse(f"this changes {variant} that has an inverse relation", RARE_BRANCH)
    if variant in cx.schema.profile.aliased:
        cx.refuse("this changes the `__dict__` of an object", "assign the attribute")
    refuse_in_readings(cx, f"changes {variant}")
    for source in sources_of(variant):
        storage.widen(cx, collection, source, frozenset())


def refuse_in_readings(cx: Context, deed: str) -> None:
    if cx.is_service and not all(
        is_ours(frame.code) or frame.is_trusted for frame in cx.frame.stack()
    ):
        cx.refuse(
            f"this {deed} while a service reads a value", "do it in a computation"
        )


def _filled(cx: Context, value: Tuple | ScratchList, site: Hashable) -> Scalar:
    length = literal(len(value.members)) if isinstance(value, Tuple) else value.length
    new = new_collection(cx, value.cls, site, length)
    if isinstance(value, ScratchList):
        cx.call(lists.fill, new, value)
    elif value.cls is dict:
        for pair in value.members:
            assert isinstance(pair, Tuple)
            cx.call(dicts.set_entry, new, *pair.members)
    else:
        start = storage.extent(cx, new.only, "start", new.row)
        for at, member in enumerate(value.members):
            put(cx, new, ITEMS, member, row=cx.ir.op("add", start, at))
        set_extent(cx, new, "length", length)
    return new


# Objects whose variant depends on what they hold


def by_keys(
    cx: Context,
    values: Sequence[Value],
    act: Callable[[list[Value], tuple[Hashable, ...]], Value],
) -> Value:
    """Translate `act` for each choice of the values' keys."""
    if not values:
        return act([], ())

    def with_first(first: Value, key: Hashable) -> Value:
        return by_keys(
            cx, values[1:], lambda rest, keys: act([first, *rest], (key, *keys))
        )

    first = values[0]
    if isinstance(first, Tuple | ScratchList):
        return with_first(first, first.cls)
    return by_variant(cx, kept(cx, first), _key_of, with_first)


def _key_of(variant: Variant) -> Hashable:
    """A function that is a constant here may count as data where a census meets it."""
    return key_of(
        variant_of(variant.subject) if variant.kind is Kind.CONSTANT else variant
    )


def new_bound(cx: Context, cls: type, parts: Sequence[Value], *names: str) -> Scalar:
    """A bound method or a partial."""

    def make(alike: list[Value], keys: tuple[Hashable, ...]) -> Value:
        return new_record(cx, Variant(Kind.OBJECT, cls, Typing(keys, names)), alike)

    return kept(cx, by_keys(cx, parts, make))


def new_record(cx: Context, variant: Variant, parts: Sequence[Value]) -> Scalar:
    """An object that is nothing but its parts."""
    new, sources = new_row(cx, variant), list(map(part_source, range(len(parts))))
    for source, part in zip(sources, parts, strict=True):
        put(cx, new, source, part)
    cx.schema.note_birth(variant, sources)
    return new
