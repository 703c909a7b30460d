"""Reading what can be made out of PEdit that is half typed. Nothing here is a mistake."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..generator.pedit import Assignment, Bind, BindingFile, TableRow, Text
from ..generator.pedit.includes import locate
from ..support.diagnostics import Mistake, Place, Source

_CODE = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\\.|[^#])*""")
_STATEMENT = re.compile(
    r"""\b(?P<opening>(?:Bind|Apply)\b\s*(?P<pattern>\w*)(?:\s+as\s+(?P<name>\w+))?)
      | \b(?P<end>End)\b
      | \b(?P<listing>Classes|Except)\b(?P<names>[\w., \t]*)
      | \bInclude\s+(?P<file>"[^"]*"|'[^']*'|\S+)
      | \b(?P<role>\w+)\s*=(?P<value>.*)
      | \|(?P<row>.*)""",
    re.VERBOSE,
)


@dataclass
class Block:
    """A `Bind` or `Apply` block. It ends at its `End`, or where the next one begins."""

    pattern: Text
    name: Text | None
    assignments: list[Assignment] = field(default_factory=list)
    exceptions: list[Text] = field(default_factory=list)
    end: int | None = None  # the line of its `End`

    def given(self, role: str) -> Assignment | None:
        return next((a for a in self.assignments if a.role.text == role), None)


def code_of(line: str) -> str:
    """The line without its comment."""
    return found[0] if "#" in line and (found := _CODE.match(line)) else line


def block_at(source: Source, line: int) -> Block | None:
    """The block around a line. Only that block is read, however long the file is."""
    for first in range(line, 0, -1):
        if any(found["opening"] for found, _ in _statements(source, first, first)):
            block = next(_blocks(source, first))
            return block if line <= (block.end or line) else None
    return None


def sketch_bindings(source: Source) -> BindingFile:
    """A binding file with what it includes, less the lines that make no sense."""
    file = BindingFile(source.path)
    _sketch_into(file, source)
    return file


def includes_of(source: Source) -> Iterator[tuple[Path, Text]]:
    """Each file that is included directly, with the words that name it."""
    for found, line in _statements(source) if "Include" in source.text else ():
        if found["file"]:
            yield locate(found["file"], source.path).path, line.part(
                *found.span("file")
            )


def _sketch_into(file: BindingFile, source: Source) -> None:
    for path, _ in includes_of(source):
        if path != file.path and path not in file.included:
            file.included.append(path)
            with suppress(Mistake):
                _sketch_into(file, Source.read(path))
    for found, line in _statements(source):
        if found["listing"] == "Classes":
            file.modules += _names(found, line)
    file.binds += [
        Bind(each.pattern, each.name, tuple(each.assignments), tuple(each.exceptions))
        for each in _blocks(source)
    ]


def _blocks(source: Source, first: int = 1) -> Iterator[Block]:
    block = None
    for found, line in _statements(source, first):
        if found["opening"]:
            if block:
                yield block
            name = line.part(*found.span("name")) if found["name"] else None
            block = Block(line.part(*found.span("pattern")), name)
        elif block and block.end is None:
            _extend(block, found, line)
    if block:
        yield block


def _extend(block: Block, found: re.Match[str], line: Text) -> None:
    if found["end"]:
        block.end = line.place.line if line.place else None
    elif found["listing"] == "Except":
        block.exceptions += _names(found, line)
    elif found["role"]:
        role, value = line.part(*found.span("role")), line.part(*found.span("value"))
        block.assignments.append(Assignment(role, value))
    elif found["row"] is not None and block.assignments:
        cells = line.part(*found.span("row")).split("|")
        while cells and not cells[-1].text:
            cells.pop()
        table = block.assignments.pop()
        rows = (*table.rows, TableRow(cells, line.place))
        block.assignments.append(table._replace(rows=rows))


def _statements(
    source: Source, first: int = 1, last: int | None = None
) -> Iterator[tuple[re.Match[str], Text]]:
    for number, text in enumerate(source.lines[first - 1 : last], first):
        for found in _STATEMENT.finditer(code := code_of(text)):
            yield found, Text(code, Place(source, number, 1, len(code)))


def _names(found: re.Match[str], line: Text) -> list[Text]:
    names = line.part(*found.span("names"))
    return [names.part(*each.span()) for each in re.finditer(r"[\w.]+", names.text)]
