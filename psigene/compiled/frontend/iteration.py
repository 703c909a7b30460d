"""Loops over anything that can be iterated, with a body that a consumer supplies."""

import ast
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..ir.builder import literal
from ..ir.nodes import I64, Block, Memory, Operand
from ..state.types import MISSING
from . import arithmetic, scratch, sequences
from .comparisons import truth
from .context import Context, Frame, is_ours
from .exits import DeadEnd, Escape
from .flow import (
    Edge,
    Layout,
    Loop,
    has_words,
    layout_of,
    leave,
    leave_unless,
    loop,
    meet,
)
from .values import (
    Generator,
    Scalar,
    ScratchList,
    Series,
    Tuple,
    Unusable,
    Value,
    number,
)

WORK = "raw"
"""The region of the control block, whose first word counts the turns of loops."""

_ENDLESS = 10**9  # A loop that gets this far may never end. In Python, Ctrl-C stops it.


class Consumer(NamedTuple):
    """A loop's body, and the variables of `frame` that it changes."""

    frame: Frame
    names: Sequence[Hashable]
    body: Callable[[Value, Loop], None]


def for_each(cx: Context, iterable: Value, consumer: Consumer) -> None:
    """Translate the body for each item, and go on where the items have run out."""
    if isinstance(iterable, Generator):
        iterable.feed(consumer)
    elif isinstance(iterable, Tuple) and _needs_unrolling(cx, iterable):
        _unrolled(cx, iterable.members, consumer)
    else:
        _counted(cx, sequences.series_of(cx, iterable), consumer)


def _needs_unrolling(cx: Context, items: Tuple) -> bool:
    """The runtime goes through the names of attributes, which must stay constants."""
    are_names = is_ours(cx.frame.code) and all(map(cx.spelled, items.members))
    return items.cls is not dict and (are_names or not has_words(layout_of(items)))


def _has(cx: Context, series: Series, at: Operand) -> Operand:
    return series.has(at) if series.has else cx.ir.op("lt", at, series.length)


def _counted(cx: Context, series: Series, consumer: Consumer) -> None:
    frame, counter, ends = consumer.frame, object(), list[Edge]()

    def turn(state: Loop) -> None:
        at = _word(frame.variables[counter])
        leave_unless(cx, _has(cx, series, at), ends, frame)
        frame.variables[counter] = number(cx.ir.op("add", at, 1))
        if series.has:  # A list that grows in the loop may never end.
            count_turns(cx, literal(1))
        consumer.body(series.item(at), state)

    frame.variables[counter] = number(literal(0))
    loop(cx, frame, [counter, *consumer.names], turn)
    meet(cx, ends, frame)
    del frame.variables[counter]


def _unrolled(cx: Context, members: list[Value], consumer: Consumer) -> None:
    for member in members:
        state = Loop(consumer.frame)
        with suppress(DeadEnd):
            consumer.body(member, state)
            leave(cx, state.repeats, consumer.frame)
        meet(cx, state.repeats, consumer.frame)


def carried(cx: Context, node: ast.AST, names: Sequence[str]) -> list[Hashable]:
    """Those of a loop's variables whose values must pass from one turn to the next.

    One that has no value yet is forgotten after each turn, until a read proves that wrong.
    """
    variables, kept = cx.frame.variables, list[Hashable]()
    for name in names:
        value = variables.get(name)
        if value is None or (isinstance(value, Unusable) and value.forgotten_by):
            key = node, name
            if key not in cx.unit.carried:
                variables[name] = Unusable(
                    forgotten_by=(key, *(value.forgotten_by if value else ()))
                )
                continue
            variables[name] = value or cx.single(MISSING)
        kept.append(name)
    return kept


def count_turns(cx: Context, turns: Operand) -> None:
    """Add a user's loop to the kernel's work, so that a stretch still ends on time."""
    if not is_ours(cx.frame.code):
        ir, memory = cx.ir, Memory("q", WORK)
        control = ir.value("slot", I64, literal(0))
        cx.exit_if(ir.op("lt", _ENDLESS, turns))
        work = ir.op("add", ir.load(memory, control, literal(0)), turns)
        cx.exit_if(ir.op("lt", _ENDLESS, work))
        ir.store(memory, control, literal(0), work)


def unpack(cx: Context, value: Value, count: int) -> list[Value]:
    if isinstance(value, Generator):
        value = collect(cx, value)
    series = sequences.series_of(cx, value)
    cx.exit_if(cx.ir.op("ne", series.length, count))
    return [series.item(literal(at)) for at in range(count)]


