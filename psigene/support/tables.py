"""CSV files as spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_SEPARATORS = "\t;,"  # a tie goes to the first, since commas also occur in numbers
_UNDECODED = "\ufffd"
_SAVE_AS_UTF8 = "is not UTF-8; save the file as `CSV UTF-8`"


class CsvRow(NamedTuple):
    """The cells of one row of a CSV file, with its line number."""

    line: int
    cells: tuple[str, ...]


class CsvCell(NamedTuple):
    """The text of one cell of a CSV file, with its line number."""

    line: int
    text: str


@dataclass(frozen=True)
class CsvTable:
    """A header, and rows of the same width. Cells are stripped text."""

    path: Path
    header: CsvRow
    rows: tuple[CsvRow, ...]
    separator: str = ","
    titles: tuple[CsvRow, ...] = ()  # the rows above the header

    def error(self, line: int, message: str) -> ValueError:
        return error_at(self.path, line, message)

    def checked(self) -> "CsvTable":
        """This table. Raises ValueError if a row is wider than the header."""
        width = len(self.header.cells)
        for line, cells in self.rows:
            if len(cells) > width:
                problem = f"this row has {len(cells)} cells, but the header has {width}"
                fix = f"quote cells that hold {self.separator!r}"
                raise self.error(line, f"{problem}; {fix}")
        return self

    def has(self, name: str) -> bool:
        return bool(_places(self.header, name))

    def column(self, name: str | int) -> list[CsvCell]:
        """The cells under a heading, in any letter case, or at a position from 0."""
        index = name if isinstance(name, int) else self.index(name)
        cells = [CsvCell(row.line, row.cells[index]) for row in self.rows]
        for line, text in cells:
            if _UNDECODED in text:
                raise self.error(line, f"`{text}` {_SAVE_AS_UTF8}")
        return cells

    def numbers(self, cells: list[CsvCell], decimal: str | None = None) -> list[float]:
        """Cells as numbers, with the one decimal mark that fits them all."""
        if decimal not in (None, ".", ","):
            raise ValueError(f'`decimal` is "." or ",", not {decimal!r}')
        readers = {
            f'decimal = "{mark}"': partial(_number, mark) for mark in decimal or ".,"
        }
        return self.interpret(cells, "a number", readers)

    def interpret(
        self,
        cells: Iterable[tuple[int, str]],
        kind: str,
        readers: Mapping[str, Callable[[str], T]],
    ) -> list[T]:
        """Read all cells in one way, and refuse if several ways fit but disagree.

        Each reader is named by the setting that selects it, and may raise ValueError.
        """
        texts, lines = [], dict[str, int]()
        for line, text in cells:
            texts.append(text)
            lines.setdefault(text, line)
        readings: dict[str, dict[str, T]] = {setting: {} for setting in readers}
        for text, line in lines.items():
            settled = len(readings) < len(readers)
            for setting in list(readings):
                try:
                    readings[setting][text] = readers[setting](text)
                except ValueError:
                    del readings[setting]
            if not readings:
                shown = f"`{text}`" if text else "an empty cell"
                like = " like those above it" if settled and text else ""
                raise self.error(line, f"{shown} is not {kind}{like}")
        reading, *rivals = readings.values()
        for text, line in lines.items():
            if any(rival[text] != reading[text] for rival in rivals):
                fixes = (f"`{way}` for {read[text]}" for way, read in readings.items())
                raise self.error(
                    line, f"`{text}` is ambiguous; set {' or '.join(fixes)}"
                )
        return [reading[text] for text in texts]

    def index(self, name: str) -> int:
        """The position of the one column with this heading, in any letter case."""
        places = _places(self.header, name)
        if len(places) == 1:
            return places[0]
        found = ", ".join(f"`{cell}`" for cell in self.header.cells)
        problem = f"{len(places) or 'no'} columns are named `{name}` among {found}"
        if _UNDECODED in found:
            problem += f"; the header {_SAVE_AS_UTF8}"
        raise self.error(self.header.line, problem)


def error_at(path: Path, line: int, message: str) -> ValueError:
    return ValueError(f"{path}, line {line}: {message}")


def decode(content: bytes) -> str:
    """A foreign character in a comment must not keep the numbers from being read."""
    return content.decode("utf-8-sig", errors="replace")


def read_table(path: Path | str, heading: str | None = None) -> CsvTable:
    """Read a CSV file. A known `heading` tells the header from the titles above it."""
    return parse_table(Path(path), Path(path).read_bytes(), heading).checked()


def parse_table(path: Path, content: bytes, heading: str | None = None) -> CsvTable:
    """`read_table` for content that is at hand. Rows that are too wide are kept."""
    text = decode(content)
    if "\0" in text:
        raise ValueError(f"{path} {_SAVE_AS_UTF8}")
    separator = max(_SEPARATORS, key=partial(_fit, path, text, heading))
    rows = _split(path, text, separator, strict=True)
    if not rows:
        raise ValueError(f"{path} is empty")
    header = _named_header(rows, heading) or _first_full(rows)
    width = len(header.cells)
    body = [
        CsvRow(line, cells + ("",) * (width - len(cells)))
        for line, cells in rows[rows.index(header) + 1 :]
    ]
    if not body:
        raise error_at(path, header.line, "there are no rows below the header")
    return CsvTable(
        path, header, tuple(body), separator, tuple(rows[: rows.index(header)])
    )


def _split(path: Path, text: str, separator: str, *, strict: bool) -> list[CsvRow]:
    """The rows that hold anything, without the empty cells at their ends."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(
        lines, delimiter=separator, skipinitialspace=True, strict=strict
    )
    rows, line = [], 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(CsvRow(line, tuple(cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise error_at(path, line, f"check the quotes in this row: {error}") from None
    return rows


def _fit(
    path: Path, text: str, heading: str | None, separator: str
) -> tuple[bool, int]:
    """Whether a separator brings out the heading, and how many rows it splits."""
    rows = _split(path, text[:65536], separator, strict=False)
    return bool(_named_header(rows, heading)), sum(len(row.cells) > 1 for row in rows)


def _named_header(rows: list[CsvRow], heading: str | None) -> CsvRow | None:
    named = (row for row in rows if heading and _places(row, heading))
    return next((row for row in named if len(row.cells) > 1), None)


def _first_full(rows: list[CsvRow]) -> CsvRow:
    """Titles are narrower than most rows."""
    widths = Counter(len(row.cells) for row in rows)
    usual = max(widths, key=lambda width: (widths[width], width))
    return next(row for row in rows if len(row.cells) >= usual)


def _places(row: CsvRow, name: str) -> list[int]:
    wanted = name.casefold().split()
    return [i for i, cell in enumerate(row.cells) if cell.casefold().split() == wanted]


def _number(decimal: str, text: str) -> float:
    if text.removeprefix("-").replace(decimal, "", 1).isdecimal():
        return float(text.replace(",", "."))  # Most are this plain, and files are long.
    group = rf"[{',' if decimal == '.' else '.'}\s'\u2019]"
    whole = rf"\d*|[1-9]\d{{0,2}}({group}\d{{3}})+"
    text = text.replace("\u2212", "-")
    if not re.fullmatch(rf"[-+]?({whole})([{decimal}]\d*)?([eE][-+]?\d\d?)?", text):
        raise ValueError(text)
    return float(re.sub(group, "", text).replace(",", "."))
