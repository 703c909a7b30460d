"""What a reader is told about a pattern: its page, and a binding to start from."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..support.diagnostics import Source
from .pedit import Kind, Pattern, Role


def home_of(pattern: Pattern) -> Path:
    """The file of its description."""
    assert pattern.place
    return pattern.place.source.path


def page_of(pattern: Pattern) -> str:
    """Its page, which lies beside the description; empty if it has none."""
    path = home_of(pattern).parent / (pattern.description or f"{pattern.name}.md")
    return Source.read(path).text.strip() if path.is_file() else ""


def intent_of(pattern: Pattern) -> str:
    """The first sentence of its page."""
    prose = re.sub(r"^#.*", "", page_of(pattern), flags=re.MULTILINE).strip()
    paragraph = " ".join(prose.partition("\n\n")[0].split())
    unlinked = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", paragraph)
    return re.split(r"(?<=\.) (?=[A-Z])", unlinked)[0]


def binding_to_paste(pattern: Pattern) -> str:
    """A `Bind` block. The roles that may be left out are comments."""
    lines = [line for role in pattern.roles.values() for line in _lines(role)]
    width = max(len(code) for code, _ in lines)
    body = [
        f"    {code:{width}}  # {note}" if note else f"    {code}"
        for code, note in lines
    ]
    return "\n".join([f"Bind {pattern.name}", *body, "End"])


def _lines(role: Role) -> Iterator[tuple[str, str]]:
    mark = "# " if role.optional or role.preset or role.default else ""
    if role.kind is Kind.TABLE:
        headings = " | ".join(column.name for column in role.columns or ())
        yield f"{mark}{role.name} =", _note(role)
        yield f"{mark}    | {headings} |", ""
    else:
        # The placeholder must be refused if it is left in, and `...` would be accepted.
        value = role.default.text if role.default else "?"
        yield f"{mark}{role.name} = {value}", _note(role)


def _note(role: Role) -> str:
    note = str(role.kind)
    if role.columns is not None:
        columns = (f"{c.name}{'?' * c.optional}: {c.type or ''}" for c in role.columns)
        note += f"({', '.join(each.removesuffix(': ') for each in columns)})"
    if role.type:
        note += f"{' ->' if role.kind is Kind.SINGLE_METHOD else ':'} {role.type}"
    remarks = {
        f"in {role.unit}": bool(role.unit),
        f"at {role.at and role.at.text}": bool(role.at),
        "names with commas between them": role.kind.is_list,
        "generated": role.generates_member,
        "optional": role.optional,
        "preset": role.preset,
    }
    return ", ".join([note, *(remark for remark, holds in remarks.items() if holds)])
