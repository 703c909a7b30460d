"""Where recorded rows go. A file is left alone until there is something to put in it."""

import csv
import math
import os
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, TextIO

from ..extras import require
from .values import Unfit

Block = dict[str, Sequence[Any]]
"""Some rows, by column. Numbers are in arrays."""

_ROW_GROUP_VALUES = 1 << 20


class Sink(Protocol):
    def write(self, block: Block) -> None: ...

    def close(self) -> None: ...


class Memory:
    def __init__(self) -> None:
        self.columns: dict[str, Any] = {}

    def write(self, block: Block) -> None:
        for name, values in block.items():
            empty = array("d") if isinstance(values, array) else []
            self.columns.setdefault(name, empty).extend(values)

    def close(self) -> None:
        pass


class CsvFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: TextIO | None = None

    def write(self, block: Block) -> None:
        if self._file is None:
            self._file = self.path.open("w", encoding="utf-8", newline="")
            csv.writer(self._file).writerow(map(cell, block))
        cells = (map(cell, values) for values in block.values())
        csv.writer(self._file).writerows(zip(*cells, strict=True))
        self._file.flush()

    def close(self) -> None:
        if self._file:
            self._file.close()


class ParquetFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._arrow = require("pyarrow", "Parquet", extra="study")
        self._parquet = require("pyarrow.parquet", "Parquet", extra="study")
        self._writer: Any = None
        self._waiting = Memory()  # few large row groups keep the footer small

    def write(self, block: Block) -> None:
        self._waiting.write(block)
        if len(self._waiting.columns["time"]) * len(block) >= _ROW_GROUP_VALUES:
            self._write_group()

    def close(self) -> None:
        if self._waiting.columns:
            self._write_group()
        if self._writer:
            self._writer.close()

    def _write_group(self) -> None:
        columns, self._waiting = self._waiting.columns, Memory()
        kinds: dict[type, str] = {array: "float64", list: "string"}
        table = self._arrow.table(
            {k: self._arrow.array(v, kinds[type(v)]) for k, v in columns.items()}
        )
        self._writer = self._writer or self._parquet.ParquetWriter(
            self.path, table.schema
        )
        self._writer.write_table(table)


def file_sink(path: Path) -> CsvFile | ParquetFile:
    check_destination(path, [".csv", ".parquet"])
    kind = CsvFile if path.suffix.lower() == ".csv" else ParquetFile
    return kind(path.absolute())


def check_destination(path: Path, suffixes: Sequence[str]) -> None:
    """Refuse now what would otherwise fail after a long run."""
    if path.suffix.lower() not in suffixes:
        raise Unfit(f"the name of {path} must end in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise Unfit(f"there is no folder {path.parent}", "make it first")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise Unfit(f"{path} cannot be written")


def cell(value: float | str | None) -> float | str | None:
    if isinstance(value, float):
        return None if math.isnan(value) else value
    # A spreadsheet would take it for a formula.
    return f"'{value}" if value and str(value)[0] in "=+-@\t\r" else value
