"""A program: the machine code for one kind of model, and what it takes to run that code."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any

from ..frontend import intrinsics, scratch, storage
from ..frontend.context import Context
from ..frontend.flow import branch
from ..frontend.procedures import Procedure, native, translate
from ..frontend.values import Scalar, Value, number
from ..ir.builder import literal
from ..ir.nodes import F64, I64, Function, Memory, Operand
from ..llvm.machine_code import MachineCode, machine_code_of
from ..passes.constants import load_zeros
from ..passes.numbering import number_values
from ..passes.rollback import mark_late_exits
from ..state.schema import SCRATCH, Column
from ..state.shared import shared_tables
from ..state.sources import TWISTER
from ..state.types import Variant
from .analysis import EVENT_PROCEDURES, Analysis, Translation
from .linker import Linker
from .native import main_loop, periodic, queue
from .native.control import Control, Status
from .native.periodic import Entry
from .programs import classes_in
from .routines import Routine

_SMALL = 200  # instructions, which are merged into the main loop to save the call
_NOW = 2  # This is the position of the time among a procedure's parameters.
_HARMLESS = (SCRATCH, scratch.RESULTS, intrinsics.RAW, storage.INDEXES)
_RAW = Memory("q", intrinsics.RAW)


class Program:
    """It refers to classes and functions, but to no object of any simulation."""

    def __init__(self, analysis: Analysis) -> None:
        self.schema, self.exits = analysis.unit.census.schema, analysis.unit.exits
        self._unit, compiled = analysis.unit, analysis.compiled
        self.routines = {each.number: each.root for each in compiled}
        """The numbers of those that it runs, each with the table of its root."""

        self.retiming: set[int] = set()
        """The routines whose intervals a kernel may change."""

        self.intervals: set[Column] = set()
        """The columns that the intervals of all other routines come from."""

        self.flags: dict[Column, list[int]] = defaultdict(list)
        """For each column, the control words that make its readings run again."""

        self.flag_count = 0
        self.dynamic, self.has_events = analysis.dynamic, analysis.has_events
        self.kinds = {
            *analysis.kinds,
            *(v for v, k in analysis.left_out.items() if not k.compiles),
        }
        """The variants of callbacks that another program would treat no better."""

        self.adoptable = {v for v, kind in analysis.kinds.items() if kind.compiles}
        self.considered = {*analysis.kinds, *analysis.left_out}
        self.is_outdated = False
        """Whether a frequent kind of callback has turned up that it was not made for."""

        self.twisters = any(each.source is TWISTER for each in self.schema.columns)
        self.seconds_per_work = 1e-4  # Runs correct this cautious guess.
        self._present = classes_in(analysis.simulation)
        self._born = frozenset(each.cls for each in self.schema.born)
        self._shapes = [each.routine.shape for each in analysis.translations]
        self._writers = self._find_writers(analysis)
        roots = [analysis.procedures[name] for name in analysis.roots]
        has_scratch = any(SCRATCH in each.effects.regions for each in roots)
        self.needs_checkpoints = self.has_events
        self.functions = self._shared_functions(analysis)
        self.functions += (f for each in compiled for f in self._of_routine(each))
        self.functions += self._main_loop()
        self._simplify()
        self.linker = Linker(self.schema, Control.SIZE + self.flag_count, has_scratch)
        del self._unit, self._writers

    @property
    def has_work(self) -> bool:
        return bool(self.routines) or self.has_events

    def knows(self, classes: frozenset[type]) -> bool:
        """Whether the objects of a simulation that it was made for may be of these classes."""
        if self.has_events:
            return classes <= self._present | self._born and bool(
                classes & self._present or not self._present
            )
        return classes == self._present

    def staying(self, routines: list[Routine]) -> list[Routine]:
        """Those whose objects stay, in the order of their numbers."""
        return [r for r in routines if r.objects and r.computation not in self.dynamic]

    def serves(self, classes: frozenset[type], routines: list[Routine]) -> bool:
        """As far as is quickly told. Linking finds out the rest."""
        return self.knows(classes) and self._shapes == [
            r.shape for r in self.staying(routines)
        ]

    @cached_property
    def code(self) -> MachineCode:
        """Asking for it starts the compiler worker, if that is needed."""
        return machine_code_of(self.functions)

    @cached_property
    def shared_tables(self) -> set[Variant] | None:
        """Those that any code can reach through a module. None if it changes one of them."""
        return shared_tables(self.schema)

    def _simplify(self) -> None:
        """Events follow long chains of links, which mostly lead to the same few objects."""
        tables = self._unit.census.tables.items() if self.has_events else ()
        single = (variant for variant, table in tables if len(table.objects) == 1)
        zeros = self.schema.assume_unique(single)
        for function in self.functions:
            load_zeros(function, zeros)
            number_values(function)

    def _find_writers(self, analysis: Analysis) -> dict[Column, set[int]]:
        """For each column the routines that write it, and -1 if an event does."""
        writers = defaultdict(set)
        if analysis.has_events:
            for column in self.schema.columns_in(
                analysis.procedures["fire"].effects.writes
            ):
                writers[column].add(-1)
        for translation in analysis.compiled:
            for procedure in translation.procedures.values():
                for column in self.schema.columns_in(procedure.effects.writes):
                    writers[column].add(translation.number)
        return writers

    def _shared_functions(self, analysis: Analysis) -> list[Function]:
        """All that the routines' own procedures invoke, and the procedures for events."""
        procedures = analysis.procedures
        for name in analysis.roots:
            if SCRATCH in procedures[name].effects.regions:
                scratch.clear_first(procedures.function(name))
        names = procedures.reached_from(analysis.roots)
        own = set(analysis.roots).difference(EVENT_PROCEDURES)
        functions = [procedures.function(each) for each in names if each not in own]
        for function in functions:
            self.needs_checkpoints |= mark_late_exits(function, _HARMLESS)
        return functions

    def _may_vary(self, procedure: Procedure, ignored: int | None = None) -> bool:
        """Whether two calls within one stretch may give different results."""
        effects = procedure.effects
        if (
            _NOW in effects.arguments
            or procedure.reads_arrays
            or "twisters" in effects.regions
        ):
            return True
        return any(
            self._writers[each] - {ignored}
            for each in self.schema.columns_in(effects.reads)
        )

    def _of_routine(self, translation: Translation) -> Iterator[Function]:
        number_, offer = translation.number, translation.routine.offer
        call, interval, *readings = translation.procedures.values()
        self.needs_checkpoints |= mark_late_exits(call.function, _HARMLESS)
        yield from (each.function for each in (call, *readings))
        name, interval_name = call.function.name, None
        if offer:
            mirrored = (number_ if each.mirrors else None for each in offer.readings)
            flags = list(map(self._flag_for, readings, mirrored))
            name = f"serve_{number_}"
            steps = [
                *zip(readings, flags, strict=True),
                (call, None),
            ]
            yield translate(
                self._unit, name, (I64, F64, F64), partial(_serve, steps)
            ).function
        if (
            self._may_vary(interval)
            or interval.obstacles
            or self.schema.columns_in(interval.effects.writes)
        ):
            self.retiming.add(number_)
            self.needs_checkpoints, interval_name = True, interval.function.name
            yield interval.function
        else:
            self.intervals |= self.schema.columns_in(interval.effects.reads)
        names = (partial(_spelled, each) for each in (name, interval_name))
        entry = native(
            self._unit,
            f"entry_{number_}",
            periodic.run_entry,
            [I64] * 4,
            *names,
            _flag(self.has_events),
        )
        entry.is_apart = call.function.size > _SMALL
        yield entry

    def _flag_for(self, reading: Procedure, mirrored: int | None) -> int | None:
        """A reading that only Python can give a reason needs to run only when flagged."""
        if self._may_vary(reading, mirrored):
            return None
        reading.function.is_apart = True
        flag = Control.SIZE + self.flag_count
        self.flag_count += 1
        for column in self.schema.columns_in(reading.effects.reads):
            self.flags[column].append(flag)
        return flag

    def _main_loop(self) -> Iterator[Function]:
        yield translate(
            self._unit, "dispatch", [I64] * 4, partial(_dispatch, self.routines)
        ).function
        exports: list[Any] = [
            (main_loop.run_calls, 2, _flag(self.has_events)),
            (main_loop.run, 2, _flag(bool(self.schema.growing))),
            (periodic.skip_call, 0),
        ]
        if self.has_events:
            exports += [(queue.enter, 3), (queue.release, 1), (queue.move, 2)]
        for function, count, *given in exports:
            exported = native(
                self._unit, function.__name__, function, [I64] * count, *given
            )
            exported.is_exported = True
            yield exported


