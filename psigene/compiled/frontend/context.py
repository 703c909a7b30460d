"""The state of translating one procedure, and the steps that all parts of that share.

A *procedure* is a function of the IR. Nearly every Python function that it calls is
translated in place, for the types that it is called with, in a `Frame` of its own.
"""

import ast
import os
import re
import sysconfig
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, NoReturn

from ..ir.builder import FALSE, TRUE, Builder, literal, zero
from ..ir.nodes import F64, I64, Block, Literal, Operand
from ..state.census import Census
from ..state.schema import Column, Schema
from ..state.sources import Source
from ..state.types import EXACT, TEXT, Origin, Type, Variant, constant, number_word
from .exits import NUMPY_DRAW, RARE_BRANCH, DeadEnd, Exit, Exits, Obstacle
from .source import is_generated
from .values import ZERO, Arguments, Scalar, Value, number

PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
_LIBRARIES = tuple(sysconfig.get_path(each) + os.sep for each in ("stdlib", "purelib"))
ENGINE = f"{PACKAGE}compiled{os.sep}"
_RUNTIME = f"{PACKAGE}runtime{os.sep}"


def is_ours(code: CodeType) -> bool:
    """Whether a function is part of psigene, or was written by it while running."""
    return code.co_filename.startswith((PACKAGE, "<psigene"))


def is_librarys(code: CodeType) -> bool:
    """Whether a function comes with Python or an installed package, so users cannot edit it."""
    return code.co_filename.startswith(_LIBRARIES) and not is_ours(code)


def is_runtimes(code: CodeType) -> bool:
    return code.co_filename.startswith(_RUNTIME)


@dataclass(eq=False)
class Frame:
    """One call of a Python function, or one scope within it."""

    function: Scalar
    code: CodeType
    is_trusted: bool
    """Whether this is a service's own code, whose indices need no check."""

    caller: "Frame | None" = None
    enclosing: "Frame | None" = None
    """For a lambda or a comprehension, the frame whose variables it sees."""

    variables: dict[Hashable, Value] = field(default_factory=dict)
    receiver: Value | None = None
    """Its first argument, for `super()`."""

    node: ast.AST | None = None
    """What is being translated."""

    def inner_scope(self) -> "Frame":
        return Frame(
            self.function, self.code, self.is_trusted, self.caller, self, node=self.node
        )

    def stack(self) -> Iterator["Frame"]:
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.caller

    def mangled(self, name: str) -> str:
        """Within a class, `__x` means `_Class__x`."""
        if not name.startswith("__") or name.endswith("__"):
            return name
        *owners, _ = re.sub(r"[^.]+\.<locals>\.", "", self.code.co_qualname).split(".")
        return f"_{owners[-1].lstrip('_')}{name}" if owners else name


@dataclass(eq=False)
class Birth:
    """An object whose constructor is being translated."""

    obj: Scalar
    start: Block
    stores: dict[Source, list[Block]] = field(default_factory=dict)
    """Where each attribute is assigned, unless something may have read it before."""

    exposed: set[Source] = field(default_factory=set)

    def has_stored(self, ir: Builder, source: Source) -> bool:
        """Whether an attribute is assigned on every way to the present block."""
        blocks = self.stores.get(source, ())
        return any(ir.is_on_every_way(each, self.start) for each in blocks)

    def reveal(self, cx: "Context") -> None:
        """From here on any code may see the object, as far as it has got."""
        certain = (each for each in self.stores if self.has_stored(cx.ir, each))
        cx.schema.note_birth(self.obj.only, certain)


@dataclass(eq=False)
class Shared:
    """A Python function as a procedure of its own, for one choice of argument types."""

    name: str
    result: Any
    """The layout of what it returns; None while it is not known to return."""

    users: set[str] = field(default_factory=set)


@dataclass
class Unit:
    """What the procedures of one program share."""

    census: Census
    exits: Exits = field(default_factory=Exits)
    carried: set[Hashable] = field(default_factory=set)
    """The variables that a loop assigns first, and that are read after it."""

    bodies: dict[str, tuple[Sequence[str], Callable[..., Any]]] = field(
        default_factory=dict
    )
    """By a procedure's name, the words of its parameters and what writes its code."""

    shared: dict[tuple[CodeType, tuple[Any, ...], bool], Shared] = field(
        default_factory=dict
    )
    recursive: set[CodeType] = field(default_factory=set)
    is_thorough: bool = False
    """Whether to go on behind an obstacle, in order to name all the others too."""


