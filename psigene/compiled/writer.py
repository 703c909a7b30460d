"""Writing one function of the kernel: its lines, its variables, its ways out."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple, NoReturn

from . import kinds, libm
from .abi import Control
from .columns import Column
from .kinds import Buffer, Group, Kind, Link, Scalar, Symbol, Tag, Value
from .store import Store, Table

_POINTERS = {"d": "floats", "q": "ints", "i": "rows", "b": "flags"}
_WORD = re.compile(r"\w+")
_ASSIGNMENT = re.compile(r" *(\w+) = .*")
_SIMPLE = re.compile(r"[\w.]+|\(?-[\d.]+\)?")


class DeadEnd(Exception):
    """Nothing that would be written from here to the end of the block can be reached."""


class Cells(NamedTuple):
    """A column; or columns of one kind, of which an object's table picks one."""

    columns: Sequence[Column]
    tables: Sequence[int] = ()
    choice: str = ""


class Module:
    """What the functions of a kernel share, and what one pass leaves to the next."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.variables: dict[Hashable, Kind] = {}
        self.varying: set[Hashable] = (
            set()
        )  # locals that are more than a name for a value
        self.unsure: set[Hashable] = set()  # those that may be read before they are set
        self.places: dict[Hashable, int] = {}

    def place_of(self, what: Hashable) -> str:
        """A word of the control block.

        It holds the address of a column's array or of a C function, how often Python has
        touched a table, or how many touches a reading has seen.
        """
        at = self.places.setdefault(what, Control.SIZE + len(self.places))
        return f"control[{at}]"

    def switch_for(self, cells: Cells, word: int) -> int:
        """Where the columns' addresses stand in the control block, less a table's number."""
        key = (tuple(cells.columns), word)
        columns = dict(zip(cells.tables, cells.columns, strict=True))
        for number in range(cells.tables[0], cells.tables[-1] + 1):
            self.place_of((columns.get(number), word, key, number))
        first = cells.tables[0]
        return self.places[columns[first], word, key, first] - first


class Writer:
    """An operation that Python would do differently sets `bad`, which costs no branch.

    Only what could touch foreign memory returns at once.
    """

    def __init__(self, module: Module, owner: Hashable) -> None:
        self.module = module
        self.store = module.store
        self.owner = owner
        self.prologue: dict[str, str] = {}
        self.lines: list[str] = []
        self.read_columns: set[Column] = set()
        self.read_tables: set[Table] = set()
        self.reads_time = False
        self.writes = False
        self.changeable: set[str] = set()  # the names that stand for users' variables
        self._depth = 1
        self._counts: Counter[str] = Counter()

    # Lines

    def line(self, text: str) -> None:
        self.lines.append("    " * self._depth + text)

    @contextmanager
    def block(self, header: str, ends: list[bool] | None = None) -> Iterator[None]:
        """An indented block. Whether its end can be reached is appended to `ends`."""
        self.line(header)
        self._depth += 1
        start, reached = len(self.lines), True
        try:
            yield
        except DeadEnd:
            reached = False
        if len(self.lines) == start:
            self.line("pass")
        self._depth -= 1
        if ends is not None:
            ends.append(reached)

    @contextmanager
    def counting(self, stop: str, first: str = "0") -> Iterator[str]:
        """A `for` over a range, in the form that Numba compiles several times faster."""
        at = self.assign("-1" if first == "0" else f"{first} - 1", "i")
        with self.block("while True:"):
            self.line(f"{at} += 1")
            self.line(f"if {at} >= {stop}: break")
            yield at

    def jump(self, statement: str) -> NoReturn:
        self.line(statement)
        raise DeadEnd

    def fail(self) -> NoReturn:
        self.jump("return FAILED")

    def fail_if(self, test: str) -> None:
        self.line(f"if {test}: return FAILED")

    def spoil_if(self, test: str) -> None:
        self.line(f"bad |= {test}")

    @contextmanager
    def own_prologue(self) -> Iterator[None]:
        """For lines that seldom run: what they need is fetched only when they do."""
        outer, self.prologue, start = self.prologue, {}, len(self.lines)
        try:
            yield
        finally:
            indent = "    " * self._depth
            self.lines[start:start] = [
                f"{indent}{n} = {c}" for n, c in self.prologue.items() if n not in outer
            ]
            self.prologue = outer

    @property
    def can_fail(self) -> bool:
        return any("FAILED" in line or "bad |=" in line for line in self.lines)

    def body(self) -> list[str]:
        """The prologue and the lines, less the values that nobody uses."""
        lines = [
            *(f"    {name} = {code}" for name, code in self.prologue.items()),
            *self.lines,
        ]
        uses = Counter(_WORD.findall("\n".join(lines)))
        kept: list[str] = []
        for before, line in reversed(list(pairwise(["", *lines]))):
            found = _ASSIGNMENT.fullmatch(line)
            if found and uses[found[1]] == 1 and not before.endswith(":"):
                uses.subtract(_WORD.findall(line))
            else:
                kept.append(line)
        return kept[::-1]

    # Names

    def fresh(self, hint: str) -> str:
        hint = re.sub(r"[^a-z]+", "_", hint.lower()).strip("_") or "v"
        self._counts[hint] += 1
        return f"{hint}_{self._counts[hint]}"

    def name(self, code: str, hint: str = "t") -> str:
        """Code that can be repeated at no cost."""
        if _SIMPLE.fullmatch(code):
            return code
        return self.assign(code, hint)

    def assign(self, code: str, hint: str) -> str:
        self.line(f"{(name := self.fresh(hint))} = {code}")
        return name

    def settle(self, value: Value, hint: str = "t") -> Value:
        return Value(value.kind, tuple(self.name(word, hint) for word in value.words))

    def copy(self, value: Value, hint: str = "t") -> Value:
        """The value as it is now, whatever is assigned to its variables later."""
        value = self.settle(value, hint)
        words = (
            self.assign(w, hint) if w in self.changeable else w for w in value.words
        )
        return Value(value.kind, tuple(words))

    def now(self) -> Value:
        self.reads_time = True
        self.prologue["now"] = "seconds(due)"
        return Value(kinds.FLOAT, ("now",))

    def c_function(self, name: str) -> str:
        libm.address_of(name)
        self.prologue[f"c_{name}"] = self.module.place_of(name)
        return f"c_{name}"

    # Columns

    def load(self, cells: Cells, row: str) -> Value:
        self.read_columns.update(cells.columns)
        kind, name = cells.columns[0].kind, cells.columns[0].name
        if kind is None:
            self.fail()
        hint = name.partition("__")[0].split("_", 1)[-1]
        return Value(
            kind, tuple(self.name(word, hint) for word in self._words(cells, row))
        )

    def constant(self, value: object, name: str) -> Value:
        column = self.store.constant(value, name)
        assert column.kind
        words = self._words(Cells([column]), "0")
        names = [f"the_{column.name}{'__b' * at}" for at in range(len(words))]
        self.prologue.update(zip(names, words, strict=True))
        return Value(column.kind, tuple(names))

    def save(self, cells: Cells, row: str, value: Value) -> None:
        self.writes = True
        for column in cells.columns:
            if column.lacking:
                self.fail()  # Python makes the attribute, and the next kernel finds it
            column.widen(value.kind)
            self.store.changed |= self.owner not in column.writers
            column.writers.add(self.owner)
        assert column.kind
        words = self.convert(value, column.kind).words
        if words and any(each.is_inherited for each in cells.columns):
            words += ("1",)
            for each in cells.columns:
                self.store.changed |= not each.is_inherited
                each.is_inherited = True
        for at, word in enumerate(words):
            self.line(f"{self._pointer(cells, at)}[{row}] = {word}")

    def _words(self, cells: Cells, row: str) -> list[str]:
        kind = cells.columns[0].kind
        assert kind
        words = [f"{self._pointer(cells, at)}[{row}]" for at in range(len(kind.words))]
        if kind == kinds.BOOL:
            words[0] += " != 0"
        if isinstance(kind, Buffer):
            words[0] = f"{_POINTERS[kind.format]}({words[0]})"
        return words

    def _pointer(self, cells: Cells, at: int) -> str:
        first = cells.columns[0]
        assert first.kind
        maker = _POINTERS[f"{kinds.formats_of(first.kind)}b"[at]]  # a mark may follow
        if len(cells.columns) > 1:
            return f"{maker}(control[{self.module.switch_for(cells, at)} + {cells.choice}])"
        name = first.name + "__b" * at
        self.prologue[name] = f"{maker}({self.module.place_of((first, at))})"
        return name

    # Kinds

    def convert(self, value: Value, kind: Kind) -> Value:
        """The value in the words of a wider kind."""
        source = value.kind
        if isinstance(kind, Group):
            pairs = zip(value.parts(), kind.kinds, strict=True)
            return kinds.group([self.convert(*pair) for pair in pairs])
        if source == kinds.NONE and isinstance(kind, Link | Symbol):
            return Value(kind, ("-1",) * len(kind.words))
        if isinstance(source, Link) and len(kind.words) > 1:
            return Value(kind, (value.code, value.table_number))
        if source == kinds.NONE and isinstance(kind, Scalar):
            return Value(kind, ("0.0", str(Tag.NONE)))
        if isinstance(source, Scalar) and source in kinds.TAGS and source != kind:
            return Value(kind, (self.exact_float(value), str(kinds.TAGS[source])))
        return Value(kind, value.words)

    def exact_float(self, value: Value) -> str:
        """A number as a float, where it must not be rounded on the way."""
        if value.kind == kinds.INT and not _is_small(value.code):
            value = self.settle(value)
            self.spoil_if(f"abs({value.code}) >= {kinds.EXACT}")
        return as_float(value)


def is_harmless(lines: list[str]) -> bool:
    """Whether some lines are few, and only name values that need no check."""
    return len(lines) <= 6 and all(map(_ASSIGNMENT.fullmatch, lines))


def as_float(value: Value) -> str:
    if value.kind not in (kinds.INT, kinds.BOOL):
        return value.code
    return f"{value.code}.0" if _is_small(value.code) else f"(1.0 * {value.code})"


def _is_small(code: str) -> bool:
    return code.isdecimal() and int(code) < kinds.EXACT
