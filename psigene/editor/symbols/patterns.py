"""Patterns and their roles as symbols, in the words of their pages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...generator.catalog import flawless_pattern
from ...generator.pages import intent_of, page_of
from ...generator.pedit import Pattern, Role, parse_pattern
from ...support.diagnostics import Mistake, Report, Reported, Source
from .records import Symbol


def pattern_in(path: Path | None) -> Pattern | None:
    """None if there is no description, or if it has mistakes."""
    with suppress(Mistake, Reported):
        if path:
            source = Source.read(path)
            return flawless_pattern(source) or parse_pattern(source, Report())
    return None


def pattern_symbol(name: str, path: Path) -> Symbol:
    with suppress(Mistake):
        if pattern := pattern_in(path):
            detail = f"Pattern {name} Category {pattern.category}"
            return Symbol(name, "Interface", detail, intent_of(pattern), pattern.place)
    return Symbol(name, "Interface", place=Source(path, "").whole_line(1))


def role_symbols(pattern: Pattern) -> Iterator[Symbol]:
    """The roles that must be bound come first."""
    told: dict[str, dict[str, str]] = {}
    with suppress(Mistake):
        told = _role_table(page_of(pattern))
    for role in sorted(pattern.roles.values(), key=_may_be_left_out):
        assert role.place
        detail = " ".join(role.place.source.lines[role.place.line - 1].split())
        about = _about(role, told.get(role.name, {}))
        yield Symbol(role.name, "Property", detail, about, role.place)


def _may_be_left_out(role: Role) -> bool:
    return role.optional or role.preset or role.default is not None


def _about(role: Role, row: dict[str, str]) -> str:
    facts = {
        "default": row.get("default") or (role.default and f"`{role.default.text}`"),
        "unit": row.get("unit") or role.unit,
    }
    lines = [f"- {label}: {fact}" for label, fact in facts.items() if fact]
    return "\n".join([row.get("meaning", ""), "", *lines]).strip()


def _role_table(page: str) -> dict[str, dict[str, str]]:
    """The row of each role in a page's table of roles, with its cells by heading."""
    table = re.search(r"^\| *role *\|.*(?:\n\|.*)*", page, re.MULTILINE)
    if not table:
        return {}
    headings, *rows = (
        [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:]]
        for line in table[0].splitlines()
    )
    return {
        name: dict(zip(headings, cells, strict=False))
        for cells in rows
        for name in re.findall(r"\w+", cells[0])
    }
