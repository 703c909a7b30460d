"""Mistakes as data: a place, a cause, a likely fix, and perhaps a second place."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

MAX_FILE_BYTES = 2_000_000
MAX_MISTAKES = 100
_WIDEST_EXCERPT = 160
_OVERLONG_LINE = re.compile(r"^(.{500}).+(.{300})$", re.MULTILINE)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0e-\x1f]")
_unsaved: ContextVar[Mapping[Path, str]] = ContextVar("unsaved")


@dataclass(frozen=True)
class Source:
    """The path and text of a user's file, from which places in it are made."""

    path: Path
    text: str = field(repr=False)

    @classmethod
    def read(cls, path: Path, wanted_at: "Place | None" = None) -> "Source":
        unsaved = _unsaved.get(None)
        text = unsaved.get(path.resolve()) if unsaved else None
        try:
            if (path.stat().st_size if text is None else len(text)) > MAX_FILE_BYTES:
                raise Mistake(f"{shown(path)} is larger than 2 MB", wanted_at)
            source = cls(path, path.read_text("utf-8-sig") if text is None else text)
        except OSError as error:
            message = f"cannot read {shown(path)}: {error.strerror}"
            raise Mistake(message, wanted_at) from None
        except UnicodeDecodeError as error:
            source = cls(path, error.object.decode(errors="replace").replace("\0", ""))
            place = source.place_at(source.text.index("\ufffd"))
            raise Mistake(
                "this is not UTF-8", place, "save the file as UTF-8"
            ) from None
        if found := _CONTROL_CHARACTER.search(source.text):
            message = f"stray control character {found[0]!r}"
            raise Mistake(message, source.place_at(found.start()), "save it as UTF-8")
        return source

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place_at(self, offset: int, width: int = 1) -> "Place":
        line = self.text.count("\n", 0, offset) + 1
        return Place(self, line, offset - self.text.rfind("\n", 0, offset), width)

    def whole_line(self, line: int) -> "Place":
        line = max(1, min(line, len(self.lines)))
        text = self.lines[line - 1]
        return Place(self, line, len(text) - len(text.lstrip()) + 1, len(text.strip()))


