"""Dropping the loads from arrays that are known to hold nothing but zeros."""

from collections.abc import Container

from ..ir.nodes import I64, Function, Instruction, Literal

_ZERO = Literal(I64, 0)


def load_zeros(function: Function, slots: Container[int]) -> None:
    """The `slots` lead to those arrays."""
    bases = {
        each.result
        for each in function.instructions()
        if each.op == "slot" and getattr(each.operands[0], "value", None) in slots
    }
    for block in function.blocks.values():
        block.instructions = [
            (
                Instruction("add", each.result, (_ZERO, _ZERO))
                if each.op == "load" and each.operands[0] in bases
                else each
            )
            for each in block.instructions
        ]
