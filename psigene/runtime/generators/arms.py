"""The last stage: the body of `step`, which has an arm for the start and for each Pause.

An arm is the rest of the function from there on, as structured Python, up to the next
Pause on each path. `frame.at` chooses the arm. It is -1 during a step, and after the last.
"""

import ast
import copy
from collections.abc import Iterator
from functools import cache
from typing import Any

from .liveness import Liveness, is_endless
from .syntax import (
    Block,
    Pause,
    children,
    clone,
    code,
    expression,
    name_bound_by,
    names_bound,
    own_nodes,
    parameters_of,
    reads,
    replace,
)

_FLAGS = ("_is_paused_", "_has_failed_")


def field(variable: str) -> str:
    """The slot of a frame that holds this variable."""
    return f"local_{variable}"


class Arms:
    """Writes the step of a lowered function. `carried` are the variables that need a slot."""

    def __init__(
        self, function: ast.FunctionDef, variables: set[str], at: ast.AST
    ) -> None:
        self._function, self._at = function, at
        self._parameters = parameters = parameters_of(function)
        liveness = Liveness(function.body)
        # The first parameter is always kept, so that a debugger can show `self`.
        first = set(parameters[:1])
        pauses = (each for each in own_nodes(function.body) if isinstance(each, Pause))
        self._live = {
            each: liveness.at_pause[each] & variables | first for each in pauses
        }
        self._numbers = {pause: number for number, pause in enumerate(self._live, 1)}
        self.carried = set().union(*self._live.values())
        self._unset = self.carried & liveness.at_start - set(parameters)
        self._loaded: set[str] = set()  # by the arm that is being written
        self._changed: set[str] = set()
        self._guard_reads()
        self._pauses_in = cache(_pauses_in)

    def body(self) -> Block:
        unset = "\n".join(f"{name} = _UNSET_" for name in sorted(self._unset))
        arms = [code(unset, self._at) + self._arm(None), *map(self._arm, self._live)]
        chain = arms.pop()
        for number, arm in reversed(list(enumerate(arms))):
            text = f"if _at_ == {number}: ARM\nelse: OTHERS"
            chain = code(text, self._at, ARM=arm, OTHERS=chain)
        used = {each.id for each in reads(*chain)}
        flags = "".join(f"\n{each} = False" for each in _FLAGS if each in used)
        return code(f"_at_ = _frame_.at\n_frame_.at = -1{flags}", self._at) + chain

    def _guard_reads(self) -> None:
        """A variable that may have no value is saved as UNSET, which a read must refuse."""
        body, checks = self._function.body, dict[ast.AST, ast.AST]()
        deleted = {
            node: name
            for node in own_nodes(body)
            if isinstance(node, ast.Delete)
            and (name := name_bound_by(node.targets[0])) in self.carried
        }
        guarded = self._unset | set(deleted.values())
        for node in reads(*body):
            if node.id in guarded:
                checks[node] = expression(f"_bound_({node.id}, {node.id!r})", node)
        replace(self._function, checks)
        for node in own_nodes(body):
            if node in deleted:
                checks[node] = _checked(
                    str(deleted[node]), code(f"{deleted[node]} = _UNSET_", node)
                )
            elif (
                isinstance(node, ast.AugAssign)
                and name_bound_by(node.target) in guarded
            ):
                checks[node] = _checked(str(name_bound_by(node.target)), [node])
        replace(self._function, checks)

    def _arm(self, pause: Pause | None) -> Block:
        body = self._function.body
        self._loaded = set(self._live[pause] if pause else self._parameters)
        self._changed = set()
        # The first draft tells which variables the arm assigns, and so must save.
        for _ in range(2):
            arm = self._resumed(body, pause) if pause else self._copied(body)
            self._changed = names_bound(arm)
        loads = (f"{name} = _frame_.{field(name)}" for name in sorted(self._loaded))
        return code("\n".join(loads), self._at) + arm

    def _copied(self, block: Block, head: Block | None = None) -> Block:
        """`head`, and then `block` as far as it can be reached."""
        result = head or []
        for node in block:
            if not _goes_on(result):
                break
            result += (
                self._leaving(node) if isinstance(node, Pause) else [self._copy(node)]
            )
        return result

    def _copy(self, node: Any, body: Block | None = None) -> Any:
        """A copy of a statement or a clause, perhaps with another `body`."""
        if not self._pauses_in(node):
            return clone(node)
        result = copy.copy(node)
        for name, value in ast.iter_fields(node):
            if name == "finalbody":
                value = self._finally(node)
            elif name in ("body", "orelse"):
                value = body if body and name == "body" else self._copied(value)
            elif name in ("handlers", "cases"):
                value = list(map(self._copy, value))
            else:
                value = clone(value)
            setattr(result, name, value)
        return result

    def _finally(self, node: ast.Try) -> Block:
        body: Block = clone(node.finalbody)
        return body and code("if not _is_paused_: BODY", self._at, BODY=body)

    def _leaving(self, pause: Pause) -> Block:
        live = self._live[pause]
        saved = live - (self._loaded - self._changed)
        # What is no longer needed may be something that cannot be copied.
        dropped = self._loaded - live - set(self._parameters)
        lines = [
            "_out_ = VALUE",
            *(f"_frame_.{field(name)} = {name}" for name in sorted(saved)),
            *(f"_frame_.{field(name)} = None" for name in sorted(dropped)),
            f"_frame_.at = {self._numbers[pause]}",
            "_is_paused_ = True",
            "return _out_",
        ]
        return code("\n".join(lines), pause, VALUE=clone(pause.value))

    def _resumed(self, block: Block, pause: Pause) -> Block:
        """What runs of `block` when a step begins at `pause`, which is somewhere in it."""
        at = next(at for at, node in enumerate(block) if pause in self._pauses_in(node))
        return self._copied(block[at + 1 :], self._reentered(block[at], pause))

    def _reentered(self, node: ast.stmt, pause: Pause) -> Block:
        if node is pause:
            return list(map(clone, pause.resume))
        block = next(
            each
            for each in _blocks(node)
            for part in each
            if pause in self._pauses_in(part)
        )
        rest = self._resumed(block, pause)
        match node:
            case ast.While() if block is node.body:
                return self._going_round(rest, node)
            case ast.Try() if block is node.body:
                return [self._copy(node, rest)]
            case ast.Try() if node.finalbody:
                text = "try: REST\nfinally: LAST"
                return code(text, self._at, REST=rest, LAST=self._finally(node))
        return rest

    def _going_round(self, rest: Block, loop: ast.While) -> Block:
        """The `rest` of one round of a loop, and then the loop, unless that is left."""
        if not (jumps := list(_jumps(rest))):
            return self._copied([loop], rest)
        once: Any = code(
            "while True:\n REST\n _is_left_ = False\n break", self._at, REST=rest
        )[0]
        text = "if True:\n _is_left_ = {}\n break"
        replace(
            once, {j: code(text.format(isinstance(j, ast.Break)), j)[0] for j in jumps}
        )
        return [
            once,
            *code("if not _is_left_: LOOP", self._at, LOOP=[self._copy(loop)]),
        ]


