"""What may stand at the cursor in a scenario."""

from bisect import bisect
from collections.abc import Iterable, Mapping
from itertools import accumulate

from ...study.scenarios.settings import KEYS
from ...support.diagnostics import Place
from ..outline import ClassOutline, MemberOutline, Outline
from .in_pedit import module_symbols
from .records import Choices, Symbol, class_symbol, member_symbols, sides_of
from .toml_words import Word, words_of

# This letter is put in at the cursor, so that a word is there even if none is typed yet.
_PROBE = "_"


def scenario_choices(cursor: Place, outline: Outline) -> Choices:
    return Choices.at(cursor, _Scenario(cursor, outline).symbols(), letter=r"[\w-]")


class _Scenario:
    def __init__(self, cursor: Place, outline: Outline) -> None:
        self._cursor, self._classes = cursor, outline.classes
        self._listed = outline.listed_classes()
        source = cursor.source
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.lines)]
        self._offset = at = self._line_starts[cursor.line - 1] + cursor.column - 1
        self._words = list(words_of(source.text[:at] + _PROBE + source.text[at:]))

    def symbols(self) -> Iterable[Symbol]:
        word = next((w for w in self._words if w.start <= self._offset < w.end), None)
        if word is None:
            return []
        return self._values(word) if word.role == "value" else self._keys(word)

    def _keys(self, word: Word) -> Iterable[Symbol]:
        is_heading = word.role == "heading"
        suffix = "" if is_heading or "=" in sides_of(self._cursor)[1] else " = "
        taken = {
            each.text
            for each in self._words
            if each.above == word.above and each.role == "key" and each is not word
        }
        match word.above:
            case () if is_heading:
                tables = [k for k, inner in KEYS.items() if isinstance(inner, Mapping)]
                return [*map(class_symbol, self._listed), *_settings(tables)]
            case ():
                keys = _settings(k for k, reader in KEYS.items() if callable(reader))
            case (table,) if isinstance(KEYS.get(table), Mapping):
                keys = _settings(KEYS[table])
            case (kind, _) if kind in self._classes:
                keys = member_symbols([self._classes[kind]], _can_be_set)
            case _:
                return []
        return [
            each._replace(fits=each.fits and each.name not in taken, suffix=suffix)
            for each in keys
        ]

    def _values(self, word: Word) -> Iterable[Symbol]:
        path = word.text[: self._offset - word.start].rpartition(".")[0]
        match word.above:
            case ("model",) if word.is_quoted:
                return module_symbols(self._cursor.source.path, path)
            case ("record", "columns") | ("summary", _, _) if word.is_quoted:
                return self._in_column(path)
            case (kind, _, name, *_) if kind in self._classes:
                member = self._classes[kind].members.get(name)
                return [
                    self._object(each, cls, word.is_quoted)._replace(
                        fits=member is not None and _can_hold(member, cls)
                    )
                    for each, cls in self._objects()
                ]
        return []

    def _in_column(self, path: str) -> Iterable[Symbol]:
        """A column is `object.attribute` or `Class.object.attribute`, with wildcards."""
        objects = self._objects()
        if not path:
            names = (self._object(*each) for each in objects)
            return [*names, *map(class_symbol, self._listed)]
        if path in self._classes:
            return [self._object(*each) for each in objects if path in each[1].lineage]
        kind, _, name = path.rpartition(".")
        holders = [cls for each, cls in objects if each.text == name]
        if not holders and kind in self._classes:
            holders = [self._classes[kind]]
        return member_symbols(holders, lambda m: m.kind in ("attribute", "property"))

    def _objects(self) -> list[tuple[Word, ClassOutline]]:
        """The word that first names each object, and its class."""
        objects: dict[str, tuple[Word, ClassOutline]] = {}
        for word in self._words:
            is_name = word.role != "value" and len(word.above) == 1
            if is_name and (cls := self._classes.get(word.above[0])):
                objects.setdefault(word.text, (word, cls))
        return list(objects.values())

    def _object(self, word: Word, cls: ClassOutline, is_quoted: bool = True) -> Symbol:
        start = word.start - len(_PROBE) * (word.start > self._offset)
        line = bisect(self._line_starts, start)
        column = start - self._line_starts[line - 1] + 1
        place = Place(self._cursor.source, line, column, len(word.text))
        name = word.text if is_quoted else f'"{word.text}"'
        detail = f"{word.text}: {cls.name}"
        return Symbol(name, "Variable", detail, cls.docstring, place)


def _settings(keys: Iterable[str]) -> list[Symbol]:
    return [Symbol(key, "Keyword") for key in keys]


def _can_be_set(member: MemberOutline) -> bool:
    return member.kind != "method" and not member.is_read_only


def _can_hold(member: MemberOutline, cls: ClassOutline) -> bool:
    """One without an annotation may hold any object."""
    return not member.links or not set(member.links).isdisjoint(cls.lineage)
