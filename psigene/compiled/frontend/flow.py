"""Branches and loops: where ways part, and how their values are merged when they meet.

A block that several ways lead to has a parameter for each word that differs among them.
The *layout* of a merged value says which words it has: it is a type, a tuple of layouts,
or a value that is the same on all ways.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

from ..ir.builder import FALSE, TRUE, literal
from ..ir.nodes import EFFECTS, I64, Block, Literal, Operand
from ..state.types import MISSING, Origin, Variant, formats_of, number_word
from .context import Context, Frame
from .exits import DeadEnd, Escape
from .values import ZERO, Scalar, ScratchList, Tuple, Unusable, Value

Layout = Any
Action = Callable[[], Value | None]

RESULT = "the result"
"""The variable that carries an expression's value from its branches to where they meet."""

_UNUSABLE = Unusable()
_CHEAP = 16  # This many instructions cost less than a branch that was not foreseen.


class _Members(NamedTuple):
    layouts: tuple[Layout, ...]
    cls: type
    origins: frozenset[Origin]


class _Items(NamedTuple):
    layout: Layout
    cls: type
    origins: frozenset[Origin]


def layout_of(value: Value) -> Layout:
    if isinstance(value, Scalar):
        return value.type
    if isinstance(value, Tuple):
        return _Members(tuple(map(layout_of, value.members)), value.cls, value.origins)
    if isinstance(value, ScratchList):
        return _Items(value.item, value.cls, value.origins)
    return value


def has_words(layout: Layout) -> bool:
    """Whether values of this layout consist of machine words alone."""
    if isinstance(layout, _Members):
        return all(map(has_words, layout.layouts))
    return isinstance(layout, frozenset)


def width_of(layout: Layout) -> int:
    """How many words a value has, if it consists of words alone."""
    if isinstance(layout, _Members):
        return sum(map(width_of, layout.layouts))
    return len(formats_of(layout))


def join(one: Layout, other: Layout) -> Layout:
    if one == other:
        return one
    if isinstance(one, frozenset) and isinstance(other, frozenset):
        return one | other
    origins = _origins_of(one) | _origins_of(other)
    if (
        isinstance(one, _Members)
        and isinstance(other, _Members)
        and (len(one.layouts), one.cls) == (len(other.layouts), other.cls)
    ):
        joined = tuple(map(join, one.layouts, other.layouts))
        return _UNUSABLE if _UNUSABLE in joined else _Members(joined, one.cls, origins)
    if isinstance(one, _Items) and isinstance(other, _Items) and one[:2] == other[:2]:
        return one._replace(origins=origins)
    if origins and not any(isinstance(each, Unusable) for each in (one, other)):
        raise Escape(origins)
    return next(
        (each for each in (one, other) if isinstance(each, Unusable)), _UNUSABLE
    )


def _origins_of(layout: Layout) -> frozenset[Origin]:
    return getattr(layout, "origins", frozenset())


def words_of(cx: Context, value: Value, layout: Layout) -> list[Operand]:
    """The value's words in a layout that includes its own."""
    if isinstance(layout, frozenset):
        assert isinstance(value, Scalar)
        wide = cx.widened(value, layout)
        return [getattr(wide, part) for part in formats_of(layout)]
    if isinstance(layout, _Members):
        assert isinstance(value, Tuple)
        pairs = zip(value.members, layout.layouts, strict=True)
        return [word for pair in pairs for word in words_of(cx, *pair)]
    if isinstance(layout, _Items):
        assert isinstance(value, ScratchList)
        return [value.start, value.length]
    return []


def assemble(cx: Context, layout: Layout, next_word: Callable[[str], Operand]) -> Value:
    """The inverse of `words_of`. `next_word` is told which machine word is wanted."""
    if isinstance(layout, frozenset):
        parts = formats_of(layout)
        tag = next_word(I64) if "tag" in parts else literal(cx.schema.tag(*layout))
        number = next_word(word) if (word := number_word(layout)) else ZERO
        row = next_word(I64) if "row" in parts else ZERO
        return Scalar(layout, tag, number, row)
    if isinstance(layout, _Members):
        return Tuple(
            [assemble(cx, each, next_word) for each in layout.layouts],
            layout.cls,
            layout.origins,
        )
    if isinstance(layout, _Items):
        return ScratchList(
            layout.layout, next_word(I64), next_word(I64), layout.cls, layout.origins
        )
    value: Value = layout
    return value