class Context:
    """It knows where translation stands: in which frame, and in which block."""

    frame: Frame

    def __init__(
        self,
        unit: Unit,
        ir: Builder,
        call: Callable[["Context", Value, Arguments], Value],
    ) -> None:
        self.unit, self.ir = unit, ir
        self.schema: Schema = unit.census.schema
        self.obstacles: dict[Exit, None] = {}
        self.obstructions = 0
        """How often an obstacle, or a consequence of one, has been met."""

        self.is_service = False
        """Whether a service runs this. It may ask twice where Python asks once."""

        self.reads_arrays = False
        """Whether this reads a user's array, which changes without anybody being told."""

        self.new_lists = 0
        """How many lists have been put into the scratch area."""

        self.notes: dict[str, set[Any]] = defaultdict(set)
        """What the engine's own functions have noted about the code, by topic."""

        self.births: list[Birth] = []
        self.blanked: dict[Variant, list[Column]] = {}
        """For each table that this adds to, the columns that it marks as empty."""

        self.catchers: list[tuple[Frame, list[Any]]] = []
        """The frame of each `try` or `with` around here, and the ways that raise into it."""

        self.is_beginning = False
        """Whether a call of a generator function stands for the frame of a process."""

        self.depth: Operand = ZERO
        """How many shared procedures are within each other at run time."""

        self._call = call

    def call(self, callee: Any, /, *values: Value, **keywords: Value) -> Value:
        """Translate a call of a value, or of a Python function from the library."""
        value = callee if isinstance(callee, Value) else self.constant(callee)
        return self._call(self, value, Arguments(list(values), keywords))

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        try:
            yield
        finally:
            self.frame = outer

    def origin(self) -> Origin:
        return Origin(tuple(each.node for each in self.frame.stack()))

    # Side exits

    def exit_if(self, test: Operand, obstacle: Obstacle | None = None) -> None:
        if test is TRUE:
            self.exit(obstacle)
        if test is not FALSE:
            self.ir.effect("exit_if", test, detail=self._exit_number(obstacle))

    def exit_unless(self, test: Operand) -> None:
        self.exit_if(self.ir.negation(test))

    def exit(self, obstacle: Obstacle | None = None) -> NoReturn:
        self.ir.effect("exit", detail=self._exit_number(obstacle))
        raise DeadEnd

    def exit_for(self, cause: str) -> NoReturn:
        """End the block at rare work of the runtime's, about which a user can do nothing."""
        exit = Exit(self._blame()[0], cause=cause)
        self.ir.effect("exit", detail=self.unit.exits.number(exit))
        raise DeadEnd

    def exit_if_full(self, test: Operand) -> None:
        self.ir.effect("exit_if", test, detail=Exits.FULL)

    def refuse(self, reason: str, remedy: str = RARE_BRANCH) -> NoReturn:
        """End the block at something that is outside the subset."""
        self.exit(Obstacle(reason, remedy))

    def _exit_number(self, obstacle: Obstacle | None) -> int:
        place, library = self._blame()
        if library and obstacle not in (None, NUMPY_DRAW):
            obstacle = Obstacle(f"this calls `{library.co_qualname}`")
        if obstacle is None:
            return self.unit.exits.number(Exit(place))
        frames = (
            f for f in self.frame.stack() if not is_ours(f.code) or is_runtimes(f.code)
        )
        origin = next(((f.code, f.node) for f in frames if f.node), None)
        exit = Exit(place, obstacle, origin)
        self.obstacles[exit] = None
        self.obstructions += 1
        return self.unit.exits.number(exit)

    def _blame(self) -> tuple[tuple[str, int] | None, CodeType | None]:
        """The user's own line, and the function of a library that it has called, if any."""
        frames = [f for f in self.frame.stack() if f.node and not is_ours(f.code)]
        written = [f for f in frames if not is_generated(f.code)] or frames
        if not written:
            return None, None
        at = next((n for n, f in enumerate(written) if not is_librarys(f.code)), 0)
        place = written[at].code.co_filename, written[at].node.lineno  # type: ignore[union-attr]
        return place, written[at - 1].code if at else None

    # Values

    def single(
        self, variant: Variant, number: Operand = ZERO, row: Operand = ZERO
    ) -> Scalar:
        """A value whose variant is known."""
        return Scalar(
            frozenset([variant]), literal(self.schema.tag(variant)), number, row
        )

    def scalar(
        self,
        type_: Type,
        tag: Callable[[], Operand],
        number: Operand,
        row: Operand = ZERO,
    ) -> Scalar:
        """A value whose tag is worked out only if its type leaves a choice."""
        if len(type_) > 1:
            return Scalar(type_, tag(), number, row)
        return self.single(next(iter(type_)), number, row)

    def now(self) -> Scalar:
        """The simulated time in seconds, which is a procedure's last parameter."""
        return number(self.ir.arguments[-1])

    def constant(self, value: object) -> Scalar:
        return self.single(constant(value))

    def text(self, text: str) -> Scalar:
        texts = self.schema.texts
        return self.single(TEXT, row=literal(texts.setdefault(text, len(texts))))

    def spelled(self, value: Value) -> str | None:
        """The text of a string that is known when compiling."""
        if (
            isinstance(value, Scalar)
            and value.variant is TEXT
            and isinstance(value.row, Literal)
        ):
            return list(self.schema.texts)[value.row.value]  # type: ignore[no-any-return]
        return None

    def is_any_of(self, value: Scalar, variants: Iterable[Variant]) -> Operand:
        """The test whether a value belongs to one of some variants."""
        chosen = value.type.intersection(variants)
        others = value.type - chosen
        if len(others) < len(chosen):
            return self.ir.negation(self.is_any_of(value, others))
        tags = map(self.schema.tag, self.schema.ordered(chosen))
        return self.ir.either([self.ir.op("eq", value.tag, tag) for tag in tags])

    def narrowed(self, value: Scalar, variants: Iterable[Variant]) -> Scalar:
        """The value, where it is certain to belong to one of some variants."""
        type_ = value.type.intersection(variants)
        if type_ == value.type:
            return value
        word, number = number_word(type_), value.number
        if word is None:
            number = ZERO
        elif word != number.word:
            number = (
                self.ir.op("to_int", number)
                if word == I64
                else self.ir.op("ne", number, zero(number.word))
            )
        narrow = self.scalar(type_, lambda: value.tag, number, value.row)
        narrow.whole = value.whole or value
        return narrow

    def require(
        self,
        value: Scalar,
        variants: Iterable[Variant],
        obstacle: Obstacle | None = None,
    ) -> Scalar:
        """Leave to Python unless the value belongs to one of some variants."""
        wanted = value.type.intersection(variants)
        if not wanted:
            self.exit(obstacle)
        self.exit_if(self.is_any_of(value, value.type - wanted), obstacle)
        return self.narrowed(value, wanted)

    def widened(self, value: Scalar, type_: Type) -> Scalar:
        """The value in the words of a type that includes its own."""
        word, own = number_word(type_), number_word(value.type)
        if word is None or own is None:
            number: Operand = zero(word or I64)
        else:
            number = (
                self.exact_float(value.number)
                if word == F64
                else self.ir.convert(value.number, word)
            )
        return Scalar(type_, value.tag, number, value.row)

    def exact_float(self, number: Operand) -> Operand:
        """A float that equals the number. Python takes over if there is none."""
        real = self.ir.convert(number, F64)
        if number.word == I64:
            self.exit_if(self.ir.op("le", float(EXACT), self.ir.op("abs", real)))
        return real

    # Columns

    def column(self, table: Variant, source: Source) -> Column:
        """A column of the schema, whose type covers all that the objects hold now."""
        census, column = self.unit.census, self.schema.column(table, source)
        if column.number >= len(census.values):
            census.catch_up()
            for each, variants in census.surprises.items():
                self.schema.profile.note(each, variants)
                self.schema.widen(each, variants)
            census.surprises.clear()
        return column
