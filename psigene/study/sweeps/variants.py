"""Which variants a sweep has, and in which order."""

import logging
import os
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from ...support.diagnostics import Mistake, closest, shown
from ...support.tables import CsvCell, CsvTable, read_table

Variant = dict[str, Any]
"""Values by `object.attribute`, and perhaps a `name`, a `seed` and remarks."""

Listed = str | os.PathLike[str] | Iterable[Mapping[str, Any]]
LABELS = ("name", "seed")
# Besides a spreadsheet's sums, this takes the fence of a block of Markdown.
_NO_VARIANT = re.compile(
    r"((grand|sub)[- ]?)?totals?:?|(sum|summe|gesamt):?|```\w*", re.IGNORECASE
)
_ALIKE = 0.8
_log = logging.getLogger("psigene")


def is_target(heading: str) -> bool:
    """Whether it is meant as `object.attribute`, unlike `Remarks` or `Ref. no.`."""
    return bool(re.search(r"\.[^\s\d]", heading))


def check_remarks(
    headings: list[str], attributes: Mapping[str, Iterable[str]], taken: Container[str]
) -> None:
    """Refuse a heading that is `taken`, or like one of the objects' `attributes`."""
    meanings = {"seed": "seed"}
    for name, keys in attributes.items():
        for key in keys:
            meanings[f"{name}.{key}"] = f"{name}.{key}"
            meanings.setdefault(key, f"{name}.{key}")
    for heading in headings:
        bare = re.sub(r"\s*[(\[].*", "", heading)  # without a unit
        if close := closest(bare, meanings, _ALIKE):
            help = f"did you mean `{meanings[close]}`? if it holds remarks, rename it"
            raise Mistake(f"--variants {heading}: no object is named", help=help)
        if heading in taken:
            message = f"--variants {heading}: the table has such a column already"
            raise Mistake(message, help="rename it")


def overrides_of(variant: Variant) -> dict[str, Any]:
    return {key: value for key, value in variant.items() if is_target(key)}


def names_in(variants: Iterable[Variant]) -> list[str]:
    return list(dict.fromkeys(name for variant in variants for name in variant))


def expand(
    listed: Listed | None, vary: Mapping[str, Iterable[Any]], seeds: range | None
) -> list[Variant]:
    """Each listed variant, at each point of the grid, with each seed."""
    axes = [] if listed is None else [_listed(listed)]
    for name, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise Mistake(f"`{name}` takes a list of values, not {values!r}")
        axes.append([{name: value} for value in values])
    if seeds is not None:
        axes.append([{"seed": seed} for seed in seeds])
    if not axes or not all(axes):
        raise Mistake(
            "there are no variants", help="pass --vary, --variants or --seeds"
        )
    names = [name for axis in axes for name in names_in(axis)]
    for name in names:
        if names.count(name) > 1:
            raise Mistake(f"`{name}` is varied twice")
    return [
        {name: _plain(name, value) for part in parts for name, value in part.items()}
        for parts in product(*axes)
    ]


def _plain(name: str, value: Any) -> Any:
    if type(value).__module__ == "numpy":
        value = value.tolist()
    if name == "seed" and not re.fullmatch(r"-?\d+", str(value)):
        raise Mistake(f"a seed is a whole number, not `{value}`")
    return int(value) if name == "seed" else value


def _listed(listed: Listed) -> list[Variant]:
    if not isinstance(listed, str | os.PathLike):
        return [dict(variant) for variant in listed]
    try:
        return _rows(_without_totals(read_table(os.fspath(listed))))
    except OSError as error:
        raise Mistake(f"cannot read {listed}: {error.strerror}") from None
    except ValueError as error:
        raise Mistake(str(error)) from None


def _without_totals(table: CsvTable) -> CsvTable:
    rows, headings = [], table.header.cells
    for row in table.rows:
        notes = [
            c for h, c in zip(headings, row.cells, strict=True) if not is_target(h)
        ]
        labels = next(filter(None, row.cells)), *notes
        if label := next(filter(_NO_VARIANT.fullmatch, labels), None):
            where = f"{shown(table.path)}, line {row.line}"
            _log.warning("%s: the row `%s` is taken for no variant", where, label)
        else:
            rows.append(row)
    return replace(table, rows=tuple(rows))


def _rows(table: CsvTable) -> list[Variant]:
    """An empty cell leaves the scenario's value as it is."""
    rows: dict[int, Variant] = {row.line: {} for row in table.rows}
    for heading in table.header.cells:
        cells = [cell for cell in table.column(heading) if cell.text]
        name = heading.lower() if heading.lower() in LABELS else heading
        texts = _texts(table, cells) if is_target(name) else [c.text for c in cells]
        for cell, text in zip(cells, texts, strict=True):
            rows[cell.line][name] = text
    return list(rows.values())


def _texts(table: CsvTable, cells: list[CsvCell]) -> Sequence[str]:
    """As a command line would have them: numbers with a point, and small `true`."""
    texts = [cell.text for cell in cells]
    if all(text in ("TRUE", "FALSE") for text in texts):
        return [text.lower() for text in texts]
    joined = "".join(texts)
    # Where semicolons part the cells, a point may well group thousands.
    marks = r"[,.\u2212]" if table.separator == ";" else r"[,\u2212]"
    is_plain = not re.search(marks, joined)
    if is_plain or not re.fullmatch(r"([-+\u2212\d.,eE]|\s(?=\d{3}))+", joined):
        return texts
    try:
        numbers = table.numbers(cells)
    except ValueError as error:
        cause = str(error).partition("; set ")[0]
        help = "group no thousands, and write more or fewer than three decimals"
        raise Mistake(cause, help=help) from None
    return [repr(number).removesuffix(".0") for number in numbers]
