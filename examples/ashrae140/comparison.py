"""Compare results with the reference: python -m examples.ashrae140.comparison RESULTS REFERENCE PLOT

It prints the tables of the manual's page, and draws each value beside its range.
"""

import csv
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    """A value with its acceptance limits if it has some, and else with the programs' range."""

    case: str
    quantity: str
    unit: str
    value: float
    low: float
    high: float
    has_limits: bool

    @property
    def is_met(self) -> bool:
        return self.low <= self.value <= self.high

    def __str__(self) -> str:
        digits = {"degC": 1, "kWh/m2": 1}.get(self.unit, 3)
        value = f"{self.value:.{digits}f}"
        return f"{value if self.is_met else f'**{value}**'} ({self.low:g} to {self.high:g})"


def compare(results: Iterable[str], reference: Path) -> list[Row]:
    values = {(case, name): float(value) for case, name, value in csv.reader(results)}
    rows = []
    for each in csv.DictReader(reference.read_text("utf-8").splitlines()):
        key, has_limits = (each["case"], each["quantity"]), bool(each["accept_lower"])
        low, high = ("accept_lower", "accept_upper") if has_limits else ("min", "max")
        if key in values:
            bounds = float(each[low]), float(each[high])
            rows.append(Row(*key, each["unit"], values[key], *bounds, has_limits))
    return rows


def table(rows: list[Row]) -> Iterator[str]:
    """A line for each case, and a column for each quantity."""
    names = list(dict.fromkeys(row.quantity for row in rows))
    cells = {(row.case, row.quantity): str(row) for row in rows}
    yield f"| case | {' | '.join(name.replace('_', ' ') for name in names)} |"
    yield "| --- " * (len(names) + 1) + "|"
    for case in dict.fromkeys(row.case for row in rows):
        yield f"| {case} | {' | '.join(cells.get((case, name), '') for name in names)} |"


def draw(rows: list[Row], path: str) -> None:
    from matplotlib.figure import Figure

    def panel(row: Row) -> str:
        kind = row.quantity.replace("_", " ") if row.unit != "degC" else "temperatures"
        return f"{kind}{', differences' * ('-' in row.case)} ({row.unit.replace('deg', '°')})"

    rows = sorted((row for row in rows if "solar" not in row.quantity), key=panel)
    panels = [(title, list(group)) for title, group in groupby(rows, panel)]
    figure = Figure(figsize=(11, 11), layout="constrained")
    for number, (title, group) in enumerate(panels, 1):
        axes = figure.add_subplot(4, 2, number if number < 7 else (7, 8), title=title)
        axes.use_sticky_edges = False
        for at, row in enumerate(group):
            colour = "#9cc3e6" if row.has_limits else "#c8c8c8"
            axes.bar(at, row.high - row.low, 0.7, bottom=row.low, color=colour)
            axes.plot(
                at, row.value, "o", markersize=4, color="black" if row.is_met else "red"
            )
        kinds = (
            f" {row.quantity[:4].strip('_')}" * (row.unit == "degC") for row in group
        )
        labels = [row.case + kind for row, kind in zip(group, kinds, strict=True)]
        axes.set_xticks(range(len(group)), labels, rotation=90, fontsize=8)
    figure.suptitle(
        "psigene (dots, red if outside), acceptance limits (blue), six programs (grey)"
    )
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    results, reference, plot = sys.argv[1:]
    found = compare(Path(results).read_text("utf-8").splitlines(), Path(reference))
    loads = [row for row in found if row.unit in ("MWh", "kW")]
    for part in (
        [row for row in loads if row.has_limits],
        [row for row in loads if not row.has_limits],
        [row for row in found if row.unit == "degC"],
    ):
        print(*table(part), "", sep="\n")
    print("| case | sun | kWh/m² a year |\n| --- | --- | --- |")
    for each in (row for row in found if "solar" in row.quantity):
        print(f"| {each.case} | {each.quantity.replace('_solar_', ', ')} | {each} |")
    draw(found, plot)
