"""What may stand at the cursor in a binding file or a pattern's description."""

import pkgutil
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...generator.pedit import Kind, Pattern
from ...generator.pedit.includes import locate
from ...generator.project import Project
from ...support.diagnostics import Mistake, Place, Source
from ..outline import Outline
from ..sketch import Block, block_at, code_of
from .patterns import pattern_in, pattern_symbol, role_symbols
from .records import Choices, Symbol, class_symbol, sides_of
from .values import Values

_DESCRIPTION_WORDS = (
    *Kind,
    *("use", "implement", "optional", "preset", "shared", "writable", "at", "in"),
    *("Pattern", "Category", "Description", "Apply", "End"),
)
_DECLARED_ROLE = re.compile(
    r"\b(?:use|implement)(?:\s+(?:optional|preset|shared|writable)\b)*\s+(\w+)"
)


def pedit_choices(cursor: Place, outline: Outline) -> Choices:
    before, after = sides_of(cursor)
    if len(before) > len(code_of(before + after)):
        return Choices.at(cursor, [])  # It is in a comment.
    if found := re.fullmatch(r"""\s*Include\s+["']?(.*/)?[^/]*""", before):
        files = _files(cursor.source.path, found[1] or "")
        return Choices.at(cursor, files, letter=r"[\w.-]")
    return Choices.at(cursor, _symbols(cursor, outline))


def module_symbols(near: Path, package: str) -> Iterator[Symbol]:
    """The project's modules in a package. They are found without being imported."""
    with suppress(Mistake):
        homes = Project.around(near).import_paths
        for folder in (home.joinpath(*package.split(".")) for home in homes):
            names = {each.name for each in pkgutil.iter_modules([str(folder)])}
            names |= {file.parent.name for file in folder.glob("*/*.py")}
            for name in sorted(filter(str.isidentifier, names)):
                files = folder / f"{name}.py", folder / name / "__init__.py"
                places = (_top_of(file) for file in files if file.is_file())
                yield Symbol(name, "Module", f"module {name}", place=next(places, None))


def _symbols(cursor: Place, outline: Outline) -> Iterable[Symbol]:
    before, source = sides_of(cursor)[0], cursor.source
    if found := re.fullmatch(r"\s*Classes\s(?:.*[\s,])?([\w.]*\.)?\w*", before):
        return module_symbols(source.path, found[1] or "")
    if re.fullmatch(r"[^=|]*\b(Bind|Apply)\s+\w*", before):
        return [pattern_symbol(*each) for each in sorted(outline.patterns.items())]
    if re.fullmatch(r"[^=|]*\b(Bind|Apply)\s+\w+\s+as\s+\w*", before):
        return []
    if block := block_at(source, cursor.line):
        pattern = pattern_in(outline.patterns.get(block.pattern.text))
        return _in_block(cursor, block, pattern, outline) if pattern else []
    if source.path.suffix.lower() == ".bind":
        return _keywords("Bind", "Classes", "Include")
    if re.search(r"(=|\bat\s)\s*\w*$", before):
        return _own_roles(source)
    declared = (each._replace(fits=False) for each in _own_roles(source))
    return [*declared, *_keywords(*map(str, _DESCRIPTION_WORDS))]


def _in_block(
    cursor: Place, block: Block, pattern: Pattern, outline: Outline
) -> Iterable[Symbol]:
    before, after = sides_of(cursor)
    values = Values(block, pattern, outline)
    if found := re.fullmatch(r"[^=|]*?(\w+)\s*=(.*)", before):
        if cursor.source.path.suffix.lower() == ".pedit":
            return _own_roles(cursor.source)
        role = pattern.roles.get(found[1])
        return values.for_role(role, found[2]) if role else []
    if before.lstrip().startswith("|"):
        return values.for_cell(cursor.line, before)
    if re.match(r"\s*Except\s", before):
        bound = {cls.name for cls in values.bound_classes()}
        return [
            class_symbol(cls, fits=not bound.isdisjoint(cls.lineage[1:]))
            for cls in outline.listed_classes()
        ]
    given = {
        each.role.text
        for each in block.assignments
        if each.role.place and each.role.place.line != cursor.line
    }
    suffix = "" if "=" in after else " = "
    roles = (
        each._replace(fits=each.name not in given, suffix=suffix)
        for each in role_symbols(pattern)
    )
    return [*roles, *_keywords("Except", "End")]


def _own_roles(description: Source) -> Iterator[Symbol]:
    """They are searched for, since a description that is being typed does not parse."""
    for number, line in enumerate(description.lines, 1):
        for found in _DECLARED_ROLE.finditer(code_of(line)):
            place = Place(description, number, found.start(1) + 1, len(found[1]))
            yield Symbol(found[1], "Property", " ".join(line.split()), place=place)


def _files(including: Path, folder: str) -> Iterator[Symbol]:
    for path in sorted(locate(folder, including).path.glob("*")):
        if path.suffix == ".bind" and path != including:
            yield Symbol(path.name, "File", place=_top_of(path))
        elif path.is_dir() and any(path.glob("*.bind")):
            yield Symbol(path.name, "File", suffix="/")


def _top_of(file: Path) -> Place:
    return Source(file, "").whole_line(1)


def _keywords(*words: str) -> list[Symbol]:
    return [Symbol(word, "Keyword") for word in words]
