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
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from enum import Enum, auto
from functools import lru_cache, partial
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any, NamedTuple, Self
from weakref import WeakValueDictionary

from ..ir.nodes import F64, I1, I64

EXACT = 2**53
"""Below this, a float holds every integer."""

INTEGRAL, REAL, NUMPY = 1, 2, 4
"""The bits of a number's tag. The result of arithmetic has the bits of both operands."""

FIRST_OBJECT_TAG = 8
DICTS = (dict, defaultdict, Counter)
_DEEPEST = 4


class Kind(Enum):
    """The families of variants. Each says what a variant's `subject` is."""

    NUMBER = auto()  # its tag
    CONSTANT = auto()  # the one value that it has, such as None, a class or a module
    OBJECT = auto()  # the class
    FUNCTION = auto()  # the code, which functions with other cells share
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
        key = kind, id(subject), site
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
            return type(self.subject) if self.kind is Kind.CONSTANT else FunctionType
        return self.subject

    @property
    def has_rows(self) -> bool:
        return self.kind not in (Kind.NUMBER, Kind.CONSTANT)

    @property
    def is_dict(self) -> bool:
        return self.kind is Kind.COLLECTION and self.subject in DICTS

    @property
    def is_keyed(self) -> bool:
        """Whether it is a dict or a set."""
        return self.kind is Kind.COLLECTION and self.subject in (*DICTS, set, frozenset)

    @property
    def is_callable(self) -> bool:
        return any("__call__" in vars(base) for base in self.cls.__mro__)

    @property
    def typing(self) -> "Typing | None":
        return self.site if type(self.site) is Typing else None

    @property
    def has_identity(self) -> bool:
        """Whether two values are the same object just if they have the same tag and row."""
        if self.kind is Kind.OBJECT:
            is_one_table = self.site is None or (self.typing and self.cls not in BOUND)
            return bool(is_one_table) and self not in (TEXT, HUGE_INT)
        return self.kind is Kind.CONSTANT and self.cls is not FunctionType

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

BOUND = (MethodType, BuiltinMethodType, partial)
"""The classes of functions that carry some of their arguments with them."""


class Typing(NamedTuple):
    """The site of objects that are told apart by what they hold, each thing by its *key*.

    That way a timer's callback says in its tag which method of which class it is.
    """

    keys: tuple[Hashable, ...]
    names: tuple[str, ...] = ()
    """The keywords among the last keys, or the name of a built-in method."""

    @property
    def depth(self) -> int:
        inner = (each.typing for each in self.keys if isinstance(each, Variant))
        return 1 + max((each.depth for each in inner if each), default=0)


class Home(NamedTuple):
    """The site of a function. Its globals are those of the constant `holder`."""

    holder: FunctionType
    site: Hashable


class Origin(NamedTuple):
    """The site of collections that no attribute holds: the code that makes them."""

    nodes: tuple[Any, ...]


class Watched(NamedTuple):
    """The site of a collection whose changes must be reported, which only Python does."""

    site: Hashable


def key_of(variant: Variant) -> Hashable:
    if variant.kind is Kind.FUNCTION:
        return variant.subject  # type: ignore[no-any-return]
    # Without a limit, a loop that wraps a function again and again would have no end.
    is_typed = variant.typing and variant.typing.depth < _DEEPEST
    return variant if is_typed or variant.kind is Kind.CONSTANT else variant.cls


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
