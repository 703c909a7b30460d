"""The schema: all that a program knows about its data, and none of the data itself.

There is a table for each variant, with a row for each value of it that a kernel can reach.
A column holds one attribute of all rows. Machine code finds a column's arrays through the
image's *directory*, in which each has a *slot*, so one program serves many simulations.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from ..ir.nodes import F64
from .assumptions import Assumptions
from .classify import Classifier, classifier, int_classifier
from .sources import Place, Source, fetcher
from .types import (
    EXACT,
    FIRST_OBJECT_TAG,
    INT,
    NONE,
    NUMBERS,
    NUMPY_INT,
    Kind,
    Type,
    Variant,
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

    def copy(self) -> "TypeProfile":
        return TypeProfile(self.types.copy(), self.aliased.copy())

    def note(self, column: "Column", variants: Type) -> None:
        self.types[column.table, column.source] = self.type_of(column) | variants

    def type_of(self, column: "Column") -> Type:
        return self.types.get((column.table, column.source), frozenset())


class Column:
    """One place in all the objects of a table, such as an attribute, and its type."""

    def __init__(
        self, table: Variant, source: Source, type_: Type, number: int
    ) -> None:
        self.table, self.source, self.type, self.number = table, source, type_, number
        self.is_written = False
        self.users: set[Hashable] = set()
        """The procedures that must be translated again if the type grows."""

        # Subclasses share their methods' code only if their lists have the same variant.
        is_shared = table.kind is Kind.OBJECT and table.site is None
        self.site = (_root_of(table.subject) if is_shared else table), source
        self.fetch = fetcher(table, source)
        """It takes some objects of the table, and returns their values."""

        self._classifiers: dict[type, Classifier] = {}

    def classifier(self, cls: type) -> Classifier:
        if cls not in self._classifiers:
            self._classifiers[cls] = classifier(cls, self.site)
        way = self._classifiers[cls]
        if way is not INT and way is not NUMPY_INT:
            return way
        # A column that also has floats keeps its ints as floats.
        return int_classifier(way, EXACT if number_word(self.type) == F64 else 2**63)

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

        self.outdated: set[Hashable] = set()
        self.tags = {variant: tag for tag, variant in NUMBERS.items()}
        self._slot_numbers: dict[tuple[Slot, ...], int] = {}

    def column(self, table: Variant, source: Source) -> Column:
        columns = self.tables[table]
        if source not in columns:
            column = Column(table, source, frozenset(), len(self.columns))
            columns[source] = column
            self.columns.append(column)
            self.widen(column, self.profile.type_of(column))
            if source.place is Place.ASSOCIATED:  # Any association may end.
                self.widen(column, frozenset([NONE]))
        return columns[source]

    def columns_of(self, table: Variant) -> list[Column]:
        return list(self.tables[table].values()) if table in self.tables else []

    def widen(self, column: Column, variants: Type) -> None:
        if new := variants - column.type:
            for variant in sorted(new, key=_stable_order):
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


def _stable_order(variant: Variant) -> tuple[int, str, str]:
    """The same in every process, so that the IR is too and its machine code is found."""
    names = (
        getattr(variant.subject, each, "") for each in ("__qualname__", "co_qualname")
    )
    return (
        variant.kind.value,
        "".join(map(str, names)) or str(variant),
        str(variant.site)[:1],
    )
