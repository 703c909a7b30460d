"""A summary's figures as text for a terminal."""

import math
from collections.abc import Iterator, Mapping

_WIDEST = 100
_GAP = "  "


def listing(figures: Mapping[str, float]) -> str:
    names = _aligned(list(figures), "<")
    values = _aligned(list(map(_spelled, figures.values())), ">")
    return _side_by_side([names, values])


def table(rows: Mapping[str, Mapping[str, float]]) -> str:
    """A column for each figure. Those that do not fit go into a further table below."""
    labels = _aligned(["month", *rows], "<")
    columns = [
        _aligned([name, *_alike([row[name] for row in rows.values()])], ">")
        for name in next(iter(rows.values()))
    ]
    return "\n\n".join(map(_side_by_side, _blocks(labels, columns)))


def _blocks(labels: list[str], columns: list[list[str]]) -> Iterator[list[list[str]]]:
    block = [labels]
    for column in columns:
        width = len(_GAP.join(each[0] for each in [*block, column]))
        if width > _WIDEST and len(block) > 1:
            yield block
            block = [labels]
        block.append(column)
    yield block


def _side_by_side(columns: list[list[str]]) -> str:
    return "\n".join(map(_GAP.join, zip(*columns, strict=True)))


def _aligned(cells: list[str], side: str) -> list[str]:
    width = max(map(len, cells))
    return [f"{cell:{side}{width}}" for cell in cells]


def _spelled(value: float) -> str:
    return _alike([value])[0]


def _alike(values: list[float]) -> list[str]:
    """All get the decimals that give the largest four digits."""
    largest = max((abs(each) for each in values if math.isfinite(each)), default=0)
    decimals = max(0, 3 - math.floor(math.log10(largest))) if largest else 0
    form = f"z.{decimals}f" if decimals < 9 and largest < 1e15 else ".3e"
    return ["-" if math.isnan(each) else format(each, form) for each in values]
