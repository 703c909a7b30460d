"""The keys and values of TOML that is half typed, each with the keys that lead to it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""\#.*
      | (?P<long>\"\"\"|''')[\s\S]*?(?P=long)
      | (?P<quote>["'])(?P<quoted>(?:\\.|(?!(?P=quote)).)*)(?P=quote)?
      | (?P<bare>[\w-]+)
      | (?P<mark>[][{}=,\n])""",
    re.VERBOSE,
)
# Such a line ends a list that has been left open above it.
_NEW_STATEMENT = re.compile(r"[ \t]*(?:[\w.-]+[ \t]*=|\[[^\W\d][\w.-]*\])")


class Word(NamedTuple):
    """A key, or a word of a value. Its offsets leave out any quotes."""

    text: str
    start: int
    end: int
    above: tuple[str, ...]  # the keys that lead to it
    role: str  # heading, key or value
    is_quoted: bool


def words_of(text: str) -> Iterator[Word]:
    table: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    role = "key"
    opened: list[tuple[str, tuple[str, ...]]] = []  # brackets, with the keys at each
    for token in _TOKEN.finditer(text):
        mark = token["mark"]
        if token["quote"] or token["bare"]:
            group = "quoted" if token["quote"] else "bare"
            yield Word(token[group], *token.span(group), keys, role, group == "quoted")
            if role != "value":
                keys += (token[group],)
        elif mark == "\n":
            table = keys if role == "heading" else table
            is_in_list = any(bracket == "[" for bracket, _ in opened)
            if not is_in_list or _NEW_STATEMENT.match(text, token.end()):
                keys, role, opened = table, "key", []
        elif mark == "[" and role != "value":
            keys, role = (), "heading"
        elif mark == "=":
            role = "value"
        elif mark in ("[", "{") or (mark == "," and opened):
            opened += [(mark, keys)] if mark != "," else []
            keys, role = opened[-1][1], "key" if opened[-1][0] == "{" else "value"
        elif mark in ("]", "}") and opened:
            keys, role = opened.pop()[1], "value"
