"""Symbols, and those of them that bindings and scenarios have in common."""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from ...support.diagnostics import Place
from ..outline import ClassOutline, MemberOutline

# These are the protocol's names for the icons of completions.
Icon = Literal[
    "Class",
    "Field",
    "File",
    "Interface",
    "Keyword",
    "Method",
    "Module",
    "Property",
    "Variable",
]


class Symbol(NamedTuple):
    """A name that means something at the cursor."""

    name: str
    kind: Icon
    detail: str = ""  # one line of code
    about: str = ""  # Markdown
    place: Place | None = None  # of its definition
    fits: bool = True
    suffix: str = ""  # what completion writes after the name


class Choices(NamedTuple):
    """The word at the cursor, and the symbols that it may be."""

    word: Place
    typed: Place  # its part before the cursor
    symbols: list[Symbol]

    @classmethod
    def at(
        cls, cursor: Place, symbols: Iterable[Symbol], letter: str = r"\w"
    ) -> "Choices":
        """`letter` is the regular expression for one character of a word."""
        before, after = sides_of(cursor)
        word = re.compile(f"{letter}*")
        back, forth = (len(word.findall(text)[0]) for text in (before[::-1], after))
        typed = cursor.part(-back, back)
        return cls(typed.part(0, back + forth), typed, list(symbols))

    def fitting(self) -> list[Symbol]:
        """Private names are offered only once their underscore is typed."""
        wants_private = self.typed.text.startswith("_")
        return [
            each
            for each in self.symbols
            if each.fits and (wants_private or not each.name.startswith("_"))
        ]

    def named(self) -> Symbol | None:
        return next((s for s in self.symbols if s.name == self.word.text), None)


def sides_of(cursor: Place) -> tuple[str, str]:
    """Its line's text before it and after it."""
    line = cursor.source.lines[cursor.line - 1]
    return line[: cursor.column - 1], line[cursor.column - 1 :]


def class_symbol(cls: ClassOutline, fits: bool = True) -> Symbol:
    bases = ", ".join(cls.lineage[1:-1])
    detail = f"class {cls.name}({bases})" if bases else f"class {cls.name}"
    return Symbol(cls.name, "Class", detail, cls.docstring, cls.place, fits)


def member_symbols(
    holders: list[ClassOutline], fits: Callable[[MemberOutline], bool]
) -> list[Symbol]:
    """A member fits only if it does so in each of the classes that the object may have."""
    symbols: dict[str, Symbol] = {}
    for holder in holders:
        for name, member in holder.members.items():
            about = f"A member of `{holder.name}`"
            about += f", which {member.pattern} generates." if member.pattern else "."
            fit = all(name in h.members and fits(h.members[name]) for h in holders)
            icon: Icon = "Method" if member.kind == "method" else "Field"
            symbol = Symbol(name, icon, member.declaration, about, member.place, fit)
            symbols.setdefault(name, symbol)
    return list(symbols.values())
