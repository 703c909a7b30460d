"""Writing a function of the IR. What is known when compiling is worked out at once."""

import operator
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

from .nodes import (
    F64,
    I1,
    I64,
    Block,
    Function,
    Instruction,
    Literal,
    Memory,
    Operand,
    Register,
    word_of,
)

TRUE, FALSE = Literal(I1, True), Literal(I1, False)

_TESTS = ("lt", "le", "eq", "ne", "add_overflows", "sub_overflows", "mul_overflows")
_RESULTS = {"to_float": F64, "to_int": I64, "bits": I64} | dict.fromkeys(_TESTS, I1)
_FOLDS: dict[str, Callable[..., Any]] = {
    "lt": operator.lt,
    "le": operator.le,
    "eq": operator.eq,
    "ne": operator.ne,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "abs": abs,
    "to_float": float,
}


def literal(value: float) -> Literal:
    if isinstance(value, bool):
        return TRUE if value else FALSE
    return Literal(F64, value) if isinstance(value, float) else Literal(I64, int(value))


def zero(word: str) -> Literal:
    return literal({F64: 0.0, I64: 0, I1: False}[word])


class Builder:
    """Appends instructions to `block`, which its user moves from one block to the next."""

    def __init__(self, name: str, parameters: Iterable[str]) -> None:
        self.function = Function(name)
        self.size = 0
        self.headers: dict[int, int] = {}
        """The way from a block into a loop, which gets its jump only once the loop is written."""

        self._numbers = count()
        self.block = self.new_block()
        self.arguments = [self.parameter(self.block, word) for word in parameters]

    def new_block(self) -> Block:
        block = Block(next(self._numbers))
        self.function.blocks[block.number] = block
        return block

    def parameter(self, block: Block, word: str) -> Register:
        block.parameters.append(Register(word, next(self._numbers)))
        return block.parameters[-1]

    def discard_from(self, first: Block) -> None:
        """Drop a block and all that were made after it."""
        while self.function.blocks.popitem()[1] is not first:
            pass

    def is_on_every_way(self, block: Block, start: Block) -> bool:
        """Whether each way from `start` to the present block leads through `block`."""
        seen, pending = {block.number}, [start.number]
        while pending:
            if (number := pending.pop()) not in seen:
                if number == self.block.number:
                    return False
                seen.add(number)
                pending += self.function.blocks[number].successors
                pending += [self.headers[number]] if number in self.headers else []
        return True

    def holds(self, block: Block) -> bool:
        return block.number in self.function.blocks

    def value(
        self, op: str, word: str, *operands: Operand, detail: Any = None
    ) -> Operand:
        """Append an instruction that has a result."""
        result = Register(word, next(self._numbers))
        self.block.instructions.append(Instruction(op, result, operands, detail))
        self.size += 1
        return result

    def effect(self, op: str, *operands: Operand, detail: Any = None) -> None:
        """Append an instruction that has no result."""
        self.block.instructions.append(Instruction(op, None, operands, detail))

    def op(self, op: str, *given: Operand | float) -> Operand:
        """Calculate. A plain number stands for its literal."""
        operands = [
            each if isinstance(each, Register | Literal) else literal(each)
            for each in given
        ]
        known = [each.value for each in operands if isinstance(each, Literal)]
        if op in _FOLDS and len(known) == len(operands):
            return literal(_FOLDS[op](*known))
        if known and operands[0].word == I1 and op in ("and", "or"):
            if known[0] == (op == "or"):
                return literal(known[0])
            return next(each for each in operands if isinstance(each, Register))
        return self.value(op, _RESULTS.get(op, operands[0].word), *operands)

    def negation(self, test: Operand) -> Operand:
        return self.op("xor", test, True)

    def either(self, tests: Iterable[Operand]) -> Operand:
        result: Operand = FALSE
        for test in tests:
            result = self.op("or", result, test)
        return result

    def select(self, test: Operand, this: Operand, that: Operand) -> Operand:
        if isinstance(test, Literal) or this is that:
            return that if test is FALSE else this
        return self.value("select", this.word, test, this, that)

    def convert(self, operand: Operand, word: str) -> Operand:
        """A truth value as an integer or a float, or an integer as a float."""
        if operand.word == word:
            return operand
        if word == F64:
            return self.op("to_float", operand)
        if isinstance(operand, Literal):
            return literal(int(operand.value))
        return self.op("to_int", operand)

    def load(self, memory: Memory, base: Operand, index: Operand) -> Operand:
        return self.value("load", word_of(memory.format), base, index, detail=memory)

    def store(
        self, memory: Memory, base: Operand, index: Operand, value: Operand
    ) -> None:
        self.effect("store", base, index, value, detail=memory)

    def jump(self, target: Block, arguments: Iterable[Operand] = ()) -> None:
        self.effect("jump", *arguments, detail=(target.number,))

    def branch(self, test: Operand) -> tuple[Block, Block]:
        """End the block, and return new ones for when the test holds and when it fails."""
        this, that = self.new_block(), self.new_block()
        self.effect("branch", test, detail=(this.number, that.number))
        return this, that