class Edge(NamedTuple):
    """A way that has yet to be led somewhere: its open block, and its variables."""

    block: Block
    variables: dict[Hashable, Value]


def leave(
    cx: Context, edges: list[Edge], frame: Frame, result: Value | None = None
) -> None:
    """Add the present way to `edges`, with the variables of a frame."""
    edges.append(
        Edge(cx.ir.block, frame.variables | ({RESULT: result} if result else {}))
    )


def meet(cx: Context, edges: Iterable[Edge], frame: Frame) -> Value:
    """Go on where the edges meet, and return their result. Without any, it is a dead end."""
    edges = [edge for edge in edges if cx.ir.holds(edge.block)]
    if not edges:
        raise DeadEnd
    cx.ir.block, variables = edges[0]
    if len(edges) > 1:
        edges = _rejoined(cx, edges)
        target, layouts, variables = (
            cx.ir.new_block(),
            _differences(edges),
            edges[0].variables,
        )
        for edge in edges:
            _lead(cx, edge, target, layouts)
        cx.ir.block, variables = target, variables | _parameters(cx, target, layouts)
    frame.variables = dict(variables)
    return frame.variables.pop(RESULT, None) or cx.constant(None)


def _rejoined(cx: Context, edges: list[Edge]) -> list[Edge]:
    """A value that was only narrowed on some ways needs no parameters."""
    wholes = {}
    for name, first in edges[0].variables.items():
        whole = getattr(first, "whole", None) or first
        values: list[Any] = [edge.variables.get(name) for edge in edges]
        if all((getattr(each, "whole", None) or each) is whole for each in values):
            is_narrow = isinstance(whole, Scalar) and whole.type != frozenset().union(
                *(v.type for v in values)
            )
            if not is_narrow:
                wholes[name] = whole
    return [Edge(block, variables | wholes) for block, variables in edges]


def _differences(edges: Sequence[Edge]) -> dict[Hashable, Layout]:
    layouts = {}
    for name in dict.fromkeys(name for edge in edges for name in edge.variables):
        values = [edge.variables.get(name) for edge in edges]
        if any(value is not values[0] for value in values):
            each = [layout_of(value) for value in values if value]
            layout = reduce(join, each)
            if len(each) < len(values):
                # A new list that only some ways have is seldom read, so it stays as it is.
                is_scalar = isinstance(layout, frozenset)
                layout = layout | {MISSING} if is_scalar else _unusable(layout)
            layouts[name] = layout
    return layouts


def _unusable(layout: Layout) -> Unusable:
    return layout if isinstance(layout, Unusable) else _UNUSABLE


def _parameters(
    cx: Context, block: Block, layouts: dict[Hashable, Layout]
) -> dict[Hashable, Value]:
    return {
        name: assemble(cx, layout, lambda word: cx.ir.parameter(block, word))
        for name, layout in layouts.items()
    }


def _arguments(
    cx: Context, edge: Edge, layouts: dict[Hashable, Layout]
) -> list[Operand]:
    return [
        word
        for name, layout in layouts.items()
        for word in words_of(cx, edge.variables.get(name) or cx.single(MISSING), layout)
    ]


def _lead(
    cx: Context, edge: Edge, target: Block, layouts: dict[Hashable, Layout]
) -> None:
    cx.ir.block = edge.block
    with suppress(DeadEnd):
        cx.ir.jump(target, _arguments(cx, edge, layouts))


# Branches


def branch(cx: Context, test: Operand, this: Action, that: Action) -> Value:
    """Translate `this` for when the test holds and `that` for when it does not."""
    if isinstance(test, Literal):
        return (this if test is TRUE else that)() or cx.constant(None)
    return meet(cx, _ways(cx, test, this, that), cx.frame)