@dataclass(frozen=True)
class Place:
    """A stretch of one line in a file, to which a message can point."""

    source: Source
    line: int
    column: int
    width: int = 1

    def __str__(self) -> str:
        return f"{shown(self.source.path)}:{self.line}:{self.column}"

    def part(self, offset: int, width: int) -> "Place":
        return Place(self.source, self.line, self.column + offset, width)

    @property
    def text(self) -> str:
        start = self.column - 1
        return self.source.lines[self.line - 1][start : start + self.width]

    def excerpt(self) -> str:
        skip = max(0, self.column - _WIDEST_EXCERPT * 3 // 4)
        text = self.source.lines[self.line - 1][skip : skip + _WIDEST_EXCERPT]
        indent = len(text[: self.column - 1 - skip].expandtabs(4))
        carets = "^" * max(1, min(self.width, _WIDEST_EXCERPT // 2))
        return f"{self.line:>5} | {text.expandtabs(4)}\n      | {' ' * indent}{carets}"


class Fix(NamedTuple):
    """The text that is likely meant at a place."""

    place: Place
    text: str


class Suggestion(str):
    """A help line that also holds its two words, so that an editor can swap them."""

    written: str
    meant: str

    def fix_within(self, place: Place) -> Fix | None:
        """None unless the written word stands in that place exactly once."""
        word = rf"(?<!\w){re.escape(self.written)}(?!\w)"
        match list(re.finditer(word, place.text)):
            case [found]:
                return Fix(place.part(found.start(), len(self.written)), self.meant)
        return None


@dataclass(frozen=True)
class Diagnostic:
    """One error or warning, with its place and perhaps a likely fix."""

    message: str
    place: Place | None = None
    help: str | None = None
    context: tuple[str, Place | None] | None = None  # a second place, and what is there
    severity: Literal["error", "warning"] = "error"
    fix: Fix | None = None

    def __str__(self) -> str:
        lines = [f"{self.place or 'psigene'}: {self.severity}: {self.message}"]
        if self.place:
            lines.append(self.place.excerpt())
        if self.context and (other := self.context[1]):
            lines += [f"{other}: note: {self.context[0]}", other.excerpt()]
        if self.help:
            lines.append(f"  help: {self.help}")
        return _OVERLONG_LINE.sub(r"\1 ... \2", "\n".join(lines))


class Mistake(Exception):
    """One or more mistakes in a user's files or options.

    Made by psigene, for you to catch. Its text names the place and the cause of each.
    """

    def __init__(
        self,
        message: str,
        place: Place | None = None,
        help: str | None = None,
        context: tuple[str, Place | None] | None = None,
        fix: Fix | None = None,
    ) -> None:
        super().__init__(message)
        if place and not fix and isinstance(help, Suggestion):
            fix = help.fix_within(place)
        self.diagnostics = [Diagnostic(message, place, help, context, fix=fix)]

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class Reported(Exception):
    """Abandons work that depends on a mistake which has been reported already."""


class Report:
    """Collects the diagnostics of a run, so that all are shown at once."""

    def __init__(self) -> None:
        self._diagnostics: dict[Diagnostic, None] = {}  # an ordered set
        self._errors: set[Diagnostic] = set()
        self.failures = 0

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Each one once, in the order of their files and lines."""
        return sorted(self._diagnostics, key=_position)

    def add(self, mistake: Mistake) -> None:
        """Note a mistake. With too many, raise them all, through every `collecting`."""
        self.failures += 1
        if len(self._errors) < MAX_MISTAKES:
            self._diagnostics.update(dict.fromkeys(mistake.diagnostics))
            self._errors.update(mistake.diagnostics)
        else:
            enough = Mistake(f"stopped after {MAX_MISTAKES} mistakes")
            enough.diagnostics[:0] = self.diagnostics
            raise enough

    def warn(self, message: str, place: Place | None, help: str | None = None) -> None:
        self._diagnostics[Diagnostic(message, place, help, severity="warning")] = None

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Note a mistake raised in the block, and go on after the block."""
        try:
            yield
        except Mistake as mistake:
            self.add(mistake)
        except Reported:
            self.failures += 1

    def raise_if_failed(self) -> None:
        if self.failures:
            mistake = Mistake("there are mistakes")
            mistake.diagnostics = self.diagnostics
            raise mistake


def _position(diagnostic: Diagnostic) -> tuple[str, int, int]:
    place = diagnostic.place
    return (str(place.source.path), place.line, place.column) if place else ("", 0, 0)


@contextmanager
def reading_unsaved(texts: Mapping[Path, str]) -> Iterator[None]:
    """A block in which `Source.read` gives these texts, by their resolved paths."""
    token = _unsaved.set(texts)
    try:
        yield
    finally:
        _unsaved.reset(token)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the file and the cause if the block fails, as on a full disk."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise Mistake(f"cannot write {shown(path)}: {cause}") from None


def shown(path: Path) -> str:
    """A path as a user at the prompt would write it."""
    # On Windows, a path on another drive has no relative form.
    with suppress(ValueError):
        return min(os.path.relpath(path), str(path), key=len)
    return str(path)


def closest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_folded = {_fold(choice): choice for choice in choices}
    close = difflib.get_close_matches(_fold(word[:80]), by_folded, 1, cutoff)
    return by_folded[close[0]] if close else None


def did_you_mean(written: str, meant: str) -> Suggestion:
    suggestion = Suggestion(f"did you mean `{meant}`?")
    suggestion.written, suggestion.meant = written, meant
    return suggestion


def suggest(word: str, choices: Iterable[str], what: str = "") -> str | None:
    """A help line: the nearest choice, or else the first few if `what` names them."""
    choices = list(choices)
    if close := closest(word, choices):
        return did_you_mean(word, close)
    if what and choices:
        more = ", ..." if len(choices) > 12 else ""
        return f"the {what} are {', '.join(choices[:12])}{more}"
    return None


def _fold(word: str) -> str:
    return word.lower().replace("_", "")
