"""The table of a sweep."""

import csv
import io
import re
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...runtime import Backend
from ...support.extras import require
from ..sinks import cell

if TYPE_CHECKING:
    import pandas

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Results:
    """The table of a sweep. Made by `sweep`.

    `rows` holds a dict for each variant. Its keys are the names in `inputs`, those in
    `figures`, and `"error"`, which is empty unless the variant failed. `backend` is the
    one that was asked for, `reused` counts the rows that an interrupted sweep had
    finished, and `files` are those that were written.
    """

    inputs: list[str]
    figures: list[str]
    rows: list[dict[str, Any]]
    backend: Backend
    reused: int
    files: list[Path] = field(default_factory=list)

    def __repr__(self) -> str:
        inputs, figures = ", ".join(self.inputs), ", ".join(self.figures)
        counts = f"{len(self.rows)} variants, {self.failed} failed"
        return f"<Results of {counts}: {figures} by {inputs}>"

    @property
    def columns(self) -> list[str]:
        """The table's headings, in their order."""
        return [*self.inputs, *self.figures, "error"]

    @property
    def failed(self) -> int:
        """How many variants have an error."""
        return sum(bool(row["error"]) for row in self.rows)

    def to_csv(self) -> str:
        """Return the table as the text of a CSV file."""
        text = io.StringIO()
        lines = [self.columns, *(row.values() for row in self.rows)]
        csv.writer(text).writerows(map(_cell, line) for line in lines)
        return text.getvalue()

    def to_dataframe(self) -> "pandas.DataFrame":
        """Return the table as a pandas DataFrame."""
        require("pandas", "a DataFrame", extra="study")
        import pandas

        return pandas.DataFrame(self.rows, columns=self.columns)


def as_text(value: object) -> str:
    if value is None:
        return ""
    return value.name if isinstance(value, Enum) else str(value)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def _cell(value: object) -> object:
    if isinstance(value, float):
        return cell(value)
    text = as_text(value)
    return text if is_number(text) else cell(text)