def collect(cx: Context, iterable: Value, cls: type = list) -> Tuple | ScratchList:
    """A list or a tuple of the items."""
    if isinstance(iterable, Tuple) and iterable.cls not in (set, dict):
        return Tuple(iterable.members, cls)
    frame, start = cx.frame.inner_scope(), scratch.top(cx)
    frame.variables = {"end": number(start), "length": number(literal(0))}
    appended: list[tuple[Block, Layout]] = []
    origin = cx.origin()

    def append(item: Value, _: Loop) -> None:
        if not has_words(layout := layout_of(item)):
            if cls is not tuple:
                raise Escape(frozenset([origin]))
            cx.refuse(
                f"this puts {item} into a new list",
                "use a generator within the call that needs it",
            )
        appended.append((cx.ir.block, layout))
        end, length = (_word(frame.variables[name]) for name in ("end", "length"))
        frame.variables["end"] = number(scratch.push(cx, end, item, layout))
        frame.variables["length"] = number(cx.ir.op("add", length, 1))

    for_each(cx, iterable, Consumer(frame, ["end", "length"], append))
    # A loop that was translated again has dropped the blocks of its earlier attempts.
    layouts = {layout for block, layout in appended if cx.ir.holds(block)}
    if len(layouts) > 1:
        cx.refuse("this makes a list of unlike things")
    cx.new_lists += 1
    length = _word(frame.variables["length"])
    return ScratchList(next(iter(layouts), None), start, length, cls)


def _word(value: Value) -> Operand:
    assert isinstance(value, Scalar)
    return value.number


# The built-in iterators


def range_(cx: Context, *bounds: Value) -> Series:
    if not 1 <= len(bounds) <= 3:
        cx.exit()
    ir, words = cx.ir, [number(arithmetic.as_index(cx, each)) for each in bounds]
    zero, one = number(literal(0)), number(literal(1))
    start, stop, step = [zero, *words, one] if len(words) == 1 else [*words, one][:3]
    span = stop if len(words) == 1 else arithmetic.binary(cx, ast.Sub(), stop, start)
    if len(words) == 3:
        below = arithmetic.binary(
            cx, ast.FloorDiv(), arithmetic.unary(cx, "neg", span), step
        )
        span = arithmetic.unary(cx, "neg", below)
    length = ir.select(ir.op("lt", span.number, 0), literal(0), span.number)
    count_turns(cx, length)
    return Series(
        length,
        lambda at: number(ir.op("add", start.number, ir.op("mul", at, step.number))),
        True,
    )


def enumerate_(cx: Context, iterable: Value, start: Value | None = None) -> Series:
    series = sequences.series_of(cx, iterable)
    first = number(arithmetic.as_index(cx, start)) if start else None

    def item(at: Operand) -> Value:
        index = (
            arithmetic.binary(cx, ast.Add(), first, number(at)) if first else number(at)
        )
        return Tuple([index, series.item(at)])

    return Series(series.length, item, has=series.has)


def reversed_(cx: Context, iterable: Value, /) -> Series:
    series = sequences.series_of(cx, iterable)
    if not series.is_sequence:
        cx.refuse("this reverses what is no list, tuple or range")
    last = cx.ir.op("sub", series.length, 1)

    def has(at: Operand) -> Operand:
        is_there = _has(cx, series, cx.ir.op("sub", last, at))
        return cx.ir.op("and", cx.ir.op("le", at, last), is_there)

    def item(at: Operand) -> Value:
        return series.item(cx.ir.op("sub", last, at))

    return Series(series.length, item, has=series.has and has)


def zip_(
    cx: Context, first: Value, /, *others: Value, strict: Value | None = None
) -> Series:
    ir, every = cx.ir, [sequences.series_of(cx, each) for each in (first, *others)]
    length = every[0].length
    for series in every[1:]:
        if strict:
            cx.exit_if(
                ir.op("and", truth(cx, strict), ir.op("ne", series.length, length))
            )
        length = ir.select(ir.op("lt", series.length, length), series.length, length)

    def has(at: Operand) -> Operand:
        lacks = ir.either([ir.negation(_has(cx, series, at)) for series in every])
        return ir.negation(lacks)

    def item(at: Operand) -> Value:
        return Tuple([series.item(at) for series in every])

    return Series(length, item, has=has if any(each.has for each in every) else None)
