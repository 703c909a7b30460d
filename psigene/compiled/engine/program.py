"""A program: the machine code for one kind of model, and what it takes to run that code."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial

from ..frontend import intrinsics
from ..frontend.context import Context
from ..frontend.flow import branch
from ..frontend.procedures import Procedure, native, translate
from ..frontend.values import Scalar, Value
from ..ir.builder import literal
from ..ir.nodes import F64, I64, Function, Memory, Operand
from ..llvm.machine_code import MachineCode, machine_code_of
from ..passes.numbering import number_values
from ..passes.rollback import mark_late_exits
from ..state.schema import SCRATCH, Column
from .analysis import Analysis, Translation
from .linker import Linker
from .native import queue
from .native.queue import Control, Entry, Status

_SMALL = 200  # instructions, which are merged into the main loop to save the call
_NOW = 2  # This is the position of the time among a procedure's parameters.
_RAW = Memory("q", intrinsics.RAW)


class Program:
    """It refers to classes and functions, but to no object of any simulation."""

    def __init__(self, analysis: Analysis) -> None:
        self.schema, self.exits = analysis.unit.census.schema, analysis.unit.exits
        self._unit, compiled = analysis.unit, analysis.compiled
        self.routines = [each.number for each in compiled]
        self.retiming: set[int] = set()
        """The routines whose intervals a kernel may change."""

        self.intervals: set[Column] = set()
        """The columns that the intervals of all other routines come from."""

        self.flags: dict[Column, list[int]] = defaultdict(list)
        """For each column, the control words that make its readings run again."""

        self.flag_count = 0
        self.obstacles = [exit for each in compiled for exit in each.obstacles]
        self.seconds_per_work = 1e-4  # Runs correct this cautious guess.
        self._writers = self._find_writers(compiled)
        procedures = [p for each in compiled for p in each.procedures.values()]
        has_scratch = any(SCRATCH in each.effects.regions for each in procedures)
        self.needs_checkpoints = False
        self.functions = [
            function for each in compiled for function in self._of_routine(each)
        ]
        self.functions += self._main_loop()
        for function in self.functions:
            number_values(function)
        self.linker = Linker(self.schema, Control.SIZE + self.flag_count, has_scratch)
        del self._unit, self._writers

    @cached_property
    def code(self) -> MachineCode:
        """Asking for it starts the compiler worker, if that is needed."""
        return machine_code_of(self.functions, len(self.schema.slots))

    def _find_writers(self, compiled: list[Translation]) -> dict[Column, set[int]]:
        writers = defaultdict(set)
        for translation in compiled:
            for procedure in translation.procedures.values():
                for column in self.schema.columns_in(procedure.effects.writes):
                    writers[column].add(translation.number)
        return writers

    def _may_vary(self, procedure: Procedure, ignored: int | None = None) -> bool:
        """Whether two calls within one stretch may give different results."""
        effects = procedure.effects
        if _NOW in effects.arguments or procedure.reads_arrays:
            return True
        return any(
            self._writers[each] - {ignored}
            for each in self.schema.columns_in(effects.reads)
        )

    def _of_routine(self, translation: Translation) -> Iterator[Function]:
        number_, offer = translation.number, translation.routine.offer
        call, interval, *readings = translation.procedures.values()
        self.needs_checkpoints |= mark_late_exits(
            call.function, (SCRATCH, intrinsics.RAW)
        )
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
            self._unit, f"entry_{number_}", queue.run_entry, [I64] * 4, *names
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
        for function, count in (
            (queue.run_calls, 2),
            (queue.run, 2),
            (queue.skip_call, 0),
        ):
            exported = native(self._unit, function.__name__, function, [I64] * count)
            exported.is_exported = True
            yield exported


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
    routines: list[int], cx: Context, entry: Scalar, start: Scalar, *_: Scalar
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