def _flag(value: bool) -> Callable[[Context], Value]:
    return lambda cx: number(literal(value))


def _spelled(name: str | None, cx: Context) -> Value:
    return cx.constant(None) if name is None else cx.text(name)


def _invoke(cx: Context, name: str) -> Operand:
    """Pass all parameters on to another function."""
    return cx.ir.value("invoke", I64, *cx.ir.arguments, detail=name)


def _return_if(cx: Context, test: Operand, result: Operand) -> None:
    cx.ir.block, onward = cx.ir.branch(test)
    cx.ir.effect("return", result)
    cx.ir.block = onward


def _serve(steps: list[tuple[Procedure, int | None]], cx: Context, *_: Scalar) -> None:
    """Run a service's readings, each unless its flag is down, and then its step."""
    ir = cx.ir
    control = ir.value("slot", I64, literal(0))

    def run(procedure: Procedure, flag: int | None) -> None:
        status = _invoke(cx, procedure.function.name)
        _return_if(cx, ir.op("ne", status, 0), status)
        if flag is not None:
            ir.store(_RAW, control, literal(flag), literal(0))

    for procedure, flag in steps:
        is_due = (
            literal(True)
            if flag is None
            else ir.op("ne", ir.load(_RAW, control, literal(flag)), 0)
        )
        branch(cx, is_due, partial(run, procedure, flag), lambda: None)


def _dispatch(
    routines: Iterable[int], cx: Context, entry: Scalar, start: Scalar, *_: Scalar
) -> Operand:
    ir = cx.ir
    routine = ir.load(_RAW, entry.number, literal(Entry.ROUTINE))
    for each in routines:
        ir.block, onward = ir.branch(ir.op("eq", routine, each))
        ir.effect("return", _invoke(cx, f"entry_{each}"))
        ir.block = onward
    control = ir.value("slot", I64, literal(0))
    ir.store(_RAW, control, literal(Control.EXIT), literal(Status.RETIMED))
    return start.number
