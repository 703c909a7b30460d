"""The schema: all that a program knows about its data, and none of the data itself.

There is a table for each variant, with a row for each value of it that a kernel can reach.
A column holds one attribute of all rows. Machine code finds a column's arrays through the
image's *directory*, in which each has a *slot*, so one program serves many simulations.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..ir.nodes import F64
from .assumptions import Assumptions
from .classify import Classifier, classifier, int_classifier
from .sources import Place, Source, fetcher
from .types import (
    EXACT,
    FIRST_OBJECT_TAG,
    INT,
    MISSING,
    NONE,
    NUMBERS,
    NUMPY_INT,
    TEXT,
    Kind,
    Origin,
    Type,
    Variant,
    formats_of,
    number_word,
)

CONTROL, SCRATCH = "control", "scratch"
"""The first two slots lead to the kernel's own words, and to room for temporary lists."""

_GENERAL_BASES = ("builtins", "abc", "typing", "pydantic.main")


@dataclass
class TypeProfile:
    """What a model's data has been like so far. The next program is made for all of it."""

    types: dict[tuple[Variant, Source], Type] = field(default_factory=dict)
    aliased: set[Variant] = field(default_factory=set)
    """The tables in which some object shares its `__dict__`, so that only Python writes."""

    merged: dict[Hashable, Hashable] = field(default_factory=dict)
    """Where a list is at two sites, one of them leads to the other, which stands for both."""

    homes: dict[Hashable, Hashable] = field(default_factory=dict)
    """For each expression whose new list is kept or changed, the site of those lists."""

    outgrown: set[Variant] = field(default_factory=set)
    """The tables to which Python has added more rows than there was room for."""

    plural: set[Variant] = field(default_factory=set)
    """The tables that had one row when a program was made, and then got a second."""

    frequent: set[Variant] = field(default_factory=set)
    """The variants of callbacks that Python has been seen to call often."""

    def copy(self) -> "TypeProfile":
        return TypeProfile(*(each.copy() for each in vars(self).values()))

    def site_for(self, site: Hashable) -> Hashable:
        while site in self.merged:
            site = self.merged[site]
        return site

    def merge(self, site: Hashable, other: Hashable) -> None:
        """The outer site stays, so that a collection which holds its like has only one."""
        outer, inner = sorted(map(self.site_for, (other, site)), key=_depth)
        if inner != outer:
            self.merged[inner] = outer

    def note(self, column: "Column", variants: Type) -> None:
        self.types[column.table, column.source] = self.type_of(column) | variants

    def type_of(self, column: "Column") -> Type:
        known = self.types.get((column.table, column.source), ())
        return frozenset(
            each
            for each in known
            if each.kind is not Kind.COLLECTION or each.site not in self.merged
        )


class Column:
    """One place in all the objects of a table, such as an attribute, and its type."""

    def __init__(
        self, table: Variant, source: Source, number: int, profile: TypeProfile
    ) -> None:
        self.table, self.source, self.number = table, source, number
        self.type: Type = frozenset()
        self.has_items = source.place >= Place.ITEMS
        """Whether it has a row for each item, and not for each collection."""

        self.is_written = False
        """Whether a kernel may change it in an object that Python has."""

        self.watchers: set[Hashable] = set()
        """The procedures that must be translated again if it turns out to be written."""

        self.users: set[Hashable] = set()
        """The procedures that must be translated again if the type grows."""

        # Subclasses share their methods' code only if their lists have the same variant.
        is_shared = table.kind is Kind.OBJECT and table.has_identity
        owner = _root_of(table.subject) if is_shared else table
        self.site = profile.site_for((owner, source))
        self.fetch = fetcher(table, source)
        """It takes some objects of the table, and returns their values."""

        self._classifiers: dict[type, Classifier] = {}

    def classifier(self, cls: type) -> Classifier:
        if cls not in self._classifiers:
            self._classifiers[cls] = classifier(cls, self.site)
        way = self._classifiers[cls]
        if (way is not INT and way is not NUMPY_INT) or self.source.place is Place.WIDE:
            return way
        # A column that also has floats keeps its ints as floats.
        return int_classifier(way, EXACT if number_word(self.type) == F64 else 2**63)

    @property
    def formats(self) -> Mapping[str, str]:
        """Its parts, with the type code of each part's array."""
        is_wide = self.source.place is Place.WIDE
        return {"number": "q", "high": "q"} if is_wide else formats_of(self.type)

    @property
    def blank(self) -> Variant:
        """What it holds for a new object until something is stored."""
        return NONE if self.source.place is Place.ASSOCIATED else MISSING

    def variant_of(self, value: object) -> Variant:
        way = self.classifier(type(value))
        return way if isinstance(way, Variant) else way(value)

    def __str__(self) -> str:
        table = self.table
        owner = table.subject if table.kind is Kind.CONSTANT else table.cls
        return f"{getattr(owner, '__name__', '')}.{self.source}"


Slot = tuple[Column | Variant, str] | str | None
"""A column and one of its parts, or a table and one of its extents."""


