"""The kinds of value that a kernel knows, and how each is held in machine words.

Kinds come from the data and from assignments, never from annotations, which may lie.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from .refusal import Refusal

if TYPE_CHECKING:
    from .columns import Column
    from .store import Table

EXACT = 2**53
"""Below this, a float holds every integer."""

LARGEST = 2**62
"""Integers stay below this, so that one addition cannot overflow unnoticed."""


class Tag(IntEnum):
    """What a mixed number is at the moment."""

    FLOAT = 0
    INT = 1
    BOOL = 2
    NONE = 3


@dataclass(frozen=True)
class Scalar:
    name: str
    words: str  # one letter for each: d is a float, q an integer, ? a bool

    def __deepcopy__(self, memo: object) -> "Scalar":
        return self


FLOAT = Scalar("a float", "d")
INT = Scalar("an int", "q")
BOOL = Scalar("a bool", "?")
MIXED = Scalar("a number", "dq")  # its value and its Tag, as of a float that may be 0
MAYBE = Scalar("a number or None", "dq")
SPAN = Scalar("a timedelta", "dq")  # or a number; good for its seconds only
NUMBERS = (FLOAT, INT, BOOL, MIXED)
TAGS = {FLOAT: Tag.FLOAT, INT: Tag.INT, BOOL: Tag.BOOL}


@dataclass(frozen=True)
class Link:
    """An object: its row, or -1 for None; and its table's number, if that can vary."""

    tables: tuple["Table", ...]
    optional: bool = False
    name = "an object"

    @property
    def words(self) -> str:
        return "q" if len(self.tables) == 1 else "qq"


@dataclass(frozen=True)
class Symbol:
    """An enum member or a string: its number, or -1 for None."""

    classes: frozenset[type]
    optional: bool = False
    name = "an enum member or a string"
    words = "q"


@dataclass(frozen=True)
class Items:
    """A collection that is only read: where it starts and stops in a column."""

    column: "Column"
    classes: frozenset[type]
    name = "a collection"
    words = "qq"


@dataclass(frozen=True)
class Buffer:
    """A service's array, used in place: its address and its length."""

    format: str
    name = "a memoryview"
    words = "qq"

    @property
    def item(self) -> Scalar:
        return FLOAT if self.format == "d" else INT


@dataclass(frozen=True)
class Group:
    """A tuple that is written out in the code."""

    kinds: tuple["Kind", ...]
    name = "a tuple"

    @property
    def words(self) -> str:
        return "".join(kind.words for kind in self.kinds)


@dataclass(frozen=True, eq=False)
class Known:
    """What is settled when compiling: None, a module, a class, a function."""

    value: Any
    words: str = field(default="", init=False)

    @property
    def name(self) -> str:
        return f"`{getattr(self.value, '__name__', self.value)}`"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Known) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


NONE = Known(None)
Kind = Scalar | Link | Symbol | Items | Buffer | Group | Known


class Value(NamedTuple):
    """A value in the kernel: its kind, and an expression for each of its words."""

    kind: Kind
    words: tuple[str, ...] = ()

    @property
    def code(self) -> str:
        return self.words[0]

    @property
    def table_number(self) -> str:
        """Of an object; -1 for None."""
        assert isinstance(self.kind, Link)
        if len(self.kind.tables) > 1:
            return self.words[1]
        number = self.kind.tables[0].number
        return (
            f"({number} if {self.code} >= 0 else -1)"
            if self.kind.optional
            else str(number)
        )

    def parts(self) -> list["Value"]:
        """The members of a group."""
        assert isinstance(self.kind, Group)
        words = iter(self.words)
        return [Value(k, tuple(next(words) for _ in k.words)) for k in self.kind.kinds]


def group(values: list[Value]) -> Value:
    words = tuple(word for value in values for word in value.words)
    return Value(Group(tuple(value.kind for value in values)), words)


def formats_of(kind: Kind) -> str:
    """The type code of each word's array. Large models are bound by memory traffic."""
    if isinstance(kind, Link | Symbol):
        return "i" * len(kind.words)
    return {"?": "b", "dq": "db"}.get(kind.words, kind.words)


def join(one: Kind | None, other: Kind) -> Kind:
    """The narrowest kind that holds both."""
    if one is None or one == other:
        return other
    one, other = (other, one) if one == NONE else (one, other)
    match one, other:
        case Scalar(), Scalar() if {one, other} != {MAYBE, SPAN}:
            return next((kind for kind in (SPAN, MAYBE) if kind in (one, other)), MIXED)
        case Scalar(), Known(None) if one != SPAN:
            return MAYBE
        case Link(tables), Known(None):
            return Link(tables, optional=True)
        case Link(these, maybe), Link(those, perhaps):
            both = sorted({*these, *those}, key=lambda table: table.number)
            return Link(tuple(both), maybe or perhaps)
        case Symbol(classes), Known(None):
            return Symbol(classes, optional=True)
        case Symbol(mine, maybe), Symbol(yours, perhaps):
            return Symbol(mine | yours, maybe or perhaps)
        case Items(column, mine), Items(same, yours) if column is same:
            return Items(column, mine | yours)
        case Items(), Items():
            raise Refusal("a value is sometimes one collection and sometimes another")
        case Group(first), Group(second) if len(first) == len(second):
            return Group(tuple(map(join, first, second)))
    raise Refusal(f"a value is sometimes {one.name} and sometimes {other.name}")