def choose(cx: Context, test: Operand, this: Action, that: Action) -> Value:
    """A branch within an expression. If both sides are cheap, it computes both."""
    if isinstance(test, Literal) or cx.frame.is_trusted:
        return branch(cx, test, this, that)
    start, before = cx.ir.block, cx.frame.variables
    edges = _ways(cx, test, this, that)
    sides = [edge.block for edge in edges]
    are_plain = tuple(block.number for block in sides) == start.successors
    # Where the test has narrowed a variable, its row is valid on only one side.
    may_load = all(before.items() <= edge.variables.items() for edge in edges)
    if not (are_plain and _are_cheap(sides, may_load)):
        return meet(cx, edges, cx.frame)
    edges = _rejoined(cx, edges)
    layouts = _differences(edges)
    start.instructions[-1:] = sides[0].instructions + sides[1].instructions
    cx.ir.discard_from(sides[0])
    cx.ir.block = start
    pairs = zip(*(_arguments(cx, edge, layouts) for edge in edges), strict=True)
    chosen: Iterator[Operand] = iter([cx.ir.select(test, *pair) for pair in pairs])
    merged = {
        name: assemble(cx, each, lambda _: next(chosen))
        for name, each in layouts.items()
    }
    return meet(cx, [Edge(start, edges[0].variables | merged)], cx.frame)


def _are_cheap(blocks: list[Block], may_load: bool) -> bool:
    ops = [each.op for block in blocks for each in block.instructions]
    barred = EFFECTS | ({"math"} if may_load else {"math", "load"})
    return len(ops) <= _CHEAP and barred.isdisjoint(ops)


def _ways(cx: Context, test: Operand, this: Action, that: Action) -> list[Edge]:
    frame, edges = cx.frame, list[Edge]()
    before = frame.variables
    for block, action in zip(cx.ir.branch(test), (this, that), strict=True):
        cx.ir.block, frame.variables = block, dict(before)
        with suppress(DeadEnd):
            result = action()
            leave(cx, edges, frame, result or cx.constant(None))
    return edges


def by_variant(
    cx: Context,
    value: Scalar,
    meaning: Callable[[Variant], Hashable],
    act: Callable[[Scalar, Any], Value | None],
) -> Value:
    """Translate `act` once for each meaning that the value's variants have."""
    groups: dict[Hashable, list[Variant]] = {}
    for variant in cx.schema.ordered(value.type):
        groups.setdefault(meaning(variant), []).append(variant)
    return _by_group(cx, value, list(groups.items()), act)


def _by_group(
    cx: Context,
    value: Scalar,
    groups: list[tuple[Hashable, list[Variant]]],
    act: Callable[[Scalar, Any], Value | None],
) -> Value:
    """As a closure this would refer to itself, and keep the collector of garbage busy."""
    (key, variants), *others = groups
    if not others:
        return act(cx.narrowed(value, variants), key) or cx.constant(None)
    return branch(
        cx,
        cx.is_any_of(value, variants),
        lambda: act(cx.narrowed(value, variants), key),
        lambda: _by_group(cx, value, others, act),
    )


# Loops


@dataclass(eq=False)
class Loop:
    """The ways that go round a loop again."""

    frame: Frame
    repeats: list[Edge] = field(default_factory=list)


def loop(
    cx: Context,
    frame: Frame,
    names: Iterable[Hashable],
    turn: Callable[[Loop], None],
) -> None:
    """Translate `turn` so that it repeats, with a frame's variables `names` changing.

    If a turn gives a variable a wider type, the loop is translated again for that. Ways
    out of the loop are for `turn` to keep, so this is a dead end without raising.
    """
    entry = Edge(cx.ir.block, dict(frame.variables))
    layouts = {name: layout_of(entry.variables[name]) for name in names}
    while True:
        cx.ir.block = header = cx.ir.new_block()
        cx.ir.headers[entry.block.number] = header.number
        frame.variables = entry.variables | _parameters(cx, header, layouts)
        state = Loop(frame)
        with suppress(DeadEnd):
            turn(state)
            leave(cx, state.repeats, frame)
        edges = [edge for edge in state.repeats if cx.ir.holds(edge.block)]
        wider = {
            name: reduce(join, (layout_of(e.variables[name]) for e in edges), layout)
            for name, layout in layouts.items()
        }
        if wider == layouts:
            break
        cx.ir.discard_from(header)
        layouts = wider
    for edge in [entry, *edges]:
        _lead(cx, edge, header, layouts)


def leave_unless(cx: Context, test: Operand, edges: list[Edge], frame: Frame) -> None:
    """Go on if the test holds, and otherwise add the way to `edges`."""
    if test is TRUE:
        return
    if test is FALSE:
        leave(cx, edges, frame)
        raise DeadEnd
    onward, cx.ir.block = cx.ir.branch(test)
    leave(cx, edges, frame)
    cx.ir.block = onward
