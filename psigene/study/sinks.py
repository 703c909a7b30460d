"""Where recorded rows go. A file is left alone until there is something to put in it."""

import csv
import math
import os
from array import array
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Protocol

from ..support.diagnostics import shown, writing
from ..support.extras import require
from .inputs import Inputs
from .outputs import Output
from .values import Unfit

Block = dict[str, Sequence[Any]]
"""Some rows, by column. Numbers are in arrays."""

_ROW_GROUP_VALUES = 1 << 20


class Sink(Protocol):
    """Takes a recorder's rows, a block at a time."""

    def write(self, block: Block) -> None: ...

    def close(self, complete: bool) -> None: ...


class _Rows:
    """A block and the rows before it. It never changes, so forks and snapshots share it."""

    __slots__ = ("block", "count", "earlier")

    def __init__(self, block: Block, earlier: "_Rows | None" = None) -> None:
        self.block, self.earlier = block, earlier
        self.count: int = len(block["time"]) + (earlier.count if earlier else 0)

    def __deepcopy__(self, memo: object) -> "_Rows":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _Rows, (self.joined(),)  # Pickling the chain would recurse.

    def joined(self) -> dict[str, Any]:
        chain = [self]
        while earlier := chain[-1].earlier:
            chain.append(earlier)
        columns: dict[str, Any] = {}
        for rows in reversed(chain):
            for name, values in rows.block.items():
                empty = array("d") if isinstance(values, array) else []
                columns.setdefault(name, empty).extend(values)
        return columns


class Memory:
    """A sink that keeps its rows."""

    def __init__(self) -> None:
        self._rows: _Rows | None = None

    @property
    def count(self) -> int:
        """How many rows there are."""
        return self._rows.count if self._rows else 0

    @property
    def columns(self) -> dict[str, Any]:
        """A copy of all rows, by column."""
        return self._rows.joined() if self._rows else {}

    def write(self, block: Block) -> None:
        self._rows = _Rows(block, self._rows)

    def clear(self) -> None:
        self._rows = None

    def close(self, complete: bool) -> None:
        pass


class File:
    """A sink that ends in a file. After a failure, it takes no more rows."""

    transient: tuple[str, ...] = ("output", "_failed")

    def __init__(self, output: Output) -> None:
        self.output = output
        self._failed = False

    def claim(self) -> None:
        self._attempt(self.output.claim)

    def write(self, block: Block) -> None:
        self._attempt(lambda: self._write(block))

    def close(self, complete: bool) -> None:
        with closing(self.output):
            self._finish()
            self.output.offer(complete and not self._failed)

    def _attempt(self, step: Callable[[], None]) -> None:
        if not self._failed:
            self._failed = True  # This stays if the step raises.
            step()
            self._failed = False

    def _write(self, block: Block) -> None:
        raise NotImplementedError

    def _finish(self) -> None:
        """Write what is still in memory."""


class CsvFile(File):
    """It can be read while it grows: under its name, or else beside an earlier file."""

    transient = ("_size",)

    def __init__(self, output: Output) -> None:
        super().__init__(output)
        self._size = 0

    def _write(self, block: Block) -> None:
        with writing(self.output.path):
            path = self.output.place()
            try:
                self._append(path, block)
            except BaseException:
                with suppress(OSError):  # Half a number would pass for a whole one.
                    os.truncate(path, self._size)
                if not self._size:
                    self.output.discard()
                raise
        self.output.offer(complete=False)

    def _append(self, path: Path, block: Block) -> None:
        with path.open("a", encoding="utf-8", newline="") as file:
            if not self._size:
                csv.writer(file).writerow(map(cell, block))
            cells = (map(cell, values) for values in block.values())
            csv.writer(file).writerows(zip(*cells, strict=True))
            self._size = file.tell()


class ParquetFile(File):
    """It gathers rows into groups, which it writes one at a time."""

    transient = ("_writer", "_waiting")

    def __init__(self, output: Output) -> None:
        super().__init__(output)
        self._arrow = require("pyarrow", "Parquet", extra="study")
        self._parquet = require("pyarrow.parquet", "Parquet", extra="study")
        self._writer: Any = None
        self._waiting = Memory()  # few large row groups keep the footer small
        if self._holds_other_data():
            raise Unfit(
                f"{shown(output.path)} is no recording, and may be an input",
                "choose another name, or delete it first",
            )

    def _holds_other_data(self) -> bool:
        """Arrow opens its files unheard, so only their columns tell an input."""
        with suppress(OSError, ValueError):  # It is absent, or no Parquet file.
            first, *others = self._parquet.read_schema(self.output.path).names
            return first != "time" or not all("." in name for name in others)
        return False

    def _write(self, block: Block) -> None:
        self._waiting.write(block)
        if self._waiting.count * len(block) >= _ROW_GROUP_VALUES:
            self._write_group()

    def _finish(self) -> None:
        if self._waiting.columns:
            self._write_group()
        if self._writer and self.output.written:
            with self.output.writing_whole():
                self._writer.close()

    def _write_group(self) -> None:
        columns, self._waiting = self._waiting.columns, Memory()
        kinds: dict[type, str] = {array: "float64", list: "string"}
        table = self._arrow.table(
            {k: self._arrow.array(v, kinds[type(v)]) for k, v in columns.items()}
        )
        with self.output.writing_whole() as path:
            writer = self._writer or self._parquet.ParquetWriter(path, table.schema)
            self._writer = writer
            writer.write_table(table)


def file_sink(path: Path, inputs: Inputs) -> CsvFile | ParquetFile:
    output = Output(path, [".csv", ".parquet"], inputs)
    return CsvFile(output) if output.suffix == ".csv" else ParquetFile(output)


def cell(value: float | str | None) -> float | str | None:
    if isinstance(value, float):
        return None if math.isnan(value) else value
    # A spreadsheet would take it for a formula.
    return f"'{value}" if value and str(value)[0] in "=+-@\t\r" else value
