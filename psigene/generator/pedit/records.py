"""What PEdit files say, before anything is looked up."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...support.diagnostics import Place


class Text(NamedTuple):
    """Some words of a file, and where they stand."""

    text: str
    place: Place | None = None

    def part(self, start: int, end: int) -> "Text":
        """A stretch of this text, less the white space around it."""
        raw = self.text[start:end]
        text = raw.strip()
        start += len(raw) - len(raw.lstrip()) if text else 0
        if self.place and self.place.width == len(self.text):
            return Text(text, self.place.part(start, len(text)))
        # The place only stands for this text, as a binding's first line does for a default.
        return Text(text, self.place)

    def split(self, separator: str) -> list["Text"]:
        """Split at a character, except inside brackets and quotes."""
        parts, start, depth, quote, escaped = [], 0, 0, "", False
        for at, char in enumerate(self.text):
            if quote:
                quote = "" if char == quote and not escaped else quote
                escaped = char == "\\" and not escaped
            elif char in "\"'" and char in self.text[at + 1 :]:
                quote = char
            elif char == separator and depth <= 0:
                parts.append(self.part(start, at))
                start = at + 1
            else:
                depth += (char in "([{") - (char in ")]}")
        return [*parts, self.part(start, len(self.text))]


class Kind(StrEnum):
    """What a role can be bound to."""

    OBJECT_TYPE = "ObjectType"
    ATTRIBUTE = "Attribute"
    ATTRIBUTE_LIST = "AttributeList"
    SINGLE_RELATION = "SingleRelation"
    COMPLEX_RELATION = "ComplexRelation"
    SINGLE_METHOD = "SingleMethod"
    EXPRESSION = "Expression"
    TABLE = "Table"

    @property
    def is_relation(self) -> bool:
        return self in (Kind.SINGLE_RELATION, Kind.COMPLEX_RELATION)

    @property
    def is_member(self) -> bool:
        return self not in (Kind.OBJECT_TYPE, Kind.EXPRESSION, Kind.TABLE)

    @property
    def is_list(self) -> bool:
        """Whether a binding gives it several members, with commas between them."""
        return self in (Kind.ATTRIBUTE_LIST, Kind.COMPLEX_RELATION)


class RoleColumn(NamedTuple):
    """A column of a table, or a parameter of a method."""

    name: str
    type: str | None
    optional: bool


@dataclass(frozen=True)
class Role:
    """A slot in a pattern that a binding fills with a class, a member or a value."""

    name: str
    place: Place | None
    kind: Kind
    implemented: bool
    optional: bool = False
    preset: bool = False
    shared: bool = False
    writable: bool = False
    columns: tuple[RoleColumn, ...] | None = None
    type: str | None = None
    unit: str | None = None
    at: Text | None = None
    default: Text | None = None

    @property
    def generates_member(self) -> bool:
        return self.implemented and self.kind.is_member


class TableRow(NamedTuple):
    """One line of a table in a binding."""

    cells: list[Text]
    place: Place | None

    @property
    def is_rule(self) -> bool:
        """Whether it is only a line of dashes, or empty."""
        return not "".join(cell.text for cell in self.cells).strip("-: ")


class Assignment(NamedTuple):
    """A line `role = value` in a binding, with the rows that follow it if it is a table."""

    role: Text
    value: Text
    rows: tuple[TableRow, ...] = ()


class Bind(NamedTuple):
    """A `Bind` block, or an `Apply` block in a pattern."""

    pattern: Text
    name: Text | None = None
    assignments: tuple[Assignment, ...] = ()
    exceptions: tuple[Text, ...] = ()


@dataclass(frozen=True)
class Pattern:
    """A pattern's description: its roles, and the other patterns that it applies."""

    name: str
    place: Place | None
    category: str
    description: str | None  # the file name of its page
    roles: dict[str, Role]
    applications: tuple[Bind, ...]

    @cached_property
    def target(self) -> Role:
        """The first ObjectType, to which members belong unless they say `at`."""
        return next(r for r in self.roles.values() if r.kind is Kind.OBJECT_TYPE)


@dataclass
class BindingFile:
    """A binding file, with what it includes put in place."""

    path: Path
    modules: list[Text] = field(default_factory=list)
    binds: list[Bind] = field(default_factory=list)
    included: list[Path] = field(default_factory=list)
    # Those that were found in a package have a name that is the same on any machine.
    packaged: dict[Path, str] = field(default_factory=dict)
