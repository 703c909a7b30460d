"""The scratch area, which holds the lists that comprehensions make during one call.

Its first word tells how much of it is in use, and its second how long it is.
"""

from itertools import count

from ..ir.builder import literal
from ..ir.nodes import F64, I64, Memory, Operand
from ..state.schema import SCRATCH
from .context import Context
from .flow import Layout, assemble, width_of, words_of
from .values import ScratchList, Value

_HEADER = Memory("q", SCRATCH)
_FIRST_FREE = 2


def _area(cx: Context) -> Operand:
    return cx.ir.value("slot", I64, literal(1))


def clear(cx: Context) -> None:
    _set_top(cx, literal(_FIRST_FREE))


def top(cx: Context) -> Operand:
    return cx.ir.load(_HEADER, _area(cx), literal(0))


def _set_top(cx: Context, top: Operand) -> None:
    cx.ir.store(_HEADER, _area(cx), literal(0), top)


def push(cx: Context, at: Operand, value: Value, layout: Layout) -> Operand:
    """Store an item's words, and return where the next item goes."""
    ir, words = cx.ir, words_of(cx, value, layout)
    following = ir.op("add", at, len(words))
    cx.exit_if(ir.op("lt", ir.load(_HEADER, _area(cx), literal(1)), following))
    for offset, word in enumerate(words):
        memory = Memory("d" if word.word == F64 else "q", SCRATCH)
        stored = word if word.word == F64 else ir.convert(word, I64)
        ir.store(memory, _area(cx), ir.op("add", at, offset), stored)
    _set_top(cx, following)
    return following


def item(cx: Context, items: ScratchList, at: Operand) -> Value:
    if items.item is None:  # No way through the comprehension yields anything.
        cx.exit()
    ir, offsets = cx.ir, count()
    first = ir.op("add", items.start, ir.op("mul", at, width_of(items.item)))

    def next_word(word: str) -> Operand:
        memory = Memory("d" if word == F64 else "q", SCRATCH)
        loaded = ir.load(memory, _area(cx), ir.op("add", first, next(offsets)))
        return loaded if loaded.word == word else ir.op("ne", loaded, 0)

    return assemble(cx, items.item, next_word)
