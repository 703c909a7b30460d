"""Telling which small buildings of a network are linked alike, as in a district's model.

A kernel runs straight lines of code for each design, at about twice the speed of the loops.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

LARGEST_DESIGN = 32
"""Masses. The lines for a larger building would take too long to compile."""

_MOST_TERMS = 150  # in all designs together, for the same reason


class Design(NamedTuple):
    """The `Sparsity` of one building alone. Each link to a boundary has its own node."""

    count: int  # type: ignore[assignment]
    near: tuple[int, ...]
    far: tuple[int, ...]
    heated: tuple[int, ...]
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    upstream: tuple[int, ...]
    downstream: tuple[int, ...]


def designs_of(sparsity: Any, sizes: Iterable[int]) -> tuple[tuple[Design, int], ...]:
    """The runs of equal designs, of buildings that are numbered one after another.

    There are none if they would be too many.
    """
    runs, terms = [], 0
    for design, alike in groupby(_each_design(sparsity, sizes)):
        terms += len(design.near) + len(design.rows) + len(design.upstream)
        if terms > _MOST_TERMS:
            return ()
        runs.append((design, sum(1 for _ in alike)))
    return tuple(runs)


def _each_design(sparsity: Any, sizes: Iterable[int]) -> Iterator[Design]:
    count, heated = sparsity.count, sparsity.heated
    for first, end in pairwise(accumulate(sizes, initial=0)):

        def local(
            nodes: list[int], *parts: slice, first: int = first
        ) -> tuple[int, ...]:
            return tuple(node - first for part in parts for node in nodes[part])

        own = slice(first, end)
        junctions = slice(
            sparsity.junction_starts[first], sparsity.junction_starts[end]
        )
        sources = slice(*(bisect_left(heated, node, count) for node in (first, end)))
        entries = slice(sparsity.column_starts[first], sparsity.column_starts[end])
        streams = slice(sparsity.stream_starts[first], sparsity.stream_starts[end])
        size, far = end - first, local(sparsity.far, own, junctions)
        yield Design(
            size,
            local(sparsity.near, own, junctions),
            _with_own_boundaries(far, size, first=size),
            local(heated, own, sources),
            local(sparsity.rows, entries),
            local(sparsity.columns, entries),
            _with_own_boundaries(
                local(sparsity.upstream, streams), size, first=size + len(far)
            ),
            local(sparsity.downstream, streams),
        )


def _with_own_boundaries(
    nodes: tuple[int, ...], size: int, first: int
) -> tuple[int, ...]:
    """Each boundary is numbered by its place among the `nodes`, from `first` on."""
    return tuple(node if node < size else own for own, node in enumerate(nodes, first))
