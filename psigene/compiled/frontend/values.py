"""What an expression stands for while it is being translated.

A `Scalar` is any Python value that fits into machine words. The other classes exist only
in the front end: they describe a value, and code is written when that is taken apart.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..ir.builder import literal
from ..ir.nodes import F64, I1, I64, Operand
from ..state.types import BOOL, FLOAT, INT, Kind, Origin, Type, Variant

ZERO = literal(0)


class Value:
    """The base of all that an expression can stand for."""

    __slots__ = ()

    def __str__(self) -> str:
        return "this value"


@dataclass(eq=False, slots=True)
class Scalar(Value):
    """A type, and the three words that `state.types` describes."""

    type: Type
    tag: Operand
    number: Operand = ZERO
    row: Operand = ZERO
    whole: "Scalar | None" = None
    """The same value with its full type, if a test has ruled out some variants here."""

    @property
    def variant(self) -> Variant | None:
        """Its variant, if its type has only one."""
        return next(iter(self.type)) if len(self.type) == 1 else None

    @property
    def only(self) -> Variant:
        """Its variant, where it is known to have only one."""
        (variant,) = self.type
        return variant

    def __str__(self) -> str:
        return " or ".join(sorted(set(map(str, self.type))))


@dataclass(eq=False, slots=True)
class Tuple(Value):
    """A collection that is written out, and so has a known length. A dict has pairs.

    If one that can change turns out to be kept or changed, its `origins` are told, and
    make a real one when the code is translated again.
    """

    members: list[Value]
    cls: type = tuple
    origins: frozenset[Origin] = frozenset()

    def __str__(self) -> str:
        return f"a new {self.cls.__name__}"


@dataclass(eq=False, slots=True)
class ScratchList(Value):
    """The result of a comprehension, which lives until the call or the event is over."""

    item: Any  # the layout of its items
    start: Operand
    length: Operand
    cls: type = list
    origins: frozenset[Origin] = frozenset()

    def __str__(self) -> str:
        return f"a new {self.cls.__name__}"


@dataclass(eq=False, slots=True)
class Series(Value):
    """Anything that has a length and an nth item, such as a `range` or a `zip`."""

    length: Operand
    item: Callable[[Operand], Value]
    is_sequence: bool = False
    """Whether Python can index it, reverse it, and go through it more than once."""

    has: Callable[[Operand], Operand] | None = None
    """The test whether a loop comes to an nth item, if its body may change the length."""

    def __str__(self) -> str:
        return "a range" if self.is_sequence else "an iterator"


@dataclass(eq=False, slots=True)
class Generator(Value):
    """A generator expression. `feed` writes its loops around the body of a consumer."""

    feed: Callable[[Any], None]

    def __str__(self) -> str:
        return "a generator"


@dataclass(eq=False, slots=True)
class Macro(Value):
    """Something to call whose code is written on the spot: a lambda or a bound method."""

    expand: Callable[["Arguments"], Value]
    keep: Callable[[], Scalar]
    """Makes the object that it stands for."""

    parts: tuple[Value, ...] = ()
    """Of a bound method, its function and its object."""

    def __str__(self) -> str:
        return "a function"


@dataclass(eq=False, slots=True)
class Keywords(Value):
    """What a `**` parameter has taken, which can only be passed on."""

    values: dict[str, Value]

    def __str__(self) -> str:
        return "some `**` arguments"


@dataclass(eq=False, slots=True)
class Unusable(Value):
    """A variable that a kernel cannot keep track of. Reading it is a side exit."""

    is_reported: bool = False
    """Whether it is only the consequence of an obstacle that has been named already."""

    forgotten_by: tuple[Hashable, ...] = ()
    """The loops that assign it, but drop it after each turn as nobody seemed to need it."""


class Arguments(NamedTuple):
    """What a call passes."""

    values: list[Value]
    keywords: dict[str, Value] = {}  # noqa: RUF012 - Nothing changes it.


def is_spent_by_use(value: Value) -> bool:
    """Whether it is, or holds, an iterator that Python can go through only once."""
    if isinstance(value, Tuple):
        return any(map(is_spent_by_use, value.members))
    return isinstance(value, Generator) or (
        isinstance(value, Series) and not value.is_sequence
    )


def number(operand: Operand) -> Scalar:
    """The float, int or bool that a machine word stands for."""
    type_, tag = _OF_WORDS[operand.word]
    return Scalar(type_, tag, operand)


def known(value: Value) -> Any:
    """The Python object that a value is sure to be, or else `NotImplemented`."""
    variant = value.variant if isinstance(value, Scalar) else None
    is_known = variant is not None and variant.kind is Kind.CONSTANT
    return variant.subject if variant and is_known else NotImplemented


_OF_WORDS = {
    word: (frozenset([variant]), literal(variant.subject))
    for word, variant in ((F64, FLOAT), (I64, INT), (I1, BOOL))
}