def _pauses_in(node: ast.AST) -> set[Pause]:
    return {each for each in own_nodes([node]) if isinstance(each, Pause)}


def _checked(name: str, block: Block) -> ast.stmt:
    return code(f"if True:\n _bound_({name}, {name!r})\n REST", block[0], REST=block)[0]


def _blocks(node: Any) -> list[Block]:
    clauses = *getattr(node, "handlers", ()), *getattr(node, "cases", ())
    return [
        getattr(each, name, [])
        for each in (node, *clauses)
        for name in ("body", "orelse")
    ]


def _jumps(nodes: list[Any]) -> Iterator[ast.stmt]:
    """Each `break` and `continue` that belongs to the loop around these nodes."""
    for node in nodes:
        if isinstance(node, ast.Break | ast.Continue):
            yield node
        elif not isinstance(node, ast.expr):
            is_loop = isinstance(node, ast.While | ast.For)
            yield from _jumps(node.orelse if is_loop else children(node))


def _goes_on(block: Block) -> bool:
    """False only if the end of `block` is never reached."""
    match last := block[-1] if block else None:
        case ast.Return() | ast.Raise() | ast.Break() | ast.Continue():
            return False
        case ast.If(_, body, orelse):
            return _goes_on(body) or _goes_on(orelse)
        case ast.While(_, body, orelse):
            is_left = any(isinstance(each, ast.Break) for each in _jumps(body))
            return is_left or (not is_endless(last) and _goes_on(orelse))
        case ast.Try(body, handlers, orelse):
            is_caught = any(_goes_on(each.body) for each in handlers)
            return is_caught or (_goes_on(body) and _goes_on(orelse))
    return True
