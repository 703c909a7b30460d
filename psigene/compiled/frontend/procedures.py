"""Procedures: Python code as whole functions of the IR, with what the passes say of them.

A procedure returns 0 if it has done its work, and otherwise the number of a side exit.
A store may widen a column that another procedure has already read. That one is then
translated again. Types only ever grow, so this ends.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

from ..ir.builder import Builder, literal
from ..ir.nodes import I64, Function, Operand
from ..llvm.machine_code import MachineCode, machine_code_of
from ..passes.dead_code import remove_dead_code
from ..passes.effects import Effects, can_return, effects_of
from ..state.census import Census
from ..state.schema import Column, Schema, TypeProfile
from ..state.types import Variant
from . import calls, heap
from .context import Context, Frame, Unit
from .exits import DeadEnd, Escape, Exit, Restart
from .values import Scalar, Value, number


class Procedure(NamedTuple):
    """A function of the IR, and what is known about it."""

    function: Function
    effects: Effects
    obstacles: list[Exit]
    reads_arrays: bool
    notes: dict[str, set[Any]]
    blanked: dict[Variant, list[Column]]


class Procedures:
    """Those of one unit. Any that its `bodies` name can be asked for, once they are settled."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self._by_name: dict[str, Procedure] = {}
        self._sizes: dict[str, int] = {}
        self._returning: set[str] = set()

    def settle(self, roots: Sequence[str]) -> Iterator[None]:
        """Translate these and all that they invoke, until no type grows. Each step is short."""
        outdated = self.unit.census.schema.outdated
        outdated.update(set(roots) - self._by_name.keys())
        while name := self._next_due(roots):
            outdated.discard(name)
            self._by_name[name] = translate(self.unit, name, *self.unit.bodies[name])
            self._sizes[name] = self._by_name[name].function.size
            self._by_name[name].function.is_shared = name not in roots
            yield
        self._find_returning(self.reached_from(roots))

    def reached_from(self, roots: Iterable[str]) -> list[str]:
        names = list(roots)
        for name in names:  # It grows meanwhile.
            if known := self._by_name.get(name):
                names += sorted(
                    known.effects.callees.difference(names) & self.unit.bodies.keys()
                )
        return names

    def __getitem__(self, name: str) -> Procedure:
        """A procedure, with the effects and the obstacles of all that it invokes."""
        own, *others = every = [self._by_name[n] for n in self.reached_from([name])]
        effects = reduce(
            Effects.including, (each.effects for each in others), own.effects
        )
        topics = {topic for each in every for topic in each.notes}
        return own._replace(
            effects=effects._replace(completes=name in self._returning),
            obstacles=list(
                dict.fromkeys(exit for each in every for exit in each.obstacles)
            ),
            reads_arrays=any(each.reads_arrays for each in every),
            notes={
                t: set().union(*(each.notes.get(t, ()) for each in every))
                for t in topics
            },
        )

    def function_effects(self, name: str) -> Effects:
        return self._by_name[name].effects

    def function(self, name: str) -> Function:
        return self._by_name[name].function

    def _next_due(self, roots: Sequence[str]) -> str | None:
        """Small ones go first, then callees, so that the large ones are seldom done again."""
        due = filter(self._is_due, self.reached_from(roots)[::-1])
        return min(due, key=lambda name: self._sizes.get(name, 0), default=None)

    def _is_due(self, name: str) -> bool:
        schema = self.unit.census.schema
        return name in schema.outdated or any(
            heap.tagged_blanks(schema, table) != columns
            for table, columns in self._by_name[name].blanked.items()
        )

    def _find_returning(self, names: list[str]) -> None:
        stuck = set(names)
        while found := {n for n in stuck if can_return(self.function(n), stuck)}:
            stuck -= found
        self._returning = set(names) - stuck


def translate(
    unit: Unit, name: str, words: Sequence[str], body: Callable[..., Operand | None]
) -> Procedure:
    """`body` gets the context and a value for each parameter, and may return a result."""
    while True:
        try:
            cx = _translated(unit, name, words, body)
            break
        except Escape as escape:
            _give_home(unit, escape)
        except Restart:
            pass
    function = cx.ir.function
    remove_dead_code(function)
    effects = effects_of(function)
    obstacles = [
        each
        for each in cx.obstacles
        if unit.is_thorough or unit.exits.number(each) in effects.exits
    ]
    return Procedure(
        function, effects, obstacles, cx.reads_arrays, cx.notes, cx.blanked
    )


def native(
    unit: Unit,
    name: str,
    function: Any,
    words: Sequence[str],
    *given: Callable[[Context], Value],
) -> Function:
    """One of the engine's own functions. The `given` values go before its parameters."""

    def body(cx: Context, *parameters: Value) -> Operand | None:
        cx.frame.is_trusted = True
        result = cx.call(function, *(each(cx) for each in given), *parameters)
        assert isinstance(result, Scalar)
        return cx.ir.convert(result.number, I64)

    procedure = translate(unit, name, words, body)
    assert not procedure.obstacles, procedure.obstacles
    return procedure.function


def library_code(functions: Mapping[Any, int]) -> MachineCode:
    """Functions that are the same for every program, each with its number of parameters."""
    unit = Unit(Census(Schema(TypeProfile())))
    module = [
        native(unit, each.__name__, each, [I64] * count)
        for each, count in functions.items()
    ]
    for function in module:
        function.is_exported = True
    return machine_code_of(module)


def _give_home(unit: Unit, escape: Escape) -> None:
    homes = unit.census.schema.profile.homes
    assert not escape.origins <= homes.keys(), "a new collection escapes twice"
    first = min(
        escape.origins, key=lambda o: [getattr(n, "lineno", 0) for n in o.nodes]
    )
    homes.update(dict.fromkeys(escape.origins, escape.site or first))


def _translated(
    unit: Unit, name: str, words: Sequence[str], body: Callable[..., Operand | None]
) -> Context:
    cx = Context(unit, Builder(name, words), calls.call)
    cx.frame = Frame(cx.constant(None), translate.__code__, is_trusted=False)
    with suppress(DeadEnd):
        result = body(cx, *map(number, cx.ir.arguments))
        cx.ir.effect("return", result or literal(0))
    return cx
