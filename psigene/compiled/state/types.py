"""The types that a kernel knows. They come from the data, since annotations may lie.

A *type* is a set of *variants*, such as `float | None` or `Room | Outside`. Every Python
value belongs to exactly one variant, so any value can be held, passed on and handed back.
Only what is done with it can be outside the subset.

A value takes up to three machine words:

- its *tag* says which variant it is, unless the type has only one;
- its *number* is the value of a number, as a float if the type has any float variant;
- its *row* is the place of anything else in the table of its variant.
"""

import sys
from collections.abc import Hashable, Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import Any, Self
from weakref import WeakValueDictionary

from ..ir.nodes import F64, I1, I64

EXACT = 2**53
"""Below this, a float holds every integer."""

INTEGRAL, REAL, NUMPY = 1, 2, 4
"""The bits of a number's tag. The result of arithmetic has the bits of both operands."""

FIRST_OBJECT_TAG = 8


class Kind(Enum):
    """The families of variants. Each says what a variant's `subject` is."""

    NUMBER = auto()  # its tag
    CONSTANT = auto()  # the one value that it has, such as None, a class or a module
    OBJECT = auto()  # the class
    FUNCTION = auto()  # the code, which functions with other globals and cells share
    COLLECTION = auto()  # the class of a built-in container, whose items are copied
    ARRAY = auto()  # the class of something whose numbers are used in place


_variants: "WeakValueDictionary[Hashable, Any]" = WeakValueDictionary()


class Variant:
    """One alternative of a type. Equal variants are the same object.

    Its `site` sets it apart from others with the same subject. Lists are told apart by
    the attribute that holds them, for instance, so that each has items of its own type.
    """

    __slots__ = ("__weakref__", "kind", "site", "subject")

    kind: Kind
    subject: Any
    site: Any

    def __new__(cls, kind: Kind, subject: Any, site: Hashable = None) -> Self:
        # Code that was compiled twice from the same source is equal, but not identical.
        identity = (
            (subject, subject.co_filename) if kind is Kind.FUNCTION else id(subject)
        )
        key = kind, identity, site
        if (known := _variants.get(key)) is None:
            new = object.__new__(cls)
            new.kind, new.subject, new.site = kind, subject, site
            known = _variants.setdefault(key, new)
        return known  # type: ignore[no-any-return]

    @property
    def cls(self) -> Any:
        """The class of its values."""
        if self.kind is Kind.NUMBER:
            return number_class(self.subject)
        if self.kind in (Kind.CONSTANT, Kind.FUNCTION):
            return type(self.subject if self.kind is Kind.CONSTANT else constant)
        return self.subject

    @property
    def has_rows(self) -> bool:
        return self.kind not in (Kind.NUMBER, Kind.CONSTANT)

    def __str__(self) -> str:
        """How a message names it."""
        if self.kind is Kind.CONSTANT:
            name = getattr(self.subject, "__name__", type(self.subject).__name__)
            return "None" if self.subject is None else f"`{name}`"
        if self is HUGE_INT:
            return "an int that is too large for a machine word"
        name = self.cls.__name__.replace("ndarray", "NumPy array")
        return f"{'an' if name[0] in 'AEIOUaeio' else 'a'} {name}"


Type = frozenset[Variant]


def constant(value: object) -> Variant:
    return Variant(Kind.CONSTANT, value)


class _Absent:
    """What an attribute or a variable holds while it does not exist."""


ABSENT: Any = _Absent()
MISSING, NONE = constant(ABSENT), constant(None)
TEXT, HUGE_INT = Variant(Kind.OBJECT, str), Variant(Kind.OBJECT, int)
NUMBERS = {tag: Variant(Kind.NUMBER, tag) for tag in (0, 1, 3, 4, 5, 7)}
BOOL, INT, FLOAT, NUMPY_BOOL, NUMPY_INT, NUMPY_FLOAT = NUMBERS.values()


def number_class(tag: int) -> Any:
    """None stands for NumPy's classes as long as nobody has imported it."""
    if tag & NUMPY:
        name = {NUMPY_BOOL: "bool_", NUMPY_INT: "int64"}.get(NUMBERS[tag], "float64")
        return getattr(sys.modules.get("numpy"), name, None)
    return float if tag & REAL else int if tag & INTEGRAL else bool


@lru_cache(maxsize=1024)
def number_word(type_: Type) -> str | None:
    """The machine word that holds the type's numbers, if it has any."""
    tags = [each.subject for each in type_ if each.kind is Kind.NUMBER]
    if any(tag & REAL for tag in tags):
        return F64
    return I64 if any(tag & INTEGRAL for tag in tags) else I1 if tags else None


@lru_cache(maxsize=1024)
def formats_of(type_: Type) -> Mapping[str, str]:
    """The parts that a stored value has, with the type code of each part's array."""
    formats = {"tag": "H"} if len(type_) > 1 else {}
    if word := number_word(type_):
        formats["number"] = {F64: "d", I64: "q", I1: "?"}[word]
    if any(each.has_rows for each in type_):
        formats["row"] = "I"
    return formats
