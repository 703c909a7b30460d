"""What a function reads and writes, and how it can end."""

from collections.abc import Collection
from typing import NamedTuple

from ..ir.nodes import Function, Instruction, Literal, Operand


class Effects(NamedTuple):
    """A summary of one function. Memory is named by the slots that hold its address."""

    reads: set[int]
    writes: set[int]
    regions: set[str]
    """All that it loads from or stores to."""

    arguments: set[int]
    """The positions of the parameters that it uses."""

    exits: set[int]
    callees: set[str]
    completes: bool
    """Whether some way through it avoids all side exits."""

    def including(self, other: "Effects") -> "Effects":
        """With those of a function that it invokes."""
        return self._replace(
            reads=self.reads | other.reads,
            writes=self.writes | other.writes,
            regions=self.regions | other.regions,
            exits=self.exits | other.exits,
        )


def effects_of(function: Function) -> Effects:
    instructions = list(function.instructions())
    slots = {each.result: _slots(each) for each in instructions if each.op == "slot"}
    used: set[Operand] = {operand for each in instructions for operand in each.operands}

    def reached_by(op: str) -> set[int]:
        bases = (each.operands[0] for each in instructions if each.op == op)
        return {slot for base in bases for slot in slots.get(base, ())}  # type: ignore[arg-type]

    return Effects(
        reads=reached_by("load"),
        writes=reached_by("store"),
        regions={e.detail.region for e in instructions if e.op in ("load", "store")},
        arguments={
            at for at, each in enumerate(function.blocks[0].parameters) if each in used
        },
        exits={e.detail for e in instructions if e.op in ("exit", "exit_if")},
        callees={each.detail for each in instructions if each.op == "invoke"},
        completes=any(each.op == "return" for each in instructions),
    )


def can_return(function: Function, stuck: Collection[str]) -> bool:
    """Whether some way through it avoids all side exits, and the functions that are `stuck`."""
    seen, pending = set(), [0]
    while pending:
        block = function.blocks[pending.pop()]
        callees = (each.detail for each in block.instructions if each.op == "invoke")
        if block.number not in seen and not any(each in stuck for each in callees):
            if block.instructions[-1].op == "return":
                return True
            seen.add(block.number)
            pending += block.successors
    return False


def _slots(instruction: Instruction) -> range:
    """An index that is worked out at run time states its range as the detail."""
    (index,) = instruction.operands
    if isinstance(index, Literal):
        return range(index.value, index.value + 1)
    return range(*instruction.detail)