class Schema:
    """It grows while the front end works, and is constant once the program is made."""

    def __init__(self, profile: TypeProfile) -> None:
        self.profile = profile
        self.assumptions = Assumptions()
        self.columns: list[Column] = []
        self.tables: dict[Variant, dict[Source, Column]] = defaultdict(dict)
        self.slots: list[Slot] = [CONTROL, SCRATCH]
        self.texts: dict[str, int] = {}
        """The strings that the code spells out, which take the first rows of their table."""

        self.is_worn_out = False
        """Whether the same surprise has come twice, so that a new program is due."""

        self.born: dict[Variant, dict[Source, None] | None] = {}
        """The tables that a kernel adds rows to, each with what every birth stores.

        That is None as long as no birth is known to succeed.
        """

        self.assigned: dict[Variant, dict[Source, None]] = defaultdict(dict)
        """For each of those tables, all that a constructor may store, in order."""

        self.rooms: dict[Variant, tuple[int, int]] = {}
        """The room for rows and for items that some tables have grown to in an image."""

        self.unique: set[Variant] = set()
        self.outdated: set[Hashable] = set()
        self.tags = {variant: tag for tag, variant in NUMBERS.items()}
        self._slot_numbers: dict[tuple[Slot, ...], int] = {}

    def column(self, table: Variant, source: Source) -> Column:
        columns = self.tables[table]
        if source not in columns:
            column = Column(table, source, len(self.columns), self.profile)
            columns[source] = column
            self.columns.append(column)
            self.widen(column, self.profile.type_of(column))
            # An override or an observer may end, and that should need no other program.
            if source.place is Place.ASSOCIATED and isinstance(source.name, str):
                self.widen(column, frozenset([NONE]))
            self._allow_blanks(table)
        return columns[source]

    def columns_of(self, table: Variant) -> list[Column]:
        return list(self.tables[table].values()) if table in self.tables else []

    def note_birth(self, table: Variant, stored: Iterable[Source]) -> None:
        """Some code makes an object, and is sure to store these before anything reads them."""
        known, certain = self.born.get(table), dict.fromkeys(stored)
        self.born[table] = {
            each: None
            for each in (certain if known is None else known)
            if each in certain
        }
        self._allow_blanks(table)

    def blanks_of(self, table: Variant) -> list[Column]:
        """The columns that a birth may leave without a value."""
        stored = self.born.get(table)
        columns = self.columns_of(table) if stored is not None else []
        return [
            c for c in columns if c.source not in (stored or ()) and not c.has_items
        ]

    def _allow_blanks(self, table: Variant) -> None:
        for column in self.blanks_of(table):
            self.widen(column, frozenset([column.blank]))

    def assume_unique(self, tables: Iterable[Variant]) -> set[int]:
        """Rely on these tables to keep to one row. Return the slots that lead only to that.

        A kernel then reaches such an object, like a model's only bank, without any link.
        """
        self.unique = set(tables) - {TEXT, *self.born, *self.profile.plural}
        return {
            at
            for at, slot in enumerate(self.slots)
            if isinstance(slot, tuple)
            and isinstance(slot[0], Column)
            and slot[1] == "row"
            if all(each in self.unique for each in slot[0].type if each.has_rows)
        }

    def is_changed(self, table: Variant) -> bool:
        """Whether these are collections that a kernel may change."""
        return any(c.has_items and c.is_written for c in self.columns_of(table))

    @property
    def growing(self) -> list[Variant]:
        """The tables in which a kernel takes up more rows or more items."""
        return list(dict.fromkeys([*self.born, *filter(self.is_changed, self.tables)]))

    def widen(self, column: Column, variants: Type) -> None:
        if new := variants - column.type:
            for variant in sorted(new, key=_label):
                self.tag(variant)
            column.type |= new
            self.outdated |= column.users

    def tag(self, variant: Variant) -> int:
        following = FIRST_OBJECT_TAG + len(self.tags) - len(NUMBERS)
        return self.tags.setdefault(variant, following)

    def ordered(self, type_: Type) -> list[Variant]:
        return sorted(type_, key=self.tag)

    def slot(self, *contents: Slot) -> int:
        """The first of some neighbouring slots of the directory, which have these contents."""
        if contents not in self._slot_numbers:
            self._slot_numbers[contents] = len(self.slots)
            self.slots += contents
        return self._slot_numbers[contents]

    def columns_in(self, slots: Sequence[int] | set[int]) -> set[Column]:
        """The columns that these slots lead to. A collection's extents stand for its items."""
        found: set[Column] = set()
        for contents in map(self.slots.__getitem__, slots):
            if isinstance(contents, tuple):
                owner = contents[0]
                found.update(
                    [owner]
                    if isinstance(owner, Column)
                    else self.tables[owner].values()
                )
        return found


def _root_of(cls: type) -> type:
    """The base that a class has in common with those that may share its methods."""
    own = (base for base in cls.__mro__[::-1] if base.__module__ not in _GENERAL_BASES)
    return next(own, cls)


def _depth(site: Any) -> int:
    if type(site) is Origin:
        return 100
    is_item = type(site) is tuple and getattr(site[0], "kind", None) is Kind.COLLECTION
    return 1 + _depth(site[0].site) if is_item else 0


def _label(part: Any) -> str:
    """The same in every process, so that the IR is too and its machine code is found."""
    if isinstance(part, Variant):
        return f"{part.kind.value} {_label(part.subject)} {_label(part.site)}"
    if isinstance(part, tuple):
        return f"({' '.join(map(_label, part))})"
    if isinstance(part, str | int):
        return str(part)
    facts = ("__qualname__", "co_qualname", "co_firstlineno", "lineno", "col_offset")
    return " ".join(str(getattr(part, each, "")) for each in facts)
