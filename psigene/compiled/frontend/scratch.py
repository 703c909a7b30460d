"""The scratch area, which holds the lists that comprehensions make during one call.

Its first word tells how much of it is in use, and its second how long it is. The next
few carry the result of a shared procedure to its caller.
"""

from itertools import count

from ..ir.builder import literal
from ..ir.nodes import F64, I64, Function, Instruction, Memory, Operand, Register
from ..state.schema import SCRATCH
from .context import Context
from .flow import Layout, assemble, width_of, words_of
from .values import ScratchList, Value

_HEADER = Memory("q", SCRATCH)
_RESULT, _FIRST_FREE = 2, 64
MOST_RESULT_WORDS = _FIRST_FREE - _RESULT
RESULTS = "results"


def _area(cx: Context) -> Operand:
    return cx.ir.value("slot", I64, literal(1))


def clear_first(function: Function) -> None:
    """Have a procedure begin with an empty area."""
    area = Register(I64, -1)
    function.blocks[0].instructions[:0] = [
        Instruction("slot", area, (literal(1),)),
        Instruction("store", None, (area, literal(0), literal(_FIRST_FREE)), _HEADER),
    ]


def top(cx: Context) -> Operand:
    return cx.ir.load(_HEADER, _area(cx), literal(0))


def _set_top(cx: Context, top: Operand) -> None:
    cx.ir.store(_HEADER, _area(cx), literal(0), top)


def push(cx: Context, at: Operand, value: Value, layout: Layout) -> Operand:
    """Store an item's words, and return where the next item goes."""
    ir, words = cx.ir, words_of(cx, value, layout)
    following = ir.op("add", at, len(words))
    cx.exit_if(ir.op("lt", ir.load(_HEADER, _area(cx), literal(1)), following))
    _store(cx, at, words, SCRATCH)
    _set_top(cx, following)
    return following


def item(cx: Context, items: ScratchList, at: Operand) -> Value:
    if items.item is None:  # No way through the comprehension yields anything.
        cx.exit()
    first = cx.ir.op("add", items.start, cx.ir.op("mul", at, width_of(items.item)))
    return _load(cx, first, items.item, SCRATCH)


def give_result(cx: Context, value: Value, layout: Layout) -> None:
    _store(cx, literal(_RESULT), words_of(cx, value, layout), RESULTS)


def take_result(cx: Context, layout: Layout) -> Value:
    return _load(cx, literal(_RESULT), layout, RESULTS)


def _store(cx: Context, at: Operand, words: list[Operand], region: str) -> None:
    ir = cx.ir
    for offset, word in enumerate(words):
        memory = Memory("d" if word.word == F64 else "q", region)
        stored = word if word.word == F64 else ir.convert(word, I64)
        ir.store(memory, _area(cx), ir.op("add", at, offset), stored)


def _load(cx: Context, at: Operand, layout: Layout, region: str) -> Value:
    ir, offsets = cx.ir, count()

    def next_word(word: str) -> Operand:
        memory = Memory("d" if word == F64 else "q", region)
        loaded = ir.load(memory, _area(cx), ir.op("add", at, next(offsets)))
        return loaded if loaded.word == word else ir.op("ne", loaded, 0)

    return assemble(cx, layout, next_word)
