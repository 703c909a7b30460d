"""Reading a table: which row is its heading, and which column each cell is in."""

import re
from collections import Counter
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from ....support.diagnostics import Mistake, suggest
from ...pedit import Role, RoleColumn, TableRow
from ..reflection.scopes import Scope
from .values import UNBOUND, read_expression

_WORDS = re.compile(r"([^\W\d][\w ]*)?")


def read_table(
    role: Role, lines: Sequence[TableRow], scope: Scope
) -> list[SimpleNamespace]:
    """The rows, each with an attribute for every column of the role."""
    known = {column.name.casefold(): column for column in role.columns or ()}
    rows = [line for line in lines if not line.is_rule]
    columns, table = list(known.values()), []
    counts = Counter(each for row in rows for each in _beginnings(row))
    for row in rows:
        is_heading = _names_the_columns(row, known) or (
            row is rows[0] and _is_faulty_heading(rows, lines, known)
        )
        if is_heading:
            columns = _chosen_columns(row, known)
        else:
            empty = {column.name: UNBOUND for column in known.values()}
            cells = empty | _cells(row, columns, scope)
            table.append(
                SimpleNamespace(
                    **{"place": row.place, "comment": _comment(row, counts)} | cells
                )
            )
    return table


def _beginnings(row: TableRow) -> list[tuple[str, ...]]:
    cells = tuple(cell.text for cell in row.cells)
    return [cells[:length] for length in range(min(3, len(cells)), len(cells) + 1)]


def _comment(row: TableRow, counts: Counter[tuple[str, ...]]) -> str:
    """It quotes as many cells as tell the row from others, for a traceback to find it."""
    *shorter, whole = _beginnings(row)
    cells = next((each for each in shorter if counts[each] == 1 and each[-1]), whole)
    return " ".join(f"# | {' | '.join(cells)} |".split())


def _names_the_columns(row: TableRow, known: dict[str, RoleColumn]) -> bool:
    words = [cell.text.casefold() for cell in row.cells]
    # One word alone may well be data, such as a state named `exit`.
    return set(words) <= known.keys() and (len(words) > 1 or words == [*known][:1])


def _is_faulty_heading(
    rows: list[TableRow], lines: Sequence[TableRow], known: dict[str, RoleColumn]
) -> bool:
    """Whether the first row is a heading, although some of its words name no column."""
    first, *body = rows
    words = [cell.text for cell in first.cells]
    hits = sum(word.casefold() in known for word in words)
    if hits > 1 and hits > len(words) / 2:
        return True
    # Data tends to come up again in other rows, as a state's name does.
    recurs = any(cell.text in words for row in body for cell in row.cells if cell.text)
    if not body or recurs or not all(map(_WORDS.fullmatch, words)):
        return False
    inside = lines[lines.index(first) : lines.index(body[-1])]
    rules = [at for at, line in enumerate(inside) if line.cells and line.is_rule]
    return rules == [1] or (hits > 0 and len(words) > 1)


def _chosen_columns(
    heading: TableRow, known: dict[str, RoleColumn]
) -> list[RoleColumn]:
    names = [column.name for column in known.values()]
    every = f"the columns are {', '.join(names)}"
    chosen = []
    for cell in heading.cells:
        column = known.get(cell.text.casefold())
        if not cell.text:
            raise Mistake("this column has no heading", cell.place, every)
        if column is None:
            message = f"this table has no column `{cell.text}`"
            raise Mistake(message, cell.place, suggest(cell.text, names) or every)
        if column in chosen:
            raise Mistake(f"the column `{column.name}` is named twice", cell.place)
        chosen.append(column)
    if chosen == [*known.values()][: len(chosen)]:
        # A heading in the usual order may stop early, as any row may.
        return [*known.values()]
    for column in known.values():
        if not column.optional and column not in chosen:
            raise Mistake(f"this heading has no `{column.name}`", heading.place, every)
    return chosen


def _cells(row: TableRow, columns: list[RoleColumn], scope: Scope) -> dict[str, Any]:
    layout = "a row is | " + " | ".join(column.name for column in columns) + " |"
    if len(row.cells) > len(columns):
        raise Mistake(
            "this row has too many cells", row.cells[len(columns)].place, layout
        )
    cells = {
        column.name: read_expression(cell, column.type, scope)
        for column, cell in zip(columns, row.cells, strict=False)
        if cell.text
    }
    for column in columns:
        if not column.optional and column.name not in cells:
            raise Mistake(f"this row has no `{column.name}`", row.place, layout)
    return cells
