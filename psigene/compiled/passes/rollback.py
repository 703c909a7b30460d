"""Finding the side exits that can be taken after a call has already changed something.

Python makes such a call again from its start, so the kernel must first undo it. All other
exits can be taken as they are.
"""

from collections.abc import Collection

from ..ir.nodes import Function

UNDO = 1
"""The bit of an exit's number which says that the state must be rolled back."""


def mark_late_exits(function: Function, harmless: Collection[str]) -> bool:
    """Set `UNDO` on the exits that can follow a store, and say whether there are any.

    Stores to the `harmless` regions leave nothing to undo.
    """
    marked, seen, pending = False, set(), [(0, False)]
    while pending:
        if (visit := pending.pop()) in seen:
            continue
        seen.add(visit)
        block, has_stored = function.blocks[visit[0]], visit[1]
        for at, each in enumerate(block.instructions):
            if has_stored and each.op in ("exit", "exit_if", "pass_on"):
                block.instructions[at] = each._replace(detail=each.detail | UNDO)
                marked = True
            is_store = each.op == "store" and each.detail.region not in harmless
            # An invoked function marks its own exits, but may have stored if it returns.
            has_stored = has_stored or is_store or each.op == "pass_on"
        pending += [(number, has_stored) for number in block.successors]
    return marked
