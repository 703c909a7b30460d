"""Value numbering: an instruction is dropped if an equal one is sure to have run before it.

The front end reads an attribute anew each time that the code names it, so this halves most
functions, and with them the time that LLVM takes.
"""

from collections import defaultdict
from collections.abc import Hashable

from ..ir.nodes import EFFECTS, Block, Function, Instruction, Literal, Operand


def number_values(function: Function) -> None:
    """The blocks must be in reverse postorder, as `remove_dead_code` leaves them."""
    instructions = list(function.instructions())
    has_calls = any(each.op in ("call", "invoke") for each in instructions)
    # A call may change anything.
    accesses = ("store", "load") if has_calls else ("store",)
    changing = {each.detail.region for each in instructions if each.op in accesses}
    dominators = _dominators(function)
    known: dict[int, dict[Hashable, Operand | None]] = {}
    same: dict[Operand, Operand] = {}
    for number, block in function.blocks.items():
        known[number] = dict(known[dominators[number]]) if number else {}
        _simplify(block, known[number], same, changing)


def _simplify(
    block: Block,
    known: dict[Hashable, Operand | None],
    same: dict[Operand, Operand],
    changing: set[str],
) -> None:
    kept = []
    for op, result, given, detail in block.instructions:
        operands = tuple(map(same.get, given, given))
        is_repeatable = (
            detail.region not in changing if op == "load" else op not in EFFECTS
        )
        if is_repeatable or op == "exit_if":
            # A test that has passed once need not be made again, whichever exit it has.
            key = op, None if op == "exit_if" else detail, *map(_key, operands)
            if key in known:
                if result:
                    same[result] = known[key] or result
                continue
            known[key] = result
        kept.append(Instruction(op, result, operands, detail))
    block.instructions = kept


def _key(operand: Operand) -> Hashable:
    # The text tells 0.0 from -0.0, and both from 0 and False.
    return repr(operand.value) if isinstance(operand, Literal) else operand


def _dominators(function: Function) -> dict[int, int]:
    """For each block, the last one that every way to it passes.

    One round is enough, since loops are only entered at their heads.
    """
    position = {number: at for at, number in enumerate(function.blocks)}
    predecessors: dict[int, list[int]] = defaultdict(list)
    dominators = {0: 0}
    for number, block in function.blocks.items():
        if number:
            common, *others = predecessors[number]
            for other in others:
                while common != other:
                    if position[common] < position[other]:
                        common, other = other, common
                    common = dominators[common]
            dominators[number] = common
        for successor in block.successors:
            predecessors[successor].append(number)
    return dominators
