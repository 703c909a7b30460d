"""Running the grammar, and putting what it rejects into a user's words."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token
from lark.exceptions import UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

from ...support.diagnostics import (
    Mistake,
    Place,
    Report,
    Reported,
    Source,
    closest,
    did_you_mean,
    suggest,
)
from .records import Assignment, Bind, TableRow, Text

MAX_LINE_LENGTH = 10_000
_MOST_SYNTAX_ERRORS = 20
# Each syntax error costs another pass over the file. This limits the characters that
# are read again in all.
_MOST_REREAD = 500_000
_TERMINALS_IN_WORDS = {
    "NAME": "a name",
    "NAMES": "one or more names",
    "FILE": "a file name",
    "TYPE": "a type",
    "STRING": "a unit in quotes",
    "VALUE": "`=` and a value",
    "$END": "the end of the file",
}
_RARELY_MEANT = {"SigleMethod", ":", "->", "in", "at", "as"}


class _WholeWords(PostLex):
    """Always looks for a name, or `uses` would be read as `use` and `s`."""

    always_accept = ("NAME",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("pedit.lark").read_text("utf-8")
    starts = ["description", "bindings"]
    return Lark(grammar, parser="lalr", start=starts, postlex=_WholeWords())


@cache
def keywords() -> dict[str, str]:
    """The grammar's fixed words, by the names of their terminals."""
    terminals = _parser().terminals
    return {t.name: t.pattern.value for t in terminals if t.pattern.type == "str"}


class Reader:
    """Parses one file. A line that does not parse is reported and read as empty."""

    def __init__(self, source: Source, report: Report) -> None:
        self.source = source
        self.report = report
        self.skipped: list[int] = []

    def parse(self, start: str) -> list[Any]:
        lines = list(self.source.lines)
        for number, text in enumerate(lines, 1):
            if len(text) > MAX_LINE_LENGTH:
                message = f"this line is longer than {MAX_LINE_LENGTH:,} characters"
                raise Mistake(message, self.source.whole_line(number))
        rereads = _MOST_REREAD // (len(self.source.text) + 1)
        for _ in range(min(1 + rereads, _MOST_SYNTAX_ERRORS)):
            try:
                return _parser().parse("\n".join(lines), start).children
            except (UnexpectedToken, UnexpectedCharacters) as error:
                mistake, line = self._explain(error)
            self.report.add(mistake)
            first_word = (lines[line - 1].split() or ["Bind"])[0]
            if closest(first_word, ["Bind", "Pattern", "Apply", "Category"]):
                break  # without a block's first line, the rest would be noise
            lines[line - 1] = ""
            self.skipped.append(line)
        raise Reported

    def tokens(self, start: str) -> list[Token]:
        """Every token, keywords too. Any syntax error or missing `End` is a failure."""
        nodes = self.parse(start)
        if self.skipped:
            raise Reported
        if start == "description":
            self.require_end(nodes[-1], nodes[0])
        for node in nodes:
            if getattr(node, "data", None) in ("binding", "application"):
                self.require_end(node.children[-1], node.children[0])
        return list(_parser().parse_interactive(self.source.text, start).iter_parse())

    def text(self, token: Any) -> Text:
        return Text(
            str(token), Place(self.source, token.line, token.column, len(token))
        )

    def value(self, token: Any) -> Text:
        """What follows the `=` or `|` that a token starts with."""
        return self.text(token).part(1, len(token))

    def names(self, token: Any) -> list[Text]:
        whole = self.text(token)
        return [whole.part(*found.span()) for found in re.finditer(r"[\w.]+", token)]

    def block(self, node: Any) -> Bind:
        pattern, name, *body, end = node.children
        self.require_end(end, pattern)
        if any(pattern.line <= line <= end.line for line in self.skipped):
            raise Reported
        assignments = [self._assignment(n) for n in body if n.data == "assignment"]
        excepted = [n.children[0] for n in body if n.data == "exception"]
        return Bind(
            self.text(pattern),
            name and self.text(name),
            tuple(assignments),
            tuple(name for names in excepted for name in self.names(names)),
        )

    def require_end(self, end: Token | None, name: Token) -> None:
        if end is None and self.skipped:
            raise Reported
        if end is None:
            place = self.text(name).place
            raise Mistake(f"this {name} has no `End`", place, "close it with `End`")

    def _assignment(self, node: Any) -> Assignment:
        role, value, *rows = node.children
        return Assignment(
            self.text(role), self.value(value), tuple(map(self._row, rows))
        )

    def _row(self, token: Token) -> TableRow:
        cells = self.value(token).split("|")
        while cells and not cells[-1].text:
            cells.pop()
        return TableRow(cells, self.text(token).place)

    def _explain(
        self, error: UnexpectedToken | UnexpectedCharacters
    ) -> tuple[Mistake, int]:
        parser: Any = error.interactive_parser
        expected = parser.accepts()
        stack = parser.parser_state.value_stack
        previous = stack[-1] if stack and isinstance(stack[-1], Token) else None
        at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        wanted = self._in_words(expected)
        if previous and expected == {"VALUE"}:
            return self._missing_value(previous), previous.line or 1
        if previous and (at_end or previous.line != error.line) and len(expected) < 3:
            place = self.text(previous).place
            message = f"expected {wanted} after `{previous}`"
            return Mistake(message, place), previous.line or 1
        if at_end:
            place = self.source.whole_line(len(self.source.text.rstrip().split("\n")))
            return Mistake(f"expected {wanted}, but the file ends", place), place.line
        rest = self.source.lines[error.line - 1][error.column - 1 :]
        word = re.split(r"(?<=\S)(?:\b|\s)", rest, maxsplit=1)[0][:40]
        place = Place(self.source, error.line, error.column, len(word))
        help = suggest(word, [w for t, w in keywords().items() if t in expected])
        return Mistake(f"expected {wanted}, not `{word}`", place, help), error.line

    def _missing_value(self, name: Token) -> Mistake:
        close = closest(name, ["End", "Except", "Bind"], cutoff=0.8)
        help = did_you_mean(str(name), close) if close else f"write `{name} = ...`"
        return Mistake(f"expected `=` after `{name}`", self.text(name).place, help)

    def _in_words(self, terminals: set[str]) -> str:
        fixed = {t: f"`{w}`" for t, w in keywords().items() if w not in _RARELY_MEANT}
        known = fixed | _TERMINALS_IN_WORDS
        *most, last = [known[t] for t in known if t in terminals] or ["something else"]
        return f"{', '.join(most)} or {last}" if most else last
