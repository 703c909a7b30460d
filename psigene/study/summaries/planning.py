"""From a scenario's figures to terms, one for each object that a figure is of."""

import math
from typing import NamedTuple

from ...runtime import Simulation, find_member
from ...support.diagnostics import Mistake, shown
from ..aggregates import Aggregate, is_aggregate
from ..columns import Column, select
from ..sampling import grouped
from ..scenarios.figures import EXAMPLE, Figure, Operand
from ..scenarios.places import Places
from ..scenarios.scenario import Scenario
from ..values import Unfit
from .gauge import Gauge
from .terms import Cells, Ends, Term

_AT_THE_ENDS = ("final", "increase")


class Line(NamedTuple):
    """One number of the summary, with the places of its terms in the list of all."""

    name: str
    figure: Figure
    terms: range


class Plan(NamedTuple):
    """All that a summary is made of."""

    lines: list[Line]
    terms: list[Term | Ends]
    gauge: Gauge | None


class _Share(NamedTuple):
    """A figure of one column, whose operands are the low and high limit, the condition and the factors."""

    figure: Figure
    column: Column
    operands: list[Column | float]


def plan(scenario: Scenario, sim: Simulation) -> Plan:
    if not scenario.settings.figures:
        raise Mistake(
            f"{shown(scenario.source.path)} names no figures to compare",
            help=f"add a table `summary`, with entries such as {EXAMPLE}",
        )
    places, lines = Places(scenario.source), []
    shares: list[_Share] = []
    for figure in scenario.settings.figures:
        with places.at("summary", figure.name):
            for name, columns in _columns_by_line(figure, sim).items():
                first = len(shares)
                shares += [_share(figure, column, sim) for column in columns]
                lines.append(Line(name, figure, range(first, len(shares))))
    places.report.raise_if_failed()
    return Plan(lines, *_equip(shares))


def _columns_by_line(figure: Figure, sim: Simulation) -> dict[str, list[Column]]:
    columns = select(sim, [figure.column])
    if text := next((each for each in columns if not each.is_number), None):
        raise Unfit(f"`{text.name}` is not one number of one object")
    if figure.across is None and [each.name for each in columns] != [figure.column]:
        help = 'add across = "sum", "mean", "minimum", "maximum" or "each"'
        raise Unfit(f"`{figure.column}` is not one number of one object", help)
    if figure.across != "each":
        return {figure.name: columns}
    shared = "." + figure.column.rpartition(".")[2]
    return {f"{figure.name}[{c.name.removesuffix(shared)}]": [c] for c in columns}


def _share(figure: Figure, column: Column, sim: Simulation) -> _Share:
    operands = (
        -math.inf if figure.below is None else figure.below,
        math.inf if figure.above is None else figure.above,
        figure.condition or 1.0,
        *figure.times,
    )
    return _Share(figure, column, [_find(each, column, sim) for each in operands])


def _find(operand: Operand, subject: Column, sim: Simulation) -> Column | float:
    """An attribute without an object is that of the subject's object."""
    if not isinstance(operand, str):
        return operand
    if operand.isidentifier() and not is_aggregate(subject.name):
        operand = f"{sim.name_of(subject.obj)}.{operand}"
    found = select(sim, [operand])
    if [(each.name, each.is_number) for each in found] != [(operand, True)]:
        help = "for each object's own, write the attribute alone" * ("*" in operand)
        raise Unfit(f"`{operand}` is not one number of one object", help or None)
    return found[0]


def _equip(shares: list[_Share]) -> tuple[list[Term | Ends], Gauge | None]:
    sampled = [each for each in shares if each.figure.kind not in _AT_THE_ENDS]
    wanted = [part for each in sampled for part in (each.column, *each.operands)]
    by_name = {each.name: each for each in wanted if isinstance(each, Column)}
    # Sorted, so that one loop reads an attribute of all objects.
    columns = sorted(by_name.values(), key=lambda column: column.attribute)
    constants = [*dict.fromkeys(n for n in wanted if not isinstance(n, Column))]
    cells = {_key(each): at for at, each in enumerate([*columns, *constants])}
    terms = [_term(each, cells) for each in shares]
    fed = [term for term in terms if isinstance(term, Term)]
    return terms, Gauge(grouped(columns), constants, fed) if fed else None


def _term(share: _Share, cells: dict[object, int]) -> Term | Ends:
    figure, column, operands = share
    if figure.kind in _AT_THE_ENDS:
        return Ends(column)
    low, high, condition, *factors = (cells[_key(each)] for each in operands)
    return Term(
        figure,
        Cells(cells[column.name], low, high, condition, factors),
        find_member(column.obj) if column.is_matched else None,
        # The mean and the extremes of a population have no value while it is empty.
        skips_gaps=isinstance(column.obj, Aggregate),
    )


def _key(operand: object) -> object:
    return operand.name if isinstance(operand, Column) else operand
