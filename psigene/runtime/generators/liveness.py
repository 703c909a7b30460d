"""The fourth stage: which variables may still be read after each Pause.

It goes backwards through the lowered function. A variable is live at a point if some way
from there reads it before assigning it.
"""

import ast
from typing import Any, NamedTuple

from .syntax import (
    COMPREHENSIONS,
    FUNCTIONS,
    Block,
    Pause,
    children,
    name_bound_by,
    reads,
)

Names = frozenset[str]
# Some parts of these may be skipped, so what they assign cannot be counted on.
_UNCERTAIN = (ast.BoolOp, ast.IfExp, ast.Assert, *FUNCTIONS, *COMPREHENSIONS)


class _Exits(NamedTuple):
    """What is live where each kind of jump leads."""

    on_raise: Names = frozenset()
    on_return: Names = frozenset()
    on_break: Names = frozenset()
    on_continue: Names = frozenset()


def is_endless(loop: ast.While) -> bool:
    return isinstance(loop.test, ast.Constant) and bool(loop.test.value)


class Liveness:
    """The names that are live `at_start`, and `at_pause`, of a function's `body`."""

    def __init__(self, body: Block) -> None:
        self.at_pause: dict[Pause, Names] = {}
        self.at_start = self._block(body, frozenset(), _Exits())

    def _block(self, block: Block, live: Names, exits: _Exits) -> Names:
        for node in reversed(block):
            live = self._statement(node, live, exits) | exits.on_raise
        return live

    def _statement(self, node: ast.stmt, live: Names, exits: _Exits) -> Names:
        match node:
            case Pause():
                self.at_pause[node] = live = self._block(node.resume, live, exits)
                return _before(node.value, live)
            case ast.Return():
                return _before(node, exits.on_return)
            case ast.Raise():
                return _before(node, exits.on_raise)
            case ast.Break():
                return exits.on_break
            case ast.Continue():
                return exits.on_continue
            case ast.If(test, body, orelse):
                either = self._block(body, live, exits) | self._block(
                    orelse, live, exits
                )
                return _before(test, either)
            case ast.While() | ast.For():
                return self._loop(node, live, exits)
            case ast.Try() | ast.TryStar():
                return self._try(node, live, exits)
            case ast.With(items, body):  # A manager may swallow an exception.
                inner = exits._replace(on_raise=exits.on_raise | live)
                return _before_all(items, self._block(body, live, inner) | live)
            case ast.Match(subject, cases):
                rest = live
                for case in reversed(cases):
                    taken = self._block(case.body, live, exits)
                    rest |= _before_all([case.pattern, case.guard], taken)
                return _before(subject, rest)
        return _before(node, live)

    def _loop(self, loop: ast.While | ast.For, live: Names, exits: _Exits) -> Names:
        ended, top = self._block(loop.orelse, live, exits), Names()
        while True:
            inner = exits._replace(on_break=live, on_continue=top)
            body = self._block(loop.body, top, inner)
            if isinstance(loop, ast.For):
                found = _before(loop.target, body) | ended
            else:
                found = _before(loop.test, body if is_endless(loop) else body | ended)
            if found <= top:
                return _before(loop.iter, top) if isinstance(loop, ast.For) else top
            top |= found

    def _try(self, node: ast.Try | ast.TryStar, live: Names, exits: _Exits) -> Names:
        live, *ways = (
            self._block(node.finalbody, each, exits) for each in (live, *exits)
        )
        exits = _Exits(*ways)
        caught = exits.on_raise
        for handler in node.handlers:
            body = self._block(handler.body, live, exits)
            caught |= _before_all([handler.type], body - {handler.name})
        live = self._block(node.orelse, live, exits)
        return self._block(node.body, live, exits._replace(on_raise=caught))


def _before(node: Any, live: Names) -> Names:
    """What is live before a simple statement or an expression, if `live` is after it."""
    is_chain = isinstance(node, ast.Compare) and len(node.ops) > 1
    if is_chain or isinstance(node, _UNCERTAIN):
        return live - {name_bound_by(node)} | {each.id for each in reads(node)}
    match node:
        case ast.Name(name, ast.Load() | ast.Del()):
            return live | {name}
        case ast.AugAssign(ast.Name(name), _, value):
            return _before(value, live) | {name}
    return _before_all(children(node), live - {name_bound_by(node)})


def _before_all(nodes: list[Any], live: Names) -> Names:
    for node in filter(None, reversed(nodes)):
        live = _before(node, live)
    return live
