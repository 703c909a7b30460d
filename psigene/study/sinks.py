"""Where recorded rows go. A file is left alone until there is something to put in it."""

import csv
import math
import os
from array import array
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, Protocol

from ..support.atomic import replacing
from ..support.diagnostics import writing
from ..support.extras import require
from .values import Unfit

Block = dict[str, Sequence[Any]]
"""Some rows, by column. Numbers are in arrays."""

_ROW_GROUP_VALUES = 1 << 20


class Sink(Protocol):
    """Takes a recorder's rows, a block at a time."""

    def write(self, block: Block) -> None: ...

    def close(self) -> None: ...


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

    def close(self) -> None:
        pass


class File:
    """Written beside an earlier file of its name, which stays until this one is whole."""

    transient: tuple[str, ...] = ("rows_at", "_draft", "_failed")

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows_at = path
        self._draft: ExitStack | None = None
        self._failed = False

    @contextmanager
    def _writing(self) -> Iterator[ExitStack]:
        """Gives a stack that is closed with the draft. A failure discards the draft."""
        with writing(self.path):
            try:
                if self._draft is None:
                    self._draft = ExitStack()
                    self.rows_at = self._draft.enter_context(replacing(self.path))
                yield self._draft
            except OSError:
                self._failed = True
                with self._draft or ExitStack():
                    raise

    def _publish(self) -> None:
        if self._draft:
            with writing(self.path):
                self._draft.close()
        self.rows_at = self.path


class CsvFile(File):
    """A `live` one is there to be read while it grows."""

    transient = ("_size",)

    def __init__(self, path: Path, live: bool) -> None:
        super().__init__(path)
        self._live = live
        self._size = 0

    def write(self, block: Block) -> None:
        if self._failed:
            return
        with self._writing():
            try:
                self._append(block)
            except OSError:
                with suppress(OSError):  # half a number would pass for a whole one
                    os.truncate(self.rows_at, self._size)
                raise
        if self._live or not self.path.exists():
            self._publish()

    def close(self) -> None:
        self._publish()

    def _append(self, block: Block) -> None:
        mode: Literal["a", "w"] = "a" if self._size else "w"
        with self.rows_at.open(mode, encoding="utf-8", newline="") as file:
            if not self._size:
                csv.writer(file).writerow(map(cell, block))
            cells = (map(cell, values) for values in block.values())
            csv.writer(file).writerows(zip(*cells, strict=True))
            self._size = file.tell()


class ParquetFile(File):
    """It gathers rows into groups, which it writes one at a time."""

    transient = ("_writer", "_waiting")

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._arrow = require("pyarrow", "Parquet", extra="study")
        self._parquet = require("pyarrow.parquet", "Parquet", extra="study")
        self._writer: Any = None
        self._waiting = Memory()  # few large row groups keep the footer small

    def write(self, block: Block) -> None:
        if self._failed:
            return
        self._waiting.write(block)
        if self._waiting.count * len(block) >= _ROW_GROUP_VALUES:
            self._write_group()

    def close(self) -> None:
        if self._waiting.columns:
            self._write_group()
        self._publish()

    def _write_group(self) -> None:
        columns, self._waiting = self._waiting.columns, Memory()
        kinds: dict[type, str] = {array: "float64", list: "string"}
        table = self._arrow.table(
            {k: self._arrow.array(v, kinds[type(v)]) for k, v in columns.items()}
        )
        with self._writing() as draft:
            self._writer = self._writer or draft.enter_context(
                self._parquet.ParquetWriter(self.rows_at, table.schema)
            )
            self._writer.write_table(table)


def file_sink(path: Path, live: bool) -> CsvFile | ParquetFile:
    check_destination(path, [".csv", ".parquet"])
    if path.suffix.lower() == ".csv":
        return CsvFile(path.absolute(), live)
    return ParquetFile(path.absolute())


def check_destination(path: Path, suffixes: Sequence[str]) -> None:
    """Refuse now what would otherwise fail after a long run."""
    if path.suffix.lower() not in suffixes:
        raise Unfit(f"the name of {path} must end in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise Unfit(f"there is no folder {path.parent}", "make it first")
    if path.exists() and not path.is_file():
        raise Unfit(f"{path} cannot be written: it is no ordinary file")
    if path.exists() and not os.access(path, os.W_OK):
        raise Unfit(f"{path} cannot be written: it is read-only")
    if not os.access(path.resolve().parent, os.W_OK):
        raise Unfit(f"{path} cannot be written: its folder is read-only")


def cell(value: float | str | None) -> float | str | None:
    if isinstance(value, float):
        return None if math.isnan(value) else value
    # A spreadsheet would take it for a formula.
    return f"'{value}" if value and str(value)[0] in "=+-@\t\r" else value
