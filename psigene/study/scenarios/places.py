"""Finding the line of each key of a scenario, which tomllib does not report."""

import dis
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from ...support.diagnostics import Fix, Mistake, Place, Report, Source, Suggestion
from ..values import Unfit

_PART = r"""[\w-]+|"[^"]*"|'[^']*'"""
_KEY = re.compile(rf"\s*(\[*)\s*((?:{_PART})(?:\s*\.\s*(?:{_PART}))*)\s*[=\]]")
_MOST_MISTAKES = 50


class Places:
    """Collects the mistakes of one scenario, each at its key."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.report = Report()

    def of(self, *keys: str) -> Place:
        """The place of a key, or else of the nearest table around it."""
        while keys and keys not in self._index:
            keys = keys[:-1]
        return self._index.get(keys) or self.source.whole_line(1)

    def refuse(self, keys: tuple[str, ...], cause: str, help: str | None) -> None:
        """`keys` lead to a key of the file, unless the first is an option."""
        if keys[0].startswith("--"):
            self.report.add(Mistake(f"{' '.join(keys)}: {cause}", help=help))
        else:
            fix = self._fix(keys, help) if isinstance(help, Suggestion) else None
            message = f"{'.'.join(keys)}: {cause}"
            self.report.add(Mistake(message, self.of(*keys), help, fix=fix))
        if self.report.failures >= _MOST_MISTAKES:
            self.report.raise_if_failed()

    @contextmanager
    def at(self, *keys: str) -> Iterator[None]:
        """Note a value that is refused in the block, and go on after the block."""
        try:
            yield
        except (ValueError, OSError) as error:
            if not isinstance(error, Unfit | OSError) and not is_refusal(error):
                raise
            self.refuse(keys, str(error), getattr(error, "help", None))

    def _fix(self, keys: tuple[str, ...], help: Suggestion) -> Fix | None:
        """The misspelt word is in the value of the last key, or else is that key."""
        place, key, word = self.of(*keys), re.escape(keys[-1]), re.escape(help.written)
        rest = "\n".join(self.source.lines[place.line - 1 :])
        assigned = rf"""(?<![\w-]){key}["']?\s*=\s*"""
        before_word = r"""(?:\[[^\]]*?|\{[^}]*?|["'][^"'\n]*?)"""
        found = re.search(rf"{assigned}{before_word}(?<!\w)({word})(?!\w)", rest)
        if help.written == keys[-1] and not (found and "\n" not in rest[: found.end()]):
            found = re.search(rf"(?<![\w-])({key})[\"']?\s*[=.\]]", rest)
        if not found:
            return None
        start = len(self.source.text) - len(rest) + found.start(1)
        return Fix(self.source.place_at(start, len(help.written)), help.meant)

    @cached_property
    def _index(self) -> dict[tuple[str, ...], Place]:
        index: dict[tuple[str, ...], Place] = {}
        table: tuple[str, ...] = ()
        for number, line in enumerate(self.source.lines, 1):
            if found := _KEY.match(line):
                keys = tuple(part.strip("\"'") for part in re.findall(_PART, found[2]))
                table, keys = (keys, keys) if found[1] else (table, table + keys)
                place = Place(self.source, number, found.start(2) + 1, len(found[2]))
                for length in range(1, len(keys) + 1):
                    index.setdefault(keys[:length], place)
        return index


def is_refusal(error: ValueError) -> bool:
    """Whether some code chose to raise it, unlike the accident of `sqrt(-1)`."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None or hasattr(error, "errors"):  # pydantic raises from compiled code
        return True
    return dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
