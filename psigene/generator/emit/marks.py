"""Marks that travel through Jinja with the text, and are taken out afterwards.

They are control characters, which no source file may hold. They tell each line's origin,
and let what a role prints depend on the code around it.
"""

import re
from functools import lru_cache
from typing import Any

from ..binder.resolution.values import Expression
from ..binder.views import MemberView

_OPEN, _CLOSE, _STAND_IN, _ORIGIN = "\x01\x02\x03\x04"

# The search for a tag's end stops at the next start, or unclosed tags would take ages.
_STATEMENT = r"\{%(?:(?!%\}|\{%).)*%\}|\{#(?:(?!#\}|\{#).)*#\}"
_LOGICAL_LINE = re.compile(
    rf"(?:{_STATEMENT}|\{{\{{(?:(?!\}}\}}|\{{\{{).)*\}}\}}|[^\n])*\n", re.DOTALL
)
_ONLY_STATEMENTS = re.compile(rf"\s*(?:(?:{_STATEMENT})\s*)+", re.DOTALL)
_ORIGIN_MARK = re.compile(rf"{_ORIGIN}(\d+):(\d+){_ORIGIN}")
_STANDS_ALONE = re.compile(
    rf"([(\[,]|(?<![=!<>])=) *{_OPEN}([^{_CLOSE}]*){_CLOSE}(?= *(?:[)\],]|$))"
)


@lru_cache(maxsize=512)
def mark_lines(template: str, number: int) -> str:
    """Note the origin of each line. A line of nothing but tags will leave no trace."""
    marked, line = [], 1
    for text in _LOGICAL_LINE.findall(template + "\n"):
        if _ONLY_STATEMENTS.fullmatch(text):
            marked.append(text.strip(" \t\n") + "\n")  # trim_blocks takes this newline
        elif text.endswith(("-%}\n", "-}}\n", "\\\n")):
            marked.append(text)
        else:
            marked.append(f"{text[:-1]}{_ORIGIN}{number}:{line}{_ORIGIN}\n")
        line += text.count("\n")
    return "".join(marked)


def mark_value(value: Any) -> Any:
    if isinstance(value, Expression) and not value.atomic and not value.always_enclosed:
        return f"{_OPEN}{value.bare}{_CLOSE}"
    if isinstance(value, MemberView) and value.stands_in:
        return f"{value}{_STAND_IN}"
    return value


def unmark(text: str) -> str:
    text = _ORIGIN_MARK.sub("", text)
    text = text.replace(f"{_STAND_IN}()", "").replace(_STAND_IN, "")
    if _OPEN in text:
        text = _STANDS_ALONE.sub(r"\1\2", text).replace(_OPEN, "(").replace(_CLOSE, ")")
    return text


def blames_a_mark(message: str) -> bool:
    """Whether Jinja has met the mark at a line's end, inside a tag that was left open."""
    return repr(_ORIGIN) in message


def origin_of(line: str) -> tuple[int, int] | None:
    """The number of the template that a line came from, and its line there."""
    found = _ORIGIN_MARK.search(line)
    return (int(found[1]), int(found[2])) if found else None
