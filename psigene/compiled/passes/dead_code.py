"""Removing the blocks that cannot be reached, and the values that nothing needs."""

from collections import defaultdict

from ..ir.nodes import EFFECTS, Block, Function, Operand


def remove_dead_code(function: Function) -> None:
    """Afterwards each block stands behind all blocks that must run before it."""
    function.blocks = {block.number: block for block in _reachable(function)}
    live = _live_values(function)
    for block in function.blocks.values():
        block.instructions = [
            each
            for each in block.instructions
            if each.op in EFFECTS or each.result in live
        ]
        if (last := block.instructions[-1]).op == "jump":
            parameters = function.blocks[last.detail[0]].parameters
            pairs = zip(parameters, last.operands, strict=True)
            kept = tuple(argument for each, argument in pairs if each in live)
            block.instructions[-1] = last._replace(operands=kept)
    for block in list(function.blocks.values())[1:]:
        block.parameters = [each for each in block.parameters if each in live]


def _reachable(function: Function) -> list[Block]:
    """In reverse postorder."""
    finished, seen, path = [], {0}, [function.blocks[0]]
    while path:
        new = next((n for n in path[-1].successors[::-1] if n not in seen), None)
        if new is None:
            finished.append(path.pop())
        else:
            seen.add(new)
            path.append(function.blocks[new])
    return finished[::-1]


def _live_values(function: Function) -> set[Operand]:
    sources: dict[Operand, list[Operand]] = defaultdict(list)
    pending: list[Operand] = []
    for each in function.instructions():
        if each.op == "jump":
            parameters = function.blocks[each.detail[0]].parameters
            for parameter, argument in zip(parameters, each.operands, strict=True):
                sources[parameter].append(argument)
        elif each.op in EFFECTS:
            pending += each.operands
        elif each.result:
            sources[each.result] += each.operands
    live = set()
    while pending:
        if (operand := pending.pop()) not in live:
            live.add(operand)
            pending += sources.get(operand, ())
    return live
