"""Laying out PEdit text: indents, spaces, and the columns of roles and tables."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, zip_longest

from lark import Token

from ...support.diagnostics import Mistake, Report, Source, shown
from .records import TableRow, Text
from .syntax import Reader

_INDENT = "    "
_BYTE_ORDER_MARK = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")
_NESTING = {"PATTERN": 1, "APPLY": 1, "BIND": 1, "END": -1}
_ROW_IN_COMMENT = re.compile(r"#\s*\|")
_DASHES = re.compile(r"(:?)-+(:?)")


@dataclass
class _Line:
    """What a line says, and the indent and code that it is given."""

    tokens: list[Token] = field(default_factory=list)
    comment: str = ""
    depth: int = 0
    code: str = ""

    @property
    def is_row(self) -> bool:
        return [token.type for token in self.tokens] == ["ROW"]

    @property
    def is_assignment(self) -> bool:
        return [token.type for token in self.tokens] == ["NAME", "VALUE"]

    @property
    def indented(self) -> str:
        return _INDENT * self.depth + self.code


def formatted(source: Source) -> str:
    """The text of `source`, indented and aligned.

    It is read as a description if its path ends in `.pedit`, and else as bindings.
    Comments, a byte order mark and the kind of the first line end are kept. No line
    is joined or split, and no included file is read.

    Raises `Mistake` for a syntax error, or if the result would not say the same.
    """
    mark = _BYTE_ORDER_MARK if source.text.startswith(_BYTE_ORDER_MARK) else ""
    line_end = found[0] if (found := _LINE_END.search(source.text)) else "\n"
    lines = _read(Source(source.path, _LINE_END.sub("\n", source.text[len(mark) :])))
    text = _laid_out(lines)
    with suppress(Mistake):
        if [*_meaning(_read(Source(source.path, text)))] == [*_meaning(lines)]:
            return mark + text.replace("\n", line_end)
    raise Mistake(f"{shown(source.path)} would not read the same once formatted")


def _read(source: Source) -> list[_Line]:
    start = "description" if source.path.suffix.lower() == ".pedit" else "bindings"
    report, tokens = Report(), []
    with report.collecting():
        tokens = Reader(source, report).tokens(start)
    report.raise_if_failed()
    lines, position = [_Line()], 0
    for token in [*tokens, None]:
        # Only white space and comments lie between two tokens.
        gap = source.text[position : token.start_pos if token else None]
        lines[-1].comment, *below = map(str.strip, gap.split("\n"))
        lines += [_Line(comment=comment) for comment in below]
        if token:
            lines[-1].tokens.append(token)
            position = token.end_pos or 0
    return lines


def _meaning(lines: list[_Line]) -> Iterator[object]:
    """All that records are made from, other than positions, and also the comments."""
    for line in lines:
        if line.is_row:
            cells = _cells(line)
            while cells and not cells[-1]:
                cells.pop()
            yield [_stretched(cell, 0) for cell in cells] if _is_rule(cells) else cells
        else:
            yield from ((token.type, _spelled(token)) for token in line.tokens)
        if line.comment:
            yield line.comment


def _laid_out(lines: list[_Line]) -> str:
    _indent(lines)
    with_code = [line for line in lines if line.tokens]
    for line in with_code:
        line.code = _joined(line.tokens)
    for _, block in groupby(with_code, lambda line: line.depth - line.is_row):
        _align_roles([line for line in block if line.is_assignment])
    for is_table, rows in groupby(with_code, lambda line: line.is_row):
        if is_table:
            _align_table([*rows])
    text = "\n".join(_with_comments(lines)).strip("\n")
    return text and text + "\n"


def _indent(lines: list[_Line]) -> None:
    depth = 0
    for line in lines:
        is_end = bool(line.tokens) and line.tokens[0].type == "END"
        is_row = line.is_row or (
            not line.tokens and _ROW_IN_COMMENT.match(line.comment)
        )
        line.depth = depth - is_end + bool(depth and is_row)
        depth += sum(_NESTING.get(token.type, 0) for token in line.tokens)
    # A comment above a row of a table belongs to that row.
    below = 0
    for line in reversed(lines):
        below = line.depth if line.tokens else below
        line.depth = max(line.depth, below)


def _joined(tokens: list[Token]) -> str:
    return "".join(
        ("" if token.type in ("PARAMETERS", "COLON") else " ") + _spelled(token)
        for token in tokens
    ).lstrip()


def _spelled(token: Token) -> str:
    if token.type in ("VALUE", "DEFAULT"):
        return f"= {token[1:].strip()}".rstrip()
    if token.type == "NAMES":
        return ", ".join(token.replace(",", " ").split())
    return str(token)


def _align_roles(assignments: list[_Line]) -> None:
    # A table's name has no value beside it, so it does not push the others out.
    valued = [line for line in assignments if _spelled(line.tokens[1]) != "="]
    width = max((_width(line.tokens[0]) for line in valued), default=0)
    for line in valued:
        role, value = line.tokens
        line.code = f"{_padded(role, width)} {_spelled(value)}"


def _align_table(lines: list[_Line]) -> None:
    rows = [_cells(line) for line in lines]
    shortest = [
        [_stretched(c, 0) for c in row] if _is_rule(row) else row for row in rows
    ]
    widths = [max(map(_width, each)) for each in zip_longest(*shortest, fillvalue="")]
    for line, row in zip(lines, rows, strict=True):
        fit = _stretched if _is_rule(row) else _padded
        line.code = "|" + "".join(f" {cell} |" for cell in map(fit, row, widths))
        if Text(line.code).split("|")[-1].text:
            # A bracket or a quote is left open, so it would take in the closing bar.
            line.code = line.code[:-1].rstrip()


def _cells(line: _Line) -> list[str]:
    """A row's cells, with the empty ones that the user wrote at its end."""
    *cells, last = (cell.text for cell in Text(line.tokens[0][1:]).split("|"))
    return [*cells, last] if last else cells


def _is_rule(cells: list[str]) -> bool:
    return TableRow([*map(Text, cells)], None).is_rule


def _stretched(cell: str, width: int) -> str:
    """A cell of a rule, with as many dashes as fill the width."""
    if found := _DASHES.fullmatch(cell):
        return f"{found[1]}-".ljust(width - len(found[2]), "-") + found[2]
    return _padded(cell, width)


def _with_comments(lines: list[_Line]) -> Iterator[str]:
    """The finished lines. Comments beside neighbouring lines start in one column."""
    for (has_code, has_comment), group in groupby(
        lines, lambda line: (bool(line.code), bool(line.comment))
    ):
        run = [*group]
        if has_code and has_comment:
            width = max(_width(line.indented) for line in run)
            yield from (f"{_padded(e.indented, width)}  {e.comment}" for e in run)
        elif has_code or has_comment:
            yield from (line.indented + line.comment for line in run)
        else:
            yield ""


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _width(text: str) -> int:
    """The columns that text takes: none for an accent, and two for a wide character."""
    return sum(
        2 if unicodedata.east_asian_width(char) in ("W", "F") else 1
        for char in text
        if unicodedata.category(char) not in ("Mn", "Me", "Cf")
    )
