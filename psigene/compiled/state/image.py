"""The state image: one simulation's columns as arrays, and the directory that leads to them.

All that a kernel changes is in these arrays, so a checkpoint is a copy of memory. A table
grows by making its arrays longer and noting their new addresses in the directory, which
leaves the machine code as it is.
"""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any

from .census import Census
from .schema import CONTROL, SCRATCH, Column, Schema
from .types import Kind, Variant, formats_of

_SCRATCH_WORDS = 1 << 14


class Misfit(Exception):
    """The data is not what the program was made for. The type profile now tells how."""


class Image:
    """Raises Misfit, then or at a later change, if a value does not fit its column."""

    def __init__(
        self,
        schema: Schema,
        roots: dict[Variant, object],
        control: "array[int]",
        has_scratch: bool,
    ) -> None:
        self.schema = schema
        self.census = Census(schema)
        self.parts: list[dict[str, array[Any]]] = [
            {
                part: array(code.replace("?", "B"))
                for part, code in formats_of(column.type).items()
            }
            for column in schema.columns
        ]
        """For each column, the arrays of its tags, numbers and rows, as far as it has any."""

        self.directory = array("q", bytes(8 * len(schema.slots)))
        self.size = 0
        """How many values it holds."""

        self.layout = 0
        """It counts the times that arrays may have moved."""

        self._own = {CONTROL: control, SCRATCH: array("q")}
        self._has_scratch = has_scratch
        for variant, root in roots.items():
            self.census.admit(variant, [root])
        self.catch_up(has_grown=True)

    def update(self, column: Column, row: int, value: object) -> None:
        """Take in a value that Python has assigned."""
        self.census.examine(column, [value])
        self._refuse_surprises()
        for part, words in self._encode(column, [value]).items():
            (self.parts[column.number][part][row],) = words

    def catch_up(self, has_grown: bool = False) -> bool:
        """Take in the objects that updates have led to. True if arrays may have moved."""
        if not (self.census.catch_up() or has_grown):
            return False
        self._refuse_surprises()
        for column, values, parts in zip(
            self.schema.columns, self.census.values, self.parts, strict=True
        ):
            if parts and (new := values[len(next(iter(parts.values()))) :]):
                for part, words in self._encode(column, new).items():
                    parts[part].extend(words)
        self.size = sum(map(len, self.census.values))
        if self._has_scratch:
            self._own[SCRATCH] = area = array(
                "q", bytes(8 * (_SCRATCH_WORDS + 4 * self.size))
            )
            area[1] = len(area)
        self.directory[:] = array("q", map(self._address, self.schema.slots))
        self.layout += 1
        return True

    def written(self) -> list["array[Any]"]:
        """The arrays that a kernel may change."""
        columns = (each for each in self.schema.columns if each.is_written)
        return [words for each in columns for words in self.parts[each.number].values()]

    def _refuse_surprises(self) -> None:
        if surprises := self.census.surprises:
            for column, variants in surprises.items():
                self.schema.profile.note(column, variants)
            column, variants = next(iter(surprises.items()))
            raise Misfit(
                f"`{column}` now holds {' or '.join(sorted(map(str, variants)))}"
            )

    def _encode(
        self, column: Column, values: Sequence[Any]
    ) -> dict[str, Iterable[Any]]:
        parts, tables = self.parts[column.number], self.census.tables
        if len(column.type) == 1:
            (variant,) = column.type
            if variant.kind is Kind.NUMBER:
                return {"number": _numbers(parts["number"], values)}
            table = tables[variant]
            return dict.fromkeys(parts, map(table.rows.__getitem__, table.keys(values)))
        variants = [self.census.variant_of(column, each) for each in values]
        words: dict[str, Iterable[Any]] = {
            "tag": map(self.schema.tags.__getitem__, variants)
        }
        pairs = list(zip(variants, values, strict=True))
        if "number" in parts:
            numbers = [each if v.kind is Kind.NUMBER else 0 for v, each in pairs]
            words["number"] = _numbers(parts["number"], numbers)
        if "row" in parts:
            words["row"] = [
                tables[v].row_of(each) if v.has_rows else 0 for v, each in pairs
            ]
        return words

    def _address(self, slot: Any) -> int:
        if type(slot) is tuple:
            owner, part = slot
            is_column = type(owner) is Column
            arrays = (
                self.parts[owner.number]
                if is_column
                else self.census.tables[owner].extents
            )
            words = arrays.get(part)
        else:
            words = self._own.get(slot)
        return 0 if words is None else words.buffer_info()[0]


def _numbers(target: "array[Any]", values: Sequence[Any]) -> Iterable[Any]:
    # NumPy's truth values refuse to be taken as integers unless they are asked.
    return values if target.typecode == "d" else map(int, values)
